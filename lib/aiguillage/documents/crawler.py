"""Fetching a page, or a site to a given depth, into documents/web/."""

import hashlib
import mimetypes
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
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
from aiguillage.system.addresses import FetchError, origin_of
from aiguillage.system.files import decode_text, write_atomically
from aiguillage.system.network import Fetched, fetch, user_agent
from aiguillage.system.redaction import redact
from aiguillage.theme import Theme

_ENDING_OF_TYPE = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf"}
_NOT_DOCUMENTS = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|json|xml|rss|ics|zip|gz|tar|7z|exe|dmg|mp[34]|mov|avi|webm|woff2?)$", re.I
)


def add_site(
    theme: Theme, url: str, depth: int = 0, max_pages: int = MAX_CRAWLED_PAGES, progress: OnProgress | None = None
) -> Added:
    """Follow links `depth` times, nearest pages first, on the same site only and where its robots.txt allows."""
    if not 0 <= depth <= MAX_CRAWL_DEPTH:
        raise DocumentError(f"A depth of {depth} is outside the limit. Choose from 0 to {MAX_CRAWL_DEPTH}.")
    if not 1 <= max_pages <= MAX_CRAWLED_PAGES:
        raise DocumentError(f"{max_pages} pages is outside the limit. Choose from 1 to {MAX_CRAWLED_PAGES:,}.")
    added = Added()
    queue, seen, digests = deque([(url.partition("#")[0], 0)]), {url.partition("#")[0]}, set()
    site, robots, done = None, None, 0
    while queue and done < max_pages:
        address, level = queue.popleft()
        done += 1
        try:
            page = fetch(address, typed_origin=url, max_bytes=MAX_PAGE_BYTES, timeout=60)
            # The address typed may redirect to the site's real one. Later redirects may not leave it.
            site = site or origin_of(page.url)
            digest = hashlib.sha256(page.content).digest()
            if origin_of(page.url) == site and digest not in digests:
                digests.add(digest)
                seen.add(page.url)
                added.sources.append(_save(theme, page))
                if level < depth and _ending(page) == ".html":
                    robots = robots or _robots(page.url, url)
                    for link in _links(page, site):
                        if link not in seen and robots.can_fetch(user_agent(), link):
                            seen.add(link)
                            queue.append((link, level + 1))
        except (FetchError, DocumentError) as error:
            added.problems[redact(address)] = str(error)
        if progress:
            progress(Progress("fetching", done, min(done + len(queue), max_pages), redact(address)))
    if queue:
        added.problems[redact(url)] = (
            f"The crawl stopped at its limit of {max_pages:,} pages, with {len(queue):,} left. Add the site in parts."
        )
    return added


def _robots(page_url: str, typed: str) -> RobotFileParser:
    rules, lines = RobotFileParser(), []
    with suppress(FetchError):
        lines = decode_text(fetch(urljoin(page_url, "/robots.txt"), typed_origin=typed).content).splitlines()
    rules.parse(lines)
    return rules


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
    address = re.sub(r"(?<=://)[^/@]*@", "", page.url, count=1)
    write_atomically(origin_file(theme.writable_dir / "documents" / source), redact(address))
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
