import pytest
from served import SHOP, WARRANTY, new_theme

from aiguillage import AiguillageError, ChatEngine
from aiguillage.runs.events import Asker


def test_history_may_be_messages_pairs_or_runs_and_stands_in_for_the_conversation():
    engine, question = ChatEngine(), "TVA à 20 % sur 450 € HT"
    first = engine.ask(question)
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    engine.ask("TVA à 20 % sur 1 000 € HT", "c")
    for history in ([first], [(question, "90 €")], [*messages, {"role": "assistant", "content": "90 €"}]):
        run = engine.ask("et à 10 % ?", "c", history=history)
        assert run.value == engine.replay(run.id).value == 45


def test_only_the_person_who_was_given_an_answer_gets_its_saved_run_back():
    engine, ann = ChatEngine(new_theme("shop", SHOP)), Asker(door="api", person="ann")
    told = [("37 * 41", engine.ask("37 * 41", asker=ann).answer + "\n\nSource: none")]
    assert engine.ask("times 2", history=told, asker=ann).value == 3034
    assert engine.ask("times 2", history=told, asker=Asker(door="api", person="bob")).value is None


def test_the_model_reads_the_history_and_no_old_tool_runs(model):
    theme = new_theme("shop", SHOP)
    model.keeps_answering("The frame warranty lasts 7 years.")
    ChatEngine(theme, strategy="guided").ask(WARRANTY, history=[("ring for 0 seconds", "The locker is 4471.")])
    assert "The locker is 4471." in model.prompt() and not (theme.folder / "calls.log").exists()


@pytest.mark.parametrize("history", ["hello", ["hello"], [{"role": "user", "content": 3}], [{"content": "a"}]])
def test_a_faulty_history_is_refused(history):
    with pytest.raises(AiguillageError, match="list of messages"):
        ChatEngine().ask("2 + 2", history=history)
