"""What is asked of a model and what it gives back, whatever serves it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from aiguillage.models.thinking import split_thinking
from aiguillage.runs.events import Message, RequestedCall, Sample


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    context_tokens: int
    schema: dict[str, Any] | None = None
    stop: Sequence[str] = ()
    tools: Sequence[dict[str, Any]] = ()
    probabilities: bool = False
    """Ask for the likeliest tokens at each place. A server may ignore it."""
    samples: int = 1
    """The most replies to draw."""
    settled: Callable[[Sequence[str]], bool] = lambda replies: False
    """Tells from the replies so far that no more are needed."""
    temperature: float = 0.0
    seed: int = 0
    opening: str = ""
    """The words with which each reply begins. Not with a schema."""
    think: bool = False
    thinking_tokens: int = 0
    """Room for thinking, on top of `max_tokens`."""
    without: frozenset[str] = frozenset()
    """What the server has refused before."""
    reserved: str = ""
    """Prompts that begin so get a place of their own in the server's cache."""

    @property
    def server_stop(self) -> list[str]:
        """A server would stop inside the thinking too."""
        return [] if self.thinking_tokens else list(self.stop)

    def sent_messages(self) -> list[Message]:
        """With what the server cannot take put into the user's turns."""
        messages = list(self.messages)
        if "system" in self.without and len(messages) > 1 and messages[0].role == "system":
            messages[:2] = [Message(role="user", content=f"{messages[0].content}\n\n{messages[1].content}")]
        if self.schema and "response_format" in self.without:
            asked = f"{messages[-1].content}\nReply with JSON only, under this schema: {json.dumps(self.schema)}"
            messages[-1] = messages[-1].model_copy(update={"content": asked})
        if self.opening and "opening" in self.without:
            asked = f"{messages[-1].content}\nBegin your reply with: {self.opening}"
            messages[-1] = messages[-1].model_copy(update={"content": asked})
        return messages


@dataclass
class Completion:
    """Filled as the reply arrives, so that a call that fails midway still leaves its record."""

    text: str = ""
    calls: list[RequestedCall] = field(default_factory=list)
    finish_reason: str | None = None
    first_token: dict[str, float] = field(default_factory=dict)
    prompt_tokens: int = 0
    output_tokens: int = 0
    prompt_seconds: float = 0.0
    output_seconds: float = 0.0
    thinking: str = ""
    """What the server sent apart from the text."""
    samples: list[Sample] = field(default_factory=list)
    """Every reply, when several were asked for. `text` is the first."""
    waited: float = 0.0
    """The seconds that the server was busy with others."""

    @property
    def thought(self) -> bool:
        return bool(self.thinking.strip() or split_thinking(self.text)[0])

    @property
    def said(self) -> str:
        return split_thinking(self.text)[1]

    def add(self, part: "Completion") -> None:
        """Counts one more request of the same call."""
        if not self.samples:
            self.text, self.calls, self.thinking, self.finish_reason = (
                part.text,
                part.calls,
                part.thinking,
                part.finish_reason,
            )
        self.prompt_tokens += part.prompt_tokens
        self.output_tokens += part.output_tokens
        self.prompt_seconds += part.prompt_seconds
        self.output_seconds += part.output_seconds
        self.waited += part.waited

    def end_at(self, stop: Sequence[str]) -> None:
        """For stop sequences that the server was not given, or left in."""
        if (shorter := _before(stop, self.text)) != self.text:
            self.text, self.finish_reason = shorter, "stop"
        self.samples = [
            each if (shorter := _before(stop, each.text)) == each.text else Sample(text=shorter)
            for each in self.samples
        ]


def _before(stop: Sequence[str], reply: str) -> str:
    said = split_thinking(reply)[1].lstrip()
    found = [said.index(mark) for mark in stop if mark in said]
    return reply[: reply.rindex(said) + min(found)] if found else reply
