"""`aiguillage route`: explain where a question would go."""

import json

import click

from aiguillage.cli._console import echo_json
from aiguillage.cli._options import json_option, theme_option
from aiguillage.engine import ChatEngine
from aiguillage.runs.events import Route

_TRACKS = {
    "direct": "no model call",
    "tool": "fixed steps, usually one model call",
    "react": "the agent's loop, two model calls or more",
}


@click.command("route")
@click.argument("question", nargs=-1, required=True)
@theme_option
@json_option
def command(question: tuple[str, ...], theme: str, as_json: bool) -> None:
    """Explain where a question would go. No tool runs."""
    route = ChatEngine(theme).detect_tool_and_plan(" ".join(question))
    if as_json:
        echo_json(route.model_dump_json(indent=2))
    else:
        click.echo(explain(route))


def explain(route: Route) -> str:
    rows = {
        "Track": f"{route.kind} ({_TRACKS[route.kind]})",
        "Plan": route.plan,
        "Stage": route.stage,
        "Reason": route.reason,
        "Score": None if route.score is None else f"{route.score:.2f}",
        "Runner-up": route.runner_up,
        "Nearest": ", ".join(f"{name} {score:.2f}" for name, score in route.scores.items()),
        "Slots": json.dumps(route.slots, ensure_ascii=False) if route.slots else None,
        "Documents": "retrieved before the first step" if route.retrieve_first else None,
    }
    return "\n".join(f"{label:<11}{value}" for label, value in rows.items() if value)
