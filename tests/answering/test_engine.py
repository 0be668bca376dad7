import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fresh_process import modules_loaded_by
from llama_index.core import PromptTemplate
from scripted_model import Reply

from aiguillage import AiguillageError, ChatEngine
from aiguillage.runs.events import ModelCalled, Notice
from aiguillage.runs.run import Run

LEASE = {"documents/bail.md": "# Bail\n\nLe préavis de départ du locataire est de trois mois."}
QUESTION = "Quel est le préavis de départ du locataire ?"


def test_a_direct_answer_needs_no_model_and_is_saved():
    engine = ChatEngine()
    run = engine.ask("TVA à 5,5 % sur 1 250,50 € HT")
    assert (run.route.kind, run.value, run.cost.model_calls, run.stop) == ("direct", 68.78, 0, "answered")
    assert list(ChatEngine().runs()) == [run] == [Run.model_validate_json(run.model_dump_json())]


def test_a_direct_answer_loads_no_heavy_library():
    loaded = modules_loaded_by("from aiguillage import ChatEngine; ChatEngine().ask('2+2')")
    assert not {"llama_index", "numpy", "pandas", "streamlit", "phoenix", "httpx", "mcp"} & loaded


def test_the_stream_is_the_saved_run():
    engine = ChatEngine()
    events = list(engine.stream("2+2"))
    assert (events[0].type, events[-1].type) == ("asked", "finished")
    assert engine.get_run(events[0].run_id).events == events


@pytest.mark.parametrize("strategy", ["routed", "rag"])
def test_a_document_question_takes_one_reading_and_its_check_and_cites_its_source(model, make_theme, strategy):
    model.says("Il est de trois mois.")
    run = ChatEngine(make_theme(LEASE), strategy=strategy).ask(QUESTION)
    assert (run.route.kind, run.cost.model_calls, run.unverified) == ("tool", 2, [])
    assert [source.source for source in run.sources] == ["bail.md"]


def test_every_reading_starts_with_the_same_head(model, make_theme):
    engine = ChatEngine(make_theme(LEASE))
    model.says("Trois mois.", "3 * 4 = 12\nAnswer: 12 eggs.")
    engine.ask(QUESTION)
    engine.ask("A farmer fills 3 boxes with 4 eggs each. How many eggs has he packed?")
    assert len({request["messages"][0]["content"] for request in model.requests}) == 1 < len(model.requests)


def test_with_no_model_the_user_gets_passages_or_the_cure(make_theme):
    engine = ChatEngine(make_theme(LEASE))
    quoted, failed = engine.ask(QUESTION), engine.ask("Who painted the Mona Lisa?")
    assert quoted.stop == "error" and "trois mois" in quoted.closest[0].text
    assert failed.stop == "error" and "OLLAMA_HOST" in failed.answer


def test_a_theme_may_have_rag_search_summarise(model, make_theme):
    model.says("Trois mois.")
    engine = ChatEngine(make_theme({**LEASE, "prompts/rag_summary.txt": "{passages}\nSum up: {question}"}))
    assert engine.call_tool("rag_search", query="préavis")["summary"] == "Trois mois."
    assert "Sum up: préavis" in model.prompt()


def test_it_works_inside_a_running_event_loop_three_times(model):
    async def converse():
        return [ChatEngine().ask("Why is the sky blue?", "one").answer for _ in range(3)]

    for word in ("One.", "Two.", "Three."):
        model.answers(word)
    assert asyncio.run(converse()) == ["One.", "Two.", "Three."]


def test_eight_threads_get_their_own_answers(model):
    engine = ChatEngine(strategy="native")
    model.says(*[lambda request: request["messages"][-1]["content"].split()[0]] * 8)
    words = [f"word{letter}" for letter in "abcdefgh"]
    with ThreadPoolExecutor(8) as threads:
        assert [run.answer for run in threads.map(engine.ask, words)] == words


def test_a_direct_answer_passes_while_others_see_that_they_wait(model):
    busy, release = threading.Event(), threading.Event()
    model.says(lambda request: (busy.set(), release.wait(60), Reply("First."))[-1], "Second.")
    engine = ChatEngine(strategy="native")
    engine.start("One?")
    assert busy.wait(60)
    for event in engine.stream("Two?"):
        if isinstance(event, Notice) and event.topic == "waiting":
            assert ChatEngine().ask("2+2").value == 4
            release.set()
    assert release.is_set() and event.answer == "Second."


@pytest.mark.parametrize(("question", "cause"), [("  ", "empty"), ("a" * 100_001, "100,000")], ids=["empty", "long"])
def test_an_unusable_question_is_refused(question, cause):
    with pytest.raises(AiguillageError, match=cause):
        ChatEngine().ask(question)


def test_an_edited_header_keeps_its_braces_and_takes_effect_at_once(model, quick_atelier):
    engine = ChatEngine("atelier", strategy="guided")
    engine.update_prompts({"react_header": PromptTemplate('Example {"amount": 80} {a.b}\n{tool_desc}')})
    model.answers("Yes.")
    run = engine.ask("Anything?")
    assert 'Example {"amount": 80} {a.b}\n- calcul_tool' in model.prompt() and "Atelier du Héron" in model.prompt()
    assert run.of_type(ModelCalled)[0].prompt_versions["react_header"] == engine.prompts.version("react_header")
    assert "Example {" not in ChatEngine().get_prompts()["react_header"]


def test_if_one_prompt_is_faulty_none_is_saved():
    engine = ChatEngine()
    before = engine.get_prompts()
    with pytest.raises(AiguillageError, match=r"\{tool_desc\}"):
        engine.update_prompts({"native_header": "Fine.", "react_header": "No tools here."})
    assert engine.get_prompts() == before
