"""From the lines that answered a question to a plan that reads each of their figures again, with no model."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from aiguillage.learning.calls import CannotLearn, fresh_name, reference_part
from aiguillage.learning.question import Question
from aiguillage.messages import msg
from aiguillage.plans.references import as_literal
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import RequestedCall, Thought, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tools.documents import BLANK, FIGURE
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.agent.facts import TABLE, Facts, Figure, Result, Term
from aiguillage.tracks.agent.lines import Worked, expression_of
from aiguillage.tracks.agent.outcomes import figures_of, outcome_of


def chain_plan(run: Run, toolbox: Toolbox) -> dict[str, Any]:
    facts = Facts(run.question, run.language, {tool.name: tool for tool in toolbox.offered()})
    for call in run.of_type(ToolFinished):
        if call.result is not None and call.tool != CALCULATOR:
            facts.add(RequestedCall(tool=call.tool, arguments=call.arguments), call.result)
    worked = Worked(run.of_type(Thought)[-1].text, facts)
    outcome, say = outcome_of(worked), RunContext("", run.language).say
    is_a_verdict = (
        isinstance(outcome, bool) and len(worked.verdicts) == 1 and re.search("[<>≤≥]", worked.verdicts[0].form)
    )
    if not (worked.answer and (is_a_verdict or (isinstance(outcome, Decimal) and not worked.verdicts))):
        raise CannotLearn(msg("its lines are not one calculation or one comparison. Write the plan by hand."))
    # Another quantity may fall under another sentence of the documents, as another name would.
    steps = _Steps(Question(run.question, run.language, set()), not any(it.passage for it in figures_of(worked)))
    if is_a_verdict:
        answer: Any = [
            {**when, run.language: f"{say('Yes.') if same == outcome else say('No.')}\n\n{say('Calculation:')} {shown}"}
            for when, same, shown in steps.cases(worked.verdicts[0])
        ]
        value = None
    else:
        value = steps.value(worked.answer)
        shown = steps.expression(worked.answer).replace("*", "×")
        working = "" if worked.answer.lone else f"\n\n{say('Calculation:')} {shown} = {value[:-1]}:short}}"
        answer = {run.language: f"{value[:-1]}:short}} {as_literal(worked.unit)}".strip() + working}
    slots = {name: steps.question.slots[name] for _, name in sorted(steps.question.places.items())}
    patterns = {run.language: [steps.question.pattern()]}
    return {"slots": slots, "patterns": patterns, "steps": steps.steps, "answer": answer, "value": value}


@dataclass
class _Steps:
    question: Question
    numbers_vary: bool
    steps: list[dict[str, Any]] = field(default_factory=list)

    def value(self, term: Term) -> Any:
        if term.lone:
            return self._reference(term.lone)
        if not term.figures:
            return as_literal(term.value) if isinstance(term.value, str) else None
        if not isinstance(term.value, Decimal):
            raise CannotLearn(msg("its lines are not one calculation or one comparison. Write the plan by hand."))
        return f"{{{self._step('result', CALCULATOR, {'expression': self.expression(term)})}.value}}"

    def expression(self, term: Term) -> str:
        return expression_of(term, lambda figure: str(self._reference(figure)))

    def cases(self, verdict: Term) -> list[tuple[dict[str, str], bool, str]]:
        """Gives each answer's condition, whether the comparison then goes as it did, and how it reads."""
        left, sign, right = re.split(" ([<>≤≥]) ", self.expression(verdict))
        more, less = (left, right) if sign in ">≤" else (right, left)
        excess = self._step("excess", CALCULATOR, {"expression": f"max(0; ({more}) - ({less}))"})
        return [
            ({"when": f"{{{excess}.value}}"}, sign in "<>", f"{more} > {less}"),
            ({}, sign in "≤≥", f"{more} ≤ {less}"),
        ]

    def _reference(self, figure: Figure) -> Any:
        if figure.is_ambiguous:
            raise CannotLearn(msg("the origin of '{text}' is ambiguous: it is given twice.", text=figure.value))
        if figure.result and not figure.sentence:
            return f"{{{self._call(figure.result)}{self._path(figure.result, figure)}}}"
        start, end = figure.span
        if figure.passage:
            sentence = as_literal(f"{figure.sentence[:start]}{BLANK}{figure.sentence[end:]}")
            return f"{{{self._step('figure', FIGURE, {'query': '{question}', 'sentence': sentence})}.value}}"
        if figure.result or figure.sentence != self.question.typed:
            raise CannotLearn(msg("{value} was read in a text that a plan cannot read again.", value=figure.value))
        asked = next((each for each in self.question.numbers if figure.value in each.readings), None)
        if asked and self.numbers_vary:
            place = (asked.start, asked.end)
            return f"{{{self.question.slot_at(place, self.question.word_after(place) or 'number', type='number')}}}"
        return f"{figure.value:f}"

    def _call(self, result: Result) -> str:
        def argument(name: str, value: Any) -> Any:
            if name in result.given and result.given[name].figures:
                return self.value(result.given[name])
            return as_literal(value) if isinstance(value, str) else value

        arguments = {name: argument(name, value) for name, value in result.call.arguments.items()}
        return self._step("row" if result.call.tool == TABLE else result.call.tool, result.call.tool, arguments)

    def _path(self, result: Result, figure: Figure) -> str:
        is_one_row = result.call.tool == TABLE and len(result.data["rows"]) == 1
        path = figure.path[2:] if is_one_row else figure.path
        if any(isinstance(part, int) for part in path):
            raise CannotLearn(msg("the model picked {value} among several rows.", value=figure.value))
        return "".join(reference_part(str(part)) for part in path)

    def _step(self, wish: str, tool: str, arguments: dict[str, Any]) -> str:
        step = {"tool": tool, **({"with": arguments} if arguments else {})}
        if same := next((each["id"] for each in self.steps if each == {"id": each["id"], **step}), None):
            return same
        self.question.taken.add(name := fresh_name(wish, self.question.taken))
        self.steps.append({"id": name, **step})
        return name
