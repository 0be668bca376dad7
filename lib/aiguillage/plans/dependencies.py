"""What a plan needs from outside itself: tools, tables and other plans. No check connects to an MCP server."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.messages import msg
from aiguillage.plans.consistency import Fault
from aiguillage.plans.model import Plan, Step
from aiguillage.theme import Theme
from aiguillage.theme.strict_yaml import Location
from aiguillage.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Dependencies:
    theme: Theme
    toolbox: Toolbox
    plans: Mapping[str, Plan]

    def faults_of(self, plan: Plan) -> Iterator[Fault]:
        """The plan's own faults first, then those of the plans that it calls."""
        yield from self._own_faults(plan)
        for at, callee in self._callees(plan):
            for chain in self._chains_from(callee):
                reached = self.plans[chain[-1]]
                if reached.name == plan.name:
                    circle = " → ".join([plan.name, *chain])
                    yield (
                        at,
                        msg(
                            "these plans call one another in a cycle: {circle}. Remove one of the calls.", circle=circle
                        ),
                    )
                elif next(self._own_faults(reached), None):
                    yield at, msg("it needs the plan '{name}', which is faulty. Fix that one.", name=reached.name)
                elif any(again in chain for _, again in self._callees(reached)):
                    yield at, msg("it needs the plan '{name}', which is in a cycle. Fix that one.", name=reached.name)
                elif plan.kind == "direct" and at[0] == "steps" and reached.kind != "direct":
                    yield (
                        at,
                        msg(
                            "'{name}' calls the model, which a direct plan never does. Use 'kind: tool'.",
                            name=reached.name,
                        ),
                    )

    def why_inactive(self, plan: Plan) -> str | None:
        """Why a sound plan is left out of routing: the user switched it off, or something that it needs."""
        if not plan.enabled:
            return msg("The plan {name} is switched off.", name=plan.name)
        for step in plan.steps:
            if step.tool and self.is_off(step.tool):
                return msg("{tool} is switched off.", tool=step.tool)
            if step.plan and (reason := self.why_inactive(self.plans[step.plan])):
                return reason
        if plan.kind == "react" and plan.tools and all(map(self.is_off, plan.tools)):
            return msg("All of its tools are switched off.")
        return None

    def is_off(self, name: str) -> bool:
        chosen = self.toolbox.config.tools.get(name)
        if chosen and (not chosen.enabled or chosen.approval == "deny"):
            return True
        if tool := self.toolbox.find_local(name):
            return not tool.is_on
        if self._is_offered_plan(name):
            return self.why_inactive(self.plans[name]) is not None
        return not self.toolbox.run_theme_code

    def _own_faults(self, plan: Plan) -> Iterator[Fault]:
        for name, slot in plan.slots.items():
            if slot.source:
                yield from self._column_faults(slot.source, ("slots", name, "from"))
        for index, step in enumerate(plan.steps):
            if step.tool:
                yield from self._call_faults(step, step.tool, ("steps", index))
            elif step.plan:
                yield from self._nested_plan_faults(step, step.plan, ("steps", index))
            elif step.reply_schema is not None:
                yield from _schema_faults(step.reply_schema, ("steps", index, "schema"))
        for index, name in enumerate(plan.tools or ()):
            if not self._is_offered_plan(name):
                yield from self._tool_faults(name, ("tools", index))
        if plan.answer_schema is not None:
            yield from _schema_faults(plan.answer_schema, ("answer_schema",))

    def _column_faults(self, source: str, at: Location) -> Iterator[Fault]:
        from aiguillage.tables import Tables

        try:
            Tables(self.theme).values(source)
        except AiguillageError as error:
            yield at, str(error)

    def _tool_faults(self, name: str, at: Location) -> Iterator[Fault]:
        # table_tool always exists, and to look it up would load every table.
        if name == "table_tool" or self.toolbox.find_local(name) or self.toolbox.may_be_remote(name):
            return
        if not self.toolbox.run_theme_code and self.theme.find("tools.py"):
            return  # it may be in the code that the user has not yet agreed to run
        if name in self.plans and at[-1] == "tool":
            yield at, msg("'{name}' is a plan. Call it with 'plan: {name}'.", name=name)
        yield (
            at,
            msg(
                "no tool is named '{name}'. {hint}",
                name=name,
                hint=did_you_mean(name, [tool.name for tool in self.toolbox.local()]),
            ),
        )

    def _call_faults(self, step: Step, name: str, at: Location) -> Iterator[Fault]:
        yield from self._tool_faults(name, (*at, "tool"))
        if (tool := self.toolbox.find_local(name)) and not tool.parameters.get("additionalProperties"):
            accepted, required = tool.parameters.get("properties", {}), tool.parameters.get("required", ())
            yield from _argument_faults(step, name, at, accepted, required)
        if tool and tool.origin == "tables":
            from aiguillage.plans.table_steps import table_fault

            if fault := table_fault(self.theme, step):
                yield (*at, "with"), fault

    def _nested_plan_faults(self, step: Step, name: str, at: Location) -> Iterator[Fault]:
        if name not in self.plans:
            yield (
                (*at, "plan"),
                msg("no sound plan is named '{name}'. {hint}", name=name, hint=did_you_mean(name, self.plans)),
            )
            return
        callee = self.plans[name]
        required = [key for key, slot in callee.slots.items() if slot.required and callee.kind == "direct"]
        yield from _argument_faults(step, name, at, {*callee.slots, "question"}, required)

    def _is_offered_plan(self, name: str) -> bool:
        return name in self.plans and self.plans[name].as_tool and not self.toolbox.find_local(name)

    def _callees(self, plan: Plan) -> list[tuple[Location, str]]:
        steps = [(("steps", i, "plan"), step.plan) for i, step in enumerate(plan.steps) if step.plan in self.plans]
        tools = [(("tools", i), name) for i, name in enumerate(plan.tools or ()) if self._is_offered_plan(name)]
        return [(at, name) for at, name in [*steps, *tools] if name]

    def _chains_from(self, start: str) -> Iterator[list[str]]:
        """One chain of calls to each plan that `start` leads to, itself included."""
        waiting, seen = [[start]], set()
        while waiting:
            chain = waiting.pop()
            if chain[-1] not in seen:
                seen.add(chain[-1])
                yield chain
                waiting += [[*chain, name] for _, name in self._callees(self.plans[chain[-1]])]


def _argument_faults(
    step: Step, callee: str, at: Location, accepted: Collection[str], required: Collection[str]
) -> Iterator[Fault]:
    for name in step.arguments:
        if name not in accepted:
            yield (
                (*at, "with", name),
                msg(
                    "{callee} has no argument '{name}'. {hint}",
                    callee=callee,
                    name=name,
                    hint=did_you_mean(name, accepted),
                ),
            )
    for name in required:
        if name not in step.arguments:
            yield (*at, "with"), msg("{callee} needs '{name}'. Add it under 'with'.", callee=callee, name=name)


def _schema_faults(schema: dict[str, Any], at: Location) -> Iterator[Fault]:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        yield (*at, *error.absolute_path), msg("this is no JSON schema: {message}.", message=error.message)
