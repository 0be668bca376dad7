"""Grounds and runs each sampled query once, and groups the samples by the result that they give."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from aiguillage.errors import Incomplete, TableError
from aiguillage.language.numerals import is_number
from aiguillage.language.text import Language
from aiguillage.runs.context import MILD, Candidate, Doubt
from aiguillage.runs.events import Query
from aiguillage.system.catalogues import catalogue
from aiguillage.tables.filters import Filter
from aiguillage.tables.report import displays_of, report
from aiguillage.tables.results import check_computable
from aiguillage.tables.spellings import closest_cells
from aiguillage.tables.statement import Statement
from aiguillage.tables.wording import HOW_MUCH
from aiguillage.tracks.tables.card import Card
from aiguillage.tracks.tables.completing import complete
from aiguillage.tracks.tables.dating import ground_periods
from aiguillage.tracks.tables.draft import Draft, Match
from aiguillage.tracks.tables.faithful import doubts_on, lacks_its_measure
from aiguillage.tracks.tables.grounding import Grounder


@dataclass(frozen=True)
class Reading:
    """One way to read the question, with its result."""

    candidate: Candidate
    statement: Statement | None = None
    rows: Sequence[dict[str, Any]] = ()
    used: frozenset[int] = frozenset()
    """The positions of the question's words that its conditions stand for."""
    has_a_twin: bool = False
    """Its query may rank rows or totals."""
    matches: Sequence[Match] = ()

    def names_the_same(self, other: "Reading") -> bool:
        own, theirs = ([next(iter(row.values())) for row in it.rows] for it in (self, other))
        return own == theirs

    def weighed(self, share: float) -> "Reading":
        return replace(self, candidate=replace(self.candidate, agreement=self.candidate.confidence * share))


@dataclass
class Ballot:
    card: Card
    grounder: Grounder
    narrowed_by: Filter | None = None
    """A condition to add to every query."""
    _readings: dict[str, Reading] = field(default_factory=dict)
    _results: dict[str, dict[str, Any]] = field(default_factory=dict)

    def counted(self, queries: Sequence[str]) -> list[Reading]:
        """Gives one reading for each result, with its share of the samples: the sound first, then the likeliest."""
        groups: list[list[Reading]] = []
        for query, _ in Counter(queries).most_common():
            if query not in self._readings:
                self._readings[query] = self._with_rows(query)
            reading = self._readings[query]
            group = next((group for group in groups if _agree(group[0], reading)), None)
            if group is None:
                groups.append(group := [])
            group += [reading] * queries.count(query)
        found = [self._for_all(group).weighed(len(group) / len(queries)) for group in groups]
        return sorted(
            found,
            key=lambda it: (any(doubt.kind not in MILD for doubt in it.candidate.doubts), -it.candidate.confidence),
        )

    def _for_all(self, group: list[Reading]) -> Reading:
        """Of "the best paid job", some samples give the pay, and others the job with its pay."""
        named = [it for it in group if it.rows and not all(map(is_number, it.rows[0].values()))]
        asks_for_a_name = 3 * len(named) >= len(group) and not self.card.link.says(HOW_MUCH)
        return min([*named * asks_for_a_name, *group], key=lambda it: len(it.candidate.doubts))

    def _worded(self, doubt: Doubt) -> Doubt:
        if doubt.kind != "unmatched":
            return doubt
        link, name = self.card.link, doubt.detail
        say, closest = catalogue(link.asking.language).say, ", ".join(closest_cells(link.view, name))
        near = say(" The closest: {closest}.", closest=closest) if closest else ""
        return doubt._replace(detail=say('No row mentions "{name}".', name=name) + near)

    def _with_rows(self, query: str) -> Reading:
        """Words may be in two columns, of which only one leaves any row."""
        reading = self._read(query, self.grounder)
        tried = [] if reading.rows else reading.matches
        others = (self._read(query, replace(self.grounder, ruled_out=match)) for match in tried)
        return next((other for other in others if other.rows), reading)

    def _read(self, query: str, grounder: Grounder) -> Reading:
        try:
            draft = Draft.of(query, self.card)
            ground_periods(draft)
            if lacks_its_measure(draft):
                return Reading(Candidate.nothing())
            grounder.ground(draft)
            if self.narrowed_by:
                draft.require(self.narrowed_by.sql)
            complete(draft, second_reading=grounder.rank > 0)
            statement = draft.statement()
        except TableError:
            return Reading(Candidate("", doubts=[Doubt("unusable")]))
        try:
            check_computable(statement)
        except TableError as fault:  # a fault of the file, which is the user's to mend
            return Reading(refusal(fault, self.card.link.asking.language))
        try:
            if (key := repr(statement.arguments())) not in self._results:
                self._results[key] = report(statement, self.card.link.asking.language)
        except TableError:
            return Reading(Candidate("", doubts=[Doubt("unusable")]))
        result = self._results[key]
        candidate = candidate_of(result)
        doubts = [*map(self._worded, draft.doubts), *candidate.doubts, *doubts_on(draft, statement, result)]
        found = replace(candidate, doubts=doubts), statement, result["rows"]
        return Reading(*found, frozenset(draft.used), draft.has_two_readings, draft.matches)


def candidate_of(result: dict[str, Any]) -> Candidate:
    """Gives what table_query found as a candidate."""
    shown = {"value": result["value"], "displays": displays_of(result["rows"]), "note": result["note"]}
    shown["queries"] = [Query.model_validate(result["query"])]
    return Candidate(result["text"], **shown) if result["found"] else Candidate.nothing(result["text"], **shown)


def refusal(fault: TableError, language: Language) -> Candidate:
    why = catalogue(language).translate(str(fault))
    return Candidate(why, doubts=[Doubt("absent", why), *[Doubt("partial", why)] * isinstance(fault, Incomplete)])


def _agree(one: Reading, other: Reading) -> bool:
    """A result with a column more says the same: the largest amount, and the largest amount with its name."""
    if not (one.rows and other.rows):
        return not (one.rows or other.rows) and one.candidate.doubts[0].kind == other.candidate.doubts[0].kind
    fewer, more = sorted((_columns(one.rows), _columns(other.rows)), key=len)
    return fewer <= more


def _columns(rows: Sequence[dict[str, Any]]) -> set[tuple[str, ...]]:
    def plain(cell: Any) -> str:
        return f"{cell:.2f}" if is_number(cell) else str(cell)

    return {tuple(sorted(plain(row[label]) for row in rows)) for label in rows[0]}
