"""The tool calls of a run, and the values that each one gave."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aiguillage.errors import PlanError
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.plans.consistency import BUILT_IN_NAMES, ITEM
from aiguillage.runs.events import ToolFinished, ToolStarted
from aiguillage.runs.run import Run

SEARCH = "rag_search"
TABLE = "table_tool"
_STEP_NAMES = {SEARCH: "found", TABLE: "row", "calcul_tool": "result", "tva_tool": "vat"}
# These describe a result, and are not part of what was asked.
_NOT_VALUES = ("chart", "units", "notes")


class CannotLearn(PlanError):
    """A run cannot be turned into a plan that would be right for other values."""

    def __init__(self, why: str) -> None:
        super().__init__(msg("This run cannot become a plan: {why}", why=why))


@dataclass(frozen=True)
class Leaf:
    """One value of a result."""

    step: str
    path: str
    key: str
    value: Any
    listed: bool
    """It is one item of several, and nothing tells why that one would be chosen another time."""

    @property
    def reference(self) -> str:
        return f"{self.step}{self.path}"


@dataclass(frozen=True)
class Call:
    id: str
    event: ToolFinished

    @property
    def tool(self) -> str:
        return self.event.tool

    @property
    def result(self) -> dict[str, Any]:
        return self.event.result or {}

    @cached_property
    def leaves(self) -> list[Leaf]:
        """Its values, each column of its rows, and each of its lists. Passages are read as `prose`."""
        if self.tool == SEARCH:
            return []
        result = {key: value for key, value in self.result.items() if key not in _NOT_VALUES}
        if isinstance(rows := result.get("rows"), list) and len(rows) == 1 and isinstance(rows[0], dict):
            result = rows[0] if self.tool == TABLE else result | rows[0] | {"rows": None}
        elif self.tool == TABLE:
            result = {"rows": rows}
        return [leaf for leaf in self._leaves(result, "", "", listed=False) if not self._is_echo(leaf)]

    @cached_property
    def prose(self) -> list[tuple[str, str]]:
        """The texts in which the model may have read a number, each with the reference that gives it again."""
        if self.tool != SEARCH:
            texts = (leaf for leaf in self.leaves if isinstance(leaf.value, str) and " " in leaf.value)
            return [(re.sub(r"\.\d+(?=\.|$)", ".*", leaf.reference), leaf.value) for leaf in texts]
        passages = self.result.get("passages", [])
        part = "excerpt" if all(passage.get("excerpt") for passage in passages) else "text"
        return [(f"{self.id}.passages.*.{part}", passage[part]) for passage in passages]

    def _leaves(self, value: Any, path: str, key: str, *, listed: bool) -> Iterator[Leaf]:
        if isinstance(value, dict):
            for name, item in value.items():
                yield from self._leaves(item, path + reference_part(name), name, listed=listed)
        elif value is not None:
            yield Leaf(self.id, path, key, value, listed)
        if isinstance(value, list):
            if value and all(isinstance(item, dict) for item in value):
                for name in value[0]:
                    yield Leaf(
                        self.id, f"{path}.*{reference_part(name)}", name, [item.get(name) for item in value], listed
                    )
            for index, item in enumerate(value):
                yield from self._leaves(item, f"{path}.{index}", key, listed=True)

    def _is_echo(self, leaf: Leaf) -> bool:
        """A result that only repeats an argument is no second origin for it."""
        arguments = self.event.arguments
        given_amount = "total" if arguments.get("includes_tax") else "net"
        if self.tool == "tva_tool" and leaf.key in (given_amount, "rate", "includes_tax"):
            return True
        where = arguments.get("where")
        given = {**arguments, **where} if isinstance(where, dict) else arguments
        same = (value for name, value in given.items() if fold(name) == fold(leaf.key))
        return not isinstance(leaf.value, str) and leaf.value in same


def calls_of(run: Run, plan_tools: Collection[str]) -> list[Call]:
    """The calls that worked, in order, without those made inside a plan or repeated to no purpose."""
    events: list[ToolFinished] = []
    acting = {event.call_id for event in run.of_type(ToolStarted) if event.acts}
    inside: str | None = None
    for event in run.events:
        if isinstance(event, ToolStarted) and event.tool in plan_tools and inside in (None, event.tool):
            inside = event.tool
        elif isinstance(event, ToolFinished) and inside in (None, event.tool):
            inside = None
            repeated = any((event.tool, event.arguments) == (done.tool, done.arguments) for done in events)
            if event.result is not None and (not repeated or event.call_id in acting):
                events.append(event)
    calls: list[Call] = []
    for event in events:
        base = _STEP_NAMES.get(event.tool, event.tool.removesuffix("_tool"))
        calls.append(Call(fresh_name(base, [call.id for call in calls]), event))
    return calls


def fresh_name(wish: str, taken: Collection[str]) -> str:
    """A name that a plan accepts, close to `wish`, and not yet in use."""
    base = re.sub(r"\W+", "_", fold(wish)).strip("_").lstrip("0123456789_") or "value"
    reserved = {*taken, *BUILT_IN_NAMES, ITEM, "clarification"}
    return next(name for name in (base, *(f"{base}_{n}" for n in range(2, len(reserved) + 3))) if name not in reserved)


def reference_part(key: str) -> str:
    return f".{key}" if re.fullmatch(r"[^\W\d]\w*", key) else f"['{key}']"
