"""From one run to the text of a plan that does the same for other values. Nothing is run here."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import yaml

from aiguillage.errors import ToolError
from aiguillage.language.text import shorten
from aiguillage.learning.arguments import Arguments
from aiguillage.learning.calls import SEARCH, Call, CannotLearn, calls_of, fresh_name
from aiguillage.learning.origins import Origins
from aiguillage.learning.question import Question
from aiguillage.learning.wording import Wording
from aiguillage.messages import msg
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import QUERY, TOOLS
from aiguillage.plans.references import references_in
from aiguillage.runs.events import ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tools.tool import Tool

_LONGEST_QUESTION = 500
_SETS_A_THRESHOLD = re.compile(
    r" (si|sauf|au dela|a partir|au dessus|au dessous|plus de|moins de|au moins|jusqu|depasse|minimum|maximum"
    r"|plafond\w*|if|unless|above|over|beyond|below|under|than|at least|at most|up to|exceeds?|capped) "
)


@dataclass(frozen=True)
class Draft:
    name: str
    text: str
    """The plan, as YAML."""
    model_calls: int
    """What a question will cost with it: 0 or 1."""


def generalise(run: Run, name: str, library: PlanLibrary, *, names_vary: bool = True) -> Draft:
    _check_learnable(run)
    if run.route.stage == QUERY:
        from aiguillage.learning.queries import query_plan

        return _draft(run, name, {"kind": "direct", **query_plan(run, library.toolbox)}, 0)
    if run.route.stage == TOOLS and run.inputs:
        from aiguillage.learning.chains import chain_plan

        return _draft(run, name, {"kind": "direct", **chain_plan(run, library.toolbox)}, 0)
    calls = calls_of(run, [plan.name for plan in library.parsed.values() if plan.as_tool])
    question = Question(run.question, run.language, {call.id for call in calls})
    origins = Origins(question, _vat_rate(library), reading_step=fresh_name("read", question.taken))
    question.taken.add(origins.reading_step)
    # Searches come last, when it is known which words of the question are slots.
    order = sorted(range(len(calls)), key=lambda index: calls[index].tool == SEARCH)
    by_index = {index: _step(calls[index], calls[:index], origins, library, names_vary) for index in order}
    steps = [by_index[index] for index in range(len(calls))]

    _check_no_threshold(question, calls)

    passed_on = {reference.root for step in steps for reference in references_in(step.get("with"))}
    wording = Wording(run.answer, calls, origins, passed_on)
    template = wording.template()
    model_calls = bool(origins.readings) + (template is None)
    if model_calls > 1:
        raise CannotLearn(
            msg("the model would have to read a number, then word the answer: that saves next to nothing.")
        )
    if origins.readings:
        _add_reading_step(steps, origins)
    if template:
        steps = [step for step in steps if step.get("tool") != SEARCH or _is_read(step["id"], origins)]
    elif all(call.tool == SEARCH for call in calls):
        steps += _answer_from_passages(calls, question)

    pattern = question.pattern()
    plan = {
        "kind": "tool" if model_calls else "direct",
        "slots": {slot: question.slots[slot] for _, slot in sorted(question.places.items())},
        "patterns": {run.language: [pattern]},
        "steps": steps,
        "answer": template and {run.language: template},
        "value": None if model_calls else wording.value,
    }
    return _draft(run, name, plan, model_calls)


def _draft(run: Run, name: str, keys: dict[str, Any], model_calls: int) -> Draft:
    description = f"Answers questions like: {shorten(' '.join(run.question.split()), 200)}"
    plan = {"description": description, **keys, "on_error": "react", "tests": {"match": [run.question]}}
    written = {key: value for key, value in plan.items() if value}
    return Draft(name, yaml.dump(written, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000), model_calls)


def _check_learnable(run: Run) -> None:
    if run.stop != "answered":
        raise CannotLearn(
            msg("it did not end with an answer ({way}). Learn from a run that did.", way=run.stop or "under way")
        )
    is_a_picked_query = run.picked and run.route.stage == QUERY and run.queries
    if run.picked and not is_a_picked_query:
        raise CannotLearn(
            msg("its answer was picked among several, and its steps are those of them all. Approve the answer.")
        )
    if run.route.kind == "direct" and not run.revises:
        raise CannotLearn(msg("the plan {plan} already answers it with no model call.", plan=run.route.plan or QUERY))
    if not (run.queries or any(call.result not in (None, {"passages": []}) for call in run.of_type(ToolFinished))):
        raise CannotLearn(
            msg("it used no tool, so its answer is only the model's words. Learn from a run that used one.")
        )
    if run.unverified:
        raise CannotLearn(
            msg("nothing supports '{text}' in its answer. Learn from a good run.", text=shorten(run.unverified[0], 60))
        )
    if run.route.query and run.route.query != run.question:
        raise CannotLearn(msg("its question leans on the conversation. Ask it in full, then learn that run."))
    if len(run.question) > _LONGEST_QUESTION:
        raise CannotLearn(
            msg(
                "a question of over {longest_question} characters will not be asked again in those words.",
                longest_question=_LONGEST_QUESTION,
            )
        )


def _check_no_threshold(question: Question, calls: list[Call]) -> None:
    """In "10 % off above 500", the model compared with 500 in its head, and for other values it would go otherwise."""
    unused = [mention for mention in question.numbers if not question.in_a_slot((mention.start, mention.end))]
    if unused and _SETS_A_THRESHOLD.search(question.sentence.padded) and any(c.tool == "calcul_tool" for c in calls):
        raise CannotLearn(
            msg(
                "{unused} went into no tool, yet seems to decide what to calculate. Write the plan by hand.",
                unused=unused[0].text,
            )
        )


def _step(call: Call, earlier: list[Call], origins: Origins, library: PlanLibrary, names_vary: bool) -> dict[str, Any]:
    tool = _tool(library, call.tool)
    arguments = Arguments(call, tool, library.theme, earlier, origins, names_vary).generalised()
    step = {"id": call.id, "plan" if tool.origin == "plan" else "tool": tool.name}
    return {**step, "with": arguments} if arguments else step


def _tool(library: PlanLibrary, name: str) -> Tool:
    try:
        return library.toolbox.get(name)
    except ToolError:
        raise CannotLearn(
            msg("its tool {name} is no longer there. Restore it, or ask the question again.", name=name)
        ) from None


def _vat_rate(library: PlanLibrary) -> Decimal:
    return Decimal(str(_tool(library, "tva_tool").parameters["properties"]["rate"]["default"]))


def _add_reading_step(steps: list[dict[str, Any]], origins: Origins) -> None:
    """The model reads the numbers anew at each question, so that the plan follows the documents."""
    sources = {prose.reference for prose in origins.readings.values()}
    if len(sources) > 1:
        raise CannotLearn(msg("its numbers were read in several searches, and reading each again would save nothing."))
    source = sources.pop()
    blanks = [f"- {name}: {prose.blank}" for name, prose in origins.readings.items()]
    task = "Copy from the text the number that fills each ___. Use null if the text does not give it."
    step = {
        "id": origins.reading_step,
        "prompt": "\n".join(["Text:", f"{{{source}:bullets}}", "Question: {question}", task, *blanks]),
        "schema": {
            "type": "object",
            "properties": {name: {"type": ["number", "null"]} for name in origins.readings},
            "required": list(origins.readings),
        },
        "numbers_from": f"{{{source}}}",
    }
    steps.insert(1 + max(index for index, each in enumerate(steps) if _is_read(each["id"], origins)), step)


def _is_read(step: str, origins: Origins) -> bool:
    return any(prose.reference.startswith((f"{step}.", f"{step}[")) for prose in origins.readings.values())


def _answer_from_passages(calls: list[Call], question: Question) -> list[dict[str, Any]]:
    """With several searches there is no such step: the model words the answer from all their results."""
    step = {"id": fresh_name("reply", question.taken), "passages": f"{{{calls[0].id}.passages}}"}
    return [step] if len(calls) == 1 else []


class _Dumper(yaml.SafeDumper):
    """Writes as a person would: indented lists, and a prompt on several lines."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    style = "|" if "\n" in text else '"' if "{" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)
