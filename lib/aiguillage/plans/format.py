"""Reading one plan file. Every fault names the file, the line and the nearest valid name."""

from functools import lru_cache

from aiguillage.errors import PlanError
from aiguillage.plans.consistency import Fault, faults_of
from aiguillage.plans.model import Plan, Slot, Step, Wording
from aiguillage.theme.strict_yaml import line_of, load_strict

__all__ = ["Plan", "Slot", "Step", "Wording", "located", "parse_plan"]


@lru_cache(maxsize=1024)
def parse_plan(name: str, text: str, file: str = "") -> Plan:
    """The plan that `text` describes. Its tools, tables and other plans are checked by the library."""
    file = file or f"plans/{name}.yaml"
    plan = load_strict(Plan, text, file, PlanError)
    plan._name, plan._text = name, text
    for fault in faults_of(plan):
        raise located(fault, text, file)
    return plan


def located(fault: Fault, text: str, file: str) -> PlanError:
    location, message = fault
    return PlanError("{file}, line {line}: {fault}", file=file, line=line_of(text, location), fault=message)
