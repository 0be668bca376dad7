import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.lab.saved_answers import case_from_run

TOOLS = '''
    class ThemeToolKit:
        acts = ("order",)

        def order(self, item: str, quantity: int, urgent: bool = False) -> dict:
            """Order an item."""
            return {"reference": "A7"}
'''
DONE = "“Order” is done.\n\n- Reference: A7"
PLAN = """
    description: Order tyres.
    kind: direct
    slots: {{count: number}}
    patterns: {{en: ["order {{count}} tyres"]}}
    steps:
      - {{id: cost, tool: calcul_tool, with: {{expression: "{cost}"}}}}
      - {{id: done, tool: order, with: {{item: tyres, quantity: "{{count}}"}}}}
    answer: "{answer}"
"""


def edited(make_theme, question, arguments, *, answer="I ordered {count} tyres.", cost="1"):
    files = {"tools.py": TOOLS, "plans/tyres.yaml": PLAN.format(answer=answer, cost=cost)}
    asking = {"theme.yaml": "tools: {calcul_tool: {approval: ask}, tva_tool: {approval: ask}}"}
    engine = ChatEngine(make_theme(files if "order" in question else asking))
    return engine, engine.resume(engine.ask(question).id, arguments=arguments)


def test_a_slot_follows_the_edit_of_its_argument(make_theme):
    engine, run = edited(make_theme, "order 40 tyres", {"quantity": 4})
    assert run.answer == "I ordered 4 tyres.\n\nThe call was edited before it ran (Quantity: 4)."
    with pytest.raises(AiguillageError, match="Give the right answer"):
        case_from_run(run, engine.store)
    with pytest.raises(AiguillageError, match="was edited"):
        engine.learn_plan(run.id, "again")


def test_an_edited_sum_is_not_shown_as_it_was_asked(make_theme):
    run = edited(make_theme, "What is 12 times 7?", {"expression": "12 * 8"})[1]
    assert run.answer.startswith("12 * 8 = 96") and "7" not in run.answer and run.value == 96


def test_the_notes_of_a_plan_follow_too(make_theme):
    run = edited(make_theme, "Add VAT to 80", {"amount": 50, "rate": 10})[1]
    assert "Read as 50 before VAT at 10%" in run.answer and "default rate" not in run.answer and run.value == 55


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({"item": "chains"}, {}),
        ({"quantity": 4}, {"cost": "{count} * 10", "answer": "I ordered {count} tyres for {cost.value}."}),
        ({"quantity": 4}, {"answer": "I ordered what you asked: {question}"}),
    ],
)
def test_a_sentence_that_cannot_follow_gives_way_to_the_result(make_theme, arguments, options):
    run = edited(make_theme, "order 40 tyres", arguments, **options)[1]
    assert run.answer.startswith(DONE) and "I ordered" not in run.answer and "edited" in run.answer


def test_a_call_approved_as_a_form_shows_it_changes_nothing(make_theme):
    assert edited(make_theme, "order 40 tyres", {"quantity": 40, "urgent": False})[1].answer == "I ordered 40 tyres."


def test_a_refusal_is_in_the_language_of_its_question(make_theme):
    engine = ChatEngine(make_theme({"theme.yaml": "tools: {calcul_tool: {approval: ask}}"}))
    run = engine.resume(engine.ask("Combien font 12 fois 7 ?").id, approve=False, reason="Plus tard.")
    assert (run.stop, run.answer) == ("cancelled", "L'appel à calcul_tool a été refusé. Plus tard.")


def test_a_figure_written_into_the_sentence_does_not_outlive_the_edit(make_theme):
    run = edited(make_theme, "order 40 tyres", {"item": "chains"}, answer="Your tyres are on their way.")[1]
    assert run.answer.startswith(DONE) and "tyres" not in run.answer


@pytest.mark.parametrize(
    ("said", "opening"),
    [
        ("I ordered 4 chains.", "I ordered 4 chains."),
        ("I ordered forty chains.", DONE),
        ("I don't know.", DONE),
    ],
)
def test_a_model_that_tells_the_call_as_it_was_asked_is_not_quoted(make_theme, model, said, opening):
    model.uses("order", item="chains", quantity=40)
    model.answers(said)
    engine = ChatEngine(make_theme({"tools.py": TOOLS}), strategy="guided")
    run = engine.resume(engine.ask("Get me 40 chains").id, arguments={"quantity": 4})
    assert run.answer.startswith(opening) and run.answer.endswith("ran (Quantity: 4).")
