"""How much one document or one crawl may hold. Past a limit, the refusal comes before the work."""

from aiguillage.errors import DocumentError
from aiguillage.messages import msg

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_TEXT_CHARACTERS = 60_000_000
MAX_PAGE_BYTES = 50 * MEGABYTE
MAX_CRAWLED_PAGES = 2000
MAX_CRAWL_DEPTH = 10


def check_file_size(size: int) -> None:
    _check(size, MAX_FILE_BYTES, msg("It weighs"))


def check_unpacked_size(size: int) -> None:
    _check(size, MAX_UNPACKED_BYTES, msg("Unpacked, it weighs at least"))


def check_text_size(characters: int) -> None:
    _check(characters, MAX_TEXT_CHARACTERS, msg("Its text weighs at least"))


def _check(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise DocumentError(
            "{what} {size} MB; the limit is {limit} MB. Split it.",
            what=what,
            size=f"{size / MEGABYTE:,.0f}",
            limit=f"{limit / MEGABYTE:,.0f}",
        )
