import os
import tempfile
from collections import Counter
from pathlib import Path

import click

from aiguillage.cli._options import aside, plain, show_finding
from aiguillage.errors import ModelUnavailable
from aiguillage.models import ollama_server, provision
from aiguillage.models.builtin import client
from aiguillage.models.engines import engine_for, openai_url
from aiguillage.models.setup import start_setup


@click.group()
def command() -> None:
    """Set up, check, list or stop the local model."""


@command.command()
@click.argument("name", required=False)
@click.option("--builtin", is_flag=True, help="For the built-in engine, even if the model is already in an Ollama.")
def setup(name: str | None, builtin: bool) -> None:
    """Fetch a model now: NAME, else AIGUILLAGE_MODEL, else the default. An interrupted set-up resumes."""
    named = name or os.environ.get("AIGUILLAGE_MODEL", "").strip() or None
    _set_up(named, builtin=builtin)
    if endpoint := (provision.builtin_endpoint if builtin else provision.find_model)(named):
        place = "in the built-in engine" if endpoint.server == "builtin" else f"at {endpoint.url}"
        click.echo(f"{endpoint.model} is ready {place}")


@command.command()
@click.argument("name", required=False)
@click.option("--cases", "most", type=click.IntRange(min=0), help="Ask only so many of the cases.")
def check(name: str | None, most: int | None) -> None:
    """Measure a model on its server: speed, what is supported, and about twenty bundled cases. It takes minutes."""
    from aiguillage.lab.model_check import abilities, bundled_engine, cases_of, try_cases

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        engine = bundled_engine(name, Path(home))
        _set_up(engine.assistant.model)
        for finding in abilities(engine):
            show_finding(finding)
        cases, counts, seconds = cases_of(engine)[:most] if most != 0 else [], Counter[str](), 0.0
        for number, (case, run, verdict) in enumerate(try_cases(engine, cases), 1):
            counts[verdict] += 1
            seconds += run.cost.model_seconds
            given = f" → {' '.join(run.answer.split())[:100]}" if verdict == "wrong" else ""
            aside(plain(f"{number:>2}/{len(cases)} {verdict:<9} {case.question}{given}"))
    if cases:
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("right", "abstained", "wrong"))
        click.echo(f"Of {len(cases)} cases: {tally}; {seconds / len(cases):.1f} model seconds each.")


@command.command("list")
def list_all() -> None:
    """Show the server in use and the chat models that are ready."""
    engine = engine_for(None)
    url = {"builtin": "built-in", "openai": openai_url()}.get(engine) or ollama_server.running_url()
    click.echo("\n".join([f"Server: {url}", *provision.installed_models()]) if url else "No model server is running.")


@command.command()
def stop() -> None:
    """Stop the built-in engine, and the Ollama that Aiguillage started. Any other is left alone."""
    stopped = [server.stop() for server in (client.process(), ollama_server.managed())]
    click.echo("Stopped." if any(stopped) else "Aiguillage has no model server running.")


def _set_up(wanted: str | None, *, builtin: bool = False) -> None:
    if not builtin and provision.find_model(wanted):
        return
    attempt, told = start_setup(wanted, builtin=builtin), ""
    while not attempt.done.wait(1):
        if attempt.describe() != told:
            aside(told := attempt.describe())
    if attempt.error:
        raise ModelUnavailable(attempt.error)
