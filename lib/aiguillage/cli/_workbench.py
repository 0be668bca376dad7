"""Starts the Streamlit app on loopback."""

import os
import socket
import sys
import tomllib
from collections.abc import Iterator
from typing import Any

import click

from aiguillage.settings import bundled_dir


def free_port(wanted: int) -> int:
    for port in (*range(wanted, min(wanted + 20, 65536)), 0):
        with socket.socket() as probe:
            if os.name != "nt":  # as the server does, so that a port just given up counts as free
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return probe.getsockname()[1]
    raise click.ClickException("No port is free on 127.0.0.1.")


def open_workbench(wanted_port: int, *, browser: bool) -> None:
    from streamlit.web import cli

    port = free_port(wanted_port)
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
