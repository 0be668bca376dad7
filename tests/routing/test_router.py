import json

import pytest
from click.testing import CliRunner

from aiguillage import ChatEngine
from aiguillage.cli.route import command
from aiguillage.routing.check import check_plans

LEAVE = """\
description: Questions on paid leave.
kind: react
keywords: [RTT]
examples: ["How many days of leave do I have left?", "Book a week of leave in July", "Je veux poser des congés"]
"""
TOOLS = '''\
class ThemeToolKit:
    def devis(self, minutes: float) -> float:
        """Calcule le devis d'une révision d'après sa durée."""
        return minutes
'''


def where(engine, question):
    route = engine.detect_tool_and_plan(question)
    return route.kind, route.plan


def test_a_route_says_how_it_was_chosen(engine_with):
    route = engine_with({"plans/leave.yaml": LEAVE}).detect_tool_and_plan("How much leave is left for me this year?")
    assert (route.kind, route.plan, route.stage) == ("react", "leave", "classifier")
    assert route.score == route.scores["leave"] > route.scores[route.runner_up]
    assert "leave" in route.reason


def test_keywords_are_whole_words(engine_with):
    engine = engine_with({"plans/leave.yaml": LEAVE})
    assert engine.detect_tool_and_plan("Et les rtt, c'est pour qui ?").stage == "keyword"
    assert where(engine, "What is the RTTY protocol?") == ("react", "fallback")
    assert where(engine, "How do I center 2 images in HTML?") == ("react", "fallback")


def test_resemblance_never_gives_a_direct_answer():
    engine = ChatEngine()
    assert where(engine, "Il me faut le total TTC de 6 chaises à 45 euros HT chacune") == ("react", "tva")
    assert where(engine, "Qui a inventé le prix TTC ?") == ("react", "fallback")


def test_a_tool_plan_needs_something_to_fill_its_slots(engine_with):
    plan = """\
        description: Converts francs.
        kind: tool
        keywords: [francs]
        slots: {amount: number}
        steps: [{id: euros, tool: calcul_tool, with: {expression: "{amount} / 6.55957"}}]
        """
    engine = engine_with({"plans/francs.yaml": plan})
    assert where(engine, "Grandma left me 500 francs, what are they worth?") == ("tool", "francs")
    assert where(engine, "Grandma left me some francs, what are they worth?") == ("react", "francs")


def test_a_changed_plan_is_learnt_at_once(engine_with):
    engine = engine_with({"plans/leave.yaml": LEAVE})
    assert where(engine, "My payslip for March is missing") == ("react", "fallback")
    engine.plans.save("pay", "description: Pay.\nkind: react\nexamples: [Where is my payslip for May]\n")
    assert where(engine, "My payslip for March is missing") == ("react", "pay")


def test_an_example_goes_to_its_plan_whatever_the_documents_say(shop):
    question = "Combien coûte une révision complète ?"
    shop.plans.save("quotes", f"description: Quotes.\nkind: react\nexamples: ['{question}']\n")
    assert where(shop, question) == ("react", "quotes")


def test_routing_goes_on_without_the_embedder(engine_with):
    # Any name without "hf:" is Ollama's, and no Ollama answers here.
    engine = engine_with({"plans/leave.yaml": LEAVE, "theme.yaml": "retrieval: {embedder: absent}"})
    assert where(engine, "How many days of leave are left?") == ("react", "leave")


def test_a_document_question_takes_the_tool_track(shop):
    questions = [
        "Quelle est la durée moyenne d'une révision ?",
        "Which VAT rate applies to repairs?",
        "Combien coûte une révision complète ?",
        "How many mechanics has the workshop employed since 2019?",
        "How long is the warranty on the frame of the Aubrac?",
        "Combien coûte la location d'un tandem pendant 3 jours ?",
        "Combien de remise pour un groupe de 8 personnes ?",
    ]
    assert {question: where(shop, question) for question in questions} == dict.fromkeys(questions, ("tool", "rag"))


def test_the_agent_is_pointed_to_the_tool_that_the_question_names(shop):
    shop.theme.save("tools.py", TOOLS)
    route = shop.detect_tool_and_plan("Un devis pour une révision complète de 90 minutes")
    assert (route.kind, route.leads, route.retrieve_first) == ("react", ["devis"], True)


def test_a_table_question_goes_to_a_query(shop):
    for question in ("Quel est le vélo le plus léger ?", "Which item in the catalogue is the most expensive?"):
        route = shop.detect_tool_and_plan(question)
        assert (route.kind, route.stage, route.tables) == ("tool", "query", ["catalogue"])


def test_an_off_topic_question_is_not_sent_to_the_documents(shop):
    for question in ("Who painted the Mona Lisa?", "Écris un poème sur la mer"):
        route = shop.detect_tool_and_plan(question)
        assert (route.kind, route.plan, route.retrieve_first) == ("react", "fallback", False)


def test_a_question_that_brings_its_own_figures_is_read_with_no_loop():
    route = ChatEngine().detect_tool_and_plan("Paco had 26 biscuits and ate 9 of them. How many are left?")
    assert (route.kind, route.stage) == ("tool", "figures")


def test_a_damaged_index_is_named_and_not_routed_around(shop):
    shop.ingest()
    (shop.theme.state_dir / "index.sqlite").write_bytes(b"garbage" * 1000)
    run = shop.ask("Combien coûte une révision complète ?")
    assert run.stop == "error" and "damaged" in run.answer and "--rebuild" in run.answer
    assert shop.ask("2 + 2").value == 4


UNSURE = "Is the office open during the summer?"


@pytest.fixture
def asking(engine_with, model):
    return engine_with({"plans/leave.yaml": LEAVE, "theme.yaml": "router: {model_choice: true}"})


def test_the_model_is_not_asked_by_default(engine_with, model):
    assert where(engine_with({"plans/leave.yaml": LEAVE}), UNSURE) == ("react", "fallback")
    assert model.requests == []


def test_the_model_may_pick_among_the_nearest_plans(asking, model):
    model.says({"plan": "leave"})
    route = asking.detect_tool_and_plan(UNSURE)
    assert (route.plan, route.stage) == ("leave", "model")
    assert "Questions on paid leave." in model.prompt()


@pytest.mark.parametrize("reply", ["not sure", {"plan": "none"}, {"plan": "invented"}])
def test_an_unsure_model_is_an_explicit_fallback(asking, model, reply):
    model.says(reply, reply, reply)
    route = asking.detect_tool_and_plan(UNSURE)
    assert (route.kind, route.plan) == ("react", "fallback")
    assert "The model chose no" in route.reason


@pytest.mark.parametrize("theme", ["general", "atelier", "documentaliste"])
def test_bundled_plans_do_not_conflict(theme):
    assert check_plans(ChatEngine(theme).router) == []


def test_check_reports_faults_and_conflicts(engine_with):
    hours = "description: Hours.\nkind: direct\nanswer: {answer}\npatterns: [opening hours]\n"
    engine = engine_with(
        {
            "plans/shop.yaml": hours.format(answer="Nine") + "tests: {match: [Opening hours, When do you open]}",
            "plans/office.yaml": hours.format(answer="Ten"),
            "plans/wide.yaml": "description: W.\nkind: react\npatterns: [help]\ntests: {reject: [Help please]}",
            "plans/leave.yaml": LEAVE,
            "plans/time_off.yaml": LEAVE,
            "plans/broken.yaml": "kind: sideways",
        }
    )
    report = "\n".join(check_plans(engine.router))
    for expected in (
        "plans/broken.yaml",
        "The patterns of office and shop",
        '"When do you open" should match, but no pattern',
        '"Help please" should be rejected',
        "is also an example of time_off",
        'share the keyword "rtt"',
    ):
        assert expected in report
    assert len(check_plans(engine.router, only="office")) == 1


def test_the_route_command_explains_a_decision(shop):
    arguments = ["--theme", str(shop.theme.folder), "Prix TTC du vélo Aubrac ?"]
    shown = CliRunner().invoke(command, arguments).output
    assert all(part in shown for part in ("direct", "prix_ttc", "covers the whole question", "vélo Aubrac"))
    assert json.loads(CliRunner().invoke(command, ["--json", *arguments]).output)["stage"] == "pattern"
    assert list(shop.runs()) == []
