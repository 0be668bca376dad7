"""What a question was read as, in one line. Two questions that are read alike ask the same, whatever their words."""

import json

from aiguillage.plans.model import QUERY
from aiguillage.runs.events import Route


def reading_of(route: Route) -> str:
    """Writes a route's reading in one line; empty unless code has read the whole question."""
    if "approved_for" in route.slots:
        return route.slots.get("read_as", "")
    if route.kind != "direct" or "clarification" in route.slots:
        return ""
    if route.stage == QUERY and route.first_calls:
        return _line(QUERY, route.first_calls[0].arguments)
    return _line(route.plan, route.slots) if route.plan else ""


def plan_of(reading: str) -> str:
    return reading.partition(" {")[0]


def slots_of(reading: str) -> dict[str, object]:
    return json.loads(reading.removeprefix(plan_of(reading)) or "{}")


def _line(name: str, values: dict[str, object]) -> str:
    return f"{name} {json.dumps(values, ensure_ascii=False, sort_keys=True, default=str)}"
