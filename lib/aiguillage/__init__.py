"""Aiguillage: a local assistant that sends each question down the cheapest track that can answer it."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aiguillage.errors import AiguillageError
from aiguillage.system.old_paths import OldPaths

if TYPE_CHECKING:
    from aiguillage.engine import ChatEngine
    from aiguillage.runs.events import Passage, Route
    from aiguillage.runs.run import Run
    from aiguillage.theme import load_theme

__all__ = ["AiguillageError", "ChatEngine", "Passage", "Route", "Run", "load_theme"]
_HOMES = {
    "ChatEngine": "engine",
    "Passage": "runs.events",
    "Route": "runs.events",
    "Run": "runs.run",
    "load_theme": "theme",
}
sys.meta_path.insert(0, OldPaths())


def __getattr__(name: str) -> Any:
    # Child processes import one small module each and should not pay for the whole engine.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
