"""The form that changes one part of an answer's reading."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData
from starlette.requests import Request

from aiguillage.errors import TableError
from aiguillage.learning.reading_parts import Form, Reading, RevisionError, Setting
from aiguillage.messages import msg
from aiguillage.runs.run import Run
from aiguillage.serve.guard import desk_of
from aiguillage.serve.limits import Refused
from aiguillage.theme import Theme


@dataclass(frozen=True)
class Editor:
    run_id: str
    part: str
    form: Form
    shown: Setting
    suggestions: list[str]
    fault: str


def change_in(sent: FormData) -> dict[str, Any]:
    """As `engine.revise` takes it."""
    chosen = {name: str(sent[name]) for name in ("column", "how") if name in sent}
    return {"remove": True} if "remove" in sent else {**chosen, "value": list(map(str, sent.getlist("value")))}


def editor_asked(request: Request, theme: Theme, own: Sequence[Run]) -> Editor | None:
    """The one that the address opens, on one of the visitor's `own` runs."""
    asked = request.query_params
    run = next((run for run in own if run.id == asked.get("run")), None)
    if not (run and (part := asked.get("part"))):
        return None
    if editor := editor_of(request, theme, run, part, {"column": asked.get("column")}):
        return editor
    raise Refused(msg("This reading can no longer be changed. Ask the question again."), status=409, code="stale")


def editor_of(
    request: Request, theme: Theme, run: Run, part: str, typed: Mapping[str, Any], fault: str = ""
) -> Editor | None:
    """With what was typed. None if there is no such part, or its table has gone."""
    with suppress(RevisionError, TableError):
        reading = Reading(run, desk_of(request).engine(theme).toolbox)
        now = (form := reading.form(part)).now
        shown = Setting(typed.get("column") or now.column, typed.get("how", now.how), typed.get("value", now.values))
        return Editor(run.id, part, form, shown, reading.suggestions(shown.column), fault)
    return None
