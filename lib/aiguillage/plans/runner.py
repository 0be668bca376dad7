"""Takes a question down the track that the router chose."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from aiguillage.agents.steering import Steering
from aiguillage.assistant import Assistant
from aiguillage.errors import AiguillageError, ModelUnavailable, PlanError, ToolRefused
from aiguillage.language.numerals import find_numbers
from aiguillage.messages import msg
from aiguillage.plans.answer_formats import INSTRUCTIONS, formatted
from aiguillage.plans.answers import answer_of, rows_in_doubt
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import FALLBACK, RAG, Plan
from aiguillage.plans.references import NotOneRow, references_in
from aiguillage.plans.slots import Slots
from aiguillage.plans.steps import StepRunner
from aiguillage.plans.templates import Scope, Values
from aiguillage.plans.tool_list import tool_list
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Notice, Route, Routed, ToolFinished, ToolStarted
from aiguillage.runs.run import events_of
from aiguillage.tools.toolbox import Toolbox

_LANGUAGE_NAMES = {"fr": "French", "en": "English"}


@dataclass(frozen=True)
class PlanRunner:
    library: PlanLibrary
    toolbox: Toolbox
    assistant: Assistant

    def run(self, context: RunContext, route: Route) -> Candidate:
        # A run that is resumed after an approval stays on the track to which it had changed.
        changes = [event.route for event in events_of(context.events, Routed) if event.route.stage == "on_error"]
        route = changes[-1] if changes else route
        if clarification := route.slots.get("clarification"):
            return Candidate(clarification, stop="needs_input")
        if route.plan is None or (route.plan in (RAG, FALLBACK) and not self.library.is_active(route.plan)):
            return self._without_plan(context, route)
        plan = self.library.get(route.plan)
        try:
            return self._follow(context, plan, route)
        except ToolRefused as refusal:
            from aiguillage.system.catalogues import catalogue

            return Candidate(catalogue(context.language).translate(str(refusal)), stop="cancelled")
        except AiguillageError as error:
            if self._may_change_track(context, plan, route, error):
                with suppress(ModelUnavailable):  # the plan's own failure then says more
                    return self.run(context, _changed_track(context, plan, route, error))
            if isinstance(error, NotOneRow):
                return rows_in_doubt(context, error.rows)
            raise

    def call(self, context: RunContext, name: str, arguments: dict[str, Any]) -> Candidate:
        """Run a plan for another plan, or for the agent. Its errors are the caller's to handle."""
        plan = self.library.get(name)
        if "question" in arguments:
            context = replace(context, question=str(arguments["question"]))
        route = Route(kind=plan.kind, plan=name, slots=arguments, stage="call", reason=msg("Called by name."))
        return self._follow(context, plan, route)

    def _follow(self, context: RunContext, plan: Plan, route: Route) -> Candidate:
        if route.kind == "react" and plan.kind != "react":
            # The question resembles the plan but was not read, so its steps cannot be trusted to answer it.
            return self._steer(context, plan, route, self._scope(context, route, {}))
        slots, given = Slots(plan, self.library), route.slots
        was_read = bool(given) or route.stage.startswith(("pattern", "call"))
        if plan.kind != "direct" and plan.steps and plan.slots and (slots.missing(given) or not was_read):
            asked = replace(context, question=route.query or context.question)
            given = slots.filled_by_model(asked, self.assistant, given)
        if plan.kind == "direct" and (missing := slots.missing(given)):
            raise PlanError(
                "The plan {name} needs '{missing}', which the question did not give.",
                name=plan.name,
                missing=missing[0],
            )
        scope = self._scope(context, route, slots.values(given))
        steps = StepRunner(plan, context, scope, self.toolbox, self.assistant, self.call)
        steps.run()
        if plan.kind == "react" and not steps.gave_up:
            return self._steer(context, plan, route, scope)
        return answer_of(steps)

    def _scope(self, context: RunContext, route: Route, slots: dict[str, Any]) -> Scope:
        built_in = {
            "question": route.query or context.question,
            "language": _LANGUAGE_NAMES[context.language],
            "today": date.today().isoformat(),
        }
        return Scope(Values(built_in | slots, partial(tool_list, self.toolbox, context.language)), context.language)

    def _steer(self, context: RunContext, plan: Plan, route: Route, scope: Scope) -> Candidate:
        steering = replace(
            Steering.of(route),
            tools=self._tools_for(context, plan, route),
            prompt=_if_known(scope, plan.prompt),
            thought=_if_known(scope, plan.thought),
            format=INSTRUCTIONS[plan.answer_format],
            retrieve_first=route.retrieve_first or plan.retrieve_first,
        )
        answer = self.assistant.run_loop(context, steering=steering)
        if answer.stop != "answered" or plan.answer_format in ("sentence", "table"):
            return answer
        if plan.answer_schema is not None:
            prompt = f"Put this answer into JSON, adding nothing.\nQuestion: {context.question}\nAnswer: {answer.text}"
            data = self.assistant.fill(context, prompt, plan.answer_schema, purpose=f"{plan.name}: format")
            return replace(answer, data=formatted(plan, data).data)
        for call in reversed(events_of(context.events, ToolFinished)):
            with suppress(PlanError):  # the last result that fits the format
                extras = formatted(plan, call.result)
                return replace(answer, data=extras.data, displays=answer.displays or extras.displays)
        return answer

    def _tools_for(self, context: RunContext, plan: Plan, route: Route) -> list[str] | None:
        wanted = plan.tools
        if plan.kind != "react":
            if route.leads is not None:
                return None
            needs_numbers = any(slot.required and slot.type in ("number", "numbers") for slot in plan.slots.values())
            if needs_numbers and not find_numbers(route.query or context.question):
                return None  # the numbers must be fetched, and any tool may hold them
            wanted = (self._step_tools(plan) or None) if wanted is None else wanted
        if wanted is None and route.stage == "call":
            # Only the plans that it lists were checked for cycles.
            return [tool.name for tool in self.toolbox.offered() if tool.origin != "plan"]
        return wanted if wanted is None else [name for name in wanted if self._is_of_use(name)]

    def _is_of_use(self, tool: str) -> bool:
        return not self.library.is_off(tool) and not self.toolbox.has_nothing_to_read(tool)

    def _step_tools(self, plan: Plan) -> list[str]:
        nested = (self._step_tools(self.library.get(step.plan)) for step in plan.steps if step.plan)
        return list(dict.fromkeys([*plan.step_tools, *(name for names in nested for name in names)]))

    def _without_plan(self, context: RunContext, route: Route) -> Candidate:
        """The two tracks that still work in a theme that removed, or broke, `rag` or `fallback`."""
        if route.kind == "tool":
            passages = self.assistant.retrieve(context, route.query)
            return self.assistant.answer_from_passages(context, passages, question=route.query)
        return self.assistant.run_loop(context, steering=Steering.of(route))

    @staticmethod
    def _may_change_track(context: RunContext, plan: Plan, route: Route, error: AiguillageError) -> bool:
        # After a tool has acted, the agent might do it a second time.
        acted = any(call.acts for call in events_of(context.events, ToolStarted))
        return not (
            plan.on_error == "stop" or route.stage == "on_error" or acted or isinstance(error, ModelUnavailable)
        )


def _changed_track(context: RunContext, plan: Plan, route: Route, error: AiguillageError) -> Route:
    reason = msg("The plan {name} could not answer: {error}", name=plan.name, error=error)
    if plan.on_error == "rag":
        changed = Route(kind="tool", plan=RAG, stage="on_error", reason=reason, query=route.query)
    else:
        changed = Route(kind="react", plan=FALLBACK, stage="on_error", reason=reason, query=route.query)
    context.emit(Notice(topic="fallback", text=reason))
    context.emit(Routed(route=changed))
    return changed


def _if_known(scope: Scope, template: str) -> str:
    """A hint that needs a value which the question did not give is left out."""
    if all(name in scope.values or name == "tools" for found in references_in(template) for name in found.names):
        with suppress(PlanError):
            return scope.plain_text(template)
    return ""
