"""Cases: questions with what a right answer must show. They live in a theme's cases.yaml."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.language.numerals import parse_number
from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.theme import Theme
from aiguillage.theme.strict_yaml import Strict, load_strict, parse_yaml
from aiguillage.theme.updating import updating
from aiguillage.theme.yaml_editing import as_yaml, editable

CASES_FILE = "cases.yaml"
TAUGHT = "taught-"
"""Begins the id of a cure's case, which comes and goes with what was taught."""
EXPECTATIONS = ("number", "query", "contains", "excludes", "sources", "plan", "tools", "abstains", "language")


class LabError(AiguillageError):
    """A case is faulty, or an experiment cannot run."""


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Texts = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_as_list)]


class Computed(Strict):
    """What a case's query gave."""

    query: str
    number: float | None = None
    contains: list[str] = []
    abstains: bool | None = None


class Case(Strict):
    id: str = ""
    category: str = "other"
    before: Texts = []
    """Earlier turns of the conversation. They are asked first, and neither scored nor counted in the cost."""
    question: str = Field(min_length=1)
    number: float | None = Field(default=None, allow_inf_nan=False)
    query: str = ""
    """A SELECT on the tables, whose result of the day stands for `number` or `contains`."""
    tolerance: float | None = Field(default=None, ge=0)
    contains: Texts = []
    """Each must be in the answer; "a | b" accepts either."""
    excludes: Texts = []
    sources: Texts = []
    plan: str | None = None
    tools: Annotated[list[str] | None, BeforeValidator(lambda value: None if value is None else _as_list(value))] = None
    """Each must have been called. An empty list means that none may be."""
    abstains: bool | None = None
    language: Language | None = None
    model_labelled: bool = False
    """It was drafted, and nobody has reviewed it yet."""

    @field_validator("number", "tolerance", mode="before")
    @classmethod
    def _read_number(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if (number := parse_number(value)) is None:
            raise ValueError(msg("'{value}' is not one clear number. Write it like 1250.5", value=value))
        return float(number)

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not any(name in self.expectations for name in EXPECTATIONS):
            raise ValueError(msg("this case expects nothing. Give it one of: {names}", names=", ".join(EXPECTATIONS)))
        if self.query and self.number is not None:
            raise ValueError(msg("this case has both a number and a query. Keep one of them"))
        return self

    def given(self, result: Computed | None) -> "Case":
        """With its query's result in place of the query."""
        if result is None or result.query != self.query:
            return self
        contains = [] if result.abstains else [*self.contains, *result.contains]
        expected = {"number": result.number, "contains": contains, "abstains": bool(result.abstains)}
        return self.model_copy(update={"query": "", **expected})

    @property
    def expectations(self) -> dict[str, Any]:
        return self.model_dump(include={*EXPECTATIONS, "tolerance"}, exclude_defaults=True)

    @property
    def asked(self) -> str:
        """A fingerprint of what is asked. An answer stays valid for a case while this is unchanged."""
        return hashlib.sha256("\0".join([*self.before, self.question]).encode()).hexdigest()[:8]

    @property
    def name(self) -> str:
        return self.id or self.asked


class _CasesFile(Strict):
    format: int = 1
    cases: Annotated[list[Case], BeforeValidator(lambda value: value or [])] = []


def theme_cases(theme: Theme) -> list[Case]:
    """The cases of the theme's own cases.yaml; none if it has no such file."""
    return parse_cases(theme.read(CASES_FILE) or "", f"{theme.name}/{CASES_FILE}")


def parse_cases(text: str, file: str) -> list[Case]:
    if isinstance(parse_yaml(text, file, LabError), list):
        raise LabError("{file} must start with the line 'cases:', above its list of cases. Add it.", file=file)
    return distinct(load_strict(_CasesFile, text, file, LabError).cases, file)


def distinct(cases: Sequence[Case], origin: str) -> list[Case]:
    for name, count in Counter(case.name for case in cases).items():
        if count > 1:
            twice = next(case.id or case.question for case in cases if case.name == name)
            raise LabError(
                "{origin} has the case '{twice}' {count} times. Remove one, or give each its own id.",
                origin=origin,
                twice=twice,
                count=count,
            )
    return list(cases)


def twin_of(known: Sequence[Case], case: Case) -> Case | None:
    if case.id:
        return next((old for old in known if old.id == case.id), None)
    return next((old for old in known if old.asked == case.asked and not old.id.startswith(TAUGHT)), None)


def save_cases(theme: Theme, cases: Sequence[Case], *, whole: bool = False) -> int:
    """Add cases to the theme's cases.yaml, keeping its comments. Gives how many were there already.

    Those keep the keys that the new case does not give; with `whole`, only those that are no expectation.
    """
    with updating(theme, CASES_FILE) as text:
        known = parse_cases(text or "", f"{theme.name}/{CASES_FILE}")
        data = editable(text or "") or {"format": 1}
        entries = data["cases"] = data.get("cases") or []
        for case in distinct(cases, msg("The list to save")):
            given = case.model_dump(exclude_defaults=True)
            if (old := twin_of(known, case)) is None:
                entries.append(given)
                continue
            entry, before = entries[known.index(old)], old.model_dump(exclude_defaults=True)
            contradicted: tuple[str, ...] = ("number", "query", "contains", "sources") if case.abstains else ()
            contradicted += ("number",) if case.query else ("query",) if case.number is not None else ()
            contradicted += ("abstains",) if old.abstains and (case.number is not None or case.contains) else ()
            for key in {"model_labelled", *(old.expectations if whole else contradicted)} - given.keys():
                entry.pop(key, None)
            entry.update({key: value for key, value in given.items() if before.get(key) != value})
        theme.save(CASES_FILE, as_yaml(data), note=msg("cases added"), expected=text)
    return len(cases) - (len(entries) - len(known))


def review_cases(theme: Theme, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> None:
    """By their names: vouch for drafted cases, or delete them."""
    with updating(theme, CASES_FILE) as text:
        known, data = parse_cases(text or "", f"{theme.name}/{CASES_FILE}"), editable(text or "")
        for name in {*keep, *drop} - {case.name for case in known}:
            raise LabError(
                "No case is named '{name}'. {hint}", name=name, hint=did_you_mean(name, (case.name for case in known))
            )
        for at, case in reversed(list(enumerate(known))):
            if case.name in drop:
                del data["cases"][at]
            elif case.name in keep:
                data["cases"][at].pop("model_labelled", None)
        theme.save(CASES_FILE, as_yaml(data), note="cases reviewed", expected=text)
