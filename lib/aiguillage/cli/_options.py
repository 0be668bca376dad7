"""Options and output that several commands share."""

import json
import re
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from aiguillage.lab.diagnosis import Finding

theme_option = click.option("--theme", default="general", show_default=True, help="A theme's name or folder.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def plain(text: str) -> str:
    """Text from a model or a document may not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def aside(text: str) -> None:
    click.secho(plain(text), dim=True, err=True)


def parse_arguments(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise click.BadParameter("""Give the arguments as a JSON object, such as '{"amount": 100}'.""")
    return arguments


def show_finding(finding: "Finding") -> None:
    colour = {"ok": "green", "note": "yellow", "fault": "red"}[finding.state]
    click.secho(f"{finding.state:<6}", fg=colour, nl=False)
    click.echo(plain(f"{finding.part}: {finding.detail}"))
