import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from aiguillage.cli._options import plain
from aiguillage.theme import create_theme, list_themes, load_theme

if TYPE_CHECKING:
    from aiguillage.tables import Table
    from aiguillage.tables.exports import Use


@click.group()
def command() -> None:
    """List, create, check or reset themes, describe their tables and combine their exports."""


@command.command("list")
def list_all() -> None:
    """Show each theme and its folder."""
    for name in list_themes():
        click.echo(f"{name}\t{load_theme(name).folder}")


@command.command()
@click.argument("name")
@click.option("--title", default="")
def new(name: str, title: str) -> None:
    """Create an empty theme in your home folder."""
    click.echo(f"Created {create_theme(name, title).folder}")


@command.command()
@click.argument("name", required=False)
@click.option("--theme", default="general", help="The same as NAME.")
def check(name: str | None, theme: str) -> None:
    """Check a theme's files, and run each plan's own sentences against all plans."""
    from aiguillage.engine import ChatEngine
    from aiguillage.lab.diagnosis import theme_problems

    engine = ChatEngine(name or theme)
    if problems := theme_problems(engine):
        click.echo(plain("\n".join(problems)))
        sys.exit(1)
    click.echo(f"{engine.theme.name}: {len(engine.plans.plans)} plans, no fault and no conflict.")


@command.command()
@click.argument("name")
@click.option("--use", type=click.Choice(["newest", "all", "separate"]), help="The newest, their sum, or each apart.")
@click.option("--table", help="One of the files, when there are several sets of them.")
@click.option("--as", "stable_name", help="The name of the table that they make.")
def exports(name: str, use: "Use | None", table: str | None, stable_name: str | None) -> None:
    """List the tables that have the same columns, or say how they go together."""
    from aiguillage.tables import Tables
    from aiguillage.tables.settling import settle

    tables = Tables(theme := load_theme(name))
    found = [*tables.families(), *tables.exports()]
    if table:
        named = tables.get(table).name
        found = [it for it in found if named in (it.name, *(one.name for one in it.tables))]
    meant = [family for family in found if not family.use] or found
    if use and len(meant) == 1:
        click.echo(plain(f"Saved in tables.yaml, as '{settle(theme, meant[0], use, stable_name)}'."))
        return
    for family in found:
        files = (one.name + " (older: not used)" * (one in family.replaced) for one in family.tables)
        click.echo(plain(f"{family.name} ({family.use or 'waiting'}): {', '.join(files)}"))
    if not found:
        click.echo("No tables have the same columns.")
    elif use:
        raise click.UsageError("There are several sets of files. Name one of their files with --table.")


@command.command()
@click.argument("name")
@click.argument("table")
@click.option("--about", help="What it lists, and what one row is.")
@click.option("--column", nargs=2, multiple=True, metavar="COLUMN MEANING")
@click.option("--unit", nargs=2, multiple=True, metavar="COLUMN UNIT")
@click.option("--code", nargs=3, multiple=True, metavar="COLUMN CELL MEANING")
@click.option("--hide", multiple=True, metavar="COLUMN", help="Keep it from the model.")
@click.option("--show", multiple=True, metavar="COLUMN")
@click.option("--usually", nargs=2, multiple=True, metavar="COLUMN CELL", help="A filter that holds by default.")
@click.option("--measure", nargs=2, multiple=True, metavar="NAME SQL")
@click.option("--year-starts", type=click.IntRange(1, 12), help="The first month of a financial year.")
@click.option("--accept", is_flag=True, help="Take the suggestions that it lists.")
def describe(name: str, table: str, accept: bool, **said: Any) -> None:
    """Add to a table's notes; "" removes one. With no option, show them, with samples and suggestions."""
    from aiguillage.learning.table_notes import suggested_notes
    from aiguillage.tables import Tables
    from aiguillage.tables.notes import editing
    from aiguillage.tables.notes.suggesting import as_notes

    one = Tables(theme := load_theme(name)).get(table)
    if not accept and all(value in (None, ()) for value in said.values()):
        lines = [
            f"Suggested by {it.source}: {it.column or one.name}: {it.wording}" for it in suggested_notes(theme, one)
        ]
        click.echo(plain("\n".join([*_described(one), *lines])))
        return
    given: dict[str, Any] = as_notes(suggested_notes(theme, one) if accept else []) | {"usually": {}}
    for part, option in (("means", "column"), ("unit", "unit")):
        for column, text in said[option]:
            given["columns"].setdefault(column, {})[part] = text
    for column, cell, means in said["code"]:
        given["columns"].setdefault(column, {}).setdefault("codes", {})[cell] = means
    for column, cell in said["usually"]:
        given["usually"].setdefault(column, []).extend(filter(None, [cell]))
    given |= {key: said[key] for key in ("about", "year_starts") if said[key] is not None}
    hidden = dict.fromkeys(said["hide"], True) | dict.fromkeys(said["show"], False)
    editing.describe(theme, table, hidden=hidden, measures=dict(said["measure"]), **given)
    click.echo("Saved in tables.yaml.")


def _described(table: "Table") -> Iterator[str]:
    yield f"{table.name}: {table.about or 'not described yet'}"
    for name, column in table.schema.items():
        notes = [column.meaning, column.unit, *(f"{cell} = {means}" for cell, means in column.codes)]
        notes += [*(f"usually {cell}" for cell in table.usually.get(name, ())), "hidden" * (name in table.hidden)]
        yield f"  {name} [{table.samples(column)}] {'; '.join(filter(None, notes))}".rstrip()
    yield from (f"  {name} = {sql}" for name, sql in table.named_measures.items())


@command.command()
@click.argument("name")
@click.confirmation_option(prompt="Drop every edit and file that you added to this theme?")
def reset(name: str) -> None:
    """Drop your edits to a bundled theme."""
    load_theme(name).reset()
    click.echo(f"{name} is as shipped.")
