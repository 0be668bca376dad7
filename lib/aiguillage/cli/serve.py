import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aiguillage.cli._options import aside
from aiguillage.settings import PARALLEL, calls_at_once, home_dir

if TYPE_CHECKING:
    from aiguillage.serve.desk import Desk

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COUNT = click.IntRange(1)
# With Python's 5 ms, a direct answer waits that long behind each busy thread, every time it reads the store.
_THREAD_SWITCH_SECONDS = 0.0005


@click.command()
@click.option("--theme", "names", multiple=True, help="A name or folder; repeat it. Default: those given to accounts.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs an account or a key.")
@click.option("--port", type=click.IntRange(1, 65535), default=8600, show_default=True)
@click.option("--stdio", is_flag=True, help="Speak MCP on standard input and output, and listen on no port.")
@click.option("--tls-cert", type=_FILE, help="A PEM certificate, for HTTPS.")
@click.option("--tls-key", type=_FILE, help="Its private key.")
@click.option("--oidc", type=_FILE, help="A Streamlit secrets.toml, whose [auth] section names the provider.")
@click.option("--parallel", type=_COUNT, help=f"Model calls at once. Default: {PARALLEL}, or 1.")
@click.option("--per-minute", type=_COUNT, default=120, show_default=True, help="Questions, for each account or key.")
@click.option("--each-at-once", type=_COUNT, default=8, show_default=True, help="Questions under way, for each.")
@click.option("--all-at-once", type=_COUNT, default=64, show_default=True, help="Questions under way, in all.")
@click.option("--keep-days", type=_COUNT, help="Delete these themes' runs once they are this old, yours included.")
def command(
    names: tuple[str, ...],
    host: str,
    port: int,
    stdio: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    oidc: Path | None,
    parallel: int | None,
    keep_days: int | None,
    **limits: int,
) -> None:
    """Serve the published assistant: a chat, an OpenAI-compatible endpoint and an MCP server."""
    from aiguillage.serve.accounts import Accounts
    from aiguillage.serve.app import build_app
    from aiguillage.serve.chat.oidc import Provider
    from aiguillage.serve.desk import Desk
    from aiguillage.serve.limits import Limits
    from aiguillage.serve.listening import is_this_machine, listen, web_server
    from aiguillage.serve.mcp_server import serve_over_stdio
    from aiguillage.theme import load_theme

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    if stdio and (tls_cert or oidc or keep_days):
        raise click.UsageError("--stdio serves one program of yours: leave out --tls-cert, --oidc and --keep-days.")
    os.environ[PARALLEL] = str(parallel or calls_at_once())
    accounts = Accounts(home_dir())
    given = [name for one in accounts.all().values() if not one.revoked for name in one.themes.values()]
    themes = [load_theme(name) for name in dict.fromkeys(names or given or ["general"])]
    desk = Desk(themes, Limits(**limits), on_loopback=is_this_machine(host))
    if stdio:
        _say_what_is_published(desk)
        asyncio.run(serve_over_stdio(desk))
        return
    app = build_app(desk, provider=Provider(oidc) if oidc else None, keep_days=keep_days)
    server = web_server(app, tls_cert, tls_key)
    with listen(host, port, accounts) as listener:
        _say_what_is_published(desk)
        desk.prepare()
        address = f"{'https' if tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
        click.echo(f"Chat: {address}/\nOpenAI-compatible: {address}/v1\nMCP: {address}/mcp")
        if desk.is_open:
            aside("There is no account yet, so this machine's users need no password or key.")
        if not (is_this_machine(host) or tls_cert):
            click.secho("Without TLS, passwords, keys and answers cross the network in clear.", fg="yellow", err=True)
        if keep_days:
            aside(f"Runs of these themes are deleted after {keep_days} days.")
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _say_what_is_published(desk: "Desk") -> None:
    from aiguillage.theme.publications import Publications, changed_files

    for theme in desk.themes.values():
        edited, current = changed_files(desk.engine(theme).theme, theme), Publications(theme).current()
        waiting = f" Not published yet: {', '.join(edited)}. See `aiguillage publish`." if edited else ""
        aside(f"{theme.name}: version {current and current.number}.{waiting}")
