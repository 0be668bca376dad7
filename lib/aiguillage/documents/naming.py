"""Which documents a person means by "le compte rendu de novembre" or "the 2025 rate card"."""

import re
from dataclasses import dataclass

from aiguillage.documents.facts import with_dates_spelt
from aiguillage.documents.index import Index
from aiguillage.documents.versions import Shelf
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.dates import YEAR, take_dates
from aiguillage.language.terms import stem, terms_of, words_of
from aiguillage.language.text import Language, fold, word_set

# Each line is one kind of document, as people ask for it and as they abbreviate it in a file's name.
KINDS = [
    re.compile(rf"\b(?:{names})s?\b")
    for names in (
        r"comptes? rendu|cr|proces verba(?:l|ux)|pv|minute|mins",
        r"reunion|meeting|mtg",
        r"assemblee(?: generale)?|ag[oe]?|agm|general meeting",
        r"reglement(?: interieur)?|ri|rules",
        r"politique|policy|policies",
        r"contrat|contract|agreement|convention",
        r"e ?mail|mail|courriel|message|eml|msg",
        r"tarif|tarifaire|bareme|rate card|price list",
        r"notes? de service|nds|memo",
        r"procedure|proc",
        r"guide|manuel|manual|notice|handbook",
        r"devis|quote|quotation",
        r"facture|invoice",
        r"rapport|report",
        r"bail|baux|lease",
    )
]
LATEST = word_set("dernier derniere latest last recent recente newest actuel actuelle current")
_FILLERS = LATEST | word_set(
    """document documents doc fichier fichiers file files texte text version versions deux two both ancien ancienne
    nouveau nouvelle old new previous precedente most one entier entiere whole entire contenu content"""
)
# To take_dates these are a planet and two verbs. In a document's name they are months.
_LONE_MONTHS = word_set("mars march may")
_LANGUAGES: tuple[Language, ...] = ("fr", "en")
_OPENING_CHARACTERS = 250
Period = frozenset[tuple[str, int]]


@dataclass(frozen=True)
class Name:
    text: str
    kinds: frozenset[int]
    words: frozenset[str]
    periods: tuple[Period, ...]
    latest: bool

    @property
    def says_what(self) -> bool:
        return bool(self.kinds or self.words)


def read_name(text: str) -> Name:
    dates, rest = take_dates(text)
    periods = [*(date.parts for date in dates), *(frozenset({("year", int(year))}) for year in YEAR.findall(rest))]
    kinds, rest = _kinds(YEAR.sub(" ", rest))
    words = {word for word in words_of(rest) if all(terms_of(word, language) for language in _LANGUAGES)}
    periods += [frozenset({("month", MONTHS[word])}) for word in words & _LONE_MONTHS]
    return Name(text, kinds, frozenset(words - _FILLERS - _LONE_MONTHS), tuple(periods), bool(words & LATEST))


def _kinds(text: str) -> tuple[frozenset[int], str]:
    """The kinds that it names, and its other words."""
    text, kinds = " ".join(words_of(text)), set()
    for kind, pattern in enumerate(KINDS):
        text, count = pattern.subn(" ", text)
        kinds |= {kind} if count else set()
    return frozenset(kinds), text


def documents_named(index: Index, shelf: Shelf, name: Name) -> list[str]:
    """Those that fit every word, oldest first. A file's name and a title count before the opening lines."""
    titles, openings = index.titles(), index.openings(_OPENING_CHARACTERS)
    found = [source for source in titles if is_spelt_out(source, name.text)]
    for texts in ({}, openings):
        found = found or [one for one, title in titles.items() if _fits(name, f"{one} {title} {texts.get(one, '')}")]
    return sorted(found, key=lambda source: (shelf.facts(source).start, source))


def is_spelt_out(source: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(fold(source.rpartition('/')[2]))}(?![\w/])", fold(text)))


def _fits(name: Name, label: str) -> bool:
    kinds, words = _kinds(label)[0], words_of(label)
    return name.kinds <= kinds and all(
        word in words
        or any(stem(word, own) == stem(other, own) for other in words if other[:3] == word[:3] for own in _LANGUAGES)
        for word in name.words
    )


def parts_of(iso: str) -> Period:
    return frozenset(zip(("year", "month", "day"), map(int, iso.split("-")), strict=False))


def of_period(shelf: Shelf, sources: list[str], period: Period) -> list[str]:
    """Those dated then, by their own word or in their name."""

    def periods(source: str) -> list[Period]:
        facts = shelf.facts(source)
        own = filter(None, (facts.issued, facts.valid_from))
        return [*map(parts_of, own), *read_name(f"{with_dates_spelt(source)} {facts.title}").periods]

    return [source for source in sources if any(period <= own for own in periods(source))]
