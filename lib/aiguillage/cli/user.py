import sys

import click

from aiguillage.cli._accounts import accounts, revoke, show, themes_option
from aiguillage.theme import Theme


@click.group()
def command() -> None:
    """Add, change or revoke the people who may use the chat of `serve`."""


command.add_command(revoke)


@command.command()
@click.argument("name")
@themes_option(required=True)
@click.option("--approve", is_flag=True, help="They may approve the calls that their own questions lead to.")
@click.option("--oidc", is_flag=True, help="No password: NAME is their e-mail address at the provider.")
def add(name: str, themes: list[Theme], approve: bool, oidc: bool) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    accounts().check_free(name)
    accounts().add_person(name, themes, None if oidc else _password(), may_approve=approve)
    click.echo(f"{name} may use {', '.join(theme.name for theme in themes)}.")


@command.command("set")
@click.argument("name")
@themes_option(required=False)
@click.option("--approve/--no-approve", default=None, help="Whether they may approve a call.")
@click.option("--password", is_flag=True, help="Ask for a new one, and sign them out everywhere.")
@click.option("--restore", is_flag=True, help="Undo a revocation.")
def change(name: str, themes: list[Theme], approve: bool | None, password: bool, restore: bool) -> None:
    """Change an account. The themes given replace those that it had."""
    if not (themes or password or restore or approve is not None):
        raise click.UsageError("Say what to change: --theme, --approve, --no-approve, --password or --restore.")
    accounts().get(name)
    if password:
        accounts().set_password(name, _password())
    if approve is not None:
        accounts().set_may_approve(name, approve)
    if restore:
        accounts().set_revoked(name, False)
    if themes:
        accounts().set_themes(name, themes)
    click.echo(f"{name} is changed.")


@command.command("list")
def list_all() -> None:
    """Show each account and its themes."""
    show("password", "oidc")


def _password() -> str:
    """Never an argument, which the shell's history and the list of processes would show."""
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
