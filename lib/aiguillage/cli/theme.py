import sys
from typing import TYPE_CHECKING

import click

from aiguillage.cli._options import plain
from aiguillage.theme import create_theme, list_themes, load_theme

if TYPE_CHECKING:
    from aiguillage.tables.exports import Use


@click.group()
def command() -> None:
    """List, create, check or reset themes, and combine their exports."""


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
@click.option("--table", help="One of the files, when several sets of them are waiting.")
@click.option("--as", "stable_name", help="The name of the table that they make.")
def exports(name: str, use: "Use | None", table: str | None, stable_name: str | None) -> None:
    """List the tables that have the same columns, or say once how they go together."""
    from aiguillage.tables import Tables
    from aiguillage.tables.exports import settle

    tables = Tables(theme := load_theme(name))
    waiting = [family for family in tables.families() if table is None or tables.get(table) in family.tables]
    if use and len(waiting) == 1:
        settle(theme, waiting[0], use, stable_name)
        click.echo(plain(f"Saved in tables.yaml, as '{stable_name or waiting[0].name}'."))
        return
    lines = [f"{family.name}: {', '.join(one.name for one in family.tables)}" for family in waiting]
    click.echo(plain("\n".join(lines) or "No tables with the same columns are waiting."))
    if use and waiting:
        raise click.UsageError("Several sets of files are waiting. Name one of their files with --table.")


@command.command()
@click.argument("name")
@click.confirmation_option(prompt="Drop every edit and file that you added to this theme?")
def reset(name: str) -> None:
    """Drop your edits to a bundled theme."""
    load_theme(name).reset()
    click.echo(f"{name} is as shipped.")
