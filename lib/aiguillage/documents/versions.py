"""Which documents are versions of one another, which only belong to one series, and which version is in force."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from aiguillage.documents.chunking import HEADING_SEPARATOR, Chunk
from aiguillage.documents.facts import Facts, editions_in, with_dates_spelt
from aiguillage.documents.index import Index
from aiguillage.language.dates import YEAR, first_day, last_day, periods_in, take_dates
from aiguillage.language.terms import subject_words, words_of
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.theme.config import DocumentConfig

Standing = Literal["current", "superseded", "upcoming", "expired", "archived"]
_SAME_DOCUMENT = 0.25
# More documents than this under one title are a series, such as invoices: none replaces another.
_MOST_VERSIONS = 12
_REFERENCE = re.compile(r"\b[A-Z]{1,6}[-/]?\d[\w/-]{3,}")
_OPENING_CHARACTERS, _CLOSING_CHARACTERS, _NAMED_CHARACTERS = 700, 500, 5000
_OWN_NUMBER = re.compile(
    r"(?m)\b[A-Z]{1,6}[-/]?\d[\w/-]{2,}"
    r"|(?i:\b(?:n[°ºo]\.?|number|numéro|r[ée]f\w*\.?)|#)[ :|]*\w*\d[\w/-]*|^\d[\d/-]{2,}$"
)
_NAME = re.compile(r"(?<=[\w,:|.] )(?<![a-zà-ÿ]{4}\. )[A-ZÀ-Þ][^\W\d_]{2,}")
_REPLACES = re.compile(
    r"\bannule\w* et remplace|\bsupersed(?:es|ing)\b|\b(?:replaces|remplace|abroge)\b[^.]{0,40}"
    r"\b(?:version|edition|previous|earlier|precedente?|anterieure?|celle|celui)s?\b"
)
_WITHDRAWN = re.compile(
    r"(?m)^\W*(?:superseded|obsolete|withdrawn|perimee?|abrogee?)\b"
    r"|\b(?:this|ce|cette) \w+ (?:is |has been |est |a ete |n'est )"
    r"(?:superseded|obsolete|withdrawn|no longer in force|perimee?|abrogee?|plus en vigueur)"
)
# Documents that come this often, or this many times, with nothing to say that they are editions, are periodic.
_PERIODIC_DAYS, _PERIODIC_COUNT = 100, 4
_MOST_PARTICULARS = 3
_IN_TWO_PARTS = re.compile(r"\s[-–—|]\s|[:,]")


class Shelf:
    """A view of the index with the theme's corrections applied. It reads only the documents that it is asked about."""

    def __init__(self, index: Index, corrections: Mapping[str, DocumentConfig]) -> None:
        self._index, self._corrections = index, corrections
        self._facts: dict[str, Facts] = {}
        self._versions: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._openings: dict[str, str] = {}
        self._alike: dict[tuple[str, str], bool] = {}
        self._particulars: dict[str, list[str]] = {}
        self._citing: dict[tuple[str, str, str, str], bool] = {}

    def facts(self, source: str) -> Facts:
        if source not in self._facts:
            facts, said = self._index.facts(source), self._corrections.get(source)
            if said and said.date:
                facts = replace(facts, issued=said.date, valid_from="")
            if said and said.until:
                facts = replace(facts, valid_until=said.until)
            self._facts[source] = facts
        return self._facts[source]

    def text(self, source: str) -> str:
        if source not in self._texts:
            self._texts[source] = self._index.text(source)
        return self._texts[source]

    def opening(self, source: str) -> str:
        if source not in self._openings:
            self._openings[source] = self._index.opening(source, _OPENING_CHARACTERS)
        return self._openings[source]

    def is_archived(self, source: str) -> bool:
        return source in self._corrections and self._corrections[source].archived

    def versions(self, source: str) -> list[str]:
        """The document and its other versions that are not archived, oldest first."""
        if source not in self._versions:
            mine = self.facts(source)
            named_alike = self._index.titled_like(mine.subject, _MOST_VERSIONS + 1)
            found = [other for other in named_alike if other != source and _same_document(mine, self.facts(other))]
            found = [other for other in found if not self.is_archived(other)] if len(found) < _MOST_VERSIONS else []
            count = len({self.text(name) for name in (source, *found)}) if found else 1
            found = [other for other in found if self._are_editions(source, other, count)]
            self._versions[source] = sorted([source, *found], key=lambda name: (self.facts(name).start, name))
        return self._versions[source]

    def _are_editions(self, one: str, other: str, count: int) -> bool:
        """Tells two states of one document from two of a series, of `count` whose title and text are alike."""
        pair, first, second = ((one, other), (other, one)), self.facts(one), self.facts(other)
        if any(self._says_it_replaces(name) or self._says_it_is_withdrawn(name) for name in (one, other)):
            return not all(self._is_filed_under_a_name(*each) for each in pair)
        if all(self._numbers(mine) - self._numbers(theirs) for mine, theirs in pair):
            return False
        if editions_in(f"{one} {first.title}") != editions_in(f"{other} {second.title}"):
            return not all(self._is_filed_under_a_name(*each) for each in pair)
        is_dated = bool(first.start and second.start)
        # Two dated editions may well name different people somewhere. More than two are rather one model, filled in.
        anywhere = count > 2 or not is_dated
        if all(self._names_alone(*each, anywhere) for each in pair) or all(_folders(a) - _folders(b) for a, b in pair):
            return False
        if first.valid_from and second.valid_from:
            return True
        days = abs((first_day(first.start) - first_day(second.start)).days) if is_dated else 0
        return count < _PERIODIC_COUNT and not 0 < days <= _PERIODIC_DAYS

    def _numbers(self, source: str) -> set[str]:
        facts = self.facts(source)

        def is_its_year(number: str) -> bool:
            return bool(YEAR.fullmatch(number)) and abs(int(number) - int(facts.start[:4] or number)) <= 1

        found = _OWN_NUMBER.findall(take_dates(f"{facts.title}\n{self.opening(source)}")[1])
        return {number for number in found if not (is_its_year(number) or editions_in(number))}

    def _names_alone(self, source: str, other: str, anywhere: bool = False) -> list[str]:
        """Gives the names in a document's opening, or anywhere in it, that the other does not have at all."""
        own, theirs = (
            self.text(source)[:_NAMED_CHARACTERS] if anywhere else self.opening(source),
            fold(self.text(other)),
        )
        names = dict.fromkeys(_NAME.findall(take_dates(own)[1]))
        return [name for name in names if fold(name) not in theirs and not editions_in(name)]

    def _is_filed_under_a_name(self, source: str, other: str) -> bool:
        return any(fold(name) in words_of(source) for name in self._names_alone(source, other, anywhere=True))

    def _says_it_replaces(self, source: str) -> bool:
        return bool(_REPLACES.search(fold(f"{self.opening(source)} {self.text(source)[-_CLOSING_CHARACTERS:]}")))

    def _says_it_is_withdrawn(self, source: str) -> bool:
        return bool(_WITHDRAWN.search("\n".join(map(fold, self.opening(source).split("\n")))))

    def are_alike(self, one: str, other: str) -> bool:
        if (one, other) not in self._alike:
            self._alike[one, other] = self.facts(one).likeness(self.facts(other)) >= _SAME_DOCUMENT
        return self._alike[one, other]

    def in_one_series(self, one: str, other: str) -> bool:
        """Tells whether two documents are of one kind, by their text, title or file name, without being versions."""
        is_akin = self.facts(one).subject == self.facts(other).subject or _undated_name(one) == _undated_name(other)
        return (is_akin or self.are_alike(one, other)) and other not in self.versions(one)

    def particulars(self, source: str) -> list[str]:
        """Gives what tells a document from another with its title: its folder, its number or its parties."""
        if source not in self._particulars:
            subject, told = self.facts(source).subject, []
            namesakes = (one for one in self._index.titled_like(subject, 3) if self.facts(one).subject == subject)
            if other := next((one for one in namesakes if one not in self.versions(source)), None):
                told = [name for name in PurePosixPath(source).parent.parts if name not in PurePosixPath(other).parts]
                told += sorted(self._numbers(source) - self._numbers(other))[:1]
                told += self._names_alone(source, other, anywhere=True) if self.are_alike(source, other) else []
            self._particulars[source] = list(dict.fromkeys(told))[:_MOST_PARTICULARS]
        return self._particulars[source]

    def replacement(self, source: str, period: str = "") -> str | None:
        """The version that holds in place of this one, today or throughout a period. Undated ones cannot be told."""
        facts = self.facts(source)
        opens, closes = (first_day(period), last_day(period)) if period else (date.today(), date.today())
        starts = {name: first_day(start) for name in self.versions(source) if (start := self.facts(name).start)}
        begun = [name for name, start in starts.items() if start <= closes]
        if not facts.start or not begun:
            return None
        if source not in begun:
            return begun[-1]
        later = [name for name in begun if starts[source] < starts[name] <= opens]
        return later[-1] if later else None

    def standing(self, source: str) -> Standing:
        facts, today = self.facts(source), date.today()
        if self.is_archived(source):
            return "archived"
        if other := self.replacement(source):
            return "upcoming" if facts.start > self.facts(other).start else "superseded"
        return "expired" if facts.valid_until and last_day(facts.valid_until) < today else "current"

    def replacement_for(self, source: str, question: str, periods: Sequence[str]) -> str | None:
        """Gives the version that answers a question in this one's place. None does for a name that it alone has."""
        others = [self.replacement(source, period) for period in periods]
        if None in others:
            return None
        names = {word for name in re.findall(r"(?<=\w )[A-ZÀ-Þ][^\W\d]+", question) for word in words_of(name)}
        own, theirs = (set(words_of(self.text(name))) if names else set() for name in (source, str(others[0])))
        return None if names & (own - theirs) else others[0]

    def is_withdrawn(self, source: str, replacement: str) -> bool:
        """Tells whether either document says that this one no longer holds, or the owner gave it an end."""
        is_later = self.facts(replacement).start > self.facts(source).start
        has_ended = self.facts(source).valid_until and last_day(self.facts(source).valid_until) < date.today()
        return (
            bool(has_ended) or self._says_it_is_withdrawn(source) or (is_later and self._says_it_replaces(replacement))
        )

    def cites(self, source: str, chunk: Chunk, other: str) -> bool:
        """Whether a passage of a later document names an earlier one: by its day, its reference or its title."""
        if (key := (source, chunk.heading, chunk.text, other)) not in self._citing:
            self._citing[key] = self._cites(source, chunk, other)
        return self._citing[key]

    def _cites(self, source: str, chunk: Chunk, other: str) -> bool:
        mine, cited = self.facts(source), self.facts(other)
        if not cited.start or mine.start <= cited.start or other in self.versions(source):
            return False
        text = f"{mine.title}\n{chunk.heading.rpartition(HEADING_SEPARATOR)[2]}\n{chunk.text}"
        subject, own = cited.subject.split(), mine.subject.split()
        in_full = len(subject) > 1 and set(words_of(text)).issuperset(subject)
        # "The Schedule of Rates" stands for a longer title, unless both open so. One in two parts may open on a place.
        has_short_form = subject[:2] != own[:2] and not _IN_TWO_PARTS.search(cited.title)
        in_short = has_short_form and subject[:2] in map(list, pairwise(subject_words(chunk.text)))
        return (
            (cited.issued.count("-") == 2 and cited.issued in periods_in(text))
            or any(reference in text for reference in _REFERENCE.findall(cited.title))
            # A title that both bear, such as their sender's name, names neither.
            or (in_full and subject != own)
            or in_short
        )

    def describe_versions(self) -> list[str]:
        families = {tuple(self.versions(name)) for name in self._index.sharing_a_title() if not self.is_archived(name)}
        return [self._describe(family) for family in sorted(families) if len(family) > 1]

    def _describe(self, family: Sequence[str]) -> str:
        listed = ", ".join(f"{name} ({self.facts(name).start or 'no date'})" for name in family)
        held = [name for name in family if self.replacement(name) is None]
        doubt = msg("Which is in force cannot be told: give each a date, or archive the old one.")
        in_force = msg("In force: {name}.", name=held[0]) if len(held) == 1 else doubt
        return msg("Versions of one document: {listed}. {in_force}", listed=listed, in_force=in_force)


def _folders(source: str) -> set[str]:
    return {word for word in words_of(take_dates(str(PurePosixPath(source).parent))[1]) if word.isalpha()}


@lru_cache(maxsize=4096)
def _undated_name(source: str) -> str:
    name = take_dates(with_dates_spelt(PurePosixPath(source).stem))[1]
    return " ".join(words_of(YEAR.sub(" ", name)))


def _same_document(one: Facts, other: Facts) -> bool:
    first, second = set(one.subject.split()), set(other.subject.split())
    return (first <= second or second <= first) and one.likeness(other) >= _SAME_DOCUMENT
