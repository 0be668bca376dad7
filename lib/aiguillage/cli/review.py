"""`aiguillage review`: what went wrong or may have, and where."""

import json
from dataclasses import asdict

import click

from aiguillage.cli._console import echo_json
from aiguillage.cli._options import aside, json_option, plain, theme_option
from aiguillage.engine import ChatEngine
from aiguillage.lab.failures import STAGES, find_failure
from aiguillage.language.text import shorten
from aiguillage.learning.review import ReviewItem, dismiss, put_back, review_queue


@click.command("review")
@theme_option
@click.option("--most", type=click.IntRange(1), default=10, show_default=True, help="How many groups to show.")
@click.option("--dismiss", "dismissed", multiple=True, metavar="RUN", help="Take this run's group out. Repeatable.")
@click.option("--put-back", "back", multiple=True, metavar="RUN", help="Undo --dismiss. Repeatable.")
@json_option
def command(theme: str, most: int, dismissed: tuple[str, ...], back: tuple[str, ...], as_json: bool) -> None:
    """List the review queue, most frequent first. `aiguillage teach` has the cures."""
    engine = ChatEngine(theme)
    for move, given in ((dismiss, dismissed), (put_back, back)):
        for run_id in (engine.get_run(one).id for one in given):
            groups = review_queue(engine.theme, dismissed=move is put_back)
            move(engine.theme, next((group.run_ids for group in groups if run_id in group.run_ids), []))
    groups = review_queue(engine.theme)[:most]
    rows = [{**asdict(group.lead), "count": len(group.items), "stage": _stage(engine, group.lead)} for group in groups]
    if as_json:
        return echo_json(json.dumps(rows, ensure_ascii=False, indent=2))
    for row in rows:
        found = ", ".join(filter(None, [row["reason"].replace("_", " "), STAGES.get(row["stage"]), row["why"]]))
        said = {"answer": row["answer"], "correction": row["correction"], "run": row["run_id"]}
        lines = [f"{name}: {shorten(' '.join(text.split()), 200)}" for name, text in said.items() if text]
        click.echo(plain("\n    ".join([f"{row['count']} × {row['question']}", found, *lines])))
    return None if rows else aside("Nothing to review.")


def _stage(engine: ChatEngine, item: ReviewItem) -> str | None:
    if item.reason in ("withheld", "needs_approval", "picked"):
        return None
    return find_failure(engine, item.run_id, item.correction).stage
