"""What holds for all three loops."""

import json
import threading

import pytest
from scripted_model import Reply
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.runs.events import AnswerDelta, ModelCalled, Notice, Routed, ToolFinished

DOCUMENTS = {
    "documents/bail.md": "# Bail\n\nLe préavis est de trois mois.",
    "documents/caution.md": "# Caution\n\nLa caution est de 900 euros.",
}
ORDERS = '''
    class ThemeToolKit:
        def order_status(self, order_id: str) -> str:
            """Where an order is."""
            return "shipped"
'''


class Script:
    """The same moves, in each loop's own words."""

    def __init__(self, model, strategy):
        self.model, self.strategy = model, strategy

    def uses(self, tool, **arguments):
        if self.strategy == "guided":
            self.model.uses(tool, **arguments)
        elif self.strategy == "classic":
            self.model.says(f"Thought: next\nAction: {tool}\nAction Input: {json.dumps(arguments)}")
        else:
            self.model.says(Reply(calls=[(tool, arguments)]))

    def answers(self, text, **options):
        if self.strategy == "guided":
            self.model.answers(text, **options)
        else:
            self.model.says(Reply(f"Answer: {text}" if self.strategy == "classic" else text, **options))

    def engine(self, theme="general"):
        return ChatEngine(theme, strategy=self.strategy)


@pytest.fixture(params=["guided", "classic", "native"])
def script(request, model):
    return Script(model, request.param)


def test_a_tool_runs_and_the_answer_is_given_once(script, model):
    script.uses("calcul_tool", expression="37 * 41")
    script.answers("That makes 1517.")
    run = script.engine().ask("What is 37 lots of 41?")
    assert (run.answer, run.stop, run.route.kind, run.unverified) == ("That makes 1517.", "answered", "react", [])
    assert [delta.text for delta in run.of_type(AnswerDelta)] == [run.answer]
    assert "1517" in model.prompt() and not run.from_model_knowledge
    assert run.cost.model_calls == len(model.requests) and run.cost.prompt_tokens > 0 and run.cost.joules > 0
    assert all(request["truncate"] is False for request in model.requests)


def test_a_faulty_call_goes_back_with_the_valid_choices(script, model):
    script.uses("vat_tool", amount=80)
    script.uses("tva_tool", montant=80)
    script.uses("tva_tool", amount=80)
    script.answers("96 euros")
    run = script.engine().ask("80 euros with tax?")
    assert "Did you mean 'tva_tool'" in model.prompt(1)
    assert "amount, includes_tax, rate" in model.prompt(2)
    assert run.answer == "96 euros"


def test_a_value_that_only_the_user_has_is_asked_for(script, make_theme):
    for _ in range(2):
        script.uses("order_status", order_id="12345")
    run = script.engine(make_theme({"tools.py": ORDERS})).ask("Where is my parcel?")
    assert run.stop == "needs_input" and "order id" in run.answer
    assert not run.of_type(ToolFinished)


def test_the_documents_can_be_searched_several_times(script, make_theme):
    script.uses("rag_search", query="préavis du bail")
    script.uses("rag_search", query="montant de la caution")
    script.answers("Le préavis est de trois mois et la caution de 900 euros.")
    run = script.engine(make_theme(DOCUMENTS)).ask("Quelles sont les conditions ?")
    assert {source.source for source in run.sources} == {"bail.md", "caution.md"}
    assert run.unverified == []


def test_a_loop_that_repeats_itself_gives_the_answer_that_it_found(script, model, make_theme):
    for _ in range(2 if script.strategy == "guided" else 3):
        script.uses("rag_search", query="caution")
    model.says("La caution est de 900 euros.")
    run = script.engine(make_theme(DOCUMENTS)).ask("Quelle est la caution ?")
    assert (run.stop, run.answer) == ("answered", "La caution est de 900 euros.")
    assert [call.arguments for call in run.of_type(ToolFinished)].count({"query": "caution"}) == 1


@pytest.mark.parametrize(("limit", "reason"), [("steps: 1", "limits.steps"), ("tokens: 10", "limits.tokens")])
def test_a_limit_ends_the_run_with_what_was_found(script, model, make_theme, limit, reason):
    script.uses("calcul_tool", expression="37 * 41")
    model.says("So far, 1517.")
    run = script.engine(make_theme({"theme.yaml": f"limits: {{{limit}}}"})).ask("What is 37 lots of 41?")
    assert run.stop == "limit" and reason in run.answer and "1517" in run.answer


def test_the_time_limit_stops_a_call_midway(script, model, make_theme):
    script.answers("word " * 500, delay=0.05)
    run = script.engine(make_theme({"theme.yaml": "limits: {seconds: 1}"})).ask("Talk to me.")
    assert run.stop == "limit" and "limits.seconds" in run.answer
    assert run.of_type(ModelCalled)[0].cut_short


def test_cancelling_hangs_up_on_the_model(script, model):
    script.answers("word " * 2000, delay=0.02)
    engine, events = script.engine(), []
    for event in engine.stream("Talk to me."):
        events.append(event)
        if isinstance(event, Routed):
            eventually(lambda: model.requests)
            threading.Thread(target=script.engine().cancel, args=[events[0].run_id]).start()
    assert events[-1].stop == "cancelled"
    assert model.hung_up.wait(30)


def test_a_question_too_long_for_the_context_is_refused_not_cut(script, model, make_theme):
    theme = make_theme({"theme.yaml": "limits: {context_tokens: 2048}"})
    run = script.engine(theme).ask("My locker is 4471. " + "filler " * 3000 + "What is my locker?")
    assert run.stop == "limit" and "limits.context_tokens" in run.answer
    assert not model.requests


def test_a_conversation_survives_a_restart_and_stays_bounded(script, model):
    for turn in range(8):
        script.answers(f"Noted {turn}.")
        script.engine().ask(f"Remember the code {turn}.", conversation="notes")
    assert "code 6" in model.prompt() and "Noted 6" in model.prompt()
    assert "code 0" not in model.prompt()


def test_old_turns_give_way_and_the_run_says_so(script, model, make_theme):
    engine = script.engine(make_theme({"theme.yaml": "limits: {context_tokens: 2048, answer_tokens: 50}"}))
    for _ in range(5):
        script.answers("Noted: " + "z" * 380)
        run = engine.ask("7" * 390 + " end", conversation="long")
    assert run.stop == "answered" and "trimmed" in {notice.topic for notice in run.of_type(Notice)}
    assert model.requests[-1]["messages"][0]["role"] == "system"


@pytest.mark.parametrize(("question", "said"), [("Pourquoi le ciel ?", "en français"), ("Why the sky?", "in English")])
def test_the_language_is_said_at_the_end(script, model, question, said):
    script.answers("…")
    script.engine().ask(question)
    assert said in model.requests[-1]["messages"][-1]["content"]


def test_thinking_is_switched_off_and_never_shown(script, model):
    model.capabilities.append("thinking")
    script.answers("The user wants a greeting.</think>Bonjour !")
    assert script.engine().ask("Salut toi").answer == "Bonjour !"
    assert model.requests[0]["think"] is False


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Half an ans", cut=True), "cut short"),
        (Reply(error="model requires more system memory (9 GiB) than is available"), "not enough memory"),
    ],
)
def test_a_failing_server_is_named_and_the_run_kept(script, model, reply, cause):
    model.says(reply)
    engine = script.engine()
    run = engine.ask("Anything?")
    assert run.stop == "error" and cause in run.answer
    assert next(engine.runs()).answer == run.answer


def test_an_openai_compatible_server_runs_the_loop(script, model, monkeypatch, closed_port):
    monkeypatch.setenv("AIGUILLAGE_OPENAI_URL", f"{model.url}/v1")
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed_port}")
    script.uses("calcul_tool", expression="37 * 41")
    script.answers("That makes 1517.")
    run = script.engine().ask("What is 37 lots of 41?")
    assert run.answer == "That makes 1517." and run.cost.prompt_tokens > 0
    assert ("response_format" in model.requests[0]) == (script.strategy == "guided")


def test_native_runs_several_calls_of_one_step_on_an_append_only_history(model):
    model.says(Reply(calls=[("tva_tool", {"amount": 80}), ("tva_tool", {"amount": 50})]), "96 and 60.")
    run = ChatEngine(strategy="native").ask("Add tax to 80 and to 50.")
    assert [call.result["total"] for call in run.of_type(ToolFinished)] == [96, 60]
    first, second = (request["messages"] for request in model.requests)
    assert second[: len(first)] == first and [message["role"] for message in second[-2:]] == ["tool", "tool"]


def test_native_names_a_model_that_lacks_tool_calling(model):
    model.capabilities = ["completion"]
    run = ChatEngine(strategy="native").ask("Anything?")
    assert run.stop == "error" and "does not support native tool calling" in run.answer


def test_classic_sends_a_stop_sequence_and_ignores_an_invented_result(model):
    model.says(
        'Action: calcul_tool\nAction Input: {"expression": "37*41"}\nObservation: 1400\nAnswer: 1400', "Answer: 1517"
    )
    assert ChatEngine(strategy="classic").ask("37 by 41?").answer == "1517"
    assert "1400" not in model.prompt() and "\nObservation:" in model.requests[0]["options"]["stop"]
