from concurrent.futures import ThreadPoolExecutor

import pytest
from choices import FILES, OAK, PINE, QUESTION, offer_choices

from aiguillage import AiguillageError, ChatEngine, cure, review_queue, theme_cases
from aiguillage.answering.understand import understand
from aiguillage.runs.context import RunContext


@pytest.fixture
def engine(make_theme, monkeypatch):
    offer_choices(monkeypatch)
    return ChatEngine(make_theme({"theme.yaml": "retrieval: {embedder: none, reranker: none}", **FILES}))


def test_a_choice_becomes_the_answer_and_says_who_took_it(engine):
    offer, heard = engine.ask(QUESTION), []
    run = engine.resume(offer.id, choice=1, by="ann", on_event=heard.append)
    assert run == engine.get_run(offer.id) and [event.type for event in heard] == ["picked", "finished"]
    assert (run.stop, run.answer, run.value, run.choices) == ("answered", PINE.answer, 1440, [])
    assert (run.sources, run.inputs, run.picked.by, run.picked.choice) == (PINE.sources, PINE.inputs, "ann", 1)
    html = run._repr_html_()
    assert "18 m² · from the question" in html and "80 € · « Pine &lt;b&gt;* is laid for 80 € a m². » · pine.md" in html
    with pytest.raises(AiguillageError, match="picked among several"):
        engine.learn_plan(run.id, "floor")


def test_a_bad_pick_changes_nothing(engine):
    offer = engine.ask(QUESTION)
    for bad in (2, -1, "1", True, 0.5):
        with pytest.raises(AiguillageError, match="from 0 to 1"):
            engine.resume(offer.id, choice=bad)
    with pytest.raises(AiguillageError, match="waits for a choice"):
        engine.resume(offer.id)
    with pytest.raises(AiguillageError, match="offers no choice"):
        engine.resume(engine.ask("2 + 2").id, choice=0)
    with pytest.raises(AiguillageError, match="belongs to the theme"):
        ChatEngine("general").resume(offer.id, choice=0)
    assert engine.get_run(offer.id) == offer


def test_of_several_picks_at_once_one_wins(engine):
    offer = engine.ask(QUESTION)
    with ThreadPoolExecutor(6) as pool:
        picks = [pool.submit(ChatEngine(engine.theme).resume, offer.id, choice=at % 2) for at in range(6)]
    [won] = [pick.result() for pick in picks if not pick.exception()]
    assert sum("already been taken" in str(pick.exception()) for pick in picks) == 5
    assert engine.get_run(offer.id) == won and len(won.events) == len(offer.events) + 2


@pytest.mark.parametrize(("typed", "strategy"), [("2", "routed"), (" 2. ", "rag"), ("#2", "guided")])
def test_a_bare_number_takes_its_choice(engine, typed, strategy):
    engine = ChatEngine(engine.theme, strategy=strategy)
    offer = engine.ask(QUESTION, "c")
    assert engine.detect_tool_and_plan(typed, "c").kind == "direct"
    for run in (engine.ask(typed, "c"), engine.ask(typed, history=[offer])):
        assert (run.stop, run.value, run.inputs, run.cost.model_calls) == ("answered", 1440, PINE.inputs, 0)
        assert (run.route.query, run.picked.run_id) == (QUESTION, offer.id)
    assert engine.detect_tool_and_plan("1", "c").stage != "choice"


def test_any_other_message_is_an_ordinary_one(engine):
    offer = engine.ask(QUESTION, "c")
    for typed in ("3", "0", "-1", "2 €", "1.5", "12"):
        assert engine.detect_tool_and_plan(typed, "c").stage != "choice"
    other = "Opening hours of the shop"
    assert understand(RunContext(other, "en", [offer]), offer, engine.assistant).text == other
    assert engine.ask("12/3", "c").value == 4


@pytest.mark.parametrize("as_a_message", [False, True])
def test_a_pick_is_a_proposed_lesson(engine, as_a_message):
    other = engine.resume(engine.ask(QUESTION).id, choice=1)
    offer = engine.ask(QUESTION, "c")
    run = engine.ask("1", "c") if as_a_message else engine.resume(offer.id, choice=0)
    [group] = review_queue(engine.theme)
    assert (group.question, group.run_ids) == (QUESTION, [run.id, other.id])
    assert (group.lead.reason, group.lead.why) == ("picked", OAK.label)

    assert cure(engine, run.id).state == "cured"
    again = engine.ask(QUESTION)
    assert (again.value, again.sources[0].source, again.cost.model_calls) == (2196, OAK.sources[0].source, 0)
    assert [(case.question, case.number) for case in theme_cases(engine.theme)] == [(QUESTION, 2196)]
    assert [group.run_ids for group in review_queue(engine.theme)] == [[other.id]]
