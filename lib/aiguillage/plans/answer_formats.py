"""The named formats of an answer: what each adds to the text, and how it is told to the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from aiguillage.errors import PlanError
from aiguillage.messages import msg
from aiguillage.plans.model import AnswerFormat, Plan
from aiguillage.runs.events import Chart, Display, Frozen, Table
from aiguillage.tools.arguments import schema_fault

INSTRUCTIONS: dict[AnswerFormat, str] = {
    "sentence": "",
    "table": "Answer with a Markdown table.",
    "chart": "A chart of the series is shown with your answer: describe it in one sentence.",
    "stats_descriptives": "Give the statistics that were asked for, each with its name, as the tool gave them.",
    "object": "",
}


class DescriptiveStatistics(Frozen):
    count: int
    mean: float
    median: float
    std: float
    variance: float
    min: float
    max: float
    slope: float
    intercept: float


@dataclass(frozen=True)
class Formatted:
    data: dict[str, Any] | None = None
    displays: Sequence[Display] = ()


def formatted(plan: Plan, source: Any) -> Formatted:
    """The table, chart or object that `source` makes, or a PlanError if it does not fit the plan's format."""
    try:
        match plan.answer_format:
            case "sentence":
                return Formatted()
            case "table":
                rows = source.get("rows", [source]) if isinstance(source, dict) else source
                return Formatted(displays=[Table(rows=rows)] if rows else [])
            case "chart":
                return Formatted(displays=[_chart(source)])
            case "stats_descriptives":
                statistics = DescriptiveStatistics.model_validate(source)
                return Formatted(statistics.model_dump(), [_chart(source)] if "chart" in source else [])
            case "object":
                return Formatted(_valid_object(plan, source))
    except ValidationError as faults:
        fault = faults.errors()[0]
        raise _misfit(plan, f"{'.'.join(map(str, fault['loc'])) or 'data'}: {fault['msg']}") from None


def _chart(source: Any) -> Chart:
    if isinstance(source, dict):
        source = source.get("chart", source)
    if isinstance(source, dict) and isinstance(source.get("y"), list):
        source = {"x": list(range(1, len(source["y"]) + 1)), **source}
    return Chart.model_validate(source)


def _valid_object(plan: Plan, source: Any) -> dict[str, Any]:
    if not isinstance(source, dict):
        raise _misfit(plan, msg("it is no mapping"))
    if fault := schema_fault(plan.answer_schema or {}, source):
        raise _misfit(plan, fault.message)
    return source


def _misfit(plan: Plan, why: str) -> PlanError:
    return PlanError(
        "{name}: the result does not fit the format {answer_format} ({why}). Check 'data'.",
        name=plan.name,
        answer_format=plan.answer_format,
        why=why,
    )
