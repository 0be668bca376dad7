"""Chooses the model among those that the server has."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx
import ollama

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.models import ollama_server
from aiguillage.models.builtin import store
from aiguillage.models.builtin.architectures import CACHE_TOKENS
from aiguillage.models.busy import PATIENT, once_free
from aiguillage.models.chat_template import read_settings
from aiguillage.models.engines import engine_for, forced_engine, openai_url
from aiguillage.models.names import BUILTIN_URL, folder_named, ollama_name
from aiguillage.models.thinking import least_thinking
from aiguillage.system.addresses import is_loopback
from aiguillage.system.redaction import register_secret

PREFERRED_MODEL = "qwen3:4b-instruct"
OLLAMA_FAILURES = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


@dataclass(frozen=True)
class Endpoint:
    """A model that is ready, and where."""

    server: Literal["builtin", "ollama", "openai", "other"]
    url: str
    model: str
    capabilities: tuple[str, ...] = ("completion", "tools")
    context_tokens: int | None = None
    remote_host: str = ""
    """Where Ollama sends the prompts of a cloud model."""
    think: bool | str | None = None
    """The least thinking that Ollama can be asked for. None if the model has no such setting."""
    llm: Any = field(default=None, compare=False, repr=False)
    """The user's own LlamaIndex LLM, which then makes the calls."""

    @property
    def is_local(self) -> bool:
        return self.server == "builtin" or (is_loopback(self.url) and not self.remote_host)

    @property
    def always_thinks(self) -> bool:
        return self.think not in (None, False, "none")

    def context_within(self, limit: int) -> int:
        return min(limit, self.context_tokens or limit)


def openai_key() -> str:
    return register_secret(os.environ.get("AIGUILLAGE_OPENAI_KEY", "").strip())


def installed_models() -> list[str]:
    """The chat models that are ready now, cloud models aside. It starts and fetches nothing."""
    with suppress(AiguillageError, *OLLAMA_FAILURES):
        if engine_for(None) == "openai":
            return _not_in_the_cloud(_openai_models(openai_url()))
        names = [name for name in store.ready_models() if engine_for(name) == "builtin"]
        url = None if forced_engine() == "builtin" else ollama_server.running_url()
        return names + [model.model for model in (_chat_models(url) if url else ())]
    return []


def find_model(wanted: str | None) -> Endpoint | None:
    """The model to use if it is ready now, else None. A cloud model is used only if it is named."""
    if (engine := engine_for(wanted)) == "builtin":
        return builtin_endpoint(wanted)
    if engine == "openai":
        served = _openai_models(url := openai_url())
        if not (name := wanted or next(iter(_not_in_the_cloud(served)), None)):
            raise ModelUnavailable("The server at {url} lists no model that it runs itself. Load one there.", url=url)
        return Endpoint("openai", url, name, remote_host=served.get(name) or served.get(ollama_name(name), ""))
    if folder := folder_named(wanted):
        raise ModelUnavailable("Ollama cannot run the folder {folder}. Unset AIGUILLAGE_ENGINE.", folder=folder)
    running = ollama_server.server_url() if ollama_server.configured_url() else ollama_server.running_url()
    if running is None:
        return None
    ollama_server.managed().mark_used()
    try:
        if wanted:
            hosts = _ollama_models(running)
            found = next((name for name in hosts if name.lower() == ollama_name(wanted).lower()), None)
            return _describe(running, found, hosts[found]) if found else None
        chat = _chat_models(running)
    except OLLAMA_FAILURES as error:
        raise ModelUnavailable(
            "The server at {running} does not answer as Ollama does ({error}).", running=running, error=error
        ) from error
    return min(
        chat, key=lambda model: (model.model != PREFERRED_MODEL, "tools" not in model.capabilities), default=None
    )


def builtin_endpoint(wanted: str | None) -> Endpoint | None:
    if not (name := wanted or store.default_model()) or not store.is_ready(name):
        return None
    longest = read_settings(store.folder_of(name) / "config.json").get("max_position_embeddings", CACHE_TOKENS)
    return Endpoint("builtin", BUILTIN_URL, name, context_tokens=min(longest, CACHE_TOKENS))


def loaded_model(endpoint: Endpoint) -> dict[str, Any] | None:
    """What Ollama says of the model while it is in memory."""
    loaded = _api(endpoint.url, "ps").get("models") or ()
    return next((model for model in loaded if model.get("model") == ollama_name(endpoint.model)), None)


def share_on_cards(endpoint: Endpoint) -> float | None:
    """From 0 to 1: how much of the model is in a graphics card. None if the server does not say."""
    if endpoint.server == "builtin":
        return 0
    with suppress(httpx.HTTPError):
        if endpoint.server == "ollama" and (model := loaded_model(endpoint)) and model.get("size"):
            return model.get("size_vram", 0) / model["size"]
    return None


def remote_host_of(url: str, name: str) -> str:
    """For a model of the Ollama at `url`. It is empty if the model runs there."""
    with suppress(httpx.HTTPError, httpx.InvalidURL):
        return _ollama_models(url).get(ollama_name(name)) or cloud_by_name(name)
    return cloud_by_name(name)


def cloud_by_name(name: str) -> str:
    """Ollama sends a model to its own cloud on the strength of such a tag."""
    return "ollama.com" if re.search(r":(.*-)?cloud$", name, re.IGNORECASE) else ""


@cache
def ollama_client(url: str) -> ollama.Client:
    return ollama.Client(url, timeout=httpx.Timeout(1800, connect=5), **ollama_server.client_options(url))


def model_names(url: str) -> list[str]:
    return _not_in_the_cloud(_ollama_models(url))


def _not_in_the_cloud(hosts: dict[str, str]) -> list[str]:
    return [name for name, remote_host in hosts.items() if not remote_host]


@cache
def _http(url: str) -> httpx.Client:
    return httpx.Client(timeout=PATIENT, **ollama_server.client_options(url))


def _api(url: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """Ollama's Python client drops the fields that tell a cloud model, and how a model thinks."""
    reply = once_free(lambda: _http(url).request("POST" if body else "GET", f"{url}/api/{path}", json=body))
    reply.raise_for_status()
    with suppress(ValueError):
        if isinstance(fields := reply.json(), dict):
            return fields
    raise httpx.DecodingError(f"/api/{path}: {reply.headers.get('Content-Type')}")


def _ollama_models(url: str) -> dict[str, str]:
    """By its name, the remote host of each model: empty for one that runs on the server."""
    listed = {model.get("model") or model.get("name"): model for model in _api(url, "tags").get("models") or ()}
    return {name: _remote_host(model) or cloud_by_name(name) for name, model in listed.items() if name}


def _remote_host(model: dict[str, Any]) -> str:
    host = model.get("remote_host") or ""
    return urlsplit(host).hostname or host


def _chat_models(url: str) -> list[Endpoint]:
    described = (_describe(url, name) for name in model_names(url))
    return [model for model in described if "completion" in model.capabilities and not model.remote_host]


def _describe(url: str, name: str, remote_host: str = "") -> Endpoint:
    shown = _api(url, "show", {"model": name})
    lengths = [value for key, value in (shown.get("model_info") or {}).items() if key.endswith(".context_length")]
    capabilities = tuple(shown.get("capabilities") or ("completion",))
    host = remote_host or _remote_host(shown)
    return Endpoint("ollama", url, name, capabilities, min(lengths, default=None), host, least_thinking(shown))


def _openai_models(url: str) -> dict[str, str]:
    headers = {"Authorization": f"Bearer {openai_key()}"} if openai_key() else {}
    try:
        reply = once_free(
            lambda: httpx.get(f"{url}/models", headers=headers, timeout=PATIENT, trust_env=not is_loopback(url))
        )
        listed = reply.raise_for_status().json()["data"] or ()
        hosts = {model["id"]: cloud_by_name(model["id"]) for model in listed}
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        raise ModelUnavailable(
            "No OpenAI-compatible server answers at {url} ({text}). Start it, and check AIGUILLAGE_OPENAI_URL (it "
            "usually ends in /v1) and AIGUILLAGE_OPENAI_KEY.",
            url=url,
            text=str(error).splitlines()[0],
        ) from error
    # Ollama's own /v1 lists its cloud models with nothing to tell them by.
    with suppress(httpx.HTTPError):
        if url.endswith("/v1"):
            hosts |= {name: host for name, host in _ollama_models(url.removesuffix("/v1")).items() if host}
    return hosts
