"""Which documents are versions of one another, and which of them is in force."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Literal

from aiguillage.documents.chunking import HEADING_SEPARATOR, Chunk
from aiguillage.documents.facts import Facts
from aiguillage.documents.index import Index
from aiguillage.language.dates import first_day, last_day, periods_in
from aiguillage.language.terms import subject_words, words_of
from aiguillage.messages import msg
from aiguillage.theme.config import DocumentConfig

Standing = Literal["current", "superseded", "upcoming", "expired", "archived"]
_SAME_DOCUMENT = 0.25
# More documents than this under one title are a series, such as invoices: none replaces another.
_MOST_VERSIONS = 12
_REFERENCE = re.compile(r"\b[A-Z]{1,6}[-/]?\d[\w/-]{3,}")
_IN_TWO_PARTS = re.compile(r"\s[-–—|]\s|[:,]")


class Shelf:
    """A view of the index with the theme's corrections applied. It reads only the documents that it is asked about."""

    def __init__(self, index: Index, corrections: Mapping[str, DocumentConfig]) -> None:
        self._index, self._corrections = index, corrections
        self._facts: dict[str, Facts] = {}
        self._versions: dict[str, list[str]] = {}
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

    def is_archived(self, source: str) -> bool:
        return source in self._corrections and self._corrections[source].archived

    def versions(self, source: str) -> list[str]:
        """The document and its other versions that are not archived, oldest first."""
        if source not in self._versions:
            mine = self.facts(source)
            named_alike = self._index.titled_like(mine.subject, _MOST_VERSIONS + 1)
            found = [other for other in named_alike if other != source and _same_document(mine, self.facts(other))]
            found = [other for other in found if not self.is_archived(other)] if len(found) < _MOST_VERSIONS else []
            self._versions[source] = sorted([source, *found], key=lambda name: (self.facts(name).start, name))
        return self._versions[source]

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

    def is_set_aside(self, source: str, question: str, periods: Sequence[str]) -> bool:
        """Whether another version answers in its place. A name that it alone has shows that it is no version."""
        if self.is_archived(source):
            return True
        others = [self.replacement(source, period) for period in periods]
        if None in others:
            return False
        names = {word for name in re.findall(r"(?<=\w )[A-ZÀ-Þ][^\W\d]+", question) for word in words_of(name)}
        own, theirs = (set(words_of(self._index.text(name))) if names else set() for name in (source, str(others[0])))
        return not names & (own - theirs)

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


def _same_document(one: Facts, other: Facts) -> bool:
    first, second = set(one.subject.split()), set(other.subject.split())
    return (first <= second or second <= first) and one.likeness(other) >= _SAME_DOCUMENT
