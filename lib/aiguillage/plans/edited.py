"""Answering after the user has edited a call: the question, and the slots read from it, no longer say what ran."""

import re
from decimal import Decimal
from typing import Any

from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import as_json, fold, shorten
from aiguillage.language.words import FUNCTION_WORDS, singular
from aiguillage.plans.model import Plan, Step
from aiguillage.plans.references import ABSENT, references_in, sole_reference
from aiguillage.plans.worded import as_label, worded, worded_table
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Finished, ToolFinished, ToolStarted
from aiguillage.runs.run import events_of
from aiguillage.tools.edits import Edit, edits_in

_LONGEST_RESULT = 1500


def slots_after(edit: Edit, plan: Plan, step: Step) -> dict[str, Any] | None:
    """The slots' values that would have made the edited call; None if there are none, or others rest on the old."""
    slots: dict[str, Any] = {}
    for name in edit.changed:
        written = step.arguments.get(name)
        reference = sole_reference(written) if isinstance(written, str) else None
        if reference is None or reference.path or reference.style or reference.root not in plan.slots:
            return None
        slots[reference.root] = edit.ran.get(name, ABSENT)
    kept = {name: value for name, value in step.arguments.items() if name not in edit.changed}
    used = _names([kept, *(earlier.model_dump() for earlier in plan.steps[: plan.steps.index(step)])])
    if step.for_each or not used.isdisjoint(slots) or "question" in names_said(plan):
        return None
    # An optional text that no step takes may be another spelling of the old value, such as "12 × 7" for 12*7.
    idle = plan.slots.keys() - _names([other.model_dump() for other in plan.steps])
    return {name: ABSENT for name in idle if plan.slots[name].optional and plan.slots[name].type == "text"} | slots


def names_said(plan: Plan) -> set[str]:
    return _names([wording.model_dump() for wording in (*plan.answer, *plan.notes)])


def account(context: RunContext) -> str:
    """The results of the first edited call and of those after it, in no one's words."""
    from aiguillage.system.catalogues import catalogue

    acted = {call.call_id for call in events_of(context.events, ToolStarted) if call.acts}
    parts: list[str] = []
    for call in _since_the_edit(context):
        name = as_label(call.tool.removesuffix("_tool"))
        if call.result is None:
            opening = context.say("“{name}” failed.", name=name)
        elif call.call_id in acted:
            opening = context.say("“{name}” is done.", name=name)
        else:
            opening = context.say("The result of “{name}”:", name=name)
        said = catalogue(context.language).translate(call.error) if call.error else _result(call.result or {}, context)
        parts += filter(None, [opening, shorten(said, _LONGEST_RESULT)])
    return "\n\n".join(parts)


def owning_edits(context: RunContext, ending: Finished, by_model: bool) -> Finished:
    """If the ending speaks of the call as it was asked, the results replace it. A model's gets the note too."""
    edits, calls = edits_in(context.events), _since_the_edit(context)
    if not calls:
        return ending
    old = _marks([edit.asked.get(name) for edit in edits.values() for name in edit.changed])
    stale = old - _marks([[call.arguments, call.result] for call in calls])
    acted = any(call.acts and call.call_id in edits for call in events_of(context.events, ToolStarted))
    # "Not found" would hide that something was done.
    hides_it = ending.stop == "not_found" and acted and all(call.result is not None for call in calls)
    if hides_it or not stale.isdisjoint(_marks(ending.answer)):
        stop = "answered" if hides_it else ending.stop
        ending = Finished(stop=stop, answer=account(context), displays=ending.displays)
    elif not by_model or edit_note(context) in ending.answer:
        return ending
    return ending.model_copy(update={"answer": f"{ending.answer}\n\n{edit_note(context)}"})


def edit_note(context: RunContext) -> str:
    edits = edits_in(context.events).values()
    changed = {name: edit.ran.get(name) for edit in edits for name in edit.changed}
    ran = shorten(worded(changed, context.language), _LONGEST_RESULT)
    said = context.say("The call was edited before it ran ({ran}).", ran=ran)
    return said if edits else ""


def _since_the_edit(context: RunContext) -> list[ToolFinished]:
    edits, calls = edits_in(context.events), events_of(context.events, ToolFinished)
    first = next((at for at, call in enumerate(calls) if call.call_id in edits), len(calls))
    return calls[first:]


def _names(templates: list[Any]) -> set[str]:
    return {name for reference in references_in(templates) for name in reference.names}


def _result(result: dict[str, Any], context: RunContext) -> str:
    rows = result.get("rows")
    if rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
        return worded_table(rows, context.language)
    shown = {key: value for key, value in result.items() if key != "chart" and value is not None}
    return worded(shown["value"] if list(shown) == ["value"] else shown, context.language, "bullets")


def _marks(value: Any) -> set[Decimal | str]:
    """The numbers and words by which a value shows in a sentence."""
    text = value if isinstance(value, str) else as_json(value).replace(", ", " ; ")
    words = {singular(word) for word in re.findall(r"[^\W\d_]{2,}", fold(text)) if word not in FUNCTION_WORDS}
    return {*words, *(abs(reading) for mention in find_numbers(text) for reading in mention.readings)}
