"""Chooses what runs a model: the built-in engine, Ollama, or the OpenAI-compatible server that the user named."""

import os
from importlib.util import find_spec
from typing import Literal

from aiguillage.errors import ModelUnavailable
from aiguillage.models import ollama_server
from aiguillage.models.builtin import store
from aiguillage.models.names import HUB_PREFIX, folder_named

Engine = Literal["builtin", "ollama", "openai"]
VARIABLE = "AIGUILLAGE_ENGINE"


def openai_url() -> str:
    return os.environ.get("AIGUILLAGE_OPENAI_URL", "").strip().rstrip("/")


def has_builtin() -> bool:
    """Its packages are installed only for the processors on which it is the faster."""
    return find_spec("openvino_genai") is not None


def need_builtin() -> None:
    if not has_builtin():
        raise ModelUnavailable("The built-in engine needs Linux or Windows on an x86-64 processor. Use Ollama here.")


def forced_engine() -> Engine | None:
    match forced := os.environ.get(VARIABLE, "").strip().lower():
        case "":
            return None
        case "builtin":
            need_builtin()
            return "builtin"
        case "ollama":
            return "ollama"
    raise ModelUnavailable("AIGUILLAGE_ENGINE is '{forced}'. Set it to builtin or ollama, or unset it.", forced=forced)


def engine_for(wanted: str | None) -> Engine:
    """Gives the engine for a model, or for the default one. It starts and fetches nothing."""
    if forced := forced_engine():
        return forced
    if openai_url():  # such a server may name its models by their paths
        return "openai"
    if folder_named(wanted):
        need_builtin()
        return "builtin"
    if not _could_be_builtin(wanted):
        return "ollama"
    is_there = store.is_ready(wanted) if wanted else store.default_model()
    return "builtin" if is_there or not ollama_server.store_has(wanted) else "ollama"


def faster_engine_command(wanted: str | None) -> str:
    """Gives the command that moves a model from the Ollama that Aiguillage installed, if that is where it runs."""
    if forced_engine() or engine_for(wanted) != "ollama" or not _could_be_builtin(wanted):
        return ""
    return f"aiguillage model setup --builtin {wanted or ''}".strip()


def _could_be_builtin(wanted: str | None) -> bool:
    """The user's own Ollama comes first, since it may have a graphics card."""
    return has_builtin() and (wanted or HUB_PREFIX).startswith(HUB_PREFIX) and not ollama_server.is_the_users_own()
