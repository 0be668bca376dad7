"""Reading one plan file. Every fault names the file, the line and the nearest valid name."""

from contextlib import suppress
from functools import lru_cache

import yaml

from aiguillage.errors import PlanError
from aiguillage.plans.consistency import Fault, faults_of
from aiguillage.plans.model import Plan, Slot, Step, Wording
from aiguillage.theme.strict_yaml import line_of, load_strict

__all__ = ["Plan", "Slot", "Step", "Wording", "located", "parse_plan"]

_DEEPEST = 40
_MOST_VALUES = 200_000


@lru_cache(maxsize=1024)
def parse_plan(name: str, text: str, file: str = "") -> Plan:
    """The plan that `text` describes. Its tools, tables and other plans are checked by the library."""
    file = file or f"plans/{name}.yaml"
    _check_size(text, file)
    plan = load_strict(Plan, text, file, PlanError)
    plan._name, plan._text = name, text
    for fault in faults_of(plan):
        raise located(fault, text, file)
    return plan


def located(fault: Fault, text: str, file: str) -> PlanError:
    location, message = fault
    return PlanError(f"{file}, line {line_of(text, location)}: {message}")


def _check_size(text: str, file: str) -> None:
    """Deep nesting overflows the YAML reader's stack, and aliases of aliases unfold into billions of values."""
    open_parts: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    total = 0
    with suppress(yaml.YAMLError, ValueError):  # reading it for real gives the better message
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                open_parts.append((event.anchor, total))
                sizes[event.anchor] = _MOST_VALUES  # until it closes: a part that holds itself has no end
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = open_parts.pop()
                sizes[anchor] = total - before
            if len(open_parts) > _DEEPEST or total > _MOST_VALUES:
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise PlanError(f"{file}, line {line}: the plan is too large or too deeply nested. Split it.")
