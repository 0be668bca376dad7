"""General web search: a SearXNG instance, or DuckDuckGo through ddgs."""

import math
import re
from pathlib import Path
from typing import Any

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError
from aiguillage.theme.connections import WebSearchConfig
from aiguillage.tools.search.api import get, json_object
from aiguillage.tools.search.pacing import pause_kept
from aiguillage.tools.search.results import Page, result

_REGIONS = {"fr": "fr-fr", "en": "us-en"}
_THROTTLED = re.compile("too many requests|trop de requêtes|captcha", re.IGNORECASE)


def searxng(config: WebSearchConfig, home: Path, query: str, language: Language, page: int) -> Page:
    url = (config.searxng_url or "").rstrip("/").removesuffix("/search") + "/search"
    # To SearXNG, a word that starts with "!" is an order: "!!g" redirects the search to another site.
    parameters = {"q": re.sub(r"(?<!\S)!+", "", query), "format": "json", "language": language, "pageno": page}
    try:
        with pause_kept(home, "searxng", config.timeout) as left:
            reply = json_object(get(config, url, parameters, left))
    except FetchError as error:
        if error.status == 403:
            raise FetchError(msg("It refuses JSON. Add json to search.formats in its settings.yml.")) from None
        raise
    entries = [entry for entry in reply.get("results") or () if isinstance(entry, dict)]
    if not entries and (down := reply.get("unresponsive_engines")):
        why = "; ".join(": ".join(map(str, engine)) for engine in down[:3])
        raise FetchError(
            msg("Its engines did not answer ({why}). Try again later.", why=why),
            429 if _THROTTLED.search(why) else None,
        )
    found = [item for entry in entries for item in result(entry.get("title"), entry.get("url"), entry.get("content"))]
    return Page(found, more=bool(found))


def duckduckgo(config: WebSearchConfig, query: str, language: Language, page: int) -> Page:
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException, TimeoutException

    # The engine is used without its DDGS front, which reports a refusal as "no results" and may turn to other sites.
    class Engine(Duckduckgo):
        def request(self, *args: Any, **kwargs: Any) -> str:
            response = self.http_client.request(*args, **kwargs)
            if (status := response.status_code) != 200:
                # 202 comes with a challenge page, and 403 once the address is blocked.
                raise FetchError(
                    msg("It answered {status}. Try again later.", status=status),
                    429 if status in (202, 403) else status,
                )
            return str(response.text)

    try:
        entries = Engine(timeout=math.ceil(config.timeout)).search(query, region=_REGIONS[language], page=page)
    except TimeoutException:
        raise FetchError(
            msg("It did not answer within {timeout} s. Try again later.", timeout=f"{config.timeout:g}")
        ) from None
    except DDGSException:
        raise FetchError(msg("It cannot be reached. Check your connection.")) from None
    found = [item for entry in entries or () for item in result(entry.title, entry.href, entry.body)]
    return Page(found, more=bool(found))
