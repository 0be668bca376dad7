"""A request to a search service's API, with the user agent that those services ask for."""

import json
import os
from typing import Any
from urllib.parse import urlencode

from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError
from aiguillage.system.network import fetch, user_agent
from aiguillage.theme.connections import WebSearchConfig


def contact(config: WebSearchConfig) -> str:
    return config.contact.strip() or os.environ.get("AIGUILLAGE_CONTACT", "").strip()


def get(config: WebSearchConfig, url: str, parameters: dict[str, Any], timeout: float, pause: float = 1) -> bytes:
    address = f"{url}{'&' if '?' in url else '?'}{urlencode(parameters)}"
    headers = {"User-Agent": user_agent(contact(config))}
    return fetch(address, typed_origin=url, headers=headers, timeout=timeout, retries=1, least_pause=pause).content


def json_object(content: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(content)
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        raise FetchError(msg("Its reply is not the JSON expected. Check its address under web_search in theme.yaml."))
    return reply
