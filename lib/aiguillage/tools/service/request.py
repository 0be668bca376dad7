"""Builds a service's URL so that no argument can change its host or path, then fetches it."""

import threading
import time
from collections.abc import Hashable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from aiguillage.errors import ToolError
from aiguillage.system.network import Fetched, fetch
from aiguillage.theme.connections import PLACEHOLDER, ServiceConfig
from aiguillage.tools.environment import all_with_secrets, with_secrets
from aiguillage.tools.service.process import origin_of_command

_MOST_CACHED = 64
_cache: dict[Hashable, tuple[Fetched, float]] = {}
_lock = threading.Lock()
_encode = partial(quote, safe="")


def request(config: ServiceConfig, arguments: Mapping[str, Any], folder: Path) -> tuple[Fetched, float]:
    """The reply, and when it was fetched: a cached one keeps its first time."""
    url, headers = build_url(config, arguments), all_with_secrets(config.headers)
    if config.command:
        url = origin_of_command(config.command, folder) + url
    key = (url, tuple(headers.items()))
    if (kept := _cache.get(key)) and 0 <= time.time() - kept[1] < config.cache:
        return kept
    limits: dict[str, Any] = config.model_dump(include={"timeout", "max_bytes", "retries"})
    reply = fetch(url, typed_origin=url, headers=headers, **limits), time.time()
    if config.cache:
        with _lock:
            _cache[key] = reply
            if len(_cache) > _MOST_CACHED:
                del _cache[min(_cache, key=lambda key: _cache[key][1])]
    return reply


def build_url(config: ServiceConfig, arguments: Mapping[str, Any]) -> str:
    given = {name: param.default for name, param in config.params.items() if param.default is not None} | {**arguments}
    texts = {name: _as_text(value) for name, value in given.items()}
    template = config.url.partition("#")[0]

    def filled(part: str) -> str:
        return PLACEHOLDER.sub(lambda match: _encode(texts[match[1]]), part)

    for segment in urlsplit(template).path.split("/"):
        # Percent-encoding leaves dots alone, and a server reads these three as another path.
        if (names := PLACEHOLDER.findall(segment)) and filled(segment) in ("", ".", ".."):
            raise ToolError("'{names}' cannot be '{texts}'. Give a name.", names=names[0], texts=texts[names[0]])
    url = with_secrets(filled(template), _encode)
    in_url = PLACEHOLDER.findall(template)
    query = urlencode({name: text for name, text in texts.items() if name not in in_url}, quote_via=quote)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
