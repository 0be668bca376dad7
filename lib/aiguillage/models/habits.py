"""What a model and its server turn out to do, whatever they claim. Each surprise costs one call in a process."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from aiguillage.language.text import estimate_tokens
from aiguillage.models.exchange import Completion, Request
from aiguillage.models.provision import Endpoint
from aiguillage.models.thinking import split_thinking

THINKING_TOKENS = 2048
# What an OpenAI-compatible server may not take, and the words by which its refusal names it.
_OPTIONAL = {
    "reasoning_effort": r"reasoning[ _.]?effort",
    "chat_template_kwargs": r"chat_template_kwargs|enable_thinking",
    "stream_options": r"stream_options",
    "logprobs": r"logprobs",
    "response_format": r"response_format|json_schema",
    "n": r"(?<![\\\w])n\b(?!')|number of choices|one completion",
    "seed": r"\bseed\b",
    "system": r"system role",
}


@dataclass
class Habits:
    thinks: bool | None = None
    """Whether it thinks when told not to. None until a reply has shown it."""
    drops_schema: bool = False
    """Some Ollama versions apply a schema only once the thinking ends, and so never when it is off."""
    gives_odds: bool = True
    """Until a reply comes without the probabilities that were asked for."""
    refused: set[str] = field(default_factory=set)

    def fitted(self, endpoint: Endpoint, request: Request) -> Request:
        # Only the built-in engine is sure to continue a reply that is begun for it.
        lacking = () if endpoint.server == "builtin" else ("opening",)
        request = replace(request, without=frozenset({*self.refused, *lacking}))
        if self.thinks or endpoint.always_thinks or (self.drops_schema and request.schema):
            return replace(_with_room(request), think=True) if request.max_tokens > 1 else request
        return request

    def after_reply(self, endpoint: Endpoint, request: Request, reply: Completion) -> Request | None:
        """The request to send again, if thinking spoilt this reply."""
        if request.think or request.max_tokens == 1:
            return None
        if reply.thought:
            self.thinks = True
            is_whole = reply.finish_reason != "length" and (reply.said.strip() or reply.calls)
            return None if is_whole or request.thinking_tokens else self.fitted(endpoint, request)
        if "thinking" not in endpoint.capabilities:
            return None
        if request.schema:
            self.drops_schema |= (dropped := not keeps_to(request.schema, reply.text, reply.finish_reason == "length"))
            return self.fitted(endpoint, request) if dropped else None
        if reply.finish_reason == "length" and self.thinks is None and not request.thinking_tokens:
            return _with_room(request)  # all of it may be thinking, whose opening tag was in the prompt
        if not request.stop or request.thinking_tokens:
            self.thinks = bool(self.thinks)
        return None


@cache
def habits_of(url: str, model: str) -> Habits:
    return Habits()


def after_refusal(request: Request, status: int | None, message: str) -> Request | None:
    """The request less one thing that the server named. One at a time, since some errors quote the whole request."""
    named = (name for name, words in _OPTIONAL.items() if re.search(words, message, re.IGNORECASE))
    name = next((name for name in named if name not in request.without), None)
    return replace(request, without=request.without | {name}) if name and status in (400, 422, 500) else None


def _with_room(request: Request) -> Request:
    prompt = sum(estimate_tokens(message.content) for message in request.messages)
    free = request.context_tokens - prompt - request.max_tokens
    return replace(request, thinking_tokens=max(1, min(THINKING_TOKENS, free)))


def keeps_to(schema: dict[str, Any], reply: str, is_cut: bool = False) -> bool:
    from jsonschema import Draft202012Validator

    said = split_thinking(reply)[1]
    try:
        return Draft202012Validator(schema).is_valid(json.loads(said, strict=False))
    except ValueError:
        return is_cut and said.lstrip().startswith(("{", "["))
