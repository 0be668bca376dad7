"""arXiv's query API, which replies in Atom."""

import io
import re
from pathlib import Path
from typing import Any

import feedparser

from aiguillage.language.text import fold, word_set
from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError
from aiguillage.theme.connections import WebSearchConfig
from aiguillage.tools.search.api import get
from aiguillage.tools.search.pacing import turn
from aiguillage.tools.search.results import Page, Result, result

PAGE_SIZE = 5
SECONDS_BETWEEN_REQUESTS = 3
# Every word must match, and arXiv does not index these.
_UNINDEXED = word_set("a an and andnot not or the of on in for to with by from at as is are about")


def arxiv(config: WebSearchConfig, home: Path, query: str, newest: bool, page: int) -> Page:
    words = [word for word in re.findall(r"[^\W_]+(?:[-.][^\W_]+)*", fold(query)) if word not in _UNINDEXED]
    if not words:
        return Page([])
    start = (page - 1) * PAGE_SIZE
    parameters = {"start": start, "max_results": PAGE_SIZE, "sortBy": "submittedDate" if newest else "relevance"}
    if identifiers := re.findall(r"\b\d{4}\.\d{4,5}(?:v\d+)?\b", query):
        parameters["id_list"] = ",".join(identifiers)
    else:
        parameters["search_query"] = " AND ".join(f"all:{word}" for word in words)
    with turn(home, "arxiv", SECONDS_BETWEEN_REQUESTS, config.timeout) as left:
        content = get(config, config.arxiv_url, parameters, left, pause=SECONDS_BETWEEN_REQUESTS)
    # As a stream, since feedparser takes bare bytes for a file's name if it can.
    feed = feedparser.parse(io.BytesIO(content))
    if not feed.get("version", "").startswith("atom"):
        raise FetchError(msg("Its reply is not an Atom feed. Check web_search.arxiv_url in theme.yaml."))
    for entry in feed.entries:
        if "/api/errors" in entry.get("id", ""):
            raise FetchError(msg("It said: {get}. Change the query.", get=entry.get("summary")))
    total = feed.feed.get("opensearch_totalresults", "")
    found = [item for entry in feed.entries for item in _paper(entry)]
    return Page(found, more=total.isdigit() and int(total) > start + PAGE_SIZE)


def _paper(entry: Any) -> list[Result]:
    names = [author.get("name", "") for author in entry.get("authors", ())]
    authors = f"{names[0]} et al." if len(names) > 2 else ", ".join(names)
    date = entry.get("published", "")[:10]
    return result(entry.get("title"), entry.get("link"), entry.get("summary"), authors=authors, date=date)
