import sys

import click

from aiguillage.cli._options import json_option, theme_option
from aiguillage.cli._terminal import Terminal
from aiguillage.engine import STRATEGIES, ChatEngine
from aiguillage.runs.events import Strategy
from aiguillage.system.files import decode_text


# A question may start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@theme_option
@click.option("--model", help="hf:OWNER/NAME, a model's folder, or a name of Ollama's.")
@click.option("--strategy", type=click.Choice(STRATEGIES), default="routed", show_default=True)
@click.option("--conversation", help="Any id: questions that share it can follow on from each other.")
@click.option(
    "--within", multiple=True, metavar="PATH", help="Answer from this file or folder alone. Repeat it for more."
)
@json_option
def command(
    words: tuple[str, ...],
    theme: str,
    model: str | None,
    strategy: Strategy,
    conversation: str | None,
    within: tuple[str, ...],
    as_json: bool,
) -> None:
    """Answer a question. Give - to read it from standard input."""
    if mistyped := [word for word in words if word.startswith("--") and word[2:3].isalpha()]:
        raise click.NoSuchOption(mistyped[0])
    question = decode_text(sys.stdin.buffer.read()) if words == ("-",) else " ".join(words)
    terminal = Terminal(ChatEngine(theme, model, strategy), as_json=as_json)
    terminal.conclude(terminal.engine.ask(question, conversation, within=within, on_event=terminal.show_event))
