import click

from aiguillage.cli._options import json_option, parse_arguments, theme_option
from aiguillage.cli._terminal import Terminal
from aiguillage.engine import ChatEngine


@click.command()
@click.argument("run_id")
@theme_option
@click.option("--approve/--refuse", required=True, default=None)
@click.option("--arguments", default="{}", help="Arguments to change, as a JSON object.")
@click.option("--reason", default="", help="Why you refuse; the agent reads it.")
@json_option
def command(run_id: str, theme: str, approve: bool | None, arguments: str, reason: str, as_json: bool) -> None:
    """Approve or refuse the call that a run is waiting for."""
    if approve is None:
        raise click.UsageError("Say --approve or --refuse.")
    terminal = Terminal(ChatEngine(theme), as_json=as_json)
    run = terminal.engine.resume(run_id, approve, parse_arguments(arguments), reason, on_event=terminal.show_event)
    terminal.conclude(run)
