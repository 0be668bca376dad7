"""The ways to name a chat model: as Ollama does, as hf:OWNER/NAME, or by a folder."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

HUB_PREFIX = "hf:"
FALLBACK_MODEL = f"{HUB_PREFIX}HuggingFaceTB/SmolLM3-3B"
BUILTIN_URL = "builtin:"
"""What stands for the built-in engine where a server has its address."""
Report = Callable[[str, float | None], None]
"""Hears what a set-up is doing, and how much of it is done."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def ollama_name(model: str) -> str:
    """The name under which Ollama holds a model."""
    if model.startswith(HUB_PREFIX):
        return "hf-" + re.sub(r"[^a-z0-9.]+", "-", model.removeprefix(HUB_PREFIX).lower()) + ":latest"
    return model if ":" in model.rpartition("/")[2] else f"{model}:latest"


def folder_named(model: str | None) -> Path | None:
    """Gives the folder, if the name is a path or there is a model's folder of that name."""
    if not model or model.startswith(HUB_PREFIX):
        return None
    path = Path(model).expanduser()
    return path.absolute() if path.is_absolute() or model.startswith(".") or (path / "config.json").exists() else None
