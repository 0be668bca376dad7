"""Every plan of a theme. A faulty one disables only itself, and the plans that call it."""

import re
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from aiguillage.errors import AiguillageError, PlanError, did_you_mean
from aiguillage.plans.consistency import Fault, faults_of
from aiguillage.plans.dependencies import Dependencies
from aiguillage.plans.format import Plan, located, parse_plan
from aiguillage.system.files import decode_text
from aiguillage.theme import Theme
from aiguillage.theme.folder import UNCHECKED
from aiguillage.theme.strict_yaml import explain
from aiguillage.tools.toolbox import Toolbox

_ENDINGS = (".yaml", ".yml")
_NEW_NAME = re.compile(r"\w[\w-]{0,79}")


class PlanLibrary:
    """A snapshot: the engine builds another when the theme's files change.

    Checking a plan's tools may read tables or run the theme's tools.py, so it is done a plan at a time, when asked.
    A caller in a hurry looks through `parsed`, then asks `is_active` of the one plan that it wants.
    """

    def __init__(self, theme: Theme, toolbox: Toolbox) -> None:
        self.theme = theme
        self.toolbox = toolbox
        self._verdicts: dict[str, str | None] = {}

    @property
    def parsed(self) -> dict[str, Plan]:
        """Every well-formed plan, with its tools not yet checked."""
        return self._read[0]

    @cached_property
    def plans(self) -> dict[str, Plan]:
        """The plans that a question may be routed to."""
        return {name: plan for name, plan in self.parsed.items() if self.is_active(name)}

    @cached_property
    def problems(self) -> dict[str, str]:
        found = {name: problem for name in self.parsed if (problem := self._problem(name))}
        return dict(sorted((self._read[1] | found).items()))

    @cached_property
    def inactive(self) -> dict[str, str]:
        """Sound plans that are left out of routing, each with the reason."""
        sound = (plan for name, plan in self.parsed.items() if not self._problem(name))
        return {plan.name: reason for plan in sound if (reason := self._dependencies.why_inactive(plan))}

    def is_active(self, name: str) -> bool:
        plan = self.parsed.get(name)
        return plan is not None and not self._problem(name) and not self._dependencies.why_inactive(plan)

    def is_off(self, tool: str) -> bool:
        return self._dependencies.is_off(tool)

    def get(self, name: str) -> Plan:
        """A sound plan, active or not."""
        if problem := (self._problem(name) if name in self.parsed else self._read[1].get(name)):
            raise PlanError(problem)
        if name not in self.parsed:
            raise PlanError("No plan is named '{name}'. {hint}", name=name, hint=did_you_mean(name, self.parsed))
        return self.parsed[name]

    def file(self, name: str) -> str:
        """The plan's path in the theme, whether it exists or not."""
        return f"plans/{self._files.get(name, name + _ENDINGS[0])}"

    def check_name(self, name: str) -> None:
        if name not in self._files and not _NEW_NAME.fullmatch(name):
            raise PlanError("A plan cannot be named '{name}'. Use up to 80 letters, digits, '_' and '-'.", name=name)

    def check_new_name(self, name: str) -> None:
        self.check_name(name)
        if self.theme.find(self.file(name)) or name.casefold() in map(str.casefold, self._files):
            raise PlanError(
                "A plan is already named '{name}'. Choose another name, or delete that plan first.", name=name
            )

    def check(self, name: str, text: str) -> Plan:
        """The plan that `text` would be under that name, or a PlanError. Nothing is saved."""
        self.check_name(name)
        plan = parse_plan(name, decode_text(text.encode(errors="replace")), self.file(name))
        dependencies = Dependencies(self.theme, self.toolbox, {**self.parsed, name: plan})
        for fault in [*dependencies.faults_of(plan), *self.column_faults(plan)]:
            raise located(fault, plan.text, self.file(name))
        return plan

    def faults(self, name: str, data: dict[str, Any]) -> list[Fault]:
        """For a form: every fault of a plan's data, each with its place."""
        try:
            plan = Plan.model_validate(data)
        except ValidationError as faults:
            return [(fault["loc"], explain(Plan, fault)) for fault in faults.errors()]
        plan._name = name
        own, dependencies = list(faults_of(plan)), Dependencies(self.theme, self.toolbox, {**self.parsed, name: plan})
        return [*own, *dependencies.faults_of(plan), *([] if own else self.column_faults(plan))]

    def column_faults(self, plan: Plan) -> list[Fault]:
        """They take a query to find, so they refuse an edit, and a question never waits for them."""
        if "table_tool" not in plan.step_tools:
            return []
        from aiguillage.plans.table_steps import column_faults

        return list(column_faults(self.theme, plan))

    def save(self, name: str, text: str, *, note: str = "", expected: str | None = UNCHECKED) -> Plan:
        """Check, then write a new version. `expected` is the text that the editor started from, None for a new plan."""
        if expected is None:
            self.check_new_name(name)
        plan = self.check(name, text)
        self.theme.save(self.file(name), plan.text, note=note, expected=expected)
        return plan

    def with_plan(self, name: str, text: str) -> "PlanLibrary":
        """The library as it would be with this plan saved, to try it first."""
        trial = PlanLibrary(self.theme, self.toolbox)
        trial._read = ({**self.parsed, name: self.check(name, text)}, {})
        return trial

    def choices(self, plan: Plan | str, slot: str) -> list[str]:
        """The words that a choice slot accepts."""
        declared = (self.parsed[plan] if isinstance(plan, str) else plan).slots[slot]
        if declared.source:
            from aiguillage.tables import Tables

            return Tables(self.theme).values(declared.source)
        return list(declared.values)

    @cached_property
    def _files(self) -> dict[str, str]:
        # The theme's own file comes last, so its tva.yml replaces an inherited tva.yaml.
        files = [file for file in self.theme.entries("plans") if file.lower().endswith(_ENDINGS)]
        return dict(sorted({file.rpartition("/")[2].rpartition(".")[0]: file for file in files}.items()))

    @cached_property
    def _read(self) -> tuple[dict[str, Plan], dict[str, str]]:
        plans, problems = {}, {}
        for name in self._files:
            try:
                plans[name] = parse_plan(name, self.theme.read(self.file(name)) or "", self.file(name))
            except AiguillageError as error:
                problems[name] = str(error)
        return plans, problems

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.theme, self.toolbox, self.parsed)

    def _problem(self, name: str) -> str | None:
        if name not in self._verdicts:
            plan = self.parsed[name]
            fault = next(self._dependencies.faults_of(plan), None)
            self._verdicts[name] = str(located(fault, plan.text, self.file(name))) if fault else None
        return self._verdicts[name]
