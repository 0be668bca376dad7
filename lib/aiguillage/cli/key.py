import click

from aiguillage.cli._accounts import accounts, revoke, show, themes_option
from aiguillage.cli._options import aside
from aiguillage.theme import Theme


@click.group()
def command() -> None:
    """Add or revoke the keys with which programs use /v1 and /mcp."""


command.add_command(revoke)


@command.command()
@click.argument("name")
@themes_option(required=True)
def add(name: str, themes: list[Theme]) -> None:
    """Make a key, and print it."""
    click.echo(accounts().add_key(name, themes))
    aside("Copy it now: only its hash is kept.")


@command.command("list")
def list_all() -> None:
    """Show each key's name and themes."""
    show("key")
