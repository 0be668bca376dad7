"""Chooses the model among those that the server has."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

import httpx
import ollama

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.models import ollama_server
from aiguillage.models.hf_import import ollama_name
from aiguillage.system.addresses import is_loopback
from aiguillage.system.redaction import register_secret

PREFERRED_MODEL = "qwen3:4b-instruct"
OLLAMA_FAILURES = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


@dataclass(frozen=True)
class Endpoint:
    """A model that is ready, and where."""

    server: Literal["ollama", "openai"]
    url: str
    model: str
    capabilities: tuple[str, ...] = ("completion", "tools")
    context_tokens: int | None = None


def openai_url() -> str:
    return os.environ.get("AIGUILLAGE_OPENAI_URL", "").strip().rstrip("/")


def openai_key() -> str:
    return register_secret(os.environ.get("AIGUILLAGE_OPENAI_KEY", "").strip())


def installed_models() -> list[str]:
    """The chat models of the server that answers now. It starts and fetches nothing."""
    with suppress(AiguillageError, *OLLAMA_FAILURES):
        if openai_url():
            return _openai_models(openai_url())
        if url := ollama_server.running_url():
            return [name for name in model_names(url) if "completion" in _describe(url, name).capabilities]
    return []


def find_model(wanted: str | None) -> Endpoint | None:
    """The model to use if it is ready now, else None."""
    if url := openai_url():
        served = _openai_models(url)
        if not wanted and not served:
            raise ModelUnavailable(f"The server at {url} lists no model. Load one there.")
        return Endpoint("openai", url, wanted or served[0])
    running = ollama_server.server_url() if ollama_server.configured_url() else ollama_server.running_url()
    if running is None:
        return None
    ollama_server.mark_used()
    try:
        names = model_names(running)
        if wanted:
            found = next((name for name in names if name.lower() == ollama_name(wanted).lower()), None)
            return _describe(running, found) if found else None
        chat = [model for name in names if "completion" in (model := _describe(running, name)).capabilities]
    except OLLAMA_FAILURES as error:
        raise ModelUnavailable(f"The server at {running} does not answer as Ollama does ({error}).") from error
    return min(
        chat, key=lambda model: (model.model != PREFERRED_MODEL, "tools" not in model.capabilities), default=None
    )


@cache
def ollama_client(url: str) -> ollama.Client:
    return ollama.Client(url, timeout=httpx.Timeout(1800, connect=5), **ollama_server.client_options(url))


def model_names(url: str) -> list[str]:
    return [model.model for model in ollama_client(url).list().models if model.model]


def _describe(url: str, name: str) -> Endpoint:
    shown = ollama_client(url).show(name)
    lengths = [value for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length")]
    capabilities = tuple(shown.capabilities or ("completion",))
    return Endpoint("ollama", url, name, capabilities, min(lengths, default=None))


def _openai_models(url: str) -> list[str]:
    headers = {"Authorization": f"Bearer {openai_key()}"} if openai_key() else {}
    try:
        reply = httpx.get(f"{url}/models", headers=headers, timeout=5, trust_env=not is_loopback(url))
        return [model["id"] for model in reply.raise_for_status().json()["data"]]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
        raise ModelUnavailable(
            f"No OpenAI-compatible server answers at {url} ({str(error).splitlines()[0]}). Start it, and check "
            "AIGUILLAGE_OPENAI_URL (it usually ends in /v1) and AIGUILLAGE_OPENAI_KEY."
        ) from error
