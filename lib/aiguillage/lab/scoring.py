"""Deterministic scorers. They read a neutral record, so that any agent's plain-text answer is scored the same way."""

import re
from collections.abc import Callable, Iterator
from typing import Self

from aiguillage.lab.cases import Case
from aiguillage.lab.facts import states
from aiguillage.lab.stated_number import stated_number
from aiguillage.language.abstention import says_it_does_not_know
from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import detect_language, fold
from aiguillage.messages import msg
from aiguillage.runs.events import Frozen, Said, Stop, ToolFinished
from aiguillage.runs.run import Run

_HALF_A_CENT = 0.005


class Response(Frozen):
    """What an agent gave. Whatever it does not report stays None, and is not held against it."""

    text: Said
    stop: Stop = "answered"
    sources: list[str] | None = None
    plan: str | None = None
    """Empty when a router chose no plan; None when there is no router."""
    tools: list[str] | None = None
    value: float | None = None
    """The number that a direct answer declares as its result."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(
            text=run.answer,
            stop=run.stop or "error",
            sources=list(dict.fromkeys(passage.source for passage in run.sources)),
            plan=(run.route.plan or "") if run.strategy == "routed" else None,
            tools=[call.tool for call in run.of_type(ToolFinished) if call.error is None],
            value=run.value,
        )


class Score(Frozen):
    faults: dict[str, Said] = {}
    """What each scorer that failed has to say, by its name."""

    @property
    def correct(self) -> bool:
        return not self.faults


def score(case: Case, response: Response) -> Score:
    return Score(faults={name: fault for name, scorer in SCORERS.items() if (fault := scorer(case, response))})


def verdict(case: Case, response: Response) -> str:
    """Gives `right`, `abstained` or `wrong`. An abstention is right where the case expects one."""
    if score(case, response).correct:
        return "right"
    return "abstained" if response.stop != "answered" or abstains(case.question, response) else "wrong"


def abstains(question: str, response: Response) -> bool:
    """Asking back is abstaining too. A crash is not."""
    if response.stop in ("not_found", "needs_input"):
        return True
    return response.stop in ("answered", "limit") and says_it_does_not_know(response.text, question)


def _abstains(case: Case, response: Response) -> str | None:
    if response.stop in ("error", "cancelled", "needs_approval") or not response.text.strip():
        return msg("gave no answer ({stop})", stop=response.stop)
    abstained = abstains(case.question, response)
    if case.abstains:
        return None if abstained else msg("answered, where it should have said that it does not know")
    wants_an_answer = case.abstains is False or case.number is not None or case.contains
    return msg("said that it does not know") if abstained and wants_an_answer else None


def _number(case: Case, response: Response) -> str | None:
    if (expected := case.number) is None:
        return None
    tolerance = min(_HALF_A_CENT, abs(expected) / 50) if case.tolerance is None else case.tolerance

    def right(number: float) -> bool:
        return abs(number - expected) <= tolerance + abs(expected) * 1e-12

    if response.value is not None:
        # A declared result counts only if the text shows it too.
        shown = (float(reading) for mention in find_numbers(response.text) for reading in mention.readings)
        if not right(response.value):
            return msg("states {stated}, not {expected}", stated=f"{response.value:.12g}", expected=f"{expected:.12g}")
        if any(map(right, shown)):
            return None
    stated = stated_number(response.text, case.question, may_repeat=right)
    if stated is None:
        return msg("states no single result; expected {expected}", expected=f"{expected:.12g}")
    return (
        None
        if any(map(right, map(float, stated.readings)))
        else msg("states {stated}, not {expected}", stated=stated.text, expected=f"{expected:.12g}")
    )


def _query(case: Case, response: Response) -> str | None:
    return msg("was not asked with today's query. Run it again") if case.query else None


def _contains(case: Case, response: Response) -> str | None:
    return _naming(msg("lacks"), (wanted for wanted in case.contains if not _holds(response.text, wanted)))


def _excludes(case: Case, response: Response) -> str | None:
    return _naming(msg("holds"), (unwanted for unwanted in case.excludes if _holds(response.text, unwanted)))


def _sources(case: Case, response: Response) -> str | None:
    if response.sources is None:
        return None
    cited = {name for source in response.sources for name in (source, source.rpartition("/")[2])}
    return _naming(msg("does not cite"), (wanted for wanted in case.sources if cited.isdisjoint(_options(wanted))))


def _plan(case: Case, response: Response) -> str | None:
    if case.plan is None or response.plan is None or response.plan in _options(case.plan):
        return None
    return msg("took the plan '{none}', not '{plan}'", none=response.plan or "none", plan=case.plan)


def _tools(case: Case, response: Response) -> str | None:
    if case.tools is None or response.tools is None:
        return None
    called = set(response.tools)
    if not case.tools:
        return _naming(msg("needlessly called"), iter(sorted(called)))
    return _naming(msg("did not call"), (wanted for wanted in case.tools if called.isdisjoint(_options(wanted))))


def _language(case: Case, response: Response) -> str | None:
    if case.language is None or (found := detect_language(response.text, case.language)) == case.language:
        return None
    return msg("is in '{found}', not '{language}'", found=found, language=case.language)


SCORERS: dict[str, Callable[[Case, Response], str | None]] = {
    "abstains": _abstains,
    "number": _number,
    "query": _query,
    "contains": _contains,
    "excludes": _excludes,
    "sources": _sources,
    "plan": _plan,
    "tools": _tools,
    "language": _language,
}


def _options(wanted: str) -> list[str]:
    return [option.strip() for option in wanted.split("|") if option.strip()]


def _holds(text: str, wanted: str) -> bool:
    """Whole words and whole numbers, whatever the case, accents, punctuation and plural, or a fact's spelling."""
    return any(_holds_one(text, option) for option in _options(wanted))


def _holds_one(text: str, wanted: str) -> bool:
    if (stated := states(text, wanted)) is not None:
        return stated
    return _words(wanted) in _words(text) if _words(wanted).strip() else wanted in text


def _words(text: str) -> str:
    joined = re.sub(r"(?<=\d) (?=\d{3}\b)", "", fold(text))
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", joined)
    return f" {' '.join(word.replace(',', '.').removesuffix('s') or word for word in words)} "


def _naming(fault: str, names: Iterator[str]) -> str | None:
    listing = ", ".join(f"'{name}'" for name in names)
    return msg("{fault} {listing}", fault=fault, listing=listing) if listing else None
