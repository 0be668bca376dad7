"""Loads a model into Ollama's memory."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from aiguillage.models import ollama_server
from aiguillage.models.exchange import Request
from aiguillage.models.provision import Endpoint, loaded_model
from aiguillage.settings import number_setting

# The run's own time limit ends a slow call.
TIMEOUT = httpx.Timeout(None, connect=5)
KEEP_ALIVE = "30m"
# By default Ollama drops the oldest messages of a long prompt, the question first. This makes it refuse.
WHOLE_PROMPT = {"truncate": False, "shift": False}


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
        on_load()
        body = {"model": endpoint.model, "options": runner_options(request), "keep_alive": KEEP_ALIVE}
        async with httpx.AsyncClient(timeout=TIMEOUT, **ollama_server.client_options(endpoint.url)) as client:
            await client.post(f"{endpoint.url}/api/generate", json=body | WHOLE_PROMPT)
            if request.reserved:
                await _reserve(client, f"{endpoint.url}/api/chat", body, request.reserved)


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
