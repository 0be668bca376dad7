"""Against one real Phoenix, started once for the module."""

import os
import socket
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import httpx
import psutil
import pytest
import waiting

from aiguillage import ChatEngine
from aiguillage.lab.cases import Case
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.publish import publish
from aiguillage.lab.report import build_report
from aiguillage.runs import outbox, phoenix
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import ApprovalDecided, ApprovalRequested, Finished, Passage, ToolFinished
from aiguillage.runs.phoenix.address import admin_key, read_listing, trace_id
from aiguillage.runs.phoenix.client import PhoenixError, connect
from aiguillage.runs.store import RunStore
from aiguillage.system.owner_token import owner_token
from aiguillage.theme import load_theme

APP = """
import sys
from aiguillage import ChatEngine
from aiguillage.runs import phoenix
engine = ChatEngine("general")
phoenix.start(engine.store)
print(engine.ask("37 * 41").id, phoenix.status(engine.store).state, flush=True)
sys.stdin.read()
"""
eventually = partial(waiting.eventually, seconds=60, despite=PhoenixError)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A process that starts Phoenix as the app does, and answers a question while it is starting."""
    home = tmp_path_factory.mktemp("phoenix é")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIGUILLAGE_HOME", str(home))
        for name in ("AIGUILLAGE_PHOENIX", "PHOENIX_COLLECTOR_ENDPOINT", "PHOENIX_PROJECT_NAME"):
            patch.delenv(name, raising=False)
        with subprocess.Popen([sys.executable, "-c", APP], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            early_run, early_state = process.stdout.readline().decode().split()
            client = eventually(lambda: connect(home), seconds=500)
            yield SimpleNamespace(home=home, process=process, client=client, run=early_run, state=early_state)


@pytest.fixture
def store(app, home, monkeypatch):
    monkeypatch.delenv("AIGUILLAGE_PHOENIX")
    monkeypatch.setenv("AIGUILLAGE_HOME", str(app.home))
    return RunStore(app.home)


def spans(app, run_id):
    found = app.client.call("GET", "/v1/projects/aiguillage/spans", trace_id=trace_id(run_id))
    return {span["name"]: span for span in found}


def trace(app, run_id):
    return eventually(lambda: any(not span["parent_id"] for span in spans(app, run_id).values()) and spans(app, run_id))


def test_it_listens_on_one_loopback_port_and_keeps_its_data_in_the_home(app):
    listing = read_listing(app.home)
    sockets = psutil.Process(listing.process).net_connections("inet")
    assert [tuple(one.laddr) for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", listing.port)]
    assert all(one.raddr.ip == "127.0.0.1" for one in sockets if one.raddr)
    assert (app.home / "phoenix" / "phoenix.db").exists()


def test_it_shows_nothing_without_the_owners_token(app):
    with httpx.Client(base_url=app.client.url, trust_env=False, follow_redirects=True) as http:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert http.get("/v1/projects", headers=headers).status_code == 401
            assert http.post("/graphql", json={"query": "{projectCount}"}, headers=headers).status_code == 401
            known = {"email": "admin@localhost", "password": "admin"}
            assert http.post("/auth/login", json=known, headers=headers).status_code == 401
        assert http.get("/v1/projects", params={"token": owner_token(app.home)}).json()["data"]
        assert http.post("/graphql", json={"query": "{projectCount}"}).json()["data"]["projectCount"]
    assert (app.home / "phoenix" / "phoenix.db").stat().st_mode & 0o077 == 0


def test_a_direct_run_made_while_it_was_starting_arrives_later(app, store):
    assert app.state == "starting"
    found = trace(app, app.run)
    assert {name: span["span_kind"] for name, span in found.items()} == {
        "ask (direct)": "CHAIN",
        "router": "CHAIN",
        "calcul_tool": "TOOL",
    }
    assert phoenix.trace_url(store, app.run) == f"{app.client.url}/redirects/traces/{trace_id(app.run)}"
    assert eventually(lambda: not store.database.rows("SELECT * FROM outbox"))


def test_an_agent_run_is_one_trace_in_its_session_and_its_rating_an_annotation(app, store, save):
    result = {"passages": [Passage(source="a.md", text="Ten years.", score=0.5).model_dump()]}
    search = ToolFinished(call_id="1", tool="rag_search", arguments={"query": "warranty"}, result=result)
    run_id = save(track="react", steps=[search], model_seconds=1, conversation="session 1")
    store.rate(run_id, False, "Twelve years.")
    found = trace(app, run_id)
    root, agent, call, retrieval = (found[name] for name in ("ask (react)", "agent", "answer", "rag_search"))
    assert len(found) == 5 and [one["span_kind"] for one in (agent, call, retrieval)] == ["AGENT", "LLM", "RETRIEVER"]
    assert call["parent_id"] == retrieval["parent_id"] == agent["context"]["span_id"]
    assert root["attributes"]["session.id"] == "session 1"
    assert (call["attributes"]["llm.token_count.prompt"], call["attributes"]["llm.token_count.completion"]) == (30, 5)
    assert retrieval["attributes"]["retrieval.documents.0.document.content"] == "Ten years."

    def ratings():
        path = "/v1/projects/aiguillage/span_annotations"
        return [one["result"] for one in app.client.call("GET", path, span_ids=root["context"]["span_id"])]

    assert eventually(ratings) == [{"label": "bad", "score": 0, "explanation": "Twelve years."}]
    store.rate(run_id, None)
    assert eventually(lambda: not ratings())


def test_a_resumed_run_replaces_its_paused_trace(app, store, save):
    run_id = save(stop="needs_approval", steps=[ApprovalRequested(call_id="1", tool="book", arguments={})])
    trace(app, run_id)
    store.reopen(run_id, ApprovalDecided(call_id="1", approved=True, arguments={}))
    store.append(run_id, Finished(stop="answered", answer="Booked."))
    assert eventually(
        lambda: spans(app, run_id).get("ask (direct)", {}).get("attributes", {}).get("output.value") == "Booked."
    )
    assert len(app.client.call("GET", "/v1/projects/aiguillage/spans", trace_id=trace_id(run_id))) == 2


def test_a_script_reaches_a_given_phoenix_and_a_deletion_waits_for_it(app, home, monkeypatch, closed_port, caplog):
    monkeypatch.delenv("AIGUILLAGE_PHOENIX")
    monkeypatch.setenv("PHOENIX_COLLECTOR_ENDPOINT", f"{app.client.url}/v1/traces")
    monkeypatch.setenv("PHOENIX_API_KEY", admin_key(app.home))
    script = "from aiguillage import ChatEngine; print(ChatEngine().ask('2+2', 'private').id)"
    run_id = subprocess.check_output([sys.executable, "-c", script], env=os.environ, text=True).strip()
    store = RunStore(home)
    if outbox.waiting(store.database):  # on a loaded machine, the script may have left rather than wait
        phoenix.notify(store)
    trace(app, run_id)
    phoenix.stop(store)

    monkeypatch.setenv("PHOENIX_COLLECTOR_ENDPOINT", f"http://127.0.0.1:{closed_port}")
    Conversations(store, "general").delete("private")
    later = [ChatEngine().ask(question) for question in ("1+2", "3+4")]
    down = eventually(lambda: (status := phoenix.status(store)).state == "down" and status)
    assert (down.waiting, [run.value for run in later], phoenix.trace_url(store, run_id)) == (3, [3, 7], None)
    assert spans(app, run_id) and caplog.text.count("will be sent later") == 1

    monkeypatch.setenv("PHOENIX_COLLECTOR_ENDPOINT", app.client.url)
    assert eventually(lambda: not spans(app, run_id)) and trace(app, later[0].id)
    phoenix.stop(store)
    assert not (home / "phoenix").exists()


def test_an_experiment_is_published_once(app, store):
    cases = [Case(question="2+2", number=4), Case(question="2+3", number=6)]
    experiment = Experiment.create(load_theme("general"), cases)
    experiment.run()
    url = publish(build_report(experiment), app.home)
    assert publish(build_report(experiment), app.home) == url
    (published,) = app.client.call("GET", f"/v1/datasets/{url.split('/')[-2]}/experiments")
    assert (published["successful_run_count"], published["metadata"]["totals"]["correct"]) == (2, 1)


def test_a_second_app_shares_it(app, store):
    before = read_listing(app.home)
    phoenix.start(store)
    assert eventually(lambda: phoenix.status(store).state == "up")
    phoenix.stop(store)
    assert read_listing(app.home) == before and connect(app.home)


def test_it_ends_with_an_app_that_is_killed(app, store):
    app.process.kill()
    assert eventually(lambda: "not running" in phoenix.status(store).detail)

    def port_is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", read_listing(app.home).port))

    assert eventually(port_is_closed)


def test_switched_off_it_starts_nothing(home):
    store = RunStore(home)
    phoenix.start(store), phoenix.notify(store)
    assert (phoenix.status(store).state, phoenix.trace_url(store, "x"), home.exists()) == ("off", None, False)
