"""Where things live. The environment is read at each call, so that nothing here is global state."""

import os
from pathlib import Path

import platformdirs

from aiguillage.errors import AiguillageError

MAX_QUESTION_CHARACTERS = 100_000
OPENING_THEME = "AIGUILLAGE_OPENING_THEME"
"""How `aiguillage --theme` tells the pages which theme a new tab starts on."""
PARALLEL = "AIGUILLAGE_PARALLEL"


def home_dir() -> Path:
    """The user's data: themes, overlays, indexes, runs, Phoenix."""
    return _folder("AIGUILLAGE_HOME") or platformdirs.user_data_path("aiguillage", appauthor=False)


def cache_dir() -> Path:
    """What can be fetched again: the managed Ollama, models."""
    return _folder("AIGUILLAGE_CACHE") or platformdirs.user_cache_path("aiguillage", appauthor=False)


def bundled_dir() -> Path:
    """The folder that holds app.py, pages/, themes/ and notebooks/: inside the wheel, or the checkout."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "bundled"
    return in_wheel if in_wheel.is_dir() else package.parents[1]


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else None


def number_setting(variable: str, default: float) -> float:
    value = os.environ.get(variable, "").strip()
    if not value:
        return default
    try:
        number = float(value.replace(",", "."))
    except ValueError:
        number = 0
    if not 0 < number < float("inf"):
        raise AiguillageError(
            "{variable} is '{value}'. Set it to a positive number, such as {example}.",
            variable=variable,
            value=value,
            example=f"{default or 2:g}",
        )
    return number
