"""What differs between two documents, sentence by sentence and row by row. Layout and numbering do not count."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz, process

from aiguillage.documents.chunking import HEADING_SEPARATOR
from aiguillage.documents.index import StoredPassage
from aiguillage.language.text import fold

# Out of 100: less alike than this, one sentence was removed and another added.
_REWORDED = 55
_NUMBERING = re.compile(r"^(?:[-*•]|\d{1,2}[.)]|\d{1,2}(?:\.\d{1,2})+\.?(?= [A-ZÀ-Þ])|\(?[a-z]\))\s")


@dataclass(frozen=True)
class Line:
    text: str
    passage: StoredPassage
    header: str = ""
    """Of a table's row."""

    @property
    def section(self) -> str:
        return self.passage.chunk.heading.rpartition(HEADING_SEPARATOR)[2]

    @property
    def key(self) -> str:
        return re.sub(r"\s|\.$", "", fold(_NUMBERING.sub("", self.text)))


@dataclass(frozen=True)
class Change:
    before: Line | None
    after: Line | None

    @property
    def line(self) -> Line:
        line = self.after or self.before
        assert line is not None
        return line


def changes_between(old: Sequence[StoredPassage], new: Sequence[StoredPassage]) -> list[Change]:
    before, after = list(_lines(old)), list(_lines(new))
    matcher = SequenceMatcher(None, [line.key for line in before], [line.key for line in after], autojunk=False)
    gaps = [(before[a:b], after[c:d]) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"]
    # The same words under another heading may well mean something else; under the same one, they only moved.
    places = [{(line.key, _topic(line)) for gap in gaps for line in gap[side]} for side in (0, 1)]
    moved = places[0] & places[1]
    return [
        change
        for gap in gaps
        for change in _paired(*([line for line in side if (line.key, _topic(line)) not in moved] for side in gap))
    ]


def _topic(line: Line) -> str:
    return re.sub(r"[\W\d]", "", fold(line.section))


def _lines(passages: Sequence[StoredPassage]) -> Iterator[Line]:
    """Headings are lines too. A table's header counts once, though each of its passages repeats it."""
    headings: list[str] = []
    last_lead = ""
    for passage in passages:
        chunk, sentences = passage.chunk, passage.chunk.sentences
        own = chunk.heading.split(HEADING_SEPARATOR)
        yield from (Line(heading, passage) for heading in own if heading and heading not in headings)
        for at, (span, text) in enumerate(zip(chunk.spans, sentences, strict=True)):
            if at or text != last_lead or own != headings:
                yield Line(" ".join(text.split()), passage, "" if span.lead is None else sentences[span.lead])
        headings, last_lead = own, "" if chunk.spans[-1].lead is None else sentences[chunk.spans[-1].lead]


def _paired(removed: list[Line], added: list[Line]) -> Iterator[Change]:
    scores = process.cdist([line.text for line in added], [line.text for line in removed], scorer=fuzz.ratio)
    pairs: dict[int, int] = {}
    for place in scores.argsort(axis=None)[::-1]:
        new, old = divmod(int(place), len(removed))
        if scores[new, old] < _REWORDED or len(pairs) == min(scores.shape):
            break
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    yield from (Change(line, None) for old, line in enumerate(removed) if old not in pairs.values())
    yield from (Change(removed[pairs[new]] if new in pairs else None, line) for new, line in enumerate(added))
