import os

import click

from aiguillage.cli._options import aside
from aiguillage.errors import ModelUnavailable
from aiguillage.models import ollama_server, provision
from aiguillage.models.setup import start_setup


@click.group()
def command() -> None:
    """Set up, list or stop the local model."""


@command.command()
@click.argument("name", required=False)
def setup(name: str | None) -> None:
    """Fetch a model now: NAME, else AIGUILLAGE_MODEL, else the default. An interrupted set-up resumes."""
    wanted = name or os.environ.get("AIGUILLAGE_MODEL", "").strip() or None
    if provision.find_model(wanted) is None:
        attempt, told = start_setup(wanted), ""
        while not attempt.done.wait(1):
            if attempt.describe() != told:
                aside(told := attempt.describe())
        if attempt.error:
            raise ModelUnavailable(attempt.error)
    if endpoint := provision.find_model(wanted):
        click.echo(f"{endpoint.model} is ready at {endpoint.url}")


@command.command("list")
def list_all() -> None:
    """Show the running server and its chat models."""
    url = provision.openai_url() or ollama_server.running_url()
    click.echo("\n".join([f"Server: {url}", *provision.installed_models()]) if url else "No model server is running.")


@command.command()
def stop() -> None:
    """Stop the Ollama that Aiguillage started. Any other is left alone."""
    click.echo("Stopped." if ollama_server.stop_server() else "Aiguillage has no Ollama running.")
