"""The real built-in engine, set up by the product. The model is tiny: only our guarantees are asserted."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from llama_index.core.agent.workflow import ReActAgent
from models.tiny_llama import tiny_llama
from waiting import eventually

from aiguillage import BuiltinLLM, ChatEngine
from aiguillage.cli import main
from aiguillage.errors import ModelError, ModelUnavailable
from aiguillage.models import hub, ollama_server, setup
from aiguillage.models.builtin import client, smoke_test, store
from aiguillage.models.builtin.protocol import Call
from aiguillage.models.choice import lettered
from aiguillage.models.engines import engine_for, has_builtin
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message, ModelCalled
from aiguillage.runs.run import events_of
from aiguillage.settings import cache_dir
from aiguillage.system.threads import run_to_end

pytestmark = pytest.mark.skipif(not has_builtin(), reason="The engine is for x86-64 Linux and Windows.")
TINY = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = {"theme.yaml": "limits: {steps: 2, answer_tokens: 40}\nretrieval: {embedder: none}"}
CAPITAL = [Message(role="user", content="What is the capital of France?")]
ENDLESS = {"messages": [{"role": "user", "content": "Count."}], "opening": "1, 2, 3, 4, 5, 6, 7,", "max_tokens": 3000}
# Loaded by each Python process that the test starts.
WATCHER = """
import os, sys
def note(event, arguments):
    is_write = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.mkdir", "socket.connect", "socket.getaddrinfo", "socket.sendto"):
        place = arguments[1] if event in ("socket.connect", "socket.sendto") else arguments[0]
        os.write(log, f"{os.getpid()} {event} {place}\\n".encode())
log = os.open(os.environ["WATCH_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
sys.addaudithook(note)
"""


@pytest.fixture(scope="module")
def own_cache():
    """Apart from the user's own engine, and kept between test runs."""
    cache = cache_dir() / "tests-builtin"
    yield cache
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIGUILLAGE_CACHE", str(cache))
        client.process().stop()


@pytest.fixture(autouse=True)
def no_ollama(home, own_cache, monkeypatch, closed_port):
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setattr(ollama_server, "DEFAULT_PORT", closed_port)
    monkeypatch.setattr(ollama_server.shutil, "which", lambda name, path=None: None)
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(own_cache))
    monkeypatch.setenv("AIGUILLAGE_MODEL", TINY)
    monkeypatch.setenv("AIGUILLAGE_THREADS", "1")


@pytest.fixture
def caller():
    return ChatEngine().assistant.caller(RunContext(""))


@pytest.fixture
def folder():
    return str(store.folder_of(setup.builtin_model_once_ready(TINY)))


def reply(caller, **options):
    return caller.call("test", CAPITAL, versions={}, **{"max_tokens": 12} | options)


def writing(call):
    news = client.exchange(call)
    next(progress for progress in news if progress and progress.outputs)
    return closing(news)


@pytest.mark.parametrize("strategy", ["routed", "rag", "guided", "classic", "native"])
def test_with_no_server_each_strategy_runs_on_the_engine(make_theme, strategy):
    theme = make_theme(SHORT | {"documents/lease.md": "The notice period of the lease is three months."})
    run = ChatEngine(theme, strategy=strategy).ask("What is the notice period of the lease?")
    assert run.stop in ("answered", "limit", "needs_input", "not_found"), run.answer
    call = run.of_type(ModelCalled)[0]
    assert call.model == TINY and call.prompt_tokens > 100 and call.output_tokens > 1
    assert call.prompt_seconds > 0 < call.output_seconds and call.prompt_seconds + call.output_seconds <= call.seconds
    assert not list(cache_dir().rglob("*.safetensors")) and not (cache_dir() / "ollama").exists()


def test_a_reply_ends_at_its_stop_or_its_limit_and_a_long_prompt_is_refused(caller):
    assert reply(caller, stop=["aris"]).reply == "The capital of France is P" and reply(caller, max_tokens=2).cut_short
    with pytest.raises(ModelError, match="does not fit the context"):
        reply(caller, context_tokens=20)


def test_samples_come_in_one_call_and_again_from_the_same_seed(caller):
    def drawn(**options):
        return [one.text for one in caller.sample("test", CAPITAL, 6, versions={}, temperature=1.5, **options)]

    first, again, other = (drawn(opening="I think", max_tokens=8, seed=seed) for seed in (1, 1, 2))
    assert first == again != other and len(set(first)) > 2 and all(text.startswith("I think") for text in first)
    assert [call.output_tokens > 8 for call in events_of(caller.context.events, ModelCalled)] == [True] * 3
    schema = {"type": "object", "properties": {"town": {"enum": ["Paris", "Lyon"]}}, "required": ["town"]}
    assert {json.loads(text)["town"] for text in drawn(schema=schema)} <= {"Paris", "Lyon"}


def test_a_choice_has_the_odds_of_its_letters(caller):
    listing, labels = lettered(["red", "a dog"])
    asked = [Message(role="user", content=f"Which is a colour? Reply with the letter.\n{listing}")]
    assert caller.choose("test", asked, labels, versions={})["A"] > 0.5
    assert {"A", "B"} < events_of(caller.context.events, ModelCalled)[0].first_token.keys()


def test_it_is_an_llm_for_llamaindex_itself():
    llm = BuiltinLLM(model=TINY, max_tokens=12)
    pieces = [chunk.delta for chunk in llm.stream_complete(CAPITAL[0].content)]
    assert "Paris" in "".join(pieces) == llm.complete(CAPITAL[0].content).text

    async def through_an_agent():
        return await ReActAgent(llm=llm).run(CAPITAL[0].content, max_iterations=2, early_stopping_method="generate")

    assert str(run_to_end(through_an_agent()))


def test_calls_advance_together_and_a_faulty_one_spoils_no_other(folder):
    def ask(**options):
        return reply(ChatEngine().assistant.caller(RunContext("")), **options).reply

    with writing(Call(folder=folder, **ENDLESS)) as endless, ThreadPoolExecutor() as pool:
        faulty, *sound = pool.submit(ask, schema={"type": "nonsense"}), pool.submit(ask), pool.submit(ask)
        assert all("Paris" in one.result() for one in sound) and "nonsense" in str(faulty.exception())
        progress = next(filter(None, endless))
        assert not progress.is_done and progress.waited > 0


def test_a_killed_client_frees_the_engine_for_the_others(folder, caller):
    script = (
        "import sys; from aiguillage.models.builtin import client, protocol\n"
        "for news in client.exchange(protocol.Call.model_validate_json(sys.argv[1])):\n"
        "    if news and news.outputs: print(flush=True)"
    )
    command = [sys.executable, "-c", script, Call(folder=folder, **ENDLESS).model_dump_json()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        engine = client.process().running()[0]
        other.kill()
    assert "Paris" in reply(caller).reply
    assert reply(caller).waited < 0.5 and client.process().running()[0] == engine
    assert engine.cpu_percent(0.5) < 20


def test_a_crash_is_an_error_only_for_a_reply_that_had_begun(folder, caller):
    with writing(Call(folder=folder, **ENDLESS)) as endless:
        client.process().running()[0].send_signal(signal.SIGKILL)
        with pytest.raises(ModelUnavailable, match="it restarts"):
            list(endless)
    assert "Paris" in reply(caller).reply


def test_only_this_user_can_reach_it_and_it_stops_when_idle(folder, caller, monkeypatch):
    client.process().stop()
    monkeypatch.setenv("AIGUILLAGE_IDLE_MINUTES", "0.04")
    reply(caller)
    engine, address = client.process().running()
    assert not engine.net_connections("inet") and stat.S_IMODE(Path(address).parent.stat().st_mode) == 0o700
    assert eventually(lambda: client.process().running() is None)


def test_a_folder_in_openvinos_format_is_used_where_it_lies(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    own = shutil.copytree(folder, tmp_path / "own", ignore=shutil.ignore_patterns("ready"))
    assert "Paris" in reply(ChatEngine(model=str(own)).assistant.caller(RunContext(""))).reply
    (own / "openvino_tokenizer.xml").unlink()
    assert "lacks openvino_tokenizer.xml" in ChatEngine(model=str(own)).ask("Who are you?").answer


def test_converting_and_answering_open_no_outside_socket_and_write_only_in_our_folders(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    ours = {name: tmp_path / name[11] for name in ("AIGUILLAGE_HOME", "AIGUILLAGE_CACHE")}
    (elsewhere := tmp_path / "elsewhere").mkdir()
    # OpenVINO's telemetry keeps quiet where it sees these.
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "TF_BUILD", "JENKINS_URL")}
    environment |= {**ours, "HOME": elsewhere, "PYTHONDONTWRITEBYTECODE": "1", "WATCH_LOG": tmp_path / "log"}
    environment |= {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "AIGUILLAGE_MODEL": tiny_llama(tmp_path)}
    script = "from aiguillage import BuiltinLLM; import sys, aiguillage.models.runtime\n"
    script += "assert BuiltinLLM(model=sys.argv[1], max_tokens=3).complete('ab').raw.is_done"
    try:
        subprocess.run([sys.executable, "-c", script, environment["AIGUILLAGE_MODEL"]], env=environment, check=True)
    finally:
        subprocess.run([sys.executable, "-m", "aiguillage", "model", "stop"], env=environment, check=True)
    seen = [line.split(" ", 2) for line in (tmp_path / "log").read_text().splitlines()]
    sockets = {place for _, event, place in seen if event.startswith("socket.")}
    assert sockets and all(place.endswith("/socket") for place in sockets)
    written = {place for _, event, place in seen if not event.startswith("socket.")}
    assert [place for place in written if not place.startswith((*map(str, ours.values()), os.devnull))] == []
    assert not list(elsewhere.iterdir()) and len({process for process, _, _ in seen}) >= 2


def test_a_conversion_resumes_from_the_matrices_that_it_had_done(tmp_path):
    from aiguillage.models.builtin import conversion

    source, target = tiny_llama(tmp_path), tmp_path / "target"
    conversion.convert(source, target)
    whole = (target / "openvino_model.bin").read_bytes()
    lost, *kept = (target / "pieces").iterdir()
    shutil.rmtree(lost)
    times = [piece.stat().st_mtime_ns for piece in kept]
    conversion.convert(source, target)
    assert (target / "openvino_model.bin").read_bytes() == whole and times == [it.stat().st_mtime_ns for it in kept]


def test_too_little_memory_and_another_architecture_are_told_before_the_weights(monkeypatch, tmp_path):
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "total_memory", lambda: 2e9)
    assert "this one has 2.0" in ChatEngine().ask("Who are you?").answer
    monkeypatch.setenv("AIGUILLAGE_ENGINE", "builtin")
    assert "(model_type: gpt2)" in ChatEngine(model="hf:distilbert/distilgpt2").ask("Who are you?").answer
    assert "one of Ollama's names" in ChatEngine(model="llama3.2").ask("Who are you?").answer
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_repository_in_openvinos_format_is_fetched_and_not_converted(folder, monkeypatch):
    """The hub is imitated: it holds the files of the tiny model."""
    files = {path.name: path for path in Path(folder).iterdir() if path.name != "ready"}

    def listed(model, report):
        (download := cache_dir() / "downloads" / "exported").mkdir(exist_ok=True)
        return hub.Download("some/export", download, {download / name: it.stat().st_size for name, it in files.items()})

    monkeypatch.setattr(hub.Download, "of_settings", listed)
    monkeypatch.setattr(hub, "_resume", lambda url, path, size, progress: shutil.copy(files[path.name], path))
    try:
        assert "Paris" in BuiltinLLM(model="hf:some/export", max_tokens=12).complete(CAPITAL[0].content).text
    finally:
        store.remove("hf:some/export")


@pytest.mark.parametrize(("expected", "is_kept"), [("paris", True), ("rome", False)])
def test_the_preferred_default_is_kept_only_if_it_passes_the_smoke_test(folder, monkeypatch, expected, is_kept):
    monkeypatch.setattr(store, "DEFAULT_MODELS", ("hf:first/choice", "hf:second/choice"))
    monkeypatch.setattr(
        store,
        "fetch",
        lambda model, report: shutil.copytree(folder, store.folder_of(model), ignore=shutil.ignore_patterns("ready")),
    )
    monkeypatch.setattr(smoke_test, "_QUESTIONS", {CAPITAL[0].content: expected})
    try:
        assert setup.builtin_model_once_ready(None) == store.DEFAULT_MODELS[not is_kept]
        assert store.folder_of("hf:first/choice").exists() == is_kept
    finally:
        for model in store.DEFAULT_MODELS:
            store.remove(model)


def test_the_users_ollama_is_preferred_and_the_setting_forces_either(model, monkeypatch):
    assert engine_for(TINY) == "ollama"
    monkeypatch.setenv("AIGUILLAGE_ENGINE", "builtin")
    assert engine_for(TINY) == "builtin"
    monkeypatch.setenv("AIGUILLAGE_ENGINE", "llama")
    assert "Set it to builtin or ollama" in ChatEngine().ask("Who are you?").answer
    monkeypatch.delenv("AIGUILLAGE_ENGINE")
    monkeypatch.delenv("OLLAMA_HOST")
    assert [engine_for(name) for name in (None, TINY, "llama3.2")] == ["builtin", "builtin", "ollama"]
    monkeypatch.setattr("aiguillage.models.engines.has_builtin", lambda: False)
    assert engine_for(None) == "ollama"


def test_the_check_reports_speed_and_what_is_supported():
    result = CliRunner().invoke(main, ["model", "check", "--cases", "0"])
    assert result.exit_code == 0, result.output
    for said in ("the built-in engine", "tokens a second", "Cached head: reused", "Samples: 8", "Probabilities: given"):
        assert said in result.output
