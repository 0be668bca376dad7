"""Aiguillage: a local assistant that sends each question down the cheapest track that can answer it."""

import sys
from typing import TYPE_CHECKING, Any

from aiguillage.errors import AiguillageError
from aiguillage.system.old_paths import OldPaths

if TYPE_CHECKING:
    from aiguillage.engine import ChatEngine

__all__ = ["AiguillageError", "ChatEngine"]
sys.meta_path.insert(0, OldPaths())


def __getattr__(name: str) -> Any:
    # Child processes import one small module each and should not pay for the whole engine.
    if name == "ChatEngine":
        from aiguillage.engine import ChatEngine

        return ChatEngine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
