"""The question of a run, as it becomes a pattern: the places where a value went into a tool are slots."""

import re
from dataclasses import dataclass, field
from typing import Any

from aiguillage.language.numerals import Mention, find_numbers
from aiguillage.language.periods import BEFORE_A_PERIOD
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import Language
from aiguillage.language.words import singular
from aiguillage.learning.calls import CannotLearn, fresh_name
from aiguillage.messages import msg
from aiguillage.routing.dates import parse_date

Place = tuple[int, int]

_LONGEST_DATE = 7
# Another row may take another article.
_ARTICLES = (
    (r"\b(?:du |des |de la |de l['’]|de |d['’])$", "(du|des|de la|de l'|de|d') "),
    (r"\b(?:le |la |les |l['’])$", "(le|la|les|l') "),
    (r"\b(?:un|une) $", "(un|une) "),
    (r"\ban? $", "(a|an) "),
)


@dataclass
class Question:
    typed: str
    language: Language
    taken: set[str]
    """The names that steps and slots already have."""
    slots: dict[str, dict[str, Any]] = field(default_factory=dict)
    places: dict[Place, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sentence = Sentence(self.typed)
        self.text = self.sentence.text
        self.numbers: list[Mention] = find_numbers(self.text, self.language)

    def slot_at(self, place: Place, wish: str, **declared: Any) -> str:
        """The name of the slot at that place, made if it is new."""
        if place not in self.places:
            if any(start < place[1] and place[0] < end for start, end in self.places):
                raise CannotLearn(
                    msg("'{text}' is both a value and part of another value.", text=self.text[slice(*place)])
                )
            name = fresh_name(wish, self.taken)
            self.taken.add(name)
            self.places[place], self.slots[name] = name, declared
        return self.places[place]

    def in_a_slot(self, place: Place) -> bool:
        return any(start <= place[0] and place[1] <= end for start, end in self.places)

    def find(self, phrase: str) -> list[Place]:
        return places_of(phrase, self.sentence)

    def find_date(self, iso_date: str) -> Place | None:
        count = len(self.sentence.words)
        for length in range(min(count, _LONGEST_DATE), 0, -1):
            for start in range(count - length + 1):
                day = parse_date(self.sentence.typed(start, start + length), self.language)
                if day and day.isoformat() == iso_date:
                    return self.sentence.spans[start][0], self.sentence.spans[start + length - 1][1]
        return None

    def word_after(self, place: Place) -> str:
        following = re.match(r"\s*([^\W\d]{3,})", self.text[place[1] :])
        return following[1] if following else ""

    def fixed_words(self) -> set[str]:
        """The words that every question matching the pattern will have."""
        pairs = zip(self.sentence.words, self.sentence.spans, strict=True)
        return {singular(word) for word, place in pairs if not self.in_a_slot(place)}

    def pattern(self) -> str:
        sentence = self.sentence
        first, last = (sentence.starts[-1], sentence.ends[-1] - 1)
        if first > last:
            first, last = 0, len(sentence.words) - 1
        position = min([sentence.spans[first][0], *(start for start, _ in self.places)])
        end = max([sentence.spans[last][1], *(end for _, end in self.places)])
        pattern, after_number = "", False
        for place, name in sorted(self.places.items()):
            literal = _literal(self.text[position : place[0]], after_number)
            if self.slots[name]["type"] in ("choice", "text"):
                literal = _with_any_article(literal)
            if self.slots[name]["type"] == "period":  # "en mars", but "le mois dernier": the slot reads either
                literal = BEFORE_A_PERIOD.sub("", literal)
            pattern += f"{literal}{{{name}}}"
            position, after_number = place[1], self.slots[name]["type"] == "number"
        return pattern + _literal(self.text[position:end], after_number)


def places_of(phrase: str, sentence: Sentence) -> list[Place]:
    """Where these whole words stand, whatever their case, accents and plural marks."""
    wanted = [singular(word) for word in Sentence(phrase).words]
    words = [singular(word) for word in sentence.words]
    starts = (start for start in range(len(words)) if wanted and words[start : start + len(wanted)] == wanted)
    return [(sentence.spans[start][0], sentence.spans[start + len(wanted) - 1][1]) for start in starts]


def _literal(text: str, after_number: bool) -> str:
    escaped = re.sub(r"([\\()\[\]{}|])", r"\\\1", re.sub(r"\s+", " ", text))
    # "3 nuits" must also match "1 nuit".
    return re.sub(r"^( [^\W\d]{3,})s\b", r"\1[s]", escaped) if after_number else escaped


def _with_any_article(literal: str) -> str:
    for article, any_article in _ARTICLES:
        if found := re.search(article, literal, re.IGNORECASE):
            return literal[: found.start()] + any_article
    return literal
