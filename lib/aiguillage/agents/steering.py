"""How a plan or the router narrows the loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from aiguillage.events import RequestedCall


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
    first_tools: Sequence[str] = ()
