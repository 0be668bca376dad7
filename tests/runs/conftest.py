import uuid

import pytest

from aiguillage.runs.events import Asked, Finished, Message, ModelCalled, Route, Routed
from aiguillage.runs.store import RunStore


@pytest.fixture
def store(home):
    return RunStore(home)


@pytest.fixture
def save(store):
    """save(question, ...) stores a whole run and gives its id. `stop=None` leaves it under way."""

    def save(question="2+2", answer="4", *, track="direct", stop="answered", steps=(), model_seconds=0, **asked):
        run_id = uuid.uuid4().hex
        asked = {"theme": "general", "conversation": "c", "language": "en"} | asked
        store.append(run_id, Asked(run_id=run_id, question=question, **asked))
        events = [Routed(route=Route(kind=track, reason="because")), *steps]
        if model_seconds:
            counts = {"prompt_tokens": 30, "output_tokens": 5, "output_seconds": model_seconds, "joules": 10}
            messages = [Message(role="user", content=question)]
            events.append(ModelCalled(purpose="answer", model="m", messages=messages, reply=answer, **counts))
        for event in [*events, Finished(stop=stop, answer=answer)] if stop else events:
            store.append(run_id, event)
        return run_id

    return save
