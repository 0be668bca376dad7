import pytest

from aiguillage.answering.pipeline import routed
from aiguillage.language.text import detect_language
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Asked, Finished, Route, Routed
from aiguillage.runs.run import Run


def after(engine, *questions):
    """The last question's route, once the others have really been asked. With no model, documents answer alone."""
    history = [engine.ask(question, conversation="c") for question in questions[:-1]]
    return routed(engine.router, RunContext(questions[-1], detect_language(questions[-1], "fr"), history))


def test_a_calculation_goes_on(shop):
    shop.ask("TVA à 5,5 % sur 200 € HT", conversation="c")
    run = shop.ask("et à 10 % ?", conversation="c")
    assert (run.route.kind, run.value) == ("direct", 20)


@pytest.mark.parametrize(
    ("questions", "slots"),
    [
        (["Prix TTC du vélo Aubrac ?", "and for the Cévennes?"], {"article": "vélo Cévennes"}),
        (["Prix TTC du vélo Aubrac ?", "Merci", "Et du casque Milan ?"], {"article": "casque Milan"}),
        (["Prix TTC du vélo Aubrac ?", "Le Cévennes ?"], {"article": "vélo Cévennes"}),
        (["Prix TTC de 2 vélos Aubrac", "et pour 5 ?"], {"article": "vélo Aubrac", "quantity": 5}),
        (["Prix TTC de 2 vélos Aubrac", "et 5 ?", "et le Cévennes ?"], {"article": "vélo Cévennes", "quantity": 5}),
        (["level at Orléans", "What about Tours?"], {"station": "Tours"}),
        (["level at Orléans", "and at Tours?"], {"station": "Tours"}),
    ],
)
def test_one_slot_is_replaced(shop, questions, slots):
    route = after(shop, *questions)
    assert (route.kind, route.stage, route.slots) == ("direct", "follow-up", slots)


@pytest.mark.parametrize(
    ("questions", "value"),
    [
        (["poids du vélo Aubrac", "and for the Cévennes?"], 9.8),
        (["poids du vélo Aubrac", "et son prix ?"], 1075),
        (["poids du vélo Aubrac", "How much does it cost?"], 1075),
        (["poids du vélo Aubrak", "oui"], 13.4),
        (["poids du vélo", "le Cévennes"], 9.8),
    ],
)
def test_another_cell_of_a_table(shop, questions, value):
    run = [shop.ask(question, conversation="c") for question in questions][-1]
    assert (run.route.kind, run.value) == ("direct", value)


@pytest.mark.parametrize(
    "questions",
    [
        ["Prix TTC du vélo Aubrac ?", "et en 2019 ?"],
        ["Prix TTC du vélo Aubrac ?", "et avec le casque Milan ?"],
        ["Prix TTC du vélo Aubrac ?", "et le Cévennes d'occasion ?"],
        ["Prix TTC de 2 vélos Aubrac", "et pour 2019 ?"],
        ["poids du vélo Aubrac", "and with the casque Milan?"],
        ["level at Orléans", "and the temperature?"],
        ["level at Orléans", "and for Monday?"],
        ["level at Orléans", "level of it"],
        ["2+2", "is that a prime number?"],
        ["level at Orléans", "et moins 10 + 3 ?"],
    ],
)
def test_any_other_follow_up_gets_no_direct_answer(shop, questions):
    route = after(shop, *questions)
    assert route.kind != "direct" and route.reason.startswith("A follow-up.")


def test_an_earlier_rate_is_not_forgotten(shop):
    route = after(shop, "TVA à 5,5 % sur 100 €", "et la TVA sur 200 ?")
    assert route.kind == "react" or route.slots["rate"] == 5.5


@pytest.mark.parametrize(
    ("questions", "query"),
    [
        (["What is the warranty of the Aubrac?", "and for the Cévennes?"], "What is the warranty of the Cévennes?"),
        (["Combien coûte une révision complète ?", "Et une révision simple ?"], "Combien coûte une révision simple ?"),
    ],
)
def test_a_follow_up_on_the_documents_searches_for_what_it_refers_to(shop, questions, query):
    route = after(shop, *questions)
    assert (route.kind, route.plan, route.query) == ("tool", "rag", query)


@pytest.mark.parametrize(
    ("rewritten", "searched"),
    [
        (
            "Combien coûte la location d'un tandem pour 3 jours ?",
            "Combien coûte la location d'un tandem pour 3 jours ?",
        ),
        ("Combien coûte un tandem pour 5 jours ?", "Combien coûte la location d'un tandem ? et pour 3 jours ?"),
        ("Il pleut sur 3 villes bretonnes.", "Combien coûte la location d'un tandem ? et pour 3 jours ?"),
    ],
)
def test_the_model_words_the_standalone_question_unless_it_strays(shop, model, rewritten, searched):
    model.says("28 € par jour.", rewritten, "3 * 28 = 84\nRéponse : 84 €.", "Answer: 84")
    shop.ask("Combien coûte la location d'un tandem ?", conversation="c")
    run = shop.ask("et pour 3 jours ?", conversation="c")
    assert (run.route.query, run.value) == (searched, 84) and f"Question: {searched}" in model.prompt()


def test_a_wording_may_change_the_subject(shop, model):
    model.says("28 € par jour.", "Quels sont les horaires d'ouverture ?")
    shop.ask("Combien coûte la location d'un tandem ?", conversation="c")
    route = shop.detect_tool_and_plan("Et les horaires d'ouverture ?", conversation="c")
    assert route.query == "Quels sont les horaires d'ouverture ?" and not model.script


@pytest.mark.parametrize("rewritten", ["Combien coûte la location d'un tandem par jour ?", "Est-il assuré en ville ?"])
def test_a_wording_that_leaves_out_either_message_is_not_used(shop, model, rewritten):
    model.says("28 € par jour.", rewritten)
    shop.ask("Combien coûte la location d'un tandem ?", conversation="c")
    route = shop.detect_tool_and_plan("et il est assuré en ville ?", conversation="c")
    assert route.query == "Combien coûte la location d'un tandem ? et il est assuré en ville ?" and not model.script


@pytest.mark.parametrize(
    "question",
    ["3 fois 4", "poids du casque Milan", "Une révision complète est-elle chère ?", "Is it possible to see Mars?"],
)
def test_a_question_that_stands_alone_routes_as_usual(shop, question):
    assert after(shop, "Prix TTC du vélo Aubrac ?", question) == shop.detect_tool_and_plan(question)


def test_the_query_does_not_grow_with_the_conversation(shop):
    route = after(shop, "Combien coûte une révision ?", *["et pour un grand tandem de randonnée électrique ?"] * 12)
    assert route.query.startswith("Combien coûte une révision") and len(route.query) < 500


@pytest.mark.parametrize(
    ("reply", "stage"), [("12/03", "follow-up"), ("Dupont", "follow-up"), ("What is 12/3?", "spoken")]
)
def test_a_reply_to_a_question_asked_back(shop, reply, stage):
    asked = Asked(run_id="1", question="Book me a slot", theme="mine", conversation="c", language="en")
    to_agent = Routed(route=Route(kind="react", plan="fallback", stage="fallback", reason="No plan fits."))
    waiting = Run.from_events([asked, to_agent, Finished(stop="needs_input", answer="On which day?")])
    route = routed(shop.router, RunContext(reply, "en", [waiting]))
    assert route.stage == stage
    assert stage == "spoken" or (route.kind, route.query) == ("react", f"Book me a slot {reply}")
