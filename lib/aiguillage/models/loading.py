"""Loads a model into memory. It needs no LlamaIndex, so it can begin before that is imported."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import aclosing, suppress

import httpx

from aiguillage.errors import AiguillageError
from aiguillage.models import ollama_loading, ollama_server
from aiguillage.models.builtin import store
from aiguillage.models.builtin.client import news_of
from aiguillage.models.builtin.protocol import Call
from aiguillage.models.engines import engine_for
from aiguillage.models.exchange import Request
from aiguillage.models.prefixes import Prefixes
from aiguillage.models.provision import Endpoint, find_model, loaded_model
from aiguillage.models.queue import Taken, turn_if_free
from aiguillage.system.addresses import is_loopback
from aiguillage.system.threads import in_thread

_loading_ahead = threading.Lock()


async def load_model(endpoint: Endpoint, request: Request, on_load: Callable[[], None]) -> None:
    """`on_load` is called if the model is not in memory yet. The call that follows reports any failure."""

    def note_loading() -> None:
        Prefixes(endpoint).forget()
        on_load()

    if endpoint.server == "ollama":
        return await ollama_loading.load_model(endpoint, request, note_loading)
    with suppress(AiguillageError):
        async with aclosing(news_of(Call(folder=str(store.folder_of(endpoint.model))))) as news:
            async for progress in news:
                if progress.is_loading and not progress.is_done:
                    note_loading()
    return None


def load_ahead(wanted: str | None, context_tokens: int, reserved: str) -> None:
    """In the background, on this machine alone, and only what is installed."""

    def load() -> None:
        with suppress(AiguillageError, httpx.HTTPError, Taken):
            if endpoint := _local_model(wanted):
                opening = reserved if ollama_server.is_managed(endpoint.url) else ""
                request = Request([], 0, endpoint.context_within(context_tokens), reserved=opening)
                if endpoint.server == "builtin":  # it makes a call wait for the load by itself
                    asyncio.run(load_model(endpoint, request, lambda: None))
                elif not loaded_model(endpoint):
                    with _loading_ahead, turn_if_free(endpoint.url):
                        asyncio.run(load_model(endpoint, request, lambda: None))

    in_thread(load, "model loading")


def wait_for_loading(watch: Callable[[], None], on_load: Callable[[], None]) -> None:
    """Or the queue would tell a question that the model is busy, when it is being loaded for that question."""
    if _loading_ahead.locked():
        on_load()
        while not _loading_ahead.acquire(timeout=0.1):
            watch()
        _loading_ahead.release()


def _local_model(wanted: str | None) -> Endpoint | None:
    engine, configured = engine_for(wanted), ollama_server.configured_url()
    if engine == "openai" or (engine == "ollama" and configured and not is_loopback(configured)):
        return None
    if engine == "ollama" and not configured and ollama_server.is_installed():
        ollama_server.server_url()
    return find_model(wanted)
