"""All the documents of a kind. One too many shows in the table and can be left out; one too few would go unseen."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.index import Index
from aiguillage.documents.naming import KINDS
from aiguillage.documents.series.in_step import recipes_of
from aiguillage.documents.versions import Shelf
from aiguillage.language.terms import words_of
from aiguillage.language.text import fold
from aiguillage.language.words import singular
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.tables.recipes import ANY_FIELD, Recipe
from aiguillage.theme import Theme

LEAST = 3
_OPENING_CHARACTERS, _HEADING_WORDS = 400, 7
_COMPARED, _MOST_NEIGHBOURS = 12, 2000
_MISREAD = 80
_ALSO_THEIR_CONTENT = ("rules", "policy", "tarif", "procedure", "guide")


@dataclass(frozen=True)
class Noticed:
    name: str
    files: list[str]
    """As a recipe gives them."""
    sources: list[str]


@dataclass
class Library:
    index: Index
    shelf: Shelf
    within: Scope = EVERYTHING

    @cached_property
    def sources(self) -> list[str]:
        """Those that could not be read are among them."""
        known = sorted({*self.index.signatures(), *self._titles})
        return [one for one in known if self.within.has_document(one) and not self.shelf.is_archived(one)]

    def of_kind(self, noun: str) -> list[str]:
        """Finds them by their folder, name, title or heading, in either language for the usual kinds."""
        kind = pattern_of(noun)
        filed = {one for one in self.sources if kind.search(self._folders[_folder(one)])}
        if kind in KINDS:
            named = {
                it
                for it in self.sources
                if kind.search(self._labels[it]) or any(map(kind.match, self._headings.get(it, ())))
            }
        else:
            named = {one for one in self.sources if self._is_one(one, singular(noun))}
        # "Invoice approval procedure" is no invoice, unless it looks like them.
        odd = {one for one in named - filed if self._is_of_another_kind(one, kind)}
        found = self._with_their_like(filed | named - odd or odd, odd)
        mails = {_folder(one) for one in found}  # one that only brings an invoice is not a second
        found = [one for one in found if one not in mails or kind.fullmatch("mail")]
        if len(found) < 2 or self._are_versions(found):
            return []
        # Invoices need not look alike. But "the rates" or "the grants" may be what a few unlike documents speak of.
        is_a_record = kind in KINDS and not any(map(kind.fullmatch, _ALSO_THEIR_CONTENT))
        return found if (is_a_record and (filed or len(found) >= LEAST)) or self._are_akin(found) else []

    def _is_one(self, source: str, noun: str) -> bool:
        """Tells whether its name, its title or a heading opens on the noun: "Payslip", "Delivery note 12"."""
        texts = [self._labels[source], _plain(self._titles.get(source, "")), *self._headings.get(source, ())[:3]]
        return any(noun in text.split()[:2] for text in texts)

    def _are_akin(self, sources: list[str]) -> bool:
        some = sources[:_COMPARED]
        return 2 * sum(any(self.shelf.in_one_series(one, it) for it in some if it != one) for one in some) > len(some)

    def like(self, source: str) -> list[str]:
        """Gives the series that a document belongs to, if any."""
        own = f"{self._folders.get(_folder(source), '')} | {self._labels.get(source, '')}"
        nouns = (named[0] for kind in KINDS if (named := kind.search(own)))
        of_a_kind = next((found for noun in nouns if source in (found := self.of_kind(noun))), [])
        found = of_a_kind or self._with_their_like({source}, set())
        is_akin = any(self.shelf.in_one_series(source, other) for other in found[:_MOST_NEIGHBOURS] if other != source)
        return found if len(found) >= LEAST and is_akin and not self._are_versions(found) else []

    def holding(self, sources: Sequence[str], name: str) -> list[str]:
        """Gives those that may have a name or a number: OCR may have misread it, and some cannot be read at all."""
        parts = r"[\W_]{0,3}".join(map(re.escape, words_of(name)))
        pattern, sure, possible = re.compile(rf"(?<![^\W_]){parts}(?![^\W_])"), [], []
        for source in sources:
            if pattern.search(text := fold(f"{source}\n{self.shelf.text(source)}")):
                sure.append(source)
            elif not self.shelf.text(source) or (
                source in self._scans and fuzz.partial_ratio(fold(name), text) >= _MISREAD
            ):
                possible.append(source)
        # A number is one document's: once it is found, the others are not that one.
        return sure if not (sure and name.isalpha()) else sorted(sure + possible)

    def noticed(self) -> list[Noticed]:
        """Gives the folders that hold one kind of document, then the other series."""
        found, taken, by_folder = [], set[str](), defaultdict(list)
        for source in self.sources:
            by_folder[
                source.partition("/")[0] if _folder(source) and "." not in source.partition("/")[0] else ""
            ].append(source)
        for folder, inside in by_folder.items():
            if folder and len(inside) >= LEAST and 2 * len(set(self.like(inside[0])) & set(inside)) > len(inside):
                found.append(Noticed(" ".join(words_of(folder)), [f"{folder}/"], inside))
                taken.update(inside)
        titled = Counter(self.shelf.facts(one).subject.partition(" ")[0] for one in self._titles if one not in taken)
        kinds = (
            it[0]
            for kind in KINDS
            for one in self.sources
            if one not in taken and (it := kind.search(self._labels[one]))
        )
        for noun in dict.fromkeys([*kinds, *(word for word, count in titled.items() if word and count >= LEAST)]):
            inside = [one for one in self.of_kind(noun) if one not in taken]
            if len(inside) >= LEAST and self._are_akin(inside):
                found.append(
                    Noticed(
                        noun if noun[-1] in "sx" or len(noun) < 4 else f"{noun}s", self._pattern_for(inside), inside
                    )
                )
                taken.update(inside)
        return found

    def _pattern_for(self, sources: list[str]) -> list[str]:
        """A pattern also takes next month's file, where a list would not."""
        starts = sorted({re.sub(r"\d.*", "*", source) for source in sources})
        taken = filter(Recipe(files=tuple(starts), fields=ANY_FIELD).takes, self.sources)
        return starts if set(taken) == set(sources) else sources

    def _with_their_like(self, found: set[str], doubtful: set[str]) -> list[str]:
        """Adds their neighbours that have a good part of their text, and the unreadable ones that lie among them."""
        folders, models = Counter(map(_folder, found)), sorted(found)[:: len(found) // _COMPARED + 1]
        sizes = Counter(map(_folder, self.sources))
        neighbours = [one for one in self.sources if one not in found and (_folder(one) in folders or one in doubtful)]
        alike = [
            one
            for one in neighbours[:_MOST_NEIGHBOURS]
            if (
                any(self.shelf.are_alike(one, it) for it in models)
                if one in self._titles
                else 2 * folders[_folder(one)] > sizes[_folder(one)]
            )
        ]
        return sorted([*found, *alike])

    def _is_of_another_kind(self, source: str, kind: re.Pattern[str]) -> bool:
        label = f"{self._folders[_folder(source)]} | {self._labels[source]}"
        return any(other.search(label) for other in KINDS if other is not kind)

    def _are_versions(self, sources: list[str]) -> bool:
        return set(sources) <= set(self.shelf.versions(sources[0]))

    @cached_property
    def _titles(self) -> dict[str, str]:
        return self.index.titles()

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {
            one: _plain(f"{one.rpartition('/')[2].rpartition('.')[0]} {self._titles.get(one, '')}")
            for one in self.sources
        }

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {folder: _plain(folder) for folder in set(map(_folder, self.sources))}

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        """The short lines and cells of each opening: under a letterhead, "Invoice no. 12" is not the title."""
        openings = self.index.openings(_OPENING_CHARACTERS).items()
        lines = {one: map(words_of, re.split(r"\n| [|>] ", text)) for one, text in openings}
        return {one: [" ".join(words) for words in own if len(words) <= _HEADING_WORDS] for one, own in lines.items()}

    @cached_property
    def _scans(self) -> frozenset[str]:
        return self.index.recognised()


def pattern_of(noun: str) -> re.Pattern[str]:
    usual = next((kind for kind in KINDS if kind.fullmatch(noun)), None)
    return usual or re.compile(rf"\b{re.escape(singular(noun))}[sx]?\b")


@contextmanager
def library_of(theme: Theme, within: Scope = EVERYTHING) -> Iterator[Library]:
    indexer = knowledge_base(theme).searcher.indexer
    indexer.refresh()
    with indexer.open() as index:
        yield Library(index, Shelf(index, theme.config.documents), within)


def not_tabulated(theme: Theme) -> list[Noticed]:
    """Gives the series of which no table has most of the documents."""
    recipes = recipes_of(theme).values()
    with library_of(theme) as library:
        noticed = library.noticed()
    return [it for it in noticed if all(2 * sum(map(one.takes, it.sources)) <= len(it.sources) for one in recipes)]


def _folder(source: str) -> str:
    return source.rpartition("/")[0]


def _plain(text: str) -> str:
    return " ".join(words_of(text))
