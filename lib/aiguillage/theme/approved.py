"""approved.yaml: the answers and the queries that the owner vouches for."""

from datetime import date
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, Field

from aiguillage.language.sentence import Sentence
from aiguillage.theme.folder import Theme
from aiguillage.theme.strict_yaml import Strict, load_strict

APPROVED_FILE = "approved.yaml"


class Citation(Strict):
    source: str
    text: str = Field(min_length=1)
    """The passage, as it stood."""
    support: str = ""
    """Its sentence that holds the answer."""


class Entry(Strict):
    question: str = Field(min_length=1)
    approved: date | None = None
    read_as: str = ""
    """The plan and its slots, or the query, that the question was read as with no model."""

    def is_for(self, question: str) -> bool:
        """Word for word, but for courtesies, case, accents and punctuation."""
        return _words(self.question) == _words(question)


class ApprovedAnswer(Entry):
    answer: str = Field(min_length=1)
    value: float | int | None = None
    passages: Annotated[tuple[Citation, ...], BeforeValidator(lambda given: given or ())] = ()
    from_tables: bool = False
    seen: str = ""
    """Fingerprints of what the theme held on the question when it was approved."""


class ApprovedQuery(Entry):
    table: str
    select: str = ""
    """Empty: the question is for this table, and the model writes the query."""
    plan: str = ""
    """The plan that was made from it, and that goes when it does."""


class Approved(Strict):
    format: int = 1
    answers: Annotated[tuple[ApprovedAnswer, ...], BeforeValidator(lambda given: given or ())] = ()
    queries: Annotated[tuple[ApprovedQuery, ...], BeforeValidator(lambda given: given or ())] = ()

    @property
    def entries(self) -> list[ApprovedAnswer | ApprovedQuery]:
        """The latest first."""
        both: list[ApprovedAnswer | ApprovedQuery] = [*self.answers, *self.queries]
        return sorted(both, key=lambda entry: entry.approved or date.min)[::-1]


def approved_in(theme: Theme) -> Approved:
    return parse_approved(theme.read(APPROVED_FILE) or "")


@lru_cache(maxsize=16)
def parse_approved(text: str) -> Approved:
    return load_strict(Approved, text, APPROVED_FILE)


@lru_cache(maxsize=4096)
def _words(question: str) -> list[str]:
    return Sentence(question).core
