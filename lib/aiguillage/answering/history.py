"""Earlier turns that a caller gives, made into the runs that a follow-up refers to."""

from collections.abc import Mapping, Sequence
from typing import Any

from aiguillage.errors import AiguillageError
from aiguillage.language.text import detect_language, well_formed
from aiguillage.models.transcript import REMEMBERED_TURNS
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Asked, Event, Finished, Routed, Turn
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore

History = Sequence[Mapping[str, Any] | Sequence[str] | Run | Turn]
_TURN_CHARACTERS = 4000
_CANDIDATES = 20
# What the API adds to an answer to keep it from being read as Markdown, and the line endings of a client.
_ESCAPES = str.maketrans("", "", "\\\u2060\r")


def turns_of(history: History) -> list[Turn]:
    """Keeps the last few turns, and of their messages only the user's and the assistant's."""
    if isinstance(history, str | Mapping) or not isinstance(history, Sequence):
        raise _faulty(history)
    turns: list[list[str]] = []
    for item in history:
        match item:
            case Run() | Turn():
                turns.append([item.question, item.answer])
            case [str(question), str(answer)]:
                turns.append([question, answer])
            case {"role": "user", "content": str(question)}:
                turns.append([question, ""])
            case {"role": "assistant", "content": str(answer)} if turns:
                turns[-1][1] = f"{turns[-1][1]}\n\n{answer}"
            case {"role": str(role), **rest} if role != "user" and isinstance(rest.get("content"), str | None):
                pass
            case _:
                raise _faulty(item)
    kept = [turn for turn in turns if turn[0].strip()][-REMEMBERED_TURNS:]
    return [Turn(question=_cut(question), answer=_cut(answer)) for question, answer in kept]


def recalled(turns: Sequence[Turn], router: Router, store: RunStore, person: str, before: float) -> list[Run]:
    """Makes runs of turns. One that this person was really given is its saved run, with its values and doubts."""
    runs: list[Run] = []
    for turn in turns:
        saved = store.asked_before(router.theme.key, person, turn.question, before, _CANDIDATES)
        runs.append(next((run for run in saved if _is_told_in(turn, run)), None) or _as_told(turn, runs, router))
    return runs


def _is_told_in(turn: Turn, run: Run) -> bool:
    """Sources and warnings may follow the answer, on lines of their own."""
    told, answer = (f"{text.translate(_ESCAPES)}\n" for text in (turn.answer, _cut(run.answer)))
    return _cut(run.question) == turn.question and told.startswith(answer)


def _as_told(turn: Turn, earlier: Sequence[Run], router: Router) -> Run:
    """Makes a run of a turn that was never saved, by reading its question again with no tool and no model."""
    language = detect_language(turn.question, earlier[-1].language if earlier else router.toolbox.config.language)
    events: list[Event] = [
        Asked(run_id="", question=turn.question, theme=router.theme.key, conversation="", language=language)
    ]
    if route := router.read_whole(RunContext(turn.question, language, earlier)):
        events.append(Routed(route=route))
    return Run.from_events([*events, Finished(stop="answered" if turn.answer else "cancelled", answer=turn.answer)])


def _cut(text: str) -> str:
    return well_formed(text.strip()[:_TURN_CHARACTERS]).strip()


def _faulty(item: object) -> AiguillageError:
    return AiguillageError(
        "The history cannot be read at a {kind}. Give a list of messages, each with a role and a text content, or of "
        "(question, answer) pairs.",
        kind=type(item).__name__,
    )
