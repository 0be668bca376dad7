"""The plans that the agent is offered as tools."""

from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import Plan
from aiguillage.plans.runner import PlanRunner
from aiguillage.plans.slots import Slots
from aiguillage.plans.steps import as_result
from aiguillage.runs.context import RunContext
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox


def plan_tools(library: PlanLibrary, toolbox: Toolbox, assistant: Assistant) -> list[Tool]:
    """The plans that are offered to the agent. Each call inside one goes through the gate on its own."""
    runner = PlanRunner(library, toolbox, assistant)
    offered = (plan for plan in library.parsed.values() if plan.as_tool and library.is_active(plan.name))
    return [_as_tool(runner, plan) for plan in offered]


def _as_tool(runner: PlanRunner, plan: Plan) -> Tool:
    def call(context: RunContext, /, **arguments: Any) -> Any:
        return as_result(runner.call(context, plan.name, arguments))

    slots = Slots(plan, runner.library)
    properties = {name: slots.schema(name) for name in plan.slots}
    required = slots.missing({})
    if not properties and plan.kind != "direct":
        properties, required = {"question": {"type": "string"}}, ["question"]
    inner = [tool for name in plan.step_tools if (tool := runner.toolbox.find_local(name))]
    return Tool(
        plan.name,
        plan.description,
        {"type": "object", "properties": properties, "required": required},
        call,
        "plan",
        timeout=None,
        needs_context=True,
        leaves_machine=any(tool.leaves_machine for tool in inner),
    )
