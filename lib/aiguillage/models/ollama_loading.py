"""Loads a model into Ollama's memory. It needs no LlamaIndex, so it can begin before that is imported."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from aiguillage.errors import AiguillageError
from aiguillage.models import ollama_server
from aiguillage.models.exchange import Request
from aiguillage.models.prefixes import Prefixes
from aiguillage.models.provision import Endpoint, find_model, loaded_model, openai_url
from aiguillage.models.queue import Taken, turn_if_free
from aiguillage.settings import number_setting
from aiguillage.system.addresses import is_loopback
from aiguillage.system.threads import in_thread

# The run's own time limit ends a slow call.
TIMEOUT = httpx.Timeout(None, connect=5)
KEEP_ALIVE = "30m"
# By default Ollama drops the oldest messages of a long prompt, the question first. This makes it refuse.
WHOLE_PROMPT = {"truncate": False, "shift": False}

_loading_ahead = threading.Lock()


def runner_options(request: Request) -> dict[str, Any]:
    """Those whose change makes Ollama load the model again."""
    threads = int(number_setting("AIGUILLAGE_THREADS", 0))
    return {"num_ctx": request.context_tokens} | ({"num_thread": threads} if threads else {})


async def load_model(endpoint: Endpoint, request: Request, on_load: Callable[[], None]) -> None:
    """The call that follows reports any failure."""
    with suppress(httpx.HTTPError, ValueError):
        running = loaded_model(endpoint)
        if endpoint.remote_host or (running and running.get("context_length") in (None, request.context_tokens)):
            return
        Prefixes(endpoint).forget()
        on_load()
        body = {"model": endpoint.model, "options": runner_options(request), "keep_alive": KEEP_ALIVE}
        async with httpx.AsyncClient(timeout=TIMEOUT, **ollama_server.client_options(endpoint.url)) as client:
            await client.post(f"{endpoint.url}/api/generate", json=body | WHOLE_PROMPT)
            if request.reserved:
                await _reserve(client, f"{endpoint.url}/api/chat", body, request.reserved)


def load_ahead(wanted: str | None, context_tokens: int, reserved: str) -> None:
    """In the background, on this machine alone, and only what is installed. The call reports any failure."""

    def load() -> None:
        with suppress(AiguillageError, httpx.HTTPError, Taken):
            if (endpoint := _local_model(wanted)) and not loaded_model(endpoint):
                opening = reserved if ollama_server.is_managed(endpoint.url) else ""
                request = Request([], 0, endpoint.context_within(context_tokens), reserved=opening)
                with _loading_ahead, turn_if_free(endpoint.url):
                    asyncio.run(load_model(endpoint, request, lambda: None))

    if not openai_url():
        in_thread(load, "model loading")


def wait_for_loading(watch: Callable[[], None], on_load: Callable[[], None]) -> None:
    """Or the queue would tell a question that the model is busy, when it is being loaded for that question."""
    if _loading_ahead.locked():
        on_load()
        while not _loading_ahead.acquire(timeout=0.1):
            watch()
        _loading_ahead.release()


def _local_model(wanted: str | None) -> Endpoint | None:
    if configured := ollama_server.configured_url():
        if not is_loopback(configured):
            return None
    elif ollama_server.is_installed():
        ollama_server.server_url()
    return find_model(wanted)


async def _reserve(client: httpx.AsyncClient, url: str, body: dict[str, Any], opening: str) -> None:
    """Ollama gives a prompt the free place that begins most like it, the first on a tie, and so never the second.

    So the opening is sent while the first place is busy. OLLAMA_MULTIUSER_CACHE, meant for this, crashes Ollama 0.24.
    """

    def asking(system: str, most: int) -> dict[str, Any]:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": "Count to 50."}]
        return body | WHOLE_PROMPT | {"messages": messages, "options": body["options"] | {"num_predict": most}}

    async with client.stream("POST", url, json=asking("-", 30)) as busy:
        pieces = busy.aiter_raw()
        await anext(pieces, None)
        await client.post(url, json=asking(opening, 1))
