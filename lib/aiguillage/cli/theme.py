import sys

import click

from aiguillage.cli._options import plain
from aiguillage.theme import create_theme, list_themes, load_theme


@click.group()
def command() -> None:
    """List, create, check or reset themes."""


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
@click.confirmation_option(prompt="Drop every edit and file that you added to this theme?")
def reset(name: str) -> None:
    """Drop your edits to a bundled theme."""
    load_theme(name).reset()
    click.echo(f"{name} is as shipped.")
