import pytest

from aiguillage import ChatEngine
from aiguillage.answering.warming import warm_up

LEASE = {"theme.yaml": "retrieval: {embedder: none}", "documents/lease.md": "The notice period is three months."}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    """The shared one may remember the heads of another test's server on the same port."""
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(tmp_path / "cache"))


def test_a_head_is_read_in_steps_and_only_once(make_theme, model):
    assistant = ChatEngine(make_theme(LEASE)).assistant
    warm_up(assistant)
    steps = len(model.heads)
    warm_up(assistant)
    assert len(model.heads) == steps > 5 and "extracts" in model.heads[0]


def test_warming_ends_when_a_question_comes(make_theme, model):
    engine, runs = ChatEngine(make_theme(LEASE), strategy="rag"), []
    model.says("Three months.")

    def ask_after_two_steps():
        if len(model.heads) == 2:
            runs.append(engine.ask("What is the notice period?"))
        return True

    warm_up(engine.assistant, ask_after_two_steps)
    assert len(model.heads) == 2 and [run.stop for run in runs] == ["answered"]
