"""How a plan or the router narrows a loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from aiguillage.runs.events import RequestedCall, Route


@dataclass(frozen=True)
class Steering:
    """The last five fields are the Route's."""

    tools: list[str] | None = None
    prompt: str = ""
    thought: str = ""
    """An opening thought."""
    format: str = ""
    """How the answer should look, in addition to the header's general format."""
    query: str | None = None
    retrieve_first: bool = False
    first_calls: Sequence[RequestedCall] = ()
    leads: Sequence[str] | None = None
    tables: Sequence[str] | None = None

    @classmethod
    def of(cls, route: Route) -> Self:
        return cls(None, "", "", "", route.query, route.retrieve_first, route.first_calls, route.leads, route.tables)
