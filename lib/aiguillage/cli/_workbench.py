"""Starts the Streamlit app on loopback, behind the owner's token."""

import os
import sys
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import click
import streamlit as st
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from aiguillage.settings import OPENING_THEME, bundled_dir, home_dir
from aiguillage.system.owner_token import owner_token
from aiguillage.system.processes import free_port
from aiguillage.system.threads import in_thread
from aiguillage.system.token_gate import TokenGate
from aiguillage.theme import load_theme


def open_workbench(wanted_port: int, theme: str | None = None, *, browser: bool) -> None:
    if theme:
        os.environ[OPENING_THEME] = load_theme(theme).address
    port = free_port(*range(wanted_port, min(wanted_port + 20, 65536)))
    if port != wanted_port:
        click.echo(f"Port {wanted_port} is busy; using {port}.")
    link, token, gates = f"http://127.0.0.1:{port}/?token=", owner_token(home_dir()), []
    has_screen = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())

    def gate(app: ASGIApp) -> TokenGate:
        gates.append(TokenGate(app, home_dir(), open_path="/_stcore/health"))
        return gates[0]

    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        click.echo(f"The workbench is open. Keep its link to yourself.\nURL: {link}{token}")
        if browser and has_screen:
            in_thread(lambda: webbrowser.open(link + gates[0].single_use_token()), "browser")
        yield

    # Given as overrides: they win over the user's own Streamlit settings, and need no particular working folder.
    settings = tomllib.loads((bundled_dir() / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    settings["server"] |= {"port": port, "headless": True}
    settings["logger"] = {"hideWelcomeMessage": True}
    script = bundled_dir() / "app.py"
    sys.argv = [str(script)]  # Streamlit puts this one's folder first on the import path
    with suppress(KeyboardInterrupt):
        st.App(script, middleware=[Middleware(gate)], lifespan=announce).run(config=dict(_dotted(settings)))


def _dotted(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        yield from _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
