"""Starts the Streamlit app on loopback."""

import os
import sys
import tomllib
from collections.abc import Iterator
from typing import Any

import click

from aiguillage.settings import OPENING_THEME, bundled_dir
from aiguillage.system.processes import free_port
from aiguillage.theme import load_theme


def open_workbench(wanted_port: int, theme: str | None = None, *, browser: bool) -> None:
    from streamlit.web import cli

    if theme:
        chosen = load_theme(theme)
        os.environ[OPENING_THEME] = chosen.name if chosen.key == chosen.name else str(chosen.folder)
    port = free_port(*range(wanted_port, min(wanted_port + 20, 65536)))
    if port != wanted_port:
        click.echo(f"Port {wanted_port} is busy; using {port}.")
    # Passed as flags: they win over the user's own Streamlit settings, and need no particular working folder.
    settings = tomllib.loads((bundled_dir() / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    has_screen = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    settings["server"] |= {"port": port, "headless": not (browser and has_screen)}
    cli.main(["run", str(bundled_dir() / "app.py"), *_flags(settings)], prog_name="streamlit")


def _flags(settings: dict[str, Any], prefix: str = "--") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        else:
            yield from (f"{prefix}{name}={item}" for item in (value if isinstance(value, list) else [value]))
