"""What a reader made of a question."""

from dataclasses import dataclass
from typing import Any

from aiguillage.messages import msg
from aiguillage.system.catalogues import catalogue


@dataclass(frozen=True)
class Reading:
    plan: str
    slots: dict[str, Any]
    reason: str
    clarification: str | None = None
    """A question to ask back, in the user's language. The slots are then empty."""


def ask_back(plan: str, language: str, reason: str, question: str) -> Reading:
    return Reading(plan, {}, reason, catalogue(language).translate(question))


def ask_which(plan: str, language: str, reason: str, first: str, second: str) -> Reading:
    question = msg(
        "Do you mean {first} or {second}? Ask again with one of these two forms.", first=first, second=second
    )
    return ask_back(plan, language, reason, question)
