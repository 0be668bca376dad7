"""The references that a field of the plan form may take: the slots, and the results of earlier steps."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from textwrap import dedent
from typing import Any

from aiguillage.engine import ChatEngine
from aiguillage.runs.events import ToolFinished
from aiguillage.tables import Tables
from aiguillage.tools.tool import Tool
from aiguillage.ui.plans.outline import get

GENERAL_RESULTS = {
    "tva_tool": ("net", "tax", "total", "rate"),
    "stats_tool": ("count", "mean", "median", "std", "variance", "min", "max", "slope", "intercept"),
    "alerte_stats_tool": ("alert", "last", "expected"),
    "rag_search": ("passages",),
    "table_tool": ("rows",),
}
_RUNS_LOOKED_AT = 20


@dataclass
class Picks:
    engine: ChatEngine
    data: dict[str, Any]

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.engine.toolbox.all() if tool.origin != "plan"}

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        return {table.name: list(table.columns) for table in Tables(self.engine.theme).all()}

    def before(self, index: int | None = None) -> list[str]:
        """For the step at `index`; by default, for the answer."""
        slots, steps = self.data.get("slots"), self.data.get("steps")
        names = list(slots) if isinstance(slots, dict) else []
        for step in steps[:index] if isinstance(steps, list) else ():
            name = get(step, ["id"])
            inside = f"{name}.*" if get(step, ["for_each"]) else name
            names += [f"{inside}{_member(key)}" for key in self._keys(step)] or [name]
        return list(dict.fromkeys(f"{{{name}}}" for name in [*names, "question", "today"]))

    def _keys(self, step: Any) -> list[str]:
        if tool := self.tools.get(str(get(step, ["tool"]))):
            columns = self.columns.get(str(get(step, ["with", "table"])), []) if tool.origin == "tables" else []
            return [*columns, *(GENERAL_RESULTS.get(tool.name) or [*_returned(tool), *self._seen.get(tool.name, ())])]
        if isinstance(described := get(step, ["schema", "properties"]), dict):
            return list(map(str, described))
        return ["text", "value"] if get(step, ["plan"]) else ["text"]

    @cached_property
    def _seen(self) -> dict[str, list[str]]:
        """Nothing says what a server's tool gives, until it has run."""
        calls = (call for run in islice(self.engine.runs(), _RUNS_LOOKED_AT) for call in run.of_type(ToolFinished))
        return {call.tool: list(call.result) for call in calls if call.result}


def _returned(tool: Tool) -> Iterator[str]:
    """The keys that a function's source shows it to return."""
    if tool.origin == "service":
        yield "value"
    with suppress(OSError, TypeError, SyntaxError):
        for node in ast.walk(ast.parse(dedent(inspect.getsource(tool.function)))):
            if isinstance(node, ast.Return) and isinstance(node.value, ast.Dict):
                yield from (str(key.value) for key in node.value.keys if isinstance(key, ast.Constant))
            elif isinstance(node, ast.FunctionDef) and getattr(node.returns, "id", "") in (
                "str",
                "int",
                "float",
                "bool",
            ):
                yield "value"


def _member(key: str) -> str:
    return f".{key}" if re.fullmatch(r"\w+", key) else f"['{key}']"
