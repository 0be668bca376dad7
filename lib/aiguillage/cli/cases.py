"""`aiguillage cases`: draft cases, and review the drafts."""

import click

from aiguillage.cli._options import aside, plain, theme_option
from aiguillage.engine import ChatEngine
from aiguillage.lab.cases import review_cases, theme_cases
from aiguillage.lab.drafting import draft_cases
from aiguillage.language.text import as_json
from aiguillage.theme import Theme, load_theme


@click.group()
def command() -> None:
    """Draft cases from a theme's documents and tables, and review them."""


@command.command()
@theme_option
@click.option("--number", type=click.IntRange(1), default=12, show_default=True)
@click.option("--model", help="The model that writes them. A stronger one writes better.")
def draft(theme: str, number: int, model: str | None) -> None:
    """Add model-labelled cases to cases.yaml."""
    engine = ChatEngine(theme, model)
    drafted = draft_cases(engine, number, report=lambda done: aside(f"{done}/{number}"))
    _list_drafts(engine.theme)
    aside(f"{len(drafted)} drafted. Vouch for them with: aiguillage cases review --keep NAME --drop NAME")


@command.command()
@theme_option
@click.option("--keep", multiple=True, metavar="NAME", help="Vouch for this case. Repeatable.")
@click.option("--drop", multiple=True, metavar="NAME", help="Delete this case. Repeatable.")
def review(theme: str, keep: tuple[str, ...], drop: tuple[str, ...]) -> None:
    """Keep or delete drafted cases, and list those that are left."""
    if keep or drop:
        review_cases(load_theme(theme), keep, drop)
    _list_drafts(load_theme(theme))


def _list_drafts(theme: Theme) -> None:
    for case in theme_cases(theme):
        if case.model_labelled:
            click.echo(plain(f"{case.name}  {case.question}\n          {as_json(case.expectations)}"))
