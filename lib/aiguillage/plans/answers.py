"""From the results of a plan's steps to its answer."""

from dataclasses import replace
from typing import Any

from aiguillage.language.numerals import is_number
from aiguillage.plans.answer_formats import INSTRUCTIONS, Formatted, formatted
from aiguillage.plans.edited import account, edit_note, names_said
from aiguillage.plans.model import Wording
from aiguillage.plans.references import ABSENT, references_in
from aiguillage.plans.steps import StepRunner
from aiguillage.plans.worded import worded, worded_table
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Table
from aiguillage.tools.edits import edits_in
from aiguillage.tools.observations import observation
from aiguillage.tools.table_tool import TABLE_QUERY

_MOST_ROWS_SHOWN = 20


def answer_of(steps: StepRunner) -> Candidate:
    plan, scope, said = steps.plan, steps.scope, steps.last_answer
    if said and steps.gave_up:
        return said
    if steps.departed and names_said(plan) - {plan.steps[-1].id}:
        return Candidate(account(steps.context), note=edit_note(steps.context))
    # A model that was asked for a table has written it in its text.
    extras = Formatted() if said and plan.data is None else formatted(plan, _source(steps))
    if plan.answer:
        wording = next(wording for wording in plan.answer if scope.holds(wording))
        text = scope.sentence(wording.template(scope.language))
        answer = (
            replace(said, text=text, is_examined=False, rivals=())
            if said
            else Candidate(text, value=_value(steps, wording))
        )
        answer = replace(answer, data=extras.data, displays=extras.displays)
        if wording.stop != "answered":
            answer = Candidate(text, "needs_input", data=extras.data, displays=extras.displays)
    elif said:
        answer = replace(said, data=extras.data or said.data, displays=extras.displays or said.displays)
    elif plan.kind == "direct":
        answer = _data_alone(steps, extras)
    else:
        answer = replace(_worded_by_model(steps), data=extras.data, displays=extras.displays)
    if plan.steps and plan.steps[-1].tool == TABLE_QUERY and steps.last_result and not answer.displays:
        from aiguillage.tables.report import displays_of

        answer = replace(answer, displays=displays_of(steps.last_result["rows"]))
    notes = " ".join(scope.sentence(note.template(scope.language)) for note in plan.notes if scope.holds(note))
    text = f"{answer.text}\n\n{notes}" if notes else answer.text
    # A sentence that quotes only results is true as it stands, and programs compare it.
    edited = "" if names_said(plan).isdisjoint(plan.slots) else edit_note(steps.context)
    note = " ".join(dict.fromkeys(filter(None, [answer.note, *steps.assumptions, edited])))
    if plan.answer and wording.stop == "not_found":
        return Candidate.nothing(text, note=note, displays=answer.displays)
    # A wording that ends the run another way is its author's, whatever the model did before.
    by_model = answer.by_model or (steps.by_model and answer.stop == "answered")
    return replace(answer, text=text, note=note, by_model=by_model)


def rows_in_doubt(context: RunContext, rows: list[dict[str, Any]]) -> Candidate:
    """What to say when one row was needed, and there were none or several."""
    if not rows:
        return Candidate.nothing(context.say("No row matches."))
    ask = context.say("Several rows match. Which one?")
    return Candidate(ask, stop="needs_input", displays=[Table(rows=rows[:_MOST_ROWS_SHOWN])])


def _source(steps: StepRunner) -> Any:
    return steps.last_result if steps.plan.data is None else steps.scope.argument(steps.plan.data)


def _value(steps: StepRunner, wording: Wording) -> int | float | None:
    """The number that was asked for: the one named, else the only numeric tool result that the template shows."""
    plan, scope = steps.plan, steps.scope
    if plan.kind != "direct" or wording.stop != "answered":
        return None
    if named := wording.value or plan.value:
        return value if is_number(value := scope.look_up(named)) else None
    results = {step.id for step in plan.steps}
    shown = {
        (reference.root, reference.path): reference.follow(scope.values)
        for reference in references_in(wording.template(scope.language))
        if reference.root in results
    }
    numbers = [value for value in shown.values() if is_number(value)]
    return numbers[0] if len(numbers) == 1 else None


def _data_alone(steps: StepRunner, extras: Formatted) -> Candidate:
    language = steps.scope.language
    if steps.plan.answer_format == "table":
        rows = [row for table in extras.displays if isinstance(table, Table) for row in table.rows]
        return Candidate(worded_table(rows, language)) if rows else rows_in_doubt(steps.context, [])
    text = worded(extras.data, language, "bullets") if extras.data else steps.plan.description
    return Candidate(text, data=extras.data, displays=extras.displays)


def _worded_by_model(steps: StepRunner) -> Candidate:
    plan, scope = steps.plan, steps.scope
    results = {step.id: scope.values[step.id] for step in plan.steps if scope.values[step.id] is not ABSENT}
    lines = [
        "Results:",
        *(f"{name}: {_for_the_model(result)}" for name, result in results.items()),
        f"Question: {scope.values['question']}",
        *(edit.for_the_model for edit in edits_in(steps.context.events).values()),
        scope.plain_text(plan.prompt),
        # The table itself is drawn from the data.
        "" if plan.answer_format == "table" else INSTRUCTIONS[plan.answer_format],
        steps.assistant.wording.instructions,
        f"Answer briefly from these results only, in {scope.values['language']}.",
    ]
    prompt = "\n".join(filter(None, lines))
    text = steps.assistant.write(steps.context, prompt, purpose=f"{plan.name}: answer")
    return Candidate(text, by_model=True)


def _for_the_model(result: Any) -> str:
    if isinstance(result, list):
        return "\n".join(map(_for_the_model, result))
    return observation(result if isinstance(result, dict) else {"value": result})
