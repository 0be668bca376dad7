"""Options and output that several commands share."""

import json
import re
from typing import Any

import click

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
