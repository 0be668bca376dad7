"""What `user` and `key` share."""

from collections.abc import Callable
from typing import Any

import click

from aiguillage.cli._options import plain
from aiguillage.serve.accounts import Accounts, Kind
from aiguillage.settings import home_dir
from aiguillage.theme import Theme, load_theme


def accounts() -> Accounts:
    return Accounts(home_dir())


def themes_option(*, required: bool) -> Callable[[Any], Any]:
    def load(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> list[Theme]:
        return list(map(load_theme, names))

    hint = "A theme that it may use: a name or a folder. Repeat it for several."
    return click.option("--theme", "themes", multiple=True, required=required, callback=load, help=hint)


def show(*kinds: Kind) -> None:
    for account in accounts().all().values():
        if account.kind in kinds:
            notes = [account.kind, "may approve" * account.may_approve, "revoked" * account.revoked]
            click.echo(plain("\t".join([account.name, ", ".join(account.themes.values()), *filter(None, notes)])))


@click.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Shut it out, from its next request. Its runs are kept."""
    accounts().set_revoked(name, True)
    click.echo(f"{name} is revoked.")
