import pytest

from aiguillage import ChatEngine
from aiguillage.errors import PlanError
from aiguillage.learning.correction import correct_route
from aiguillage.learning.suggestions import suggest_plans

QUESTION = "Mon pédalier grince, que faire ?"
REPAIR = """\
# Kept by the workshop.
description: Repairs.  # short on purpose
kind: react
examples:
  - Ma chaîne saute  # the usual one

# Only these.
tools: [calcul_tool]
"""


def test_recurring_questions_are_ranked_by_saving_until_they_are_learned(engine, taught):
    for count, name, price in ((3, "casque", 49), (5, "vélo Causse", 540), (7, "casque", 49)):
        row = ("table_tool", {"table": "catalogue", "where": {"nom": name}})
        product = ("calcul_tool", {"expression": f"{price}*{count}"})
        taught(f"Devis pour {count} {name} ?", row, product, str(count * price))
    for rent in (45, 70):
        taught(f"Yearly cost at {rent} a month?", ("calcul_tool", {"expression": f"{rent}*12"}), str(rent * 12))
        taught("Who wrote Candide?", "Voltaire.")
    taught("Area of a plot 6 by 9?", ("calcul_tool", {"expression": "6*9"}), "54")

    first, second = suggest_plans(engine.runs(), engine.router)
    assert (first.question, first.count, second.count) == ("Devis pour 7 casque ?", 3, 2)
    assert first.saved_seconds == pytest.approx(first.model_seconds)
    engine.learn_plan(first.run_id, first.name)
    assert suggest_plans(engine.runs(), engine.router) == [second]


def test_a_correction_adds_an_example_once_and_keeps_the_comments(engine):
    engine.plans.save("repair", REPAIR)
    for _ in range(2):
        assert correct_route(QUESTION, "repair", engine.router).effective
    assert engine.detect_tool_and_plan(QUESTION).plan == "repair"
    assert engine.plans.get("repair").text == REPAIR.replace("examples:\n", f'examples:\n  - "{QUESTION}"\n')


def test_a_second_correction_moves_the_example(engine):
    engine.plans.save("repair", REPAIR)
    correct_route(QUESTION, "repair", engine.router)
    assert correct_route(QUESTION, "rag", engine.router).effective
    assert engine.plans.get("repair").text == REPAIR
    assert correct_route(QUESTION, "fallback", engine.router).effective


def test_a_bundled_plan_stays_pristine():
    engine = ChatEngine("general")
    shipped = engine.theme.folder / "plans/calcul.yaml"
    before = shipped.read_bytes()
    correct_route("Le triple de mes 14 ans: {quoi} ? #âge", "calcul", engine.router)
    assert "Le triple de mes 14 ans: {quoi} ? #âge" in engine.plans.get("calcul").examples
    assert shipped.read_bytes() == before


def test_a_correction_that_cannot_work_says_so(engine):
    correction = correct_route("2+2", "fallback", engine.router)
    assert not correction.effective
    assert "still goes to calcul" in correction.message
    with pytest.raises(PlanError, match="Did you mean 'calcul'"):
        correct_route(QUESTION, "calcull", engine.router)
