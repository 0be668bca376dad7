"""What a document says of itself: its title, its date and how long it holds."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from aiguillage.documents.chunking import HEADING_SEPARATOR, Chunk
from aiguillage.language.dates import YEAR, DateMention, periods_in, take_dates
from aiguillage.language.terms import subject_words, words_of
from aiguillage.language.text import fold, shorten

_OPENING_CHARACTERS, _CLOSING_CHARACTERS = 700, 500
_LONGEST_TITLE = 110
_MARKS = 64
_SKETCHED_WORDS = 20_000
# The words just before a date say what it is the date of.
_STARTS = re.compile(
    r"\b(?:a (?:compter|partir) d[eu]|(?:vigueur|effet|applicables?|valables?)(?: depuis)?(?: le| au| du)?|des le"
    r"|from|effective(?: date| on| as of)?|as of|(?:commenc|start|begin)\w*(?: date| on)?|(?:force|effect) on)\W*$"
)
_ENDS = re.compile(r"\b(?:jusqu'(?:au|a|en)|expir\w*(?: le| on| date)?|until|valid (?:to|through)|ends on)\W*$")
_JOINS_A_RANGE = re.compile(r"\W*(?:au|to|-|through)\W*")
_SIGNS = re.compile(r"\b(?:fait a .{1,40} le|signe\w*(?: le| on)?|dated?|updated|mise? a jour(?: le| du)?)\W*$")
_LONGEST_LETTERHEAD = 300
_CONTACT = re.compile(r"\w@\w|www\.|\d(?:[\s.-]?\d){8}|\b\d{5}\s[A-ZÀ-Þ]")
_YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20)\d\d)([ .-]?)(0[1-9]|1[0-2])\2([0-2]\d|3[01])(?!\d)")
_DAY_FIRST = re.compile(r"(?<![\d-])([0-2]\d|3[01])([ .-]?)(0[1-9]|1[0-2])\2(?:((?:19|20)\d\d)|(?<=\.)(\d\d))(?!\d)")
_EDITION = re.compile(
    r"\([^)]*\)|\b(?:v|version|rev|revision|edition|ed|issue)\W{0,3}\d+(?:\.\d+)*\b|(?<=\d{4})[/-]\d\d\b"
    r"|\b(?:version|revis\w+|edition|mise a jour|maj|updated?|final\w*|definiti\w+|draft|copie|copy)\b"
)


@dataclass(frozen=True)
class Facts:
    title: str = ""
    issued: str = ""
    """Like the next two, an ISO day, month or year; empty when the document does not say."""
    valid_from: str = ""
    valid_until: str = ""
    subject: str = ""
    """The title's words, less its dates and edition: what two versions of a document share."""
    marks: tuple[int, ...] = ()
    """A sample of its runs of words, the same for texts that differ only in their figures."""

    @property
    def start(self) -> str:
        return self.valid_from or self.issued

    def likeness(self, other: "Facts") -> float:
        """An estimate of the share of text that both have."""
        mine, theirs = set(self.marks), set(other.marks)
        sample = sorted(mine | theirs)[:_MARKS]
        return sum(mark in mine and mark in theirs for mark in sample) / max(len(sample), 1)


def with_dates_spelt(name: str) -> str:
    """Writes the dates of a file's name, such as 07_02_2011, 20110207 or 07.02.11, as those of a text."""
    name = _YEAR_FIRST.sub(r" \1-\3-\4 ", name.replace("_", " "))
    return _DAY_FIRST.sub(lambda found: f" {found[1]}/{found[3]}/{found[4] or '20' + found[5]} ", name)


def editions_in(text: str) -> set[str]:
    """Gives the words by which a title or a file's name says which edition it is: "v2", "draft", "rev 3"."""
    return {found for found in _EDITION.findall(fold(text.replace("_", " "))) if found[0].isalpha()}


def read_facts(source: str, chunks: Sequence[Chunk]) -> Facts:
    name, title = " ".join(PurePosixPath(source).stem.replace("_", " ").split()), _own_title(chunks)
    text = "\n".join(chunk.text for chunk in chunks)
    # Prose with no title has no front matter either: its first date is that of some event.
    dates = _own_dates(title, text) if title else {}
    if not dates.get("issued") and not dates.get("valid_from"):
        dates["issued"] = next(
            iter(periods_in(title) or periods_in(with_dates_spelt(name)) or _dated_by_folder(source)), ""
        )
    if said := periods_in(chunks[0].dated):
        dates["issued"] = said[0]
    words = [word for word in words_of(take_dates(text[: 8 * _SKETCHED_WORDS])[1]) if word.isalpha()]
    marks = {zlib.crc32(" ".join(words[at : at + 3]).encode()) for at in range(len(words))}
    undated = YEAR.sub(" ", take_dates(_EDITION.sub(" ", fold(title or with_dates_spelt(name))))[1])
    return Facts(
        title=shorten(title or name, _LONGEST_TITLE),
        subject=" ".join(subject_words(undated)),
        marks=tuple(sorted(marks)[:_MARKS]),
        **dates,
    )


def _dated_by_folder(source: str) -> list[str]:
    return periods_in(str(PurePosixPath(source).parent).replace("_", " "))[::-1]


def _own_title(chunks: Sequence[Chunk]) -> str:
    """The heading over most of the text, which a letterhead is not; or else a short first line."""
    if title := _under_a_letterhead(chunks):
        return title
    headings: Counter[str] = Counter()
    for chunk in chunks:
        headings[chunk.heading.partition(HEADING_SEPARATOR)[0]] += len(chunk.text)
    heading, covered = headings.most_common(1)[0]
    if heading and 2 * covered > headings.total():
        return heading
    first = chunks[0].heading.partition(HEADING_SEPARATOR)[0] or chunks[0].text.partition("\n")[0]
    return first if len(first) <= _LONGEST_TITLE and not first.endswith(".") else ""


def _under_a_letterhead(chunks: Sequence[Chunk]) -> str:
    """A sender's name may be in larger type than the title. Its address follows it, then one heading over the rest."""
    sender = chunks[0].heading
    address = " ".join(chunk.text for chunk in chunks if chunk.heading == sender)
    below = {tuple(chunk.heading.split(HEADING_SEPARATOR)[:2]) for chunk in chunks if chunk.heading not in (sender, "")}
    if len(below) != 1 or len(address) > _LONGEST_LETTERHEAD or not _CONTACT.search(address):
        return ""
    *above, title = below.pop()
    return title if above == [sender] else ""


def _own_dates(title: str, text: str) -> dict[str, str]:
    opening = f"{title}\n{text[:_OPENING_CHARACTERS]}"
    found: dict[str, str] = {}
    dates = _with_years(opening)
    for position, date in enumerate(dates):
        following, before = dates[position + 1 : position + 2], _words_before(opening, date)
        if following and _JOINS_A_RANGE.fullmatch(fold(opening[date.start + len(date.text) : following[0].start])):
            if "valid_from" not in found:
                found |= {"valid_from": date.iso, "valid_until": following[0].iso}
        elif date.iso != found.get("valid_until"):
            role = "valid_from" if _STARTS.search(before) else "valid_until" if _ENDS.search(before) else "issued"
            found.setdefault(role, date.iso)
    closing = text[-_CLOSING_CHARACTERS:]
    for date in _with_years(closing):
        if _SIGNS.search(_words_before(closing, date)):
            found.setdefault("issued", date.iso)
    return found


def _with_years(text: str) -> list[DateMention]:
    return [date for date in take_dates(text)[0] if date.iso]


def _words_before(text: str, date: DateMention) -> str:
    return fold(take_dates(text[max(0, date.start - 60) : date.start])[1])
