"""A real Ollama, installed, started and fed by the product. The model is tiny: only our guarantees are asserted."""

import json
import subprocess
import sys
from datetime import date

import httpx
import psutil
import pytest
from models.tiny_llama import tiny_llama
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.answering.warming import warm_up
from aiguillage.errors import ModelError
from aiguillage.lab.diagnosis import diagnose
from aiguillage.lab.readiness import model_state
from aiguillage.models import hf_import, ollama_server, ollama_store, provision
from aiguillage.models.adapters import Request
from aiguillage.models.builtin import store
from aiguillage.models.chat import Completion, complete
from aiguillage.models.chat_template import ollama_template
from aiguillage.models.choice import YES_OR_NO
from aiguillage.models.engines import engine_for
from aiguillage.models.loading import wait_for_loading
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import AnswerDelta, Message, ModelCalled, Notice
from aiguillage.settings import cache_dir

TINY = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = {"theme.yaml": "limits: {steps: 2, answer_tokens: 40}"}


@pytest.fixture(scope="module")
def own_cache():
    """Apart from the user's own server, and kept between test runs."""
    cache = cache_dir() / "tests"
    yield cache
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIGUILLAGE_CACHE", str(cache))
        ollama_server.managed().stop()


@pytest.fixture(autouse=True)
def managed_ollama(home, own_cache, monkeypatch, closed_port):
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setattr(ollama_server, "DEFAULT_PORT", closed_port)
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(own_cache))
    monkeypatch.setenv("OLLAMA_MODELS", str(own_cache / "models"))
    monkeypatch.setenv("AIGUILLAGE_ENGINE", "ollama")
    monkeypatch.setenv("AIGUILLAGE_MODEL", TINY)
    monkeypatch.setenv("AIGUILLAGE_THREADS", "1")


@pytest.mark.parametrize("strategy", ["guided", "classic", "native"])
def test_each_loop_ends_with_a_reason_and_a_cost(make_theme, strategy):
    run = ChatEngine(make_theme(SHORT), strategy=strategy).ask("I have 37 boxes of 41 nails. How many nails?")
    assert run.stop in ("answered", "limit", "needs_input", "not_found"), run.answer
    assert run.cost.prompt_tokens > 100 and run.cost.output_tokens > 0 and run.cost.model_seconds > 0
    if strategy == "guided":
        assert "tool" in json.loads(run.of_type(ModelCalled)[0].reply)
        assert not [notice for notice in run.of_type(Notice) if "Unreadable" in notice.text]


def test_a_document_is_answered_in_one_call(make_theme):
    settings = SHORT["theme.yaml"] + "\nretrieval: {embedder: none}"
    theme = make_theme(
        {"theme.yaml": settings, "documents/lease.md": "The notice period of the lease is three months."}
    )
    run = ChatEngine(theme, strategy="rag").ask("What is the notice period of the lease?")
    (call,) = (call for call in run.of_type(ModelCalled) if call.purpose != "answer_check")
    assert "three months" in call.messages[-1].content and run.of_type(AnswerDelta)


def test_samples_are_drawn_in_turn_and_again_from_the_same_seed(make_theme):
    context = RunContext("")
    caller = ChatEngine(make_theme(SHORT)).assistant.caller(context)
    asked = [Message(role="user", content="Invent a name for a cat.")]
    caller.call("read", asked, versions={}, max_tokens=2)  # a prompt read afresh gives slightly other odds
    first, second = (caller.sample("names", asked, 3, versions={}, max_tokens=6, temperature=1.5) for _ in range(2))
    assert first == second and len({sample.text for sample in first}) > 1
    assert sum(caller.choose("pick", asked, YES_OR_NO, versions={}).values()) == pytest.approx(1)


def test_a_model_in_our_ollama_stays_there_and_the_faster_engine_is_offered(make_theme, monkeypatch, tmp_path):
    theme = make_theme(SHORT)
    warm_up(ChatEngine(theme).assistant, lambda: False)
    monkeypatch.delenv("AIGUILLAGE_ENGINE")
    monkeypatch.setattr(ollama_server.shutil, "which", lambda name, path=None: path and "ollama")
    monkeypatch.setattr(store, "engine_dir", lambda: tmp_path)
    assert [engine_for(name) for name in (TINY, None, "hf:other/model")] == ["ollama", "ollama", "builtin"]
    (offer,) = (finding.detail for finding in diagnose(str(theme)) if finding.part == "Model server")
    assert f"`aiguillage model setup --builtin {TINY}`" in offer
    assert model_state(ChatEngine(theme)).faster in offer
    store.mark_ready(TINY)
    assert engine_for(TINY) == "builtin" and not model_state(ChatEngine(theme)).faster


def test_the_server_refuses_a_long_prompt_rather_than_cut_it(make_theme):
    warm_up(ChatEngine(make_theme(SHORT)).assistant)
    request = Request([Message(role="user", content="filler " * 9000)], max_tokens=5, context_tokens=4096)
    with pytest.raises(ModelError, match="does not fit the context"):
        complete(provision.find_model(TINY), request, Completion(), lambda: None)


def test_an_import_leaves_nothing_but_the_model(own_cache, tmp_path):
    client, folder = provision.ollama_client(ollama_server.server_url()), tiny_llama(tmp_path)
    blobs = own_cache / "models" / "blobs"
    before = set(blobs.glob("*"))
    paths = [path for path in folder.iterdir() if path.suffix != ".jinja"]
    list(ollama_store.create(client, "tiny:latest", paths, ollama_template(folder), "q8_0"))
    assert client.show("tiny").details.quantization_level == "Q8_0"
    messages = [{"role": role, "content": role[0].upper()} for role in ("system", "user", "assistant", "user")]
    asked = {"model": "tiny", "messages": messages, "_debug_render_only": True}
    prompt = httpx.post(f"{ollama_server.server_url()}/api/chat", json=asked, timeout=120, trust_env=False).json()
    turn = "<|start_header_id|>{}<|end_header_id|>\n\n{}".format
    said = [turn("system", f"Date: {date.today()}\nS"), turn("user", "U"), turn("assistant", "A"), turn("user", "U")]
    assert prompt["_debug_info"]["rendered_template"] == "<|eot_id|>".join([*said, turn("assistant", "")])
    client.delete("tiny")
    assert set(blobs.glob("*")) <= before


def test_an_architecture_is_refused_before_its_weights_are_fetched(own_cache):
    client = provision.ollama_client(ollama_server.server_url())
    with pytest.raises(ModelError, match=r"cannot convert.*GPT2LMHeadModel"):
        hf_import.import_model(client, "hf:distilbert/distilgpt2", lambda *progress: None)
    assert not list((own_cache / "downloads").glob("*distilgpt2/*.safetensors"))


def test_the_server_is_on_loopback_shared_and_stops_on_request():
    url = ollama_server.server_url()
    keeper, _ = ollama_server.managed().running()
    family = keeper.children(recursive=True)
    sockets = [link for process in family for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert {link.laddr.ip for link in sockets} == {"127.0.0.1"} and ollama_server.server_url() == url
    assert keeper.environ()["LLAMA_ARG_CACHE_RAM"] == "1024"
    subprocess.run([sys.executable, "-m", "aiguillage", "model", "stop"], check=True)
    assert not ollama_server.answers(url) and ollama_server.managed().running() is None


def test_a_stopped_server_is_started_and_the_model_loaded_ahead(make_theme):
    assistant = ChatEngine(make_theme(SHORT)).assistant
    warm_up(assistant, lambda: False)  # fetches the model on a new machine
    ollama_server.managed().stop()
    assistant.load_ahead()
    assert eventually(lambda: (endpoint := provision.find_model(TINY)) and provision.loaded_model(endpoint))
    wait_for_loading(lambda: None, lambda: None)


def test_an_idle_server_stops_by_itself(monkeypatch):
    ollama_server.managed().stop()
    monkeypatch.setenv("AIGUILLAGE_IDLE_MINUTES", "0.05")
    url = ollama_server.server_url()
    ollama_server.managed().running()[0].wait(timeout=60)
    assert not ollama_server.answers(url)
