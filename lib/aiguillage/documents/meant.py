"""The documents that a question means: by a name, a number or a date of theirs, or as the latest of their kind."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from aiguillage.documents.facts import with_dates_spelt
from aiguillage.documents.index import Index
from aiguillage.documents.naming import LATEST, Period, documents_named, of_period, parts_of, read_name
from aiguillage.documents.query import Query, Word
from aiguillage.documents.ranking import Hit
from aiguillage.documents.versions import Shelf
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.dates import YEAR, take_dates
from aiguillage.language.terms import stem, words_of
from aiguillage.language.text import fold

# What more passages or documents than these hold singles out none.
_MOST_PASSAGES, _MOST_HOLDERS = 2000, 300
_MOST_NAMED = 12
_SAMPLE, _FEW = 6, 2
_LONE_MONTH = re.compile(r"(?i)\b(?:in|of|for|since|during|the|en|de|pour|depuis) (mars|march|may)\b")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,:|(] )[A-ZÀ-Þ][^\W\d]+|(?<=\w['’-])[A-ZÀ-Þ][^\W\d]+")


@dataclass(frozen=True)
class Clue:
    words: frozenset[str]
    """Those of the question that give it."""
    sources: frozenset[str]
    holders: frozenset[str] = frozenset()
    """The documents that have those words somewhere, and so are not passed over for want of them."""
    period: Period | None = None
    is_name: bool = False


@dataclass
class Meant:
    shelf: Shelf
    clues: list[Clue] = field(default_factory=list)

    def of(self, source: str) -> set[Clue]:
        return {clue for clue in self.clues if source in clue.sources}

    def words(self, source: str) -> set[str]:
        """Gives the question's words that hold for each passage of a document."""
        return {word for clue in self.of(source) for word in clue.words}

    def names(self, source: str) -> list[str]:
        return [word for clue in self.clues if clue.is_name and source in clue.sources for word in clue.words]

    def best(self) -> list[str]:
        """Lists the documents that fit most, a rare clue counting for more than a common one."""
        named = sorted({source for clue in self.clues for source in clue.sources})
        return sorted(named, key=lambda source: -sum(1 / len(clue.sources) for clue in self.of(source)))[:_MOST_NAMED]

    def note(self, hits: Sequence[Hit]) -> None:
        """Marks each passage with its document's names, and as passed over if another of its series fits better."""
        best = self.best()
        for hit in hits:
            source, text = hit.passage.file.source, f"{hit.passage.chunk.heading}\n{hit.passage.chunk.text}"
            own = {clue for clue in self.clues if source in clue.sources or source in clue.holders}
            if dated := [clue for clue in self.clues if clue.period and clue not in own]:
                spoken_of = [period for _, period in _periods(text)]
                own |= {clue for clue in dated if any(clue.period and clue.period <= one for one in spoken_of)}
            better = [other for other in best if self.of(other) - own and self.of(other) >= self.of(source)]
            hit.names = self.names(source)
            hit.is_passed_over = any(self.shelf.in_one_series(source, other) for other in better)


def meant_by(index: Index, shelf: Shelf, query: Query, hits: Sequence[Hit], among: Sequence[str] | None) -> Meant:
    """Finds the clues of a question. `hits` are its first candidates, which show the series that it bears on."""
    search = _Search(index, shelf, query, list(dict.fromkeys(hit.passage.file.source for hit in hits)), among)
    meant = Meant(shelf, [clue for clue in (*search.by_words(), *search.by_dates()) if clue.sources])
    meant.clues += search.as_latest(meant)
    return meant


def _periods(text: str) -> Iterator[tuple[str, Period]]:
    dates, rest = take_dates(text)
    for found in dates:
        if parts := frozenset(part for part in found.parts if part[0] != "weekday"):
            yield found.text, parts
    yield from ((year, parts_of(year)) for year in YEAR.findall(rest))
    yield from ((month, frozenset({("month", MONTHS[month.lower()])})) for month in _LONE_MONTH.findall(rest))


@dataclass
class _Search:
    index: Index
    shelf: Shelf
    query: Query
    seen: list[str]
    among: Sequence[str] | None

    def by_words(self) -> Iterator[Clue]:
        text = take_dates(self.query.text)[1]
        # "Invoice 2040" gives a number, unless a document is of that year.
        years = {day[:4] for day in self.index.dates().values()} if YEAR.search(text) else set()
        undated = [word for word in words_of(text) if word not in years]
        for word in self.query.words:
            if word.text not in undated or not 0 < word.frequency <= _MOST_PASSAGES:
                continue
            holders = {one: first for one, first in self.index.holding(word.terms).items() if self._may_be(one)}
            if len(holders) > _MOST_HOLDERS:
                continue
            if word.text.isdigit():
                before = undated[: undated.index(word.text)][-1:] if len(word.text) < 3 else []
                # A short number counts after its noun: "unit 12".
                phrase = f" {' '.join([*before, word.text])} "
                found = {one for one in holders if phrase in f" {' '.join(self._identity(one))} "}
                yield Clue(frozenset({word.text}), frozenset(found), is_name=len(word.text) > 2)
            elif self._is_a_name(word, list(holders.values())[:_SAMPLE]):
                found = {one for one in holders if self._goes_by(one, word.text, holders)}
                yield Clue(frozenset({word.text}), frozenset(found), frozenset(holders), is_name=True)
            else:
                found = {one for one in holders if _holds(self._label(one), word)}
                yield Clue(frozenset(), frozenset(found), frozenset(holders))

    def by_dates(self) -> Iterator[Clue]:
        periods = list(_periods(self.query.text))
        dates = self.index.dates() if periods else {}
        for text, period in periods:
            dated = [source for source, day in dates.items() if period <= parts_of(day) and self._may_be(source)]
            if len(dated) > _MOST_HOLDERS:
                continue
            found = of_period(self.shelf, list(dict.fromkeys(dated + self.seen)), period)
            # Minutes are often dated from the day when they were sent, and give the meeting's just below.
            if len(period) > 1 and not found:
                found = [one for one in self.seen if any(period <= own for _, own in _periods(self.shelf.opening(one)))]
            if "day" not in dict(period):  # a month or a year says which of a series, and nothing of a lone document
                others = [one for one in self.seen if one not in found]
                found = [one for one in found if any(self.shelf.in_one_series(one, other) for other in others)]
            yield Clue(frozenset(words_of(text)), frozenset(found), period=period)

    def as_latest(self, meant: Meant) -> list[Clue]:
        """Reads "the last meeting" or "Brightwell's latest invoice", but not "the last day" or "does it last"."""
        words, today = words_of(self.query.text), date.today().isoformat()
        for at in (at for at, word in enumerate(words) if word in LATEST):
            ahead = (" ".join(words[at + 1 : at + 1 + length]) for length in (3, 2, 1))
            behind = words[max(0, at - 3) : at - 2] if words[at - 1 : at] == ["plus"] else []
            for noun in (*ahead, *behind):
                if len(series := [one for one in self._of_kind(noun) if "" < self._day(one) <= today]) > 1:
                    newest = max(series, key=lambda one: (sum(bool(c.words) for c in meant.of(one)), self._day(one)))
                    return [Clue(frozenset({words[at], *noun.split()}), frozenset({newest}))]
        return []

    def _of_kind(self, noun: str) -> list[str]:
        name = read_name(noun)
        named = documents_named(self.index, self.shelf, name) if name.says_what else []
        if not named and name.kinds and not name.words:  # dated notes seldom say what they are
            named = [
                one
                for one in self.index.dates()
                if not any(map(str.isalpha, take_dates(with_dates_spelt(_stem(one)))[1]))
            ]
            named = named or [
                one for one in self.seen if one == self.seen[0] or self.shelf.in_one_series(self.seen[0], one)
            ]
        return list(filter(self._may_be, named))

    def _goes_by(self, source: str, name: str, holders: Collection[str]) -> bool:
        """Tells whether a name that a document holds is said of all of it, as the town on a letterhead is not."""
        lacking = [one for one in self.seen if one not in holders and self.shelf.in_one_series(source, one)]
        if name in self._label(source) or any(self.shelf.are_alike(source, other) for other in lacking):
            return True
        return (len(holders) <= _FEW or bool(lacking)) and name in words_of(self.shelf.opening(source))

    def _is_a_name(self, word: Word, sample: list[int]) -> bool:
        """Tells whether the documents never write it in lower case, and someone gives it a capital by choice."""
        text = "\n".join(passage.chunk.text for passage in self.index.passages(sample))
        written = [one for one in re.findall(r"(?<![\w@./])[^\W\d_]+(?![\w@])", text) if fold(one) == word.text]
        by_choice = map(fold, _INSIDE_A_SENTENCE.findall(f"{self.query.text}\n{text}"))
        return bool(written) and not any(map(str.islower, written)) and word.text in by_choice

    def _may_be(self, source: str) -> bool:
        return (self.among is None or source in self.among) and not self.shelf.is_archived(source)

    def _day(self, source: str) -> str:
        return self.shelf.facts(source).issued or self.shelf.facts(source).start

    def _label(self, source: str) -> list[str]:
        return words_of(f"{source.rpartition('.')[0] or source} {self.shelf.facts(source).title}")

    def _identity(self, source: str) -> list[str]:
        return self._label(source) + words_of(self.shelf.opening(source))


def _holds(words: list[str], word: Word) -> bool:
    near = (one for one in words if one[:3] == word.text[:3])
    return any(stem(one, "fr") in word.terms or stem(one, "en") in word.terms for one in near)


def _stem(source: str) -> str:
    return source.rpartition("/")[2].rpartition(".")[0]
