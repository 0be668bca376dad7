"""Shows a run in a terminal: the answer on standard output, the steps and the cost beside it."""

import json
import sys

import click

from aiguillage.cli._console import echo_json
from aiguillage.cli._options import aside, parse_arguments, plain
from aiguillage.engine import ChatEngine
from aiguillage.language.text import shorten
from aiguillage.runs.events import Event, ModelWorking, Notice, Routed, Table, Thought, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tools.observations import passages_in


class Terminal:
    def __init__(self, engine: ChatEngine, *, as_json: bool) -> None:
        self.engine, self.as_json = engine, as_json

    def show_event(self, event: Event) -> None:
        if isinstance(event, Notice):
            aside(event.text)
        elif self.as_json:
            return
        elif isinstance(event, Routed):
            aside(f"→ {event.route.kind}{f' ({event.route.plan})' if event.route.plan else ''}: {event.route.reason}")
            if event.route.query:
                aside(f"Read as: {event.route.query}")
        elif isinstance(event, Thought):
            aside(f"· {event.text}")
        elif isinstance(event, ModelWorking):
            left = round(event.seconds_left or 0)
            aside(f"· The model is {event.stage}…{f' About {left} s left.' if left else ''}")
        elif isinstance(event, ToolFinished) and (passages := passages_in(event.result)):
            best = " ".join((passages[0].excerpt or passages[0].text).split())
            aside(f"· {event.tool}: the best passage is in {passages[0].source}\n  > {shorten(best, 400)}")
        elif isinstance(event, ToolFinished):
            outcome = event.error or shorten(json.dumps(event.result, ensure_ascii=False), 160)
            aside(f"· {event.tool}({shorten(json.dumps(event.arguments, ensure_ascii=False), 160)}) = {outcome}")

    def conclude(self, run: Run) -> None:
        """Ask for each approval and for a choice if someone is there, then print the result. An error exits with 1."""
        while run.pending and self._can_ask:
            run = self._decide(run)
        if run.choices and self._can_ask:
            run = self._choose(run)
        if self.as_json:
            echo_json(run.model_dump_json(indent=2))
        else:
            if not (run.choices and self._can_ask):  # they were shown at the prompt
                click.echo(plain(run.answer))
            self._print_details(run)
        if run.stop == "error":
            sys.exit(1)

    @property
    def _can_ask(self) -> bool:
        return not self.as_json and sys.stdin.isatty()

    def _choose(self, run: Run) -> Run:
        click.echo(plain(run.answer))
        numbers = click.Choice([*map(str, range(1, len(run.choices) + 1)), "none"])
        number = click.prompt("Your choice", type=numbers, default="none")
        return run if number == "none" else self.engine.resume(run.id, choice=int(number) - 1)

    def _decide(self, run: Run) -> Run:
        click.echo(plain(run.answer))
        choice = click.prompt("Your decision", type=click.Choice(["approve", "edit", "refuse"]))
        arguments = (
            click.prompt("Arguments to change, as JSON", value_proc=parse_arguments) if choice == "edit" else None
        )
        reason = click.prompt("Reason", default="") if choice == "refuse" else ""
        return self.engine.resume(run.id, choice != "refuse", arguments, reason, on_event=self.show_event)

    def _print_details(self, run: Run) -> None:
        for given in run.inputs:
            click.echo(plain(f"  {given.figure} · {given.origin()}"))
        for table in (display for display in run.displays if isinstance(display, Table) and display.rows):
            for cells in (list(table.rows[0]), *(list(row.values()) for row in table.rows)):
                click.echo(plain(" | ".join("" if cell is None else str(cell) for cell in cells)))
        for label, passages in (("Source", run.sources), ("Closest", run.closest)):
            for source in passages:
                place = f"p. {source.page}" if source.page else source.heading
                click.echo(plain(f"{label}: {', '.join(filter(None, [source.source, place, source.date]))}"))
                if quoted := source.support or (label == "Closest" and shorten(" ".join(source.text.split()), 300)):
                    click.echo(plain(f"  > {quoted}"))
                others = {"Amends": [source.amends] if source.amends else [], "Differs in": list(source.differing)}
                for relation, names in others.items():
                    if names:
                        click.echo(plain(f"  {relation}: {', '.join(names)}"))
        if run.unverified and run.stop != "not_found":
            click.secho(plain(f"Unverified: {'; '.join(run.unverified)}"), fg="yellow")
        if run.from_model_knowledge:
            click.secho("From the model's own knowledge: no document or tool supports it.", fg="yellow")
        resume = f"aiguillage resume {run.id} --theme '{self.engine.theme.folder}'"
        if run.pending:
            click.echo(f"Decide with: {resume} --approve (or --refuse)")
        if run.choices:
            click.echo(f"Take one with: {resume} --choice NUMBER")
        cost = run.cost
        aside(
            f"{run.route.kind} · {run.stop} · {cost.model_calls} model call{'' if cost.model_calls == 1 else 's'} · "
            f"{cost.prompt_tokens} + {cost.output_tokens} tokens · {cost.wall_seconds:.2f} s"
        )
