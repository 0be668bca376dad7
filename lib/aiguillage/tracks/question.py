"""The question as the tracks get it."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from aiguillage.language.dates import YEAR, take_dates
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import Language, both_ends
from aiguillage.runs.run import Run


@dataclass(frozen=True)
class Question:
    text: str
    """It stands alone: of a follow-up, what it refers to is filled in."""
    language: Language
    follows: Run | None = None
    continues: bool = False
    """It only completes or varies the earlier question."""

    @cached_property
    def sentence(self) -> Sentence:
        return Sentence(both_ends(self.text))

    @property
    def figures(self) -> list[Decimal]:
        """Lists its numbers but for dates, and for the "one" that is mostly a pronoun."""
        found = find_numbers(YEAR.sub(" ", take_dates(both_ends(self.text))[1]), self.language)
        return [mention.value for mention in found if mention.value != 1 or mention.text.isdigit()]
