"""Wikipedia, through MediaWiki's Action API: a search and the articles' introductions in one request."""

import re
from pathlib import Path

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError
from aiguillage.theme.connections import WebSearchConfig
from aiguillage.tools.search.api import contact, get, json_object
from aiguillage.tools.search.pacing import turn
from aiguillage.tools.search.results import Page, result

PAGE_SIZE = 3
_LONGEST_QUERY = 300
_BUSY = ("ratelimited", "maxlag", "cirrussearch-too-busy-error")
_FIXED = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    "gsrlimit": PAGE_SIZE,
    "prop": "extracts|info|pageprops",
    "exintro": 1,
    "explaintext": 1,
    "inprop": "url",
    "ppprop": "disambiguation",
}


def wikipedia(config: WebSearchConfig, home: Path, query: str, language: Language, page: int) -> Page:
    parameters = {**_FIXED, "gsrsearch": query[:_LONGEST_QUERY], "gsroffset": (page - 1) * PAGE_SIZE}
    try:
        # Wikimedia asks for requests in series.
        with turn(home, "wikipedia", gap=0, timeout=config.timeout) as left:
            reply = json_object(get(config, config.wikipedia_url.replace("{language}", language), parameters, left))
    except FetchError as refusal:
        if refusal.status in (403, 429) and not re.search(r"\S@\S+\.|https?://|User:", contact(config)):
            raise FetchError(
                msg(
                    "Wikipedia refuses or limits programs that give no contact. Put an e-mail address or a URL in "
                    "web_search.contact in theme.yaml, or in AIGUILLAGE_CONTACT."
                )
            ) from None
        if refusal.status == 403:
            raise FetchError(
                msg(
                    "Wikipedia refuses this program or this network (403). Check web_search.contact, or try again "
                    "later."
                )
            ) from None
        raise
    if error := reply.get("error"):  # sent with status 200
        raise FetchError(f"It said: {error.get('info')}", 429 if error.get("code") in _BUSY else None)
    # The pages come in no useful order: `index` is their rank.
    articles = sorted(reply.get("query", {}).get("pages", ()), key=lambda article: article.get("index", 0))
    found = [
        item
        for article in articles
        if "disambiguation" not in article.get("pageprops", ())
        for item in result(article.get("title"), article.get("fullurl"), article.get("extract"), longest=700)
    ]
    return Page(found, more="gsroffset" in reply.get("continue", ()))
