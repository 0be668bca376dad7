"""What services and MCP servers take from the machine: secrets in variables, and programs to start."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from aiguillage.errors import ToolError
from aiguillage.system.redaction import register_secret
from aiguillage.theme.connections import VARIABLE


def secret(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise ToolError(
            "The environment variable {variable} is not set. Set it, then start Aiguillage again.", variable=variable
        )
    return register_secret(value)


def with_secrets(template: str, encode: Callable[[str], str] = str) -> str:
    """The text with each ${VARIABLE} filled in."""
    return VARIABLE.sub(lambda match: encode(secret(match[1])), template)


def all_with_secrets(templates: Mapping[str, str]) -> dict[str, str]:
    return {name: with_secrets(template) for name, template in templates.items()}


def command_line(command: Sequence[str], folder: Path) -> list[str]:
    """`python` is this interpreter, which has the MCP SDK; a program given by a relative path is the theme's."""
    program, *arguments = map(with_secrets, command)
    if program in ("python", "python3"):
        program = sys.executable
    elif Path(program).name != program:
        program = str(folder / Path(program).expanduser())
    return [program, *arguments]
