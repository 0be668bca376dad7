"""Running a plan's steps in order, each with the results of those before it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from aiguillage.assistant import Assistant
from aiguillage.errors import AiguillageError, PlanError, ToolRefused
from aiguillage.messages import msg
from aiguillage.models.unfinished import stopped_if_cut
from aiguillage.plans.consistency import ITEM
from aiguillage.plans.edited import slots_after
from aiguillage.plans.model import Plan, Step
from aiguillage.plans.references import ABSENT, references_in
from aiguillage.plans.slots import numbers_not_in
from aiguillage.plans.templates import Scope
from aiguillage.plans.worded import worded
from aiguillage.runs.context import Candidate, RunContext, RunStopped
from aiguillage.runs.events import Notice, Passage
from aiguillage.tools.edits import edits_in
from aiguillage.tools.gate import call_with_edit
from aiguillage.tools.toolbox import Toolbox

MOST_ITEMS = 100
_SIDE_BY_SIDE = 8
_READ_TABLES = ("table_tool", "stats_tool", "alerte_stats_tool", "stats_alert_tool")

CallPlan = Callable[[RunContext, str, dict[str, Any]], Candidate]


@dataclass
class StepRunner:
    """One run of one plan."""

    plan: Plan
    context: RunContext
    scope: Scope
    toolbox: Toolbox
    assistant: Assistant
    call_plan: CallPlan

    last_result: Any = None
    last_answer: Candidate | None = None
    """What the last step said, if it was the model's words or another plan's answer."""
    by_model: bool = False
    departed: bool = False
    """The user edited a call in a way that the slots cannot follow, so the plan's own sentences may be untrue."""
    assumptions: list[str] = field(default_factory=list)
    """What was assumed or left out in reading a table. A template does not know of it, and the reader must."""

    def run(self) -> None:
        for step in self.plan.steps:
            self.context.raise_if_cancelled()
            if not self.scope.holds(step):
                self.scope.values[step.id] = ABSENT
                continue
            self.last_answer = None
            self.last_result = self._mapped(step, step.for_each) if step.for_each else self._single(step)
            self.scope.values[step.id] = self.last_result
            if self.gave_up:
                break

    @property
    def gave_up(self) -> bool:
        """A step found nothing, or needs the user: those after it have nothing to work on."""
        said = self.last_answer
        return said is not None and (said.stop != "answered" or said.has_doubt("absent"))

    def _single(self, step: Step) -> Any:
        outcome = self._call(self.context, step, self.scope)
        self.last_answer = outcome if isinstance(outcome, Candidate) else None
        return as_result(outcome)

    def _mapped(self, step: Step, source: str) -> list[Any]:
        items = self.scope.look_up(source)
        if not isinstance(items, list):
            raise PlanError(
                "{name}: step '{id}' needs a list, and {source} is not one.",
                name=self.plan.name,
                id=step.id,
                source=source,
            )
        if len(items) > MOST_ITEMS:
            raise PlanError(
                "{name}: {source} has {count} items; the limit is {most_items}.",
                name=self.plan.name,
                source=source,
                count=len(items),
                most_items=MOST_ITEMS,
            )
        failures: list[AiguillageError] = []

        def run_one(item: Any) -> Any:
            try:
                outcome = self._call(self.context, step, self.scope.adding(ITEM, item))
            except AiguillageError as error:
                if not step.may_fail or isinstance(error, ToolRefused):
                    raise
                failures.append(error)
                return ABSENT
            if isinstance(outcome, Candidate) and outcome.stop == "limit":
                raise RunStopped("limit", outcome.note or outcome.text)
            return as_result(outcome)

        if len(items) > 1 and self._may_overlap(step):
            with ThreadPoolExecutor(_SIDE_BY_SIDE, thread_name_prefix=f"step {step.id}") as pool:
                results = list(pool.map(run_one, items))
        else:
            results = list(map(run_one, items))
        if failures and len(failures) == len(items):
            raise failures[0]
        for failure in failures:
            self.context.emit(Notice(topic="problem", text=str(failure)))
        return [result for result in results if result is not ABSENT]

    def _may_overlap(self, step: Step) -> bool:
        """The model has one queue, a run waits for one approval at a time, and actions keep their order."""
        tool = self.toolbox.get(step.tool) if step.tool else None
        return tool is not None and not tool.acts and tool.approval == "allow"

    def _call(self, context: RunContext, step: Step, scope: Scope) -> Any:
        filled = {name: scope.argument(item, arithmetic=name == "expression") for name, item in step.arguments.items()}
        arguments = {name: value for name, value in filled.items() if value is not ABSENT}
        if step.tool:
            result, edit = call_with_edit(context, self.toolbox.get(step.tool), arguments)
            if edit and (slots := slots_after(edit, self.plan, step)) is not None:
                self.scope.values.update(slots)
            elif edit:
                self.departed = True
            if step.tool in _READ_TABLES and result.get("notes"):
                from aiguillage.system.catalogues import catalogue

                self.assumptions += map(catalogue(context.language).translate, result["notes"])
            return result
        outcome = self.call_plan(context, step.plan, arguments) if step.plan else self._ask(context, step, scope)
        self.departed |= bool(step.plan and edits_in(context.events))
        self.by_model |= outcome.by_model if isinstance(outcome, Candidate) else True
        return outcome

    def _ask(self, context: RunContext, step: Step, scope: Scope) -> Any:
        prompt, purpose = scope.plain_text(step.prompt or ""), f"{self.plan.name}: {step.id}"
        if step.passages:
            # A theme that gives rag_search a prompt of its own has already paid for the answer.
            search = scope.values.get(next(references_in(step.passages)).root)
            if not prompt and isinstance(search, dict) and search.get("summary"):
                return Candidate(search["summary"], by_model=True)
            passages = self._passages(step, scope.look_up(step.passages))
            question = scope.values["question"]
            return self.assistant.answer_from_passages(context, passages, instructions=prompt, question=question)
        if step.reply_schema is not None:
            reply = self.assistant.fill(context, prompt, step.reply_schema, purpose=purpose, model=step.model)
            source = step.numbers_from and worded(scope.look_up(step.numbers_from), "en", "bullets")
            if source is not None and (made_up := numbers_not_in(source, reply)):
                raise PlanError(
                    "{purpose}: the model gave {made_up}, which is not in {numbers_from}.",
                    purpose=purpose,
                    made_up=made_up[0],
                    numbers_from=step.numbers_from,
                )
            return reply
        if step is self.plan.steps[-1]:  # the others' words are not the answer
            prompt = f"{prompt}\n{self.assistant.wording.instructions}".strip()
        text = self.assistant.write(context, prompt, purpose=purpose, model=step.model)
        return stopped_if_cut(context, Candidate(text, by_model=True))

    def _passages(self, step: Step, found: Any) -> list[Passage]:
        """A mapped search gives a list of lists, in which a passage may come twice."""
        groups = found if isinstance(found, list) else [found]
        flat = [item for group in groups for item in (group if isinstance(group, list) else [group]) if item]
        try:
            passages = [Passage.model_validate(item) for item in flat]
        except ValidationError:
            cure = msg("Refer to the 'passages' of a rag_search step.")
            raise PlanError(
                "{name}: {passages} holds no passages. {cure}", name=self.plan.name, passages=step.passages, cure=cure
            ) from None
        return list({(passage.source, passage.text): passage for passage in passages}.values())


def as_result(outcome: Any) -> Any:
    """What later steps, or the agent, see of an answer."""
    if not isinstance(outcome, Candidate):
        return outcome
    return {**(outcome.data or {}), "text": outcome.text, **({} if outcome.value is None else {"value": outcome.value})}
