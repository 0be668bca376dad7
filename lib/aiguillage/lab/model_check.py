"""What `aiguillage model check` finds: a model's speed on its server, what they support, and their score."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from aiguillage.engine import ChatEngine
from aiguillage.errors import ModelError
from aiguillage.lab.cases import Case, theme_cases
from aiguillage.lab.diagnosis import Finding
from aiguillage.lab.scoring import Response, verdict
from aiguillage.models.calls import Caller
from aiguillage.models.habits import habits_of, keeps_to
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message, ModelCalled
from aiguillage.runs.run import Run
from aiguillage.theme import Theme, load_theme

_SERVERS = {"builtin": "the built-in engine", "ollama": "Ollama", "openai": "an OpenAI-compatible server"}
_CATEGORIES = ("document", "several steps", "table", "follow-up", "no answer")
# Longer than the sliding window of the models that lose their cache.
_HEAD_CHARACTERS = 4500
_WRITTEN_TOKENS, _SAMPLES = 32, 8
# A head that is read again in more than this share of its first time was not kept.
_CACHED_SHARE = 0.5
_SCHEMA = {"type": "object", "properties": {"town": {"type": "string", "maxLength": 20}}, "required": ["town"]}


def bundled_engine(model: str | None, home: Path) -> ChatEngine:
    """Gives `atelier` as it ships, in a home of its own: the user's edits do not count, and no run is left behind."""

    def moved(theme: Theme) -> Theme:
        return replace(theme, home=home, parent=theme.parent and moved(theme.parent))

    return ChatEngine(moved(load_theme("atelier")), model)


def abilities(engine: ChatEngine) -> Iterator[Finding]:
    caller = engine.assistant.caller(RunContext("", live=False))
    endpoint = caller.endpoint
    yield Finding("Model", "ok", f"{endpoint.model}, on {_SERVERS.get(endpoint.server, endpoint.server)}")
    documents = "\n".join(path.read_text("utf-8") for path in sorted(engine.theme.folder.glob("documents/*.md")))
    # The random mark keeps an earlier check's cache from flattering this one.
    yield from _speeds(caller, f"{uuid.uuid4().hex}\n{documents[:_HEAD_CHARACTERS]}")
    asked = [Message(role="user", content="Which town is the capital of France?")]
    odds = caller.call("check", asked, versions={}, probabilities=True, max_tokens=1).first_token
    yield _either("Probabilities", bool(odds), "given", "not given. Each check of an answer takes several samples.")
    try:
        follows = keeps_to(_SCHEMA, caller.call("check", asked, versions={}, schema=_SCHEMA, max_tokens=60).reply)
    except ModelError:
        follows = False
    yield _either("JSON schemas", follows, "followed", "not followed. Table queries and the agent's steps may fail.")
    has_tools = "tools" in endpoint.capabilities
    yield _either("Native tool calls", has_tools, "offered", "not offered. Only the `native` strategy needs them.")
    thinks = endpoint.always_thinks or habits_of(endpoint.url, endpoint.model).thinks
    yield _either("Thinking", not thinks, "off", "it cannot be switched off, which makes every call much longer.")


def cases_of(engine: ChatEngine) -> list[Case]:
    return [case for case in theme_cases(engine.theme) if case.category in _CATEGORIES and _needs_model(engine, case)]


def try_cases(engine: ChatEngine, cases: list[Case]) -> Iterator[tuple[Case, Run, str]]:
    """Yields each case with its run, and `right`, `abstained` or `wrong`."""
    for case in cases:
        conversation = uuid.uuid4().hex
        for question in [*case.before, case.question]:
            if (run := engine.ask(question, conversation, live=False)).stop == "error":
                raise ModelError(run.answer)
        yield case, run, verdict(case, Response.of(run))


def _needs_model(engine: ChatEngine, case: Case) -> bool:
    return engine.detect_tool_and_plan([*case.before, case.question][0]).kind != "direct"


def _speeds(caller: Caller, head: str) -> Iterator[Finding]:
    def call(question: str, **options: Any) -> ModelCalled:
        messages = [Message(role="system", content=head), Message(role="user", content=question)]
        return caller.call("check", messages, versions={}, max_tokens=_WRITTEN_TOKENS, **options)

    first, again = call("Summarise this text."), call("List the subjects of this text.")
    reads, writes = first.prompt_tokens / first.prompt_seconds, first.output_tokens / max(first.output_seconds, 1e-3)
    yield Finding("Speed", "ok", f"reads {reads:.0f} tokens a second, and writes {writes:.0f}")
    yield _either(
        "Cached head",
        again.prompt_seconds < max(_CACHED_SHARE * first.prompt_seconds, 0.5),
        f"reused ({again.prompt_seconds:.1f} s to read again, against {first.prompt_seconds:.1f})",
        f"not reused, so every call reads its whole prompt again ({again.prompt_seconds:.0f} s here). "
        "Choose another model, or a newer server.",
    )
    batch = call("Describe this text at length.", samples=_SAMPLES, temperature=0.7)
    yield Finding(
        "Samples", "ok", f"{len(batch.samples)} in {batch.seconds:.1f} s, against {again.seconds:.1f} s for one"
    )


def _either(part: str, holds: bool, if_so: str, if_not: str) -> Finding:
    return Finding(part, "ok", if_so) if holds else Finding(part, "note", if_not)
