"""Aiguillage: a local assistant that sends each question down the cheapest track that can answer it."""

from typing import TYPE_CHECKING, Any

from aiguillage.errors import AiguillageError

if TYPE_CHECKING:
    from aiguillage.engine import ChatEngine

__all__ = ["AiguillageError", "ChatEngine"]


def __getattr__(name: str) -> Any:
    # Child processes import one small module each and should not pay for the whole engine.
    if name == "ChatEngine":
        from aiguillage.engine import ChatEngine

        return ChatEngine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
