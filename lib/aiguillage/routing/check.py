"""Runs every plan's own sentences against all plans, to find the faults and conflicts that no one file shows."""

from collections.abc import Iterator

from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.text import detect_language
from aiguillage.messages import msg
from aiguillage.plans.format import Plan
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import FALLBACK, TABLE_LOOKUP
from aiguillage.routing.direct import is_general
from aiguillage.routing.follow_up import SPOKEN_PLANS
from aiguillage.routing.router import Router
from aiguillage.runs.events import Route


def check_plans(router: Router, only: str | None = None) -> list[str]:
    """One line for each fault or conflict, of all plans or of those that involve `only`. No tool or model runs."""
    library = router.library
    found = [({name}, problem) for name, problem in library.problems.items()]
    for plan in library.plans.values():
        found += [(involved, f"{library.file(plan.name)}: " + text) for involved, text in _findings(router, plan)]
    found += _shared_keywords(router)
    return list(dict.fromkeys(text for involved, text in found if only is None or only in involved))


def is_out_of_reach(library: PlanLibrary, plan: Plan) -> bool:
    """The router names some of the general plans itself, and a plan may serve the agent or another plan."""
    if plan.kind != "direct" or plan.patterns or plan.as_tool or plan.name in (*SPOKEN_PLANS, TABLE_LOOKUP):
        return False
    return not any(step.plan == plan.name for other in library.parsed.values() for step in other.steps)


def _findings(router: Router, plan: Plan) -> Iterator[tuple[set[str], str]]:
    if is_out_of_reach(router.library, plan):
        yield {plan.name}, msg("it is a direct plan with no pattern, so it never answers. Add a pattern.")
    for _, fault in router.library.column_faults(plan):
        yield {plan.name}, fault
    for text in plan.tests.match:
        yield from _match_findings(router, plan, text)
    for text in plan.examples:
        yield from _example_findings(router, plan, text)
    for text in plan.tests.reject:
        route = _read(router, text)
        if route and route.plan == plan.name:
            yield (
                {plan.name},
                msg('"{text}" should be rejected, but is matched. {reason}', text=text, reason=route.reason),
            )


def _match_findings(router: Router, plan: Plan, text: str) -> Iterator[tuple[set[str], str]]:
    route = _read(router, text)
    if route is None and plan.kind != "direct":
        sentence, weigher = Sentence(text), router.weigher
        language = detect_language(text, router.theme.config.language)
        route = weigher.to_plan(sentence, language, weigher.resemblances.nearest(sentence))
    if route is None:
        yield (
            {plan.name},
            msg('"{text}" should match, but no pattern covers all of it. Add or widen a pattern.', text=text),
        )
    elif route.plan != plan.name:
        yield (
            _involved(plan, route),
            msg('"{text}" should match, but goes to {plan}. {reason}', text=text, plan=route.plan, reason=route.reason),
        )


def _example_findings(router: Router, plan: Plan, text: str) -> Iterator[tuple[set[str], str]]:
    route = _read(router, text)
    # An example that a general plan can read whole is answered rightly, and for less.
    if route and route.plan != plan.name and route.stage == "pattern":
        yield (
            _involved(plan, route),
            msg('the example "{text}" goes to {plan}. {reason}', text=text, plan=route.plan, reason=route.reason),
        )
    for other in sorted(router.weigher.resemblances.owners(Sentence(text)) - {plan.name}):
        if plan.name < other:
            yield (
                {plan.name, other},
                msg('"{text}" is also an example of {other}. Keep it in one plan only.', text=text, other=other),
            )


def _shared_keywords(router: Router) -> list[tuple[set[str], str]]:
    owners: dict[str, set[str]] = {}
    for name, plan in router.library.plans.items():
        for keyword in () if is_general(router.library, name) else plan.keywords:
            owners.setdefault(plain(keyword), set()).add(name)
    return [
        (
            names,
            msg(
                '{names} share the keyword "{keyword}", so it chooses none of them.',
                names=" and ".join(sorted(names)),
                keyword=keyword,
            ),
        )
        for keyword, names in owners.items()
        if len(names) > 1
    ]


def _read(router: Router, text: str) -> Route | None:
    return router.reader.read(Sentence(text), detect_language(text, router.theme.config.language))


def _involved(plan: Plan, route: Route) -> set[str]:
    return {plan.name, route.plan or FALLBACK, *(route.scores if route.stage == "pattern" else ())}
