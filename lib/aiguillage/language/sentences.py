"""Cutting a paragraph into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

# The embedder reads about this much, and a sentence has to fit in a prompt's budget.
LONGEST_SENTENCE = 480
_END = re.compile(r"""[.!?…](?:\s?["»”)\]]|\[\w{1,3}\])*(\s+)(?=["«“(\[]?\s?[A-ZÀ-ÖØ-ÞŒ\d])""")
_ABBREVIATION = (
    r"(?<![\w°])[A-Zpnvc]|\b(?i:mm|mr|mrs|ms|dr|pr|prof|st|ste|mme|mlle|art|cf|ex|av|apr|env|fig|vol"
    r"|pp|chap|réf|ref|tél|tel|vs|al|jr|rev|approx|e\.g|i\.e)"
)
_NOT_AN_END = re.compile(rf"(?:{_ABBREVIATION}|^\W*\d{{1,2}}|\b(?i:no))\.$")
_POINTS_BACK = re.compile(
    r"(?:ils?|elles?|celui|celle|ceux|cela|ce|cet|cette|ces|it|they|he|she|this|these|his|her|their|its)\b",
    re.IGNORECASE,
)


def points_back(sentence: str) -> bool:
    """Whether its subject is in the sentence before."""
    return bool(_POINTS_BACK.match(sentence))


def ends_in_an_abbreviation(text: str) -> bool:
    return bool(re.search(rf"(?:{_ABBREVIATION})\. $", text))


def split_sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. A line break always ends one."""
    for line in re.finditer(r"\S(?:.*\S)?", text):
        cuts = [0]
        for end in _END.finditer(line[0]):
            if not _NOT_AN_END.search(line[0], max(0, end.start() - 8), end.start() + 1):
                cuts.append(end.end(1))
        for start, stop in pairwise([*cuts, len(line[0])]):
            length = len(line[0][start:stop].rstrip())
            yield from _bounded(text, line.start() + start, line.start() + start + length)


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_SENTENCE:
        window = (start + LONGEST_SENTENCE // 3, min(start + LONGEST_SENTENCE, end - LONGEST_SENTENCE // 6))
        marks = (text.rfind(mark, *window) for mark in (". ", "; ", ": ", ", ", " "))
        cut = next((at + 1 for at in marks if at >= 0), window[1])
        yield start, start + len(text[start:cut].rstrip())
        start = next(at for at in range(cut, end) if not text[at].isspace())
    yield start, end
