"""Which recurring questions would save most as plans."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from aiguillage.errors import PlanError
from aiguillage.language.sentence import Sentence
from aiguillage.learning.calls import fresh_name
from aiguillage.learning.generalise import generalise
from aiguillage.plans.format import parse_plan
from aiguillage.routing.router import Router
from aiguillage.runs.run import Run

MOST_RUNS = 2000
_TRIES_A_QUESTION = 5


@dataclass(frozen=True)
class Suggestion:
    question: str
    run_id: str
    """The latest run that can be learned."""
    name: str
    """A free name for the plan."""
    count: int
    model_calls: int
    model_seconds: float
    """What these questions have cost in all."""
    saved_seconds: float
    """An estimate of what the plan would have saved of it: the share of the calls that it does away with."""


@dataclass(frozen=True)
class _Learnable:
    run: Run
    pattern: str
    model_calls: int


def suggest_plans(runs: Iterable[Run], router: Router, limit: int = 10) -> list[Suggestion]:
    """Among the latest runs, given newest first. No tool or model runs: a draft is replayed when it is asked for."""
    alike: dict[str, list[Run]] = defaultdict(list)
    for run in islice(runs, MOST_RUNS):
        if run.live and run.stop == "answered" and run.cost.model_calls:
            alike[re.sub(r"#( #)+", "#", " ".join(map(_without_figure, Sentence(run.question).core)))].append(run)
    # Questions that differ by more than numbers, such as a product's name, meet again in their pattern.
    by_pattern: dict[str, tuple[_Learnable, list[Run]]] = {}
    for group in alike.values():
        if learnable := _first_learnable(group, router):
            by_pattern.setdefault(learnable.pattern, (learnable, []))[1].extend(group)
    found = [_suggestion(learnable, group, router) for learnable, group in by_pattern.values() if len(group) > 1]
    worthwhile = [suggestion for suggestion in found if suggestion.saved_seconds > 0]
    return sorted(worthwhile, key=lambda suggestion: -suggestion.saved_seconds)[:limit]


def _without_figure(word: str) -> str:
    return "#" if word[-1].isdigit() else word


def _first_learnable(group: list[Run], router: Router) -> _Learnable | None:
    if router.reader.read(Sentence(group[0].question), group[0].language):
        return None  # a plan has been written for it since
    for run in group[:_TRIES_A_QUESTION]:
        with suppress(PlanError):
            draft = generalise(run, "draft", router.library)
            pattern = parse_plan(draft.name, draft.text).patterns[run.language][0]
            words = Sentence(re.sub(r"\{\w+\}", " 0 ", pattern).replace("[s]", "")).words
            return _Learnable(run, " ".join(words), draft.model_calls)
    return None


def _suggestion(learnable: _Learnable, group: list[Run], router: Router) -> Suggestion:
    costs = [run.cost for run in group]
    words = [word for word in learnable.pattern.split() if word.isalpha() and len(word) > 3]
    return Suggestion(
        question=learnable.run.question,
        run_id=learnable.run.id,
        name=fresh_name("_".join(words[:3]), {*router.library.parsed, *router.library.problems}),
        count=len(group),
        model_calls=sum(cost.model_calls for cost in costs),
        model_seconds=sum(cost.model_seconds for cost in costs),
        saved_seconds=sum(cost.model_seconds * (1 - learnable.model_calls / cost.model_calls) for cost in costs),
    )
