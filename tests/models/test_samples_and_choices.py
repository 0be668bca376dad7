"""The two operations on every kind of server, and what an outage or a busy server does to a question."""

from itertools import cycle

import pytest
from click.testing import CliRunner
from scripted_model import Reply

from aiguillage import AiguillageError, Case, ChatEngine, Response, score
from aiguillage.cli import main
from aiguillage.models.choice import YES_OR_NO, lettered
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message, ModelCalled
from aiguillage.runs.run import events_of

LEASE = {"documents/lease.md": "The notice period is three months.", "theme.yaml": "retrieval: {embedder: none}"}
NOTICE = "What is the notice period?"
ASKED = [Message(role="user", content="Which?")]


@pytest.fixture(params=["ollama", "openai", "openai that ignores n", "openai that refuses n"])
def server(request, model, monkeypatch):
    if request.param != "ollama":
        monkeypatch.setenv("AIGUILLAGE_OPENAI_URL", f"{model.url}/v1")
    model.is_literal, model.takes_n = True, request.param == "openai"
    model.refused = ("n",) if "refuses" in request.param else ()
    return model


@pytest.fixture
def caller(server):
    return ChatEngine().assistant.caller(RunContext(""))


def calls_of(caller):
    return events_of(caller.context.events, ModelCalled)


def test_a_batch_is_one_call_that_counts_every_sample(server, caller):
    server.says("SELECT one", "SELECT two", "SELECT three")
    samples = caller.sample("query", ASKED, 3, versions={}, opening="SELECT", seed=7)
    assert [sample.text for sample in samples] == ["SELECT one", "SELECT two", "SELECT three"]
    (call,) = calls_of(caller)
    assert call.samples == samples and call.reply == "SELECT one" and "SELECT" in server.prompt()
    seeds = [request.get("options", request)["seed"] for request in server.requests]
    assert seeds == ([7] if server.takes_n else [7, 8, 9]) and (server.takes_n or call.output_tokens == 12)


def test_sampling_in_turn_stops_once_the_outcome_is_settled(server, caller):
    server.says(*["Same"] * 8)
    samples = caller.sample("vote", ASKED, 8, versions={}, settled=lambda replies: len(replies) >= 2)
    assert len(samples) == (8 if server.takes_n else 2)


def test_a_choice_is_read_from_the_odds_of_one_token(server, caller):
    listing, labels = lettered(["sales", "stock", "none"])
    server.says(Reply("B", odds={"B": 0.5, " B": 0.1, "A": 0.2, "The": 0.2}))
    odds = caller.choose("table", ASKED, labels, versions={})
    assert listing == "A. sales\nB. stock\nC. none" and odds == pytest.approx({"A": 0.25, "B": 0.75, "C": 0}, abs=0.01)


@pytest.mark.parametrize("odds", [{}, {"**": 0.9, "No": 0.05}])
def test_with_no_odds_of_a_label_a_choice_is_sampled(server, caller, odds):
    server.says(
        Reply("**", odds=odds), {"choice": "Yes"}, "**Oui**", "<think>No?</think>Yes.", *[{"choice": "Yes"}] * 5
    )
    assert caller.choose("check", ASKED, YES_OR_NO, versions={})["Yes"] >= 0.9
    assert len(calls_of(caller)[-1].samples) == (8 if server.takes_n else 4)


def test_the_article_is_not_the_letter(server, caller):
    server.says("A", *["A guess would not do", "B. stock"] * 4)
    assert caller.choose("table", ASKED, lettered(["sales", "stock"])[1], versions={})["B"] >= 0.9


@pytest.mark.parametrize(("other", "stop"), [("Three months.", "answered"), ("NOT FOUND", "not_found")])
@pytest.mark.parametrize("thinking", ["", "<think>Hm.</think>"])
def test_an_answer_is_voted_on_and_checked_without_odds_and_after_thinking(server, make_theme, other, stop, thinking):
    replies = cycle([f"{thinking}Answer: Three months.", f"{thinking}Answer: {other}"])
    server.says(
        *[lambda request: f"{thinking}Yes" if "Yes or No" in request["messages"][-1]["content"] else next(replies)] * 20
    )
    theme = make_theme(LEASE | {"theme.yaml": LEASE["theme.yaml"] + "\ncaution: high"})
    assert ChatEngine(theme).ask(NOTICE).stop == stop


@pytest.mark.parametrize("strategy", ["routed", "rag", "guided"])
def test_an_outage_is_an_error_with_the_closest_passages(make_theme, strategy):
    engine = ChatEngine(make_theme(LEASE), strategy=strategy)
    run = engine.ask(NOTICE)
    assert (run.stop, run.sources, run.closest[0].source) == ("error", [], "lease.md")
    assert not score(Case(question=NOTICE, contains="three months"), Response.of(run)).correct
    with pytest.raises(AiguillageError):
        engine.approve(run.id)


def test_the_command_fails_on_an_outage(make_theme):
    result = CliRunner().invoke(main, ["ask", "--theme", str(make_theme(LEASE)), NOTICE])
    assert result.exit_code == 1 and "three months" in result.output


def test_a_busy_server_is_waited_for(model, make_theme, monkeypatch):
    monkeypatch.setenv("AIGUILLAGE_OPENAI_URL", f"{model.url}/v1")
    model.busy, model.slow_listing = 2, 5.5
    model.says("Answer: Three months.")

    def list_quickly_from_now_on(event):
        model.slow_listing *= event.type != "notice"

    run = ChatEngine(make_theme(LEASE)).ask(NOTICE, on_event=list_quickly_from_now_on)
    assert run.stop == "answered" and run.of_type(ModelCalled)[0].waited > 6
