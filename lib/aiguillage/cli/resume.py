import click

from aiguillage.cli._options import json_option, parse_arguments, theme_option
from aiguillage.cli._terminal import Terminal
from aiguillage.engine import ChatEngine


@click.command()
@click.argument("run_id")
@theme_option
@click.option("--approve/--refuse", default=None)
@click.option("--arguments", default="{}", help="Arguments to change, as a JSON object.")
@click.option("--reason", default="", help="Why you refuse; the agent reads it.")
@click.option("--choice", type=click.IntRange(1), help="The number of the choice to take, as it is listed.")
@json_option
def command(
    run_id: str, theme: str, approve: bool | None, arguments: str, reason: str, choice: int | None, as_json: bool
) -> None:
    """Approve or refuse the call that a run is waiting for, or take one of its choices."""
    if (approve is None) == (choice is None):
        raise click.UsageError("Say --approve or --refuse, or else give --choice.")
    terminal = Terminal(ChatEngine(theme), as_json=as_json)
    engine = terminal.engine
    if choice is None:
        run = engine.resume(run_id, bool(approve), parse_arguments(arguments), reason, on_event=terminal.show_event)
    elif 0 < (offered := len(engine.get_run(run_id).choices)) < choice:
        raise click.BadParameter(f"give a number from 1 to {offered}.", param_hint="--choice")
    else:
        run = engine.resume(run_id, choice=choice - 1)
    terminal.conclude(run)
