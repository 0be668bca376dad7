"""`aiguillage teach`: the glossary, and approved answers and queries."""

import sys

import click

from aiguillage.cli._options import aside, plain, theme_option
from aiguillage.engine import ChatEngine
from aiguillage.lab.cures import Cure, cure, renew, withdraw
from aiguillage.learning.vocabulary import present_meaning, undefine
from aiguillage.theme import load_theme

_answer_option = click.option("--answer", help="The right answer.")
_source_option = click.option("--source", default="", help="The document that holds it. By default it is searched for.")


@click.group()
def command() -> None:
    """Teach a theme its words, and the answers that you vouch for."""


@command.command()
@click.argument("term")
@click.argument("meaning", default="")
@theme_option
@click.option("--table", default="", help="With --column or --where, in place of a meaning.")
@click.option("--column", default="", help="The column that the term stands for.")
@click.option(
    "--where", "tests", multiple=True, metavar="COLUMN=VALUE", help="The rows that it stands for. Repeatable."
)
@click.option("--remove", is_flag=True, help="Take the term out of the glossary.")
def term(term: str, meaning: str, theme: str, table: str, column: str, tests: tuple[str, ...], remove: bool) -> None:
    """Add a term to the glossary: `teach term bip télécommande`."""
    where: dict[str, list[str]] = {}
    for name, sign, value in (test.partition("=") for test in tests):
        if not (sign and name.strip() and value.strip()):
            raise click.BadParameter("Write it like Statut=Réglée.", param_hint="--where")
        where.setdefault(name.strip(), []).append(value.strip())
    if remove:
        undefine(load_theme(theme), term)
    else:
        engine = ChatEngine(theme)
        if (old := present_meaning(engine.theme, term)) and sys.stdin.isatty():
            click.confirm(plain(f"The glossary has {old}. Replace it?"), abort=True)
        engine.define(term, meaning, table=table, column=column, where=where)
        if old:
            aside(f"It replaces {old}.")
    click.echo("Saved in glossary.yaml.")


@command.command("run")
@click.argument("run_id", metavar="RUN")
@theme_option
@_answer_option
@_source_option
@click.option("--query", help="The right SELECT, for a question on the tables.")
def cure_run(run_id: str, theme: str, answer: str | None, source: str, query: str | None) -> None:
    """Approve or correct a run, ask its question again, and keep it as a case."""
    _show(cure(ChatEngine(theme), run_id, answer, source, query=query))


@command.command("renew")
@click.argument("question")
@theme_option
@_answer_option
@_source_option
def renew_answer(question: str, theme: str, answer: str | None, source: str) -> None:
    """Approve a withheld answer again, or the one that replaces it."""
    _show(renew(ChatEngine(theme), question, answer or "", source))


@command.command("withdraw")
@click.argument("question")
@theme_option
def withdraw_answer(question: str, theme: str) -> None:
    """Remove what was approved for a question."""
    withdraw(load_theme(theme), question)
    click.echo("Removed from approved.yaml.")


def _show(cured: Cure) -> None:
    aside(cured.message)
    click.echo(plain(cured.run.answer))
    if cured.state == "not_cured":
        raise SystemExit(1)
    is_cured = cured.state == "cured"
    aside("Saved in cases.yaml." if is_cured else f"If that is right, approve it: aiguillage teach run {cured.run.id}")
