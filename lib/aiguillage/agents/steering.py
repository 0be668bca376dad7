"""How a plan or the router narrows the loop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from aiguillage.runs.events import RequestedCall, Route

CALCULATOR = "calcul_tool"
ANY_NUMBER = "#"
_QUANTITY = re.compile(
    r"(?:\b(?:pendant|durant|pour|for|avec|après|with|after) (?:(?:une?|an?) (?:\w+ (?:de|of) )?)?)?"
    r"(?<!\w)\d[\d\s.,]*(?<![.,])(?!\w)\s?"
    r"(?:%(?: (?:de |d['’])?\w+)?|(?:jours?|journées?|semaines?|mois|ans?|années?|days?|weeks?|months?|years?)\b)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Steering:
    tools: list[str] | None = None
    prompt: str = ""
    thought: str = ""
    """An opening thought."""
    format: str = ""
    """How the answer should look, in addition to the header's general format."""
    query: str | None = None
    """For a follow-up: the question with what it refers to filled in."""
    retrieve_first: bool = False
    first_calls: Sequence[RequestedCall] = ()
    leads: Sequence[str] | None = None
    """The tools that the question needs, when the router could tell."""
    tables: Sequence[str] | None = None
    shape: str | None = None

    @classmethod
    def of(cls, route: Route) -> Self:
        return cls(
            query=route.query,
            retrieve_first=route.retrieve_first,
            first_calls=route.first_calls,
            leads=route.leads,
            tables=route.tables,
            shape=route.shape,
        )

    def search_for(self, question: str) -> str:
        """The figures, durations and discounts that a user brings to a calculation match a passage only by chance."""
        query = self.query or question
        return _QUANTITY.sub("", query) if CALCULATOR in (self.leads or ()) else query
