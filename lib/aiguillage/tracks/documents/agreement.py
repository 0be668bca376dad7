"""Groups a reading's samples by what they state: the figures, or else the words, that they add to the question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from aiguillage.language.dates import DateMention
from aiguillage.language.question_forms import polarity_of, read_form
from aiguillage.language.terms import terms_of
from aiguillage.language.text import Language
from aiguillage.runs.context import Candidate
from aiguillage.tracks.claims import NameClaim, NumberClaim, claims_in
from aiguillage.tracks.long_answers import is_long
from aiguillage.tracks.support import Material

_SAME_WORDS = 0.5


@dataclass(frozen=True)
class Statement:
    figures: frozenset[object]
    """Its numbers, and the parts of its dates."""
    names: frozenset[str]
    terms: frozenset[str]
    polarity: bool | None
    denies: bool
    is_long: bool

    @classmethod
    def of(cls, candidate: Candidate, question: str, language: Language) -> Self:
        asked, text = Material(question), candidate.text
        added = [claim for claim in claims_in(text, language) if not asked.supports(claim)]
        figures: set[object] = {claim.readings[0] for claim in added if isinstance(claim, NumberClaim)}
        parts = (part for claim in added if isinstance(claim, DateMention) for part in claim.parts)
        # Alone, a year is read as a number.
        figures |= {Decimal(value) if name == "year" else (name, value) for name, value in parts}
        if candidate.value is not None:
            figures = {round(Decimal(str(candidate.value)), 2)}
        return cls(
            frozenset(figures),
            frozenset(word for claim in added if isinstance(claim, NameClaim) for word in claim.words),
            frozenset(terms_of(text, language)) - frozenset(terms_of(question, language)),
            polarity_of(text),
            "not" in read_form(text, language).turns,
            is_long(text) and candidate.value is None,
        )

    def agrees_with(self, other: "Statement") -> bool:
        """Tells whether both state the same. One may say more than the other, but nothing else."""
        if None not in (self.polarity, other.polarity) and self.polarity != other.polarity:
            return False
        if self.is_long and other.is_long:
            return True
        if self.figures and other.figures:
            return self.figures <= other.figures or other.figures <= self.figures
        if self.polarity is not None or other.polarity is not None:
            return self._says_yes == other._says_yes
        if self.denies != other.denies:
            return False
        if self.names and other.names:
            return self.names <= other.names or other.names <= self.names
        fewest = min(len(self.terms), len(other.terms))
        return len(self.terms & other.terms) >= _SAME_WORDS * fewest if fewest else self.terms == other.terms

    @property
    def _says_yes(self) -> bool:
        return not self.denies if self.polarity is None else self.polarity


def grouped(samples: Sequence[Candidate], question: str, language: Language) -> list[Candidate]:
    """Gives a candidate for each thing stated, the most frequent first, with the share of the samples that state it."""
    said = [Statement.of(sample, question, language) for sample in samples]
    doubts = [{doubt.kind for doubt in sample.doubts} for sample in samples]

    def agree(one: int, other: int) -> bool:
        return doubts[one] == doubts[other] and ("absent" in doubts[one] or said[one].agrees_with(said[other]))

    def group_around(centre: int) -> list[int]:
        near = [other for other in left if other == centre or agree(centre, other)]
        # "600 or 300" agrees with "600" and with "300", which do not agree with each other.
        sides = [
            [other for other in near if not said[other].figures or figure in said[other].figures]
            for figure in said[centre].figures
        ]
        return max(sides, key=len) if sides and not said[centre].is_long else near

    def standing(centre: int) -> tuple[int, int, int, float]:
        group, own = group_around(centre), said[centre]
        alike = sum((said[other].figures, said[other].polarity) == (own.figures, own.polarity) for other in group)
        shared = sum(len(own.terms & said[other].terms) / (len(own.terms | said[other].terms) or 1) for other in group)
        return len(group) + alike, samples[centre].stop == "answered", -len(samples[centre].unverified), shared

    left, candidates = list(range(len(samples))), []
    while left:
        group = group_around(centre := max(left, key=standing))
        candidates.append(replace(samples[centre], agreement=len(group) / len(samples)))
        left = [other for other in left if other not in group]
    return sorted(candidates, key=lambda candidate: -(candidate.agreement or 0))
