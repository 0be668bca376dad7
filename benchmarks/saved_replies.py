"""Keeps the real model's replies by their prompt, so that votes and thresholds can be tuned without asking again."""

import dataclasses
import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from aiguillage.models import chat
from aiguillage.models.exchange import Completion, Request
from aiguillage.models.provision import Endpoint

_COMPLETION = TypeAdapter(Completion)
_TELLING = ("max_tokens", "schema", "stop", "tools", "probabilities", "samples", "temperature", "seed", "opening")


def reuse_replies(path: Path) -> None:
    """A reply that is reused comes with the seconds that it first took."""
    from aiguillage.models import calls

    saved = dict(map(json.loads, path.read_text("utf-8").splitlines())) if path.exists() else {}

    def complete(endpoint: Endpoint, request: Request, reply: Completion, watch: Callable[[], None]) -> None:
        asked = [endpoint.model, [each.model_dump() for each in request.messages]]
        key = hashlib.sha256(json.dumps([asked, [getattr(request, name) for name in _TELLING]]).encode()).hexdigest()
        if key not in saved:
            chat.complete(endpoint, request, reply, watch)
            saved[key] = _COMPLETION.dump_python(reply, mode="json") | {"waited": 0}
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps([key, saved[key]]), file=file)
        earlier = _COMPLETION.validate_python(saved[key])
        for field in dataclasses.fields(Completion):
            setattr(reply, field.name, getattr(earlier, field.name))

    calls.complete = complete
