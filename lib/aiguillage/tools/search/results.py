"""Search results: their one shape, and merging them into a short text for the model and links for the user."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from aiguillage.language.text import fold, shorten

Result = dict[str, str]
# A small model reads about a hundred characters a second.
DIGEST_CHARACTERS = 1100
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid")


@dataclass(frozen=True)
class Page:
    results: list[Result]
    more: bool = False
    """The service has another page."""


def result(title: Any, url: Any, snippet: Any, longest: int = 300, **details: str) -> list[Result]:
    """One result, or none when its address is not a web page's."""
    if not isinstance(url, str) or not _identity(url):
        return []
    cleaned = {"title": shorten(_one_line(title), 120) or url, "url": url, "snippet": _opening(snippet, longest)}
    return [cleaned | {name: text for name, text in details.items() if text}]


def merge(searches: list[list[Result]], limit: int) -> dict[str, Any]:
    """Each search's best result first; one page, or one text mirrored on two, counts once."""
    kept: list[Result] = []
    seen: set[Any] = set()
    for item in (item for rank in zip_longest(*searches) for item in rank if item):
        page, text = _identity(item["url"]), fold(item.get("snippet", ""))
        marks = {page, text} if len(text) > 80 else {page}
        if page and not marks & seen:
            kept.append(item)
        seen |= marks
    kept = kept[:limit]
    return {"results": kept, "digest": _digest(kept), "links": "\n".join(map(_link, kept))}


def _digest(results: list[Result]) -> str:
    """Addresses are left out: they are slow to read, and a small model copies them wrongly."""
    lines, left = [], DIGEST_CHARACTERS
    for position, item in enumerate(results):
        share = left if position == len(results) - 1 else left * 2 // (len(results) - position + 1)
        lines.append(f"- {_opening(item['title'] + ': ' + item.get('snippet', ''), share)}")
        left -= len(lines[-1])
    return "\n".join(lines)


def _link(item: Result) -> str:
    details = ", ".join(item[name] for name in ("authors", "date") if item.get(name))
    address = quote(item["url"], safe="%/:?#@!$&'*+,;=")
    return f"- [{_inert(item['title'])}]({address})" + (f" — {_inert(details)}" if details else "")


def _inert(text: str) -> str:
    """Escaped, so that a page's title cannot bring its own link or image."""
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", _one_line(text))


def _identity(url: str) -> tuple[Any, ...] | None:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return None
        query = sorted(pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0]))
        return parts.hostname.removeprefix("www."), parts.port, parts.path.rstrip("/"), *query
    except ValueError:
        return None


def _one_line(text: Any) -> str:
    return " ".join(str(text or "").split())


def _opening(text: Any, most: int) -> str:
    """As much as fits, ending with a sentence if possible, and never within a word or a number."""
    line = _one_line(text)
    if len(line) <= most:
        return line
    end = line.rfind(". ", most // 2, most)
    return line[: end + 1] if end > 0 else re.sub(r"[\d\s,]*\s\S*$", "", line[:most]) + "…"
