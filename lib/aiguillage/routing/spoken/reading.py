"""What a reader made of a question."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Reading:
    plan: str
    slots: dict[str, Any]
    reason: str
    clarification: str | None = None
    """A question to ask back, in the user's language. The slots are then empty."""


def ask_back(plan: str, language: str, reason: str, *, fr: str, en: str) -> Reading:
    return Reading(plan, {}, reason, fr if language == "fr" else en)


def ask_which(plan: str, language: str, reason: str, first: str, second: str) -> Reading:
    return ask_back(
        plan,
        language,
        reason,
        fr=f"Faut-il lire {first} ou {second} ? Reposez la question avec l'une de ces deux formes.",
        en=f"Do you mean {first} or {second}? Ask again with one of these two forms.",
    )
