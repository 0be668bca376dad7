"""What Ollama and OpenAI-compatible servers really send and refuse."""

import json

import pytest
from scripted_model import MODEL, Reply
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.models import provision
from aiguillage.runs.events import ModelCalled, ModelWorking, Notice, Routed, ToolFinished

LEASE = {"documents/lease.md": "The notice period is three months.", "theme.yaml": "retrieval: {embedder: none}"}
NOTICE = "What is the notice period?"
STEP = {"thought": "I multiply.", "tool": "calcul_tool", "arguments": {"expression": "37 * 41"}}


@pytest.fixture
def openai(model, monkeypatch):
    monkeypatch.setenv("AIGUILLAGE_OPENAI_URL", f"{model.url}/v1")
    return model


@pytest.fixture(params=["model", "openai"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def thinker(model):
    model.capabilities.append("thinking")
    return model


def ask(question="Why is the sky blue?", strategy="native", **options):
    return ChatEngine(strategy=strategy, **options).ask(question)


def room(request):
    return request.get("max_tokens") or request["options"]["num_predict"]


def test_a_cloud_model_is_used_only_if_named_and_the_run_says_so(server, monkeypatch):
    monkeypatch.delenv("AIGUILLAGE_MODEL")
    server.models[:0] = ["renamed:latest", "big:120b-cloud"]
    server.remote_hosts = {"renamed:latest": "https://ollama.com:443"}
    assert (provision.find_model(None).model, provision.installed_models()) == (MODEL, [MODEL])
    server.says("Light scatters.", Reply(calls=[("calcul_tool", {"expression": "1+1"})]), "Light scatters.")
    assert not ask().of_type(Notice)
    (notice,) = ask(model="renamed").of_type(Notice)
    assert notice.topic == "remote" and "go to ollama.com" in notice.text


def test_a_server_with_cloud_models_alone_has_none_to_choose(model):
    model.remote_hosts = {MODEL: "https://ollama.com:443"}
    assert provision.find_model(None) is None


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("Light scatters. Blue does so 5", "Light scatters."),
        ("Its wavelength is about 1 4", "Its wavelength is about…"),
    ],
)
def test_a_reply_that_ran_out_of_tokens_is_not_a_finished_answer(server, reply, kept):
    server.says(Reply(reply, done_reason="length"))
    run = ask()
    assert run.stop == "limit" and run.answer.startswith(f"{kept}\n") and "limits.answer_tokens" in run.answer


@pytest.mark.parametrize("each", ["", ", for_each: '{two.value}'"])
def test_a_plan_stops_at_a_step_that_ran_out_of_tokens(model, make_theme, each):
    steps = f"[{{id: two, tool: two}}, {{id: a, prompt: Draft{each}}}, {{id: b, prompt: Sign}}]"
    toolkit = "class ThemeToolKit:\n    def two(self) -> list[int]:\n        'Two numbers.'\n        return [1, 2]\n"
    plan = f"{{description: A letter., kind: tool, patterns: [write it], steps: {steps}}}"
    model.says(Reply("Change the tyre. Unless the", done_reason="length"))
    run = ChatEngine(make_theme({"plans/letter.yaml": plan, "tools.py": toolkit})).ask("write it")
    assert (run.stop, run.cost.model_calls) == ("limit", 1)
    assert "limits.answer_tokens" in run.answer and "Unless" not in run.answer


def test_nor_is_a_reading(model, make_theme):
    model.says(Reply("Asked: the notice\nAnswer: It is three months. Unless the", done_reason="length"))
    run = ChatEngine(make_theme(LEASE)).ask(NOTICE)
    assert run.stop == "limit" and run.answer.startswith("It is three months.\n") and run.sources


@pytest.mark.parametrize("spoilt", [{"text": "<think>Let me see"}, {"thinking": "Let me see"}])
def test_a_reply_cut_while_thinking_is_asked_again_with_room_and_later_ones_have_it(server, spoilt):
    server.says(Reply(**spoilt, done_reason="length"), *["<think>Hm.</think>Light scatters."] * 2)
    assert [ask().answer for _ in range(2)] == ["Light scatters."] * 2
    first, second, third = map(room, server.requests)
    assert first == 400 and second == third > 1400


def test_thinking_that_never_ends_is_named(model):
    model.says(*[Reply("<think>Let me see", done_reason="length")] * 2)
    run = ask()
    assert run.stop == "limit" and "thought until it ran out" in run.answer and "Let me" not in run.answer


def test_thinking_whose_opening_tag_is_in_the_prompt_is_found_out(thinker):
    thinker.says(Reply("The user asks", done_reason="length"), "The user asks.</think>Light scatters.", "Yes.")
    assert [ask().answer for _ in range(2)] == ["Light scatters.", "Yes."]
    assert [request["think"] for request in thinker.requests] == [False, False, True]


def test_a_model_seen_not_to_think_is_not_asked_twice(thinker):
    thinker.says("Light scatters.", Reply("Light scatters. And", done_reason="length"))
    assert [ask().stop for _ in range(2)] == ["answered", "limit"] and len(thinker.requests) == 2


@pytest.mark.parametrize(
    ("shown", "think"),
    [
        ({"thinking": {"values": ["high", "low"]}}, "low"),
        ({"template": "Reasoning: {{ .ThinkLevel }}"}, "low"),
        ({"thinking": {"values": [True]}}, True),
        ({"thinking": {"values": [True, False]}}, False),
    ],
)
def test_a_model_is_asked_for_the_least_thinking_that_it_takes(thinker, shown, think):
    thinker.shown = shown
    thinker.says(Reply("Answer: Light scatters.\nObservation: no", thinking="Hm." if think else "", odds={"Hm": 1}))
    run, (request,) = ask(strategy="classic"), thinker.requests
    assert request["think"] == think and (room(request) > 400) == bool(think) == ("stop" not in request["options"])
    if think:  # a stop sequence would have ended the thinking, and the odds are the thinking's
        assert run.answer == "Light scatters." and not run.of_type(ModelCalled)[0].first_token


def test_a_schema_that_holds_only_with_thinking_on_gets_it(thinker):
    def as_ollama_does(step):
        return lambda request: Reply(json.dumps(step), thinking="Hm.") if request["think"] else "Sure, let me help."

    thinker.says(*[as_ollama_does(STEP)] * 2, as_ollama_does({"thought": "Done.", "tool": "answer"}), "1517 nails.")
    run = ask("I have 37 boxes of 41 nails. How many?", "guided")
    assert run.answer == "1517 nails." and [request["think"] for request in thinker.requests] == [
        False,
        True,
        True,
        False,
    ]


def test_an_openai_server_is_asked_not_to_think_and_what_it_refuses_is_dropped(openai):
    openai.says("Light scatters.", "Light scatters.")
    ask()
    assert openai.requests[0]["reasoning_effort"] == "none"
    openai.refused = ("reasoning_effort", "stream_options", "system")
    assert ask().answer == "Light scatters."
    assert openai.requests[1]["chat_template_kwargs"] == {"enable_thinking": False}
    assert openai.prompt(1).split() == openai.prompt(0).split()


@pytest.mark.parametrize("fault", [{"dropped": True}, {"cut": True}, {"done_reason": "abort"}])
def test_a_reply_that_breaks_off_is_an_error(server, make_theme, fault):
    server.says(*[Reply("Answer: It is three", **fault)] * 2)
    run = ChatEngine(make_theme(LEASE)).ask(NOTICE)
    assert run.stop == "error" and "cut short" in run.answer


def test_null_choices_beside_the_usage_are_accepted(openai):
    openai.null_choices = True
    openai.says("Light scatters.")
    run = ask()
    assert (run.answer, run.cost.output_tokens) == ("Light scatters.", 5)


def test_a_retry_shows_the_model_its_own_reply(model):
    model.says("Sure!", STEP)
    model.answers("1517 nails.")
    assert ask("I have 37 boxes of 41 nails. How many?", "guided").answer == "1517 nails."
    assert [message["role"] for message in model.requests[1]["messages"][-3:]] == ["user", "assistant", "user"]


def test_native_keeps_the_types_of_a_union(model):
    model.says("Light scatters.")
    ask()
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[0]["tools"]}
    arguments = tools["stats_alert_tool"]["properties"]
    assert arguments["threshold"]["type"] == "number"
    assert "array" in arguments["values"]["type"] and len(arguments["values"]["anyOf"]) > 1


def test_loading_counts_against_no_limit(model, make_theme):
    model.loading = 2.2
    model.says("Light scatters.")
    run = ask(theme=make_theme({"theme.yaml": "limits: {seconds: 2}"}))
    assert run.stop == "answered" and run.of_type(ModelCalled)[0].waited > 2
    assert run.of_type(ModelWorking)[0].stage == "loading"


def test_the_model_is_loaded_while_the_documents_are_searched(model, make_theme):
    model.loading = 0.1
    model.says("Three months.")

    def hold_the_search(event):
        if isinstance(event, Routed):
            eventually(lambda: not model.loading, seconds=20)

    run = ChatEngine(make_theme(LEASE)).ask(NOTICE, on_event=hold_the_search)
    assert run.stop == "answered" and not run.of_type(Notice)


def test_nothing_is_loaded_for_a_direct_answer_or_a_look_at_the_route(model, make_theme, monkeypatch):
    begun = []
    monkeypatch.setattr("aiguillage.models.loading.in_thread", lambda work, name: begun.append(name))
    engine = ChatEngine(make_theme(LEASE))
    assert engine.ask("2+2").value == 4 and engine.detect_tool_and_plan(NOTICE).kind == "tool" and not begun


def test_a_slow_call_says_what_it_does_and_how_long_it_should_take(model, make_theme, monkeypatch, tmp_path):
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("aiguillage.models.calls._WORTH_TELLING_SECONDS", 0)
    model.says("Light scatters.", Reply("Three months.", delay=0.15))
    first, run = ask(), ChatEngine(make_theme(LEASE)).ask(NOTICE)
    assert all(event.seconds_left is None for event in first.of_type(ModelWorking))
    reading, writing = run.of_type(ModelWorking)
    assert (reading.stage, writing.stage) == ("reading", "writing") and reading.seconds_left is not None
    (search,) = run.of_type(ToolFinished)
    assert search.at < reading.at and not search.counted
