"""`aiguillage ingest`: add files, folders and web pages to a theme, and bring its index up to date."""

import re
import sys
import time

import click

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.ingestion import Progress
from aiguillage.documents.limits import MAX_CRAWLED_PAGES
from aiguillage.language.text import shorten
from aiguillage.theme import load_theme


@click.command("ingest")
@click.argument("theme_name", metavar="THEME")
@click.argument("additions", metavar="[FILES, FOLDERS, URLS]...", nargs=-1)
@click.option("--depth", default=0, show_default=True, help="How many links to follow from each URL, on its site.")
@click.option("--max-pages", default=MAX_CRAWLED_PAGES, show_default=True, help="The most pages to fetch for a URL.")
@click.option("--rebuild", is_flag=True, help="Read and embed every document again.")
@click.option("--link", metavar="FOLDER", multiple=True, help="Read a folder where it lies, and follow its changes.")
@click.option(
    "--unlink", metavar="NAME", multiple=True, help="Stop reading a linked folder. Its files are not touched."
)
def command(
    theme_name: str,
    additions: tuple[str, ...],
    depth: int,
    max_pages: int,
    rebuild: bool,
    link: tuple[str, ...],
    unlink: tuple[str, ...],
) -> None:
    """Copy documents into THEME, and index what is new or changed.

    A file that cannot be read is named with its cause and the others go on; the exit status is then 1.
    """
    knowledge, progress = knowledge_base(load_theme(theme_name)), ProgressLine()
    for name in unlink:
        knowledge.unlink(name)
    for folder in link:
        knowledge.link(folder)
    urls = [addition for addition in additions if re.match(r"\w+://", addition)]
    try:
        refused = knowledge.add_paths([addition for addition in additions if addition not in urls], progress).problems
        for url in urls:
            crawled = knowledge.add_site(url, depth, max_pages, progress)
            refused |= crawled.problems
            progress.clear()
            for source in crawled.removed:
                click.echo(f"{source} is no longer on its site, and is now among the removed files.")
        report = knowledge.rebuild(progress) if rebuild else knowledge.ingest(progress)
    finally:
        progress.clear()
    report.problems |= refused
    click.echo(report)
    if report.problems:
        sys.exit(1)


class ProgressLine:
    """One line rewritten in place on a terminal; elsewhere, a new line every few seconds."""

    def __init__(self) -> None:
        self._in_place = sys.stderr.isatty()
        self._shown_at = self._width = 0
        self._stage = ""

    def __call__(self, progress: Progress) -> None:
        tick = int(time.monotonic() * (10 if self._in_place else 0.2))
        if (tick, progress.stage) == (self._shown_at, self._stage) and progress.done < progress.total:
            return
        self._shown_at, self._stage = tick, progress.stage
        line = shorten(f"{progress.stage.capitalize()} {progress.done:,}/{progress.total:,} {progress.name}", 78)
        click.echo(f"\r{line:<{self._width}}" if self._in_place else line.rstrip(), nl=not self._in_place, err=True)
        self._width = len(line)

    def clear(self) -> None:
        if self._in_place:
            click.echo(f"\r{'':<{self._width}}\r", nl=False, err=True)
