"""The faults that a plan shows by itself: what its keys say of one another."""

from collections.abc import Collection, Iterator
from typing import Any

from aiguillage.errors import PlanError, did_you_mean
from aiguillage.messages import msg
from aiguillage.plans.model import LANGUAGES, Conditional, Plan, Step, Wording
from aiguillage.plans.pattern_syntax import syntax_tree
from aiguillage.plans.references import NAME, references_in, sole_reference
from aiguillage.theme.strict_yaml import Location

Fault = tuple[Location, str]

BUILT_IN_NAMES = ("question", "language", "today", "tools")
ITEM = "item"


def faults_of(plan: Plan) -> Iterator[Fault]:
    yield from _slot_faults(plan)
    yield from _pattern_faults(plan)
    known = {*BUILT_IN_NAMES, *plan.slots}
    for index, step in enumerate(plan.steps):
        yield from _step_faults(plan, step, ("steps", index), known)
        known.add(step.id)
    yield from _answer_faults(plan, known)
    for key in ("prompt", "thought"):
        yield from _reference_faults(getattr(plan, key), (key,), known)


def _slot_faults(plan: Plan) -> Iterator[Fault]:
    for name, slot in plan.slots.items():
        at = ("slots", name)
        if not NAME.fullmatch(name) or name == "clarification":
            yield (
                at,
                msg(
                    "a slot cannot be named '{name}'. Use another name, of letters, digits and underscores.", name=name
                ),
            )
        if slot.type == "choice" and bool(slot.source) == bool(slot.values):
            yield at, msg("the choice '{name}' needs either 'from: table.column' or 'values: [...]'.", name=name)
        if slot.type != "choice" and (slot.source or slot.values):
            yield (
                at,
                msg("'from' and 'values' are for choices. Give '{name}' 'type: choice', or remove them.", name=name),
            )
        if slot.source and "." not in slot.source:
            yield (*at, "from"), msg("'from' names a table and its column, as in '{source}.name'.", source=slot.source)


def _pattern_faults(plan: Plan) -> Iterator[Fault]:
    for language, patterns in plan.patterns.items():
        for index, pattern in enumerate(patterns):
            if problem := _pattern_problem(plan, pattern):
                yield ("patterns", language, index), problem


def _pattern_problem(plan: Plan, pattern: str) -> str | None:
    from hassil import Group, ListReference

    try:
        parts = [syntax_tree(pattern)]
    except PlanError as error:
        return str(error)
    used = set()
    while parts:
        part = parts.pop()
        if isinstance(part, Group):
            parts += part.items
        elif isinstance(part, ListReference):
            if part.list_name not in plan.slots or part.slot_name != part.list_name:
                return msg(
                    "no slot is named '{slot_name}'. {hint}",
                    slot_name=part.slot_name,
                    hint=did_you_mean(part.slot_name, plan.slots),
                )
            if plan.slots[part.list_name].type in ("boolean", "mapping"):
                return msg(
                    "a pattern cannot read '{list_name}'. Make it a choice, with 'values: {word: value}'.",
                    list_name=part.list_name,
                )
            used.add(part.list_name)
    unread = [name for name, slot in plan.slots.items() if slot.required and name not in used]
    if unread and plan.kind == "direct":
        return msg(
            "this pattern does not read {{unread}}. Add it, or give that slot a default or 'optional: true'.",
            unread=unread[0],
        )
    return None


def _step_faults(plan: Plan, step: Step, at: Location, known: set[str]) -> Iterator[Fault]:
    if not NAME.fullmatch(step.id):
        yield (*at, "id"), msg("a step cannot be named '{id}'. Use letters, digits and underscores.", id=step.id)
    if step.id in known:
        yield (
            (*at, "id"),
            msg("'{id}' already names a slot, a step or a built-in value. Choose another id.", id=step.id),
        )
    if bool(step.tool) + bool(step.plan) + step.uses_model != 1:
        yield at, msg("step '{id}' needs exactly one of 'tool', 'plan' and 'prompt'.", id=step.id)
    if step.uses_model and plan.kind == "direct":
        yield at, msg("step '{id}' calls the model, which a direct plan never does. Use 'kind: tool'.", id=step.id)
    if step.uses_model and step.arguments:
        yield (*at, "with"), msg("a model step takes no 'with'. Put the references in its prompt.")
    if (step.reply_schema is not None or step.model) and (step.prompt is None or step.passages):
        yield at, msg("'schema' and 'model' belong to a step that has a 'prompt' and no 'passages'.")
    if step.numbers_from and step.reply_schema is None:
        yield (*at, "numbers_from"), msg("'numbers_from' belongs to a model step that has a 'schema'.")
    if step.may_fail and not step.for_each:
        yield (*at, "may_fail"), msg("'may_fail' belongs to a step that has a 'for_each'. Use 'on_error' instead.")
    yield from _condition_faults(step, at, known)
    yield from _sole_reference_faults(step.for_each, (*at, "for_each"), known)
    inside = known | {ITEM} if step.for_each else known
    yield from _sole_reference_faults(step.passages, (*at, "passages"), inside)
    yield from _sole_reference_faults(step.numbers_from, (*at, "numbers_from"), inside)
    yield from _reference_faults(step.prompt, (*at, "prompt"), inside)
    for name, value in step.arguments.items():
        yield from _reference_faults(value, (*at, "with", name), inside)
        if unquoted := _unquoted_reference(value, inside):
            yield (
                (*at, "with", name),
                msg("put {{unquoted}} in quotes: without them, YAML reads a mapping.", unquoted=unquoted),
            )


def _unquoted_reference(value: Any, known: set[str]) -> str | None:
    if isinstance(value, dict) and list(value.values()) == [None]:
        text = str(next(iter(value)))
        return text if text.partition(".")[0] in known else None
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, (_unquoted_reference(item, known) for item in inner)), None)


def _answer_faults(plan: Plan, known: set[str]) -> Iterator[Fault]:
    if plan.kind == "react" and plan.answer:
        yield ("answer",), msg("in a react plan the model words the answer. Use 'prompt', or 'kind: tool'.")
    if plan.kind == "tool" and not plan.steps:
        yield ("kind",), msg("a tool plan needs 'steps'. Add them, or use 'kind: react'.")
    speaks_for_itself = plan.steps and (plan.steps[-1].plan or plan.answer_format != "sentence")
    if plan.kind == "direct" and not plan.answer and not speaks_for_itself:
        yield ("kind",), msg("a direct plan needs an 'answer'. Add one, or use 'kind: tool' to let the model word it.")
    if (plan.answer_format == "object") != (plan.answer_schema is not None):
        yield ("answer_format",), msg("'answer_format: object' and 'answer_schema' go together. Give both.")
    for index, wording in enumerate(plan.answer):
        if wording.is_conditional == (index == len(plan.answer) - 1):
            yield (
                ("answer", index),
                msg("every answer but the last needs a 'when' or 'unless', and the last takes none."),
            )
        yield from _wording_faults(wording, ("answer", index), known)
    for index, note in enumerate(plan.notes):
        yield from _wording_faults(note, ("notes", index), known)
    yield from _sole_reference_faults(plan.value, ("value",), known)
    yield from _reference_faults(plan.data, ("data",), known)


def _wording_faults(wording: Wording, at: Location, known: set[str]) -> Iterator[Fault]:
    if not (wording.fr or wording.en):
        yield at, msg("this needs its text, under 'fr' or 'en'.")
    yield from _condition_faults(wording, at, known)
    yield from _sole_reference_faults(wording.value, (*at, "value"), known)
    for language in LANGUAGES:
        yield from _reference_faults(getattr(wording, language), (*at, language), known)


def _condition_faults(part: Conditional, at: Location, known: set[str]) -> Iterator[Fault]:
    if part.equals is not None and part.when is None:
        yield (*at, "equals"), msg("'equals' needs a 'when' that says what to compare.")
    yield from _sole_reference_faults(part.when, (*at, "when"), known)
    yield from _sole_reference_faults(part.unless, (*at, "unless"), known)


def _sole_reference_faults(text: str | None, at: Location, known: set[str]) -> Iterator[Fault]:
    if text is not None:
        yield from _reference_faults(text, at, known)
        if sole_reference(text) is None:
            yield at, msg("'{at}' takes one reference and nothing else, as in \"{step.key}\".", at=at[-1])


def _reference_faults(value: Any, at: Location, known: Collection[str]) -> Iterator[Fault]:
    try:
        references = list(references_in(value))
    except PlanError as error:
        yield at, str(error)
        return
    for reference in references:
        for name in reference.names:
            if name not in known:
                yield (
                    at,
                    msg(
                        "{text}: '{name}' is no slot or earlier step. {hint}",
                        text=reference.text,
                        name=name,
                        hint=did_you_mean(name, known),
                    ),
                )
