"""`aiguillage tabulate`: make a series of documents into a table, and correct it."""

import shlex
import sys
from collections.abc import Sequence

import click

from aiguillage.cli._options import plain
from aiguillage.cli.ingest import ProgressLine
from aiguillage.documents.series import editing
from aiguillage.documents.series.finding import not_tabulated
from aiguillage.documents.series.in_step import recipes_of
from aiguillage.documents.series.report import SeriesReport
from aiguillage.engine import ChatEngine
from aiguillage.language.text import markdown_table
from aiguillage.tables.recipes import as_pairs, from_pairs
from aiguillage.tracks.series.making import as_given, try_out


@click.command("tabulate")
@click.argument("theme")
@click.argument("name", required=False)
@click.option("--files", multiple=True, help="A folder, a file or a pattern such as 'INV-*.pdf', under documents/.")
@click.option(
    "--field",
    "fields",
    nargs=2,
    multiple=True,
    metavar="NAME KIND",
    help="text, number, date or list, with any meaning after a comma. lines.amount is a part of what repeats.",
)
@click.option("--try", "is_a_trial", is_flag=True, help="Show three rows and the time that the rest would take.")
@click.option("--set", "cells", nargs=3, multiple=True, metavar="FILE FIELD VALUE", help="Correct a cell.")
@click.option("--leave-out", multiple=True, metavar="FILE", help="Do not count this file.")
@click.option("--again", is_flag=True, help="Read every file again. Corrections stay.")
@click.option("--export", type=click.Path(dir_okay=False), help="Write the table to this CSV or XLSX file.")
@click.option("--remove", is_flag=True, help="Remove the table. The documents are not touched.")
def command(
    theme: str,
    name: str | None,
    files: tuple[str, ...],
    fields: tuple[tuple[str, str], ...],
    is_a_trial: bool,
    cells: tuple[tuple[str, str, str], ...],
    leave_out: tuple[str, ...],
    again: bool,
    export: str | None,
    remove: bool,
) -> None:
    """Make the table NAME, with a row for each document, or read its new files. With no NAME, list the series.

    With no --field, the model proposes them. Ctrl+C keeps what is read. The exit status is 1 if a file stays unread.
    """
    engine, progress = ChatEngine(theme), ProgressLine()
    if name is None:
        return _list(engine, theme)
    if remove:
        return editing.remove(engine.theme, name)
    if is_a_trial:
        return _try(engine, name, files, fields)
    corrections: dict[str, dict[str, str]] = {}
    for file, field, value in cells:
        corrections.setdefault(file, {})[field] = value
    try:
        report = engine.tabulate(
            name,
            files or None,
            from_pairs(fields) or None,
            corrections=corrections,
            left_out=leave_out,
            again=again,
            progress=progress,
        )
    finally:
        progress.clear()
    click.echo(plain(str(report)))
    if export:
        report.export(export)
    sys.exit(bool(report.unread))


def _list(engine: ChatEngine, theme: str) -> None:
    lines = [str(SeriesReport.of(editing.saved(engine.theme, name))) for name in recipes_of(engine.theme)]
    for one in not_tabulated(engine.theme):
        files = [word for file in one.files for word in ("--files", file)]
        trial = shlex.join(["aiguillage", "tabulate", theme, one.name, *files, "--try"])
        lines.append(f"{len(one.sources)} documents look like a series: {trial}")
    click.echo(plain("\n".join(lines) or "No series was noticed. Give a name, and its documents with --files."))


def _try(engine: ChatEngine, name: str, files: Sequence[str], fields: Sequence[tuple[str, str]]) -> None:
    series, tried = try_out(
        engine.assistant, as_given(engine.assistant, name, files or None, from_pairs(fields) or None)
    )
    for rows in SeriesReport.of(series).tables.values():
        cells = [["" if it is None else str(it) for it in row.values()] for row in rows if row["file"] in tried]
        click.echo(plain(markdown_table(list(rows[0]), cells)) + "\n" if cells else "", nl=bool(cells))
    if not fields:
        click.echo(plain("Fields: " + "; ".join(f"{field} = {kind}" for field, kind in as_pairs(series.recipe.fields))))
    click.echo(f"{len(series.unread)} files are left: about {series.minutes_left} min. Run it without --try to start.")
