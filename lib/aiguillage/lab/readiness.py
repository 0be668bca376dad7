"""Gets a theme ready in the background, so that the first question waits for nothing: model, index, prompt head."""

from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from aiguillage.engine import ChatEngine
from aiguillage.errors import AiguillageError
from aiguillage.messages import msg
from aiguillage.models import provision
from aiguillage.models.engines import faster_engine_command
from aiguillage.models.setup import Setup, last_setup, start_setup
from aiguillage.system.threads import in_thread

_PAGE_PATIENCE_SECONDS = 3
_Key = tuple[str, str | None, bool, bool]
# Of the theme that was opened last, alone.
_preparations: dict[_Key, Future[None]] = {}


@dataclass(frozen=True)
class ModelState:
    state: Literal["ready", "preparing", "missing"]
    text: str
    """The model's name, what is being done, or what is wrong and its cure."""
    fraction: float | None = None
    faster: str = ""
    """The command that would move the model to the built-in engine."""


def prepare(engine: ChatEngine, *, head: bool = True) -> None:
    """Returns at once. It works again when the theme or the model changes, or trust adds tools to the head."""
    key = (str(engine.theme.state_dir), engine.assistant.model, engine.theme.trusted, head)
    if key not in _preparations:
        earlier = list(_preparations.values())
        _preparations.clear()
        _preparations[key] = in_thread(lambda: _prepare(engine, head, key, earlier), "preparation")


def model_state(engine: ChatEngine) -> ModelState:
    if (llm := engine.assistant.llm) is not None:
        return ModelState("ready", str(getattr(llm, "model", None) or type(llm).__name__))
    wanted = engine.assistant.model
    setup = last_setup(wanted)
    if setup and not setup.done.is_set():
        return ModelState("preparing", setup.describe(), setup.fraction)
    try:
        return in_thread(lambda: _found_state(wanted, setup), "model search").result(_PAGE_PATIENCE_SECONDS)
    except TimeoutError:
        return ModelState("preparing", msg("The model server is busy: waiting for it."))
    except AiguillageError as error:
        return ModelState("missing", str(error))


def _found_state(wanted: str | None, setup: Setup | None) -> ModelState:
    if endpoint := provision.find_model(wanted):
        name = f"{wanted or endpoint.model}{endpoint.remote_host and f' ({endpoint.remote_host})'}"
        return ModelState("ready", name, faster=faster_engine_command(wanted))
    return ModelState(
        "missing", setup.error if setup and setup.error else msg("The model starts at the next question.")
    )


def _prepare(engine: ChatEngine, head: bool, key: _Key, earlier: list[Future[None]]) -> None:
    # Each failure is met again, and shown, by the status line or the question that needs the part.
    with suppress(AiguillageError):
        if engine.assistant.llm is None and provision.find_model(engine.assistant.model) is None:
            start_setup(engine.assistant.model)
    with suppress(AiguillageError):
        if engine.toolbox.retriever is None and engine.knowledge.has_documents:
            engine.search("?", k=1)
    wait(earlier)
    with suppress(AiguillageError):
        if head:
            from aiguillage.answering.warming import warm_up

            warm_up(replace(engine.assistant, wait_for_model=True), lambda: key in _preparations or not _preparations)
