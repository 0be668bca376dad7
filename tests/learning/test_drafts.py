import pytest

from aiguillage.errors import PlanError
from aiguillage.learning.draft import CannotLearn, draft_plan


def calc(expression):
    return "calcul_tool", {"expression": expression}


def row(name):
    return "table_tool", {"table": "catalogue", "where": {"nom": name}}


THREE_BIKES = ("Combien coûtent 3 vélos Aubrac ?", row("vélo Aubrac"), calc("1290 * 3"))


def test_a_table_value_is_read_again_and_the_question_costs_no_call(engine, taught, shop):
    run = taught(*THREE_BIKES, "3 vélos Aubrac coûtent 3870 €.")
    plan = engine.learn_plan(run.id, "lot")
    assert "1290" not in plan.text
    assert "3870" not in plan.text
    (shop / "tables/catalogue.csv").write_text("nom,prix_ht,stock\nvélo Aubrac,1000,1\ncasque,50,2\n", "utf-8")
    again = engine.ask("Combien coûtent 5 vélos Aubrac ?")
    assert (again.route.plan, again.value, again.cost.model_calls) == ("lot", 5000, 0)
    assert again.answer == "5 vélo Aubrac coûtent 5\u202f000 €."
    assert engine.ask("combien coutent 2 casques").value == 100


def test_results_become_references_and_the_default_rate_stays_the_themes(engine, taught, shop):
    vat = ("tva_tool", {"amount": 1290, "rate": 20})
    run = taught("Prix TTC du vélo Aubrac ?", row("vélo Aubrac"), vat, "Le vélo Aubrac coûte 1548 € TTC.")
    engine.learn_plan(run.id, "ttc")
    (shop / "theme.yaml").write_text("tools: {tva_tool: {defaults: {rate: 10}}}")
    assert engine.ask("Prix TTC du vélo Causse ?").value == 594


@pytest.mark.parametrize(
    ("question", "step", "answer", "other", "value"),
    [
        ("Tip for a meal of 80 at 15%?", calc("80 * 0.15"), "The tip is 12.", "Tip for a meal of 50 at 10%?", 5),
        ("Pay for 80 less 15%?", calc("80 * (1 - 15/100)"), "You pay 68.", "Pay for 200 less 5%?", 190),
        ("Yearly cost at 45 a month?", calc("45*12"), "It is 540.", "Yearly cost at 10 a month?", 120),
        ("Price (net) of 7 pens at 1.5?", calc("7*1.5"), "A bargain: 10.5", "Price (net) of 1 pen at 4?", 4),
        (
            "Typical mark among 12, 15, 19?",
            ("stats_tool", {"values": [12, 15, 19]}),
            "The mean is 15.33.",
            "Typical mark among 1, 2, 3, 10?",
            4,
        ),
        (
            "Opening hour on 3 March 2027?",
            ("opening", {"day": "2027-03-03"}),
            "The opening hour is 37.",
            "Opening hour on 9 May 2028?",
            31,
        ),
    ],
)
def test_values_of_the_question_become_slots(engine, taught, question, step, answer, other, value):
    engine.learn_plan(taught(question, step, answer).id, "learned")
    run = engine.ask(other)
    assert (run.route.plan, run.value, run.cost.model_calls) == ("learned", value, 0)
    assert "bargain" not in run.answer


def test_a_partial_name_and_a_numbered_list_do_not_stand_in_the_way(engine, taught, shop):
    (shop / "documents/vente.md").write_text("# Vente\n\n2. Peser le vélo.\n3. Facturer la vente du vélo.\n", "utf-8")
    price = ("table_tool", {"table": "catalogue", "where": {"nom": "Aubrac"}, "columns": ["prix_ht"]})
    engine.learn_plan(taught("Facture pour trois vélos Aubrac ?", price, calc("1290*3"), "3870 €").id, "lot")
    assert engine.ask("Facture pour 2 vélos Causse ?").value == 1080


def test_a_verdict_is_never_frozen(engine, taught, model):
    run = taught("Are there 12 casque in stock?", row("casque"), "Yes, there are 18 in stock.")
    assert "Yes" not in engine.learn_plan(run.id, "stock").text
    model.says("No, only 9.")
    again = engine.ask("Are there 12 vélo Causse in stock?")
    assert (again.route.plan, again.answer, again.cost.model_calls) == ("stock", "No, only 9.", 1)


@pytest.mark.parametrize(
    "script",
    [
        ("Best buy between casque and vélo Causse?", row("vélo Causse"), row("casque"), "The casque, at 49."),
        ("Alert status for 5, 6, 7, 8, 90?", ("alerte_stats_tool", {"values": [5, 6, 7, 8, 90]}), "Alert: expected 9."),
    ],
)
def test_what_the_model_weighed_is_left_to_the_model(engine, taught, script):
    assert draft_plan(taught(*script), "learned", engine.router).model_calls == 1


RENTAL = (
    "Combien coûte la location d'un tandem pour 4 jours ?",
    ("rag_search", {"query": "location tandem"}),
    calc("35 * 4"),
    "La location coûte 140 euros.",
)


def test_a_number_from_a_passage_is_read_again_by_one_call(engine, taught, model, shop):
    run = taught(*RENTAL)
    model.says({"number_1": 35})
    assert "35" not in engine.learn_plan(run.id, "tandem").text
    (shop / "documents/location.md").write_text(
        "# Location\n\nLa location d'un tandem coûte 42 euros par jour.", "utf-8"
    )
    model.says({"number_1": 42})
    again = engine.ask("Combien coûte la location d'un tandem pour 10 jours ?")
    assert (again.answer, again.cost.model_calls) == ("La location coûte 420 euros.", 1)
    assert again.sources[0].source == "location.md"

    model.says({"number_1": 35})
    model.answers("Je ne sais pas.")
    assert "350" not in engine.ask("Combien coûte la location d'un tandem pour 10 jours ?").answer


def test_a_cell_of_a_documents_table_is_asked_for_by_row_and_column(engine, taught, model, shop):
    rates = "# Location\n\n| Vélo loué | Heure | Jour |\n|---|---|---|\n| Tandem | 9 euros | 35 euros |\n"
    (shop / "documents/location.md").write_text(rates, "utf-8")
    run = taught(*RENTAL)
    model.says({"number_1": 35})
    assert "Tandem, Jour: ___" in engine.learn_plan(run.id, "tandem").text


def test_a_draft_that_replays_wrongly_is_refused(engine, taught, model):
    run = taught(*RENTAL)
    model.says({"number_1": None})
    with pytest.raises(CannotLearn, match="replay"):
        engine.learn_plan(run.id, "tandem")


def test_a_document_answer_is_not_frozen(engine, model):
    model.says("La location d'un tandem coûte 35 euros par jour.")
    plan = engine.learn_plan(engine.ask("Combien coûte la location d'un tandem ?").id, "tandem")
    assert (plan.kind, plan.step_tools) == ("tool", ["rag_search"])
    assert "35" not in plan.text


def test_learning_never_acts_and_the_plan_still_asks(engine, taught):
    booking = ("reserve", {"client": "Durand", "nights": 3})
    engine.learn_plan(taught("Book 3 nights for Durand", booking, "Booking 7003.").id, "book")
    assert engine.theme.read("reserved.txt") == "Durand;"
    assert engine.ask("Book 5 nights for Martin").pending.arguments == {"client": "Martin", "nights": 5}


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (("Combien coûtent 14 vélos Aubrac ?", row("vélo Aubrac"), calc("1290 * 14"), "18060"), "14 is ambiguous"),
        (("Area of a plot 6 by 6?", calc("6 * 6"), "36"), "6 is ambiguous"),
        (("Fair share among 3, 5 and 10?", calc("(3+5+10)/3"), "6"), "3 is ambiguous"),
        (("Tip of 15% for a meal of 100?", calc("100*15/100"), "15"), "100 is ambiguous"),
        (("Half the price of 2 items at 30?", calc("30/2"), "15"), "2 is ambiguous"),
        (("Bill for 7 at 90, with 10% off above 500?", calc("7*90*0.9"), "567"), "500 went into no tool"),
        (("Who wrote Candide?", "Voltaire."), "used no tool"),
        (("Combien coûtent 3 vélos Aubrac ?", row("vélo Aubrac"), "Ils coûtent 3870 €, à 1290 € pièce."), "3870"),
        (
            ("Combien coûtent 3 casques ?", ("table_tool", {"table": "catalogue"}), calc("49*3"), "147"),
            "among several",
        ),
        (("Combien coûtent 3 de ceux-là ?", row("casque"), calc("49*3"), "147"), "frozen"),
    ],
)
def test_a_run_that_cannot_be_generalised_says_why(engine, taught, script, why):
    with pytest.raises(CannotLearn, match=why):
        engine.learn_plan(taught(*script).id, "learned")
    assert "learned" not in engine.plans.parsed


def test_direct_and_failed_runs_are_refused(engine):
    for question, why in (("2+2", "already answers"), ("1/0", "did not end")):
        with pytest.raises(CannotLearn, match=why):
            engine.learn_plan(engine.ask(question).id, "learned")


def test_a_draft_saves_nothing_and_is_checked_against_the_other_plans(engine, taught):
    run = taught(*THREE_BIKES, "3870 €")
    assert draft_plan(run, "lot", engine.router).model_calls == 0
    assert "lot" not in engine.plans.parsed
    with pytest.raises(PlanError, match="already named"):
        draft_plan(run, "tva", engine.router)
    engine.plans.save("other", "description: d\nkind: react\nexamples: [Combien coûtent 9 vélos Aubrac ?]")
    with pytest.raises(CannotLearn, match=r"conflict.*other"):
        draft_plan(run, "lot", engine.router)
