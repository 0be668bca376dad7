"""Fetching a page, or a site to a given depth, into documents/web/."""

import hashlib
import mimetypes
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.robotparser import RobotFileParser

from aiguillage.documents.file_reading import origin_file
from aiguillage.documents.ingestion import OnProgress, Progress
from aiguillage.documents.limits import MAX_CRAWL_DEPTH, MAX_CRAWLED_PAGES, MAX_PAGE_BYTES
from aiguillage.documents.readers import SUPPORTED_ENDINGS
from aiguillage.documents.readers.html import parse_html
from aiguillage.documents.sources import Added, add_document
from aiguillage.errors import DocumentError
from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError, origin_of
from aiguillage.system.files import decode_text, read_text, write_atomically
from aiguillage.system.network import Fetched, fetch, user_agent
from aiguillage.system.redaction import redact
from aiguillage.theme import Theme

_ENDING_OF_TYPE = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf"}
_GONE = (404, 410)
_NOT_DOCUMENTS = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|json|xml|rss|ics|zip|gz|tar|7z|exe|dmg|mp[34]|mov|avi|webm|woff2?)$", re.I
)


def add_site(
    theme: Theme, url: str, depth: int = 0, max_pages: int = MAX_CRAWLED_PAGES, progress: OnProgress | None = None
) -> Added:
    """Follow links `depth` times, nearest pages first, on the same site only and where its robots.txt allows."""
    if not 0 <= depth <= MAX_CRAWL_DEPTH:
        raise DocumentError(
            "A depth of {depth} is outside the limit. Choose from 0 to {max_crawl_depth}.",
            depth=depth,
            max_crawl_depth=MAX_CRAWL_DEPTH,
        )
    if not 1 <= max_pages <= MAX_CRAWLED_PAGES:
        raise DocumentError(
            "{max_pages} pages is outside the limit. Choose from 1 to {max_crawled_pages}.",
            max_pages=max_pages,
            max_crawled_pages=f"{MAX_CRAWLED_PAGES:,}",
        )
    crawl, start = _Crawl(theme, url), url.partition("#")[0]
    queue, seen, done = deque([(start, 0)]), {start}, 0
    while queue and done < max_pages:
        address, level = queue.popleft()
        done += 1
        if page := crawl.visit(address):
            seen.add(page.url)
            if level < depth and _ending(page) == ".html":
                links = [link for link in dict.fromkeys(_links(page, origin_of(page.url))) if link not in seen]
                seen.update(links)
                queue.extend((link, level + 1) for link in links if crawl.may_fetch(link))
        if progress:
            progress(Progress("fetching", done, min(done + len(queue), max_pages), redact(address)))
    if queue:
        crawl.added.problems[redact(url)] = msg(
            "The crawl stopped at its limit of {max_pages} pages, with {count} left. Add the site in parts.",
            max_pages=f"{max_pages:,}",
            count=f"{len(queue):,}",
        )
    # A page that was dropped has lost its links too, so the crawl never meets it.
    unmet = [address for address in crawl.earlier if depth and address not in seen and crawl.may_fetch(address)]
    for done, address in enumerate(unmet, 1):
        crawl.visit(address, is_linked=False)
        if progress:
            progress(Progress("fetching", done, len(unmet), redact(address)))
    return crawl.added


class _Crawl:
    def __init__(self, theme: Theme, typed: str) -> None:
        self.added = Added()
        self.earlier = _saved_pages(theme)
        self._theme, self._typed = theme, typed
        self._site = ""
        self._digests: set[bytes] = set()

    def visit(self, address: str, *, is_linked: bool = True) -> Fetched | None:
        """The page, if it was saved. The copy of an earlier crawl stays unless the site says that it is gone."""
        try:
            page = fetch(address, typed_origin=self._typed, max_bytes=MAX_PAGE_BYTES, timeout=60)
            # The address typed may redirect to the site's real one. Later redirects may not leave it.
            self._site = self._site or page.url
            digest = hashlib.sha256(page.content).digest()
            is_new = origin_of(page.url) == origin_of(self._site) and digest not in self._digests
            if is_new:
                self._digests.add(digest)
                self.added.sources.append(_save(self._theme, page))
            self._drop(address)  # unless it was just saved again, it has moved or is another page's twin
            return page if is_new else None
        except (FetchError, DocumentError) as error:
            is_gone = isinstance(error, FetchError) and error.status in _GONE
            if is_gone:
                self._drop(address)
            if is_linked or not is_gone:
                self.added.problems[redact(address)] = str(error)
            return None

    def may_fetch(self, address: str) -> bool:
        is_on_the_site = bool(self._site) and origin_of(address) == origin_of(self._site)
        return is_on_the_site and self._robots.can_fetch(user_agent(), address)

    @cached_property
    def _robots(self) -> RobotFileParser:
        rules, lines = RobotFileParser(), []
        with suppress(FetchError):
            robots = fetch(urljoin(self._site, "/robots.txt"), typed_origin=self._typed)
            lines = decode_text(robots.content).splitlines()
        rules.parse(lines)
        return rules

    def _drop(self, address: str) -> None:
        source = self.earlier.get(_recorded(address))
        if source and source not in self.added.sources and source not in self.added.removed:
            self._theme.remove(f"documents/{source}")
            self.added.removed.append(source)


def _saved_pages(theme: Theme) -> dict[str, str]:
    """Their paths under documents/, by the address that each came from."""
    origins = {name: origin_file(file) for name, file in theme.files("documents").items() if name.startswith("web/")}
    return {read_text(file).strip(): name for name, file in origins.items() if file.is_file()}


def _recorded(address: str) -> str:
    return redact(re.sub(r"(?<=://)[^/@]*@", "", address, count=1))


def _links(page: Fetched, site: tuple[str, str, int]) -> Iterator[str]:
    text = _text(page)
    if "href" not in text.lower():
        return
    tree = parse_html(f"{text}<p>")
    for target in tree.xpath("//a/@href"):
        with suppress(FetchError, ValueError):
            base = urljoin(page.url, next(iter(tree.xpath("//base/@href")), ""))
            link = urldefrag(urljoin(base, target.strip())).url
            if origin_of(link) == site and not _NOT_DOCUMENTS.search(urlsplit(link).path):
                yield link


def _text(page: Fetched) -> str:
    # Servers often claim Latin-1 for UTF-8, which decode_text tells apart by itself.
    if page.charset and not re.fullmatch(r"(?i)utf-?8|iso-8859-1|us-ascii", page.charset):
        with suppress(LookupError, UnicodeError):
            return page.content.decode(page.charset)
    return decode_text(page.content)


def _ending(page: Fetched) -> str:
    named = PurePosixPath(urlsplit(page.url).path).suffix.lower()
    if page.content_type in _ENDING_OF_TYPE:
        return _ENDING_OF_TYPE[page.content_type]
    if named in SUPPORTED_ENDINGS:
        return named
    return mimetypes.guess_extension(page.content_type) or (".bin" if page.content_type else ".html")


def _save(theme: Theme, page: Fetched) -> str:
    ending = _ending(page)
    content = _text(page).encode() if ending in (".html", ".txt", ".md") else page.content
    source = _source(page.url, ending)
    write_atomically(origin_file(theme.writable_dir / "documents" / source), _recorded(page.url))
    add_document(theme, source, content)
    return source


def _source(url: str, ending: str) -> str:
    """One flat folder a site. Where making the name safe loses something, a fingerprint keeps it unique."""
    parts = urlsplit(url)
    path = unquote(parts.path).strip("/") or "index"
    plain = path.removesuffix(ending)
    name = re.sub(r"[^\w-]+", "_", plain.replace("/", "--"))[:60]
    reversible = name.replace("--", "/") == plain and "--" not in plain and plain == plain.lower()
    if parts.query or not reversible:
        name += "-" + hashlib.sha256(f"{path}?{parts.query}".encode()).hexdigest()[:8]
    host = re.sub(r"[^\w.-]", "_", parts.netloc.rpartition("@")[2]).lstrip(".")
    return f"web/{host}/{name}{ending}"
