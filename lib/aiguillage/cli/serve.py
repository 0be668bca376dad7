import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aiguillage.cli._options import aside
from aiguillage.settings import PARALLEL, home_dir, number_setting

if TYPE_CHECKING:
    from aiguillage.serve.desk import Desk

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COUNT = click.IntRange(1)
# With Python's 5 ms, a direct answer waits that long behind each busy thread, every time it reads the store.
_THREAD_SWITCH_SECONDS = 0.0005


@click.command()
@click.option("--theme", "names", multiple=True, help="A name or folder; repeat it. Default: those given to accounts.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs an account or a key, and TLS.")
@click.option("--port", type=click.IntRange(1, 65535), default=8600, show_default=True)
@click.option("--stdio", is_flag=True, help="Speak MCP on standard input and output, and listen on no port.")
@click.option("--open", "is_open", is_flag=True, help="With no account, ask this machine's users for no key.")
@click.option("--tls-cert", type=_FILE, help="A PEM certificate, for HTTPS.")
@click.option("--tls-key", type=_FILE, help="Its private key.")
@click.option("--behind-tls-proxy", is_flag=True, help="A proxy in front provides HTTPS.")
@click.option("--oidc", type=_FILE, help="A Streamlit secrets.toml, whose [auth] section names the provider.")
@click.option("--parallel", type=_COUNT, help=f"Model calls at once. Default: {PARALLEL}, or the engine's.")
@click.option("--per-minute", type=_COUNT, default=120, show_default=True, help="Questions, for each account or key.")
@click.option("--each-at-once", type=_COUNT, default=8, show_default=True, help="Questions under way, for each.")
@click.option("--all-at-once", type=_COUNT, default=64, show_default=True, help="Questions under way, in all.")
@click.option("--keep-days", type=_COUNT, help="Delete these themes' runs once they are this old, yours included.")
def command(
    names: tuple[str, ...],
    host: str,
    port: int,
    stdio: bool,
    is_open: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    behind_tls_proxy: bool,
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
    from aiguillage.theme.places import folder_of

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    if stdio and (tls_cert or oidc or keep_days):
        raise click.UsageError("--stdio serves one program of yours: leave out --tls-cert, --oidc and --keep-days.")
    is_local = is_this_machine(host)
    if is_open and (behind_tls_proxy or not is_local):
        raise click.UsageError("--open would let anyone in from beyond this machine. Leave it out.")
    if not (is_local or tls_cert or behind_tls_proxy):
        raise click.UsageError(
            f"On '{host}' without TLS, passwords, keys and answers would cross the network in clear. "
            "Give --tls-cert and --tls-key, or --behind-tls-proxy if a proxy provides it."
        )
    os.environ[PARALLEL] = str(parallel or int(number_setting(PARALLEL, 0)) or "")
    accounts = Accounts(home_dir())
    granted = [theme for one in accounts.all().values() if not one.revoked for theme in one.themes.items()]
    given = [str(folder_of(key, home_dir()) or name) for key, name in granted]  # it may have moved since
    themes = [load_theme(name) for name in dict.fromkeys(names or given or ["general"])]
    desk = Desk(themes, Limits(**limits), until_accounts="open" if is_open else "key" if is_local else "shut")
    if stdio:
        _say_what_is_published(desk)
        asyncio.run(serve_over_stdio(desk))
        return
    app = build_app(
        desk, provider=Provider(oidc) if oidc else None, keep_days=keep_days, behind_tls_proxy=behind_tls_proxy
    )
    server = web_server(app, tls_cert, tls_key)
    with listen(host, port, accounts) as listener:
        _say_what_is_published(desk)
        desk.prepare()
        address = f"{'https' if tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
        key = desk.first_key
        click.echo(f"Chat: {address}/{key and f'?token={key}'}\nOpenAI-compatible: {address}/v1\nMCP: {address}/mcp")
        if key:
            click.echo(f"Key: {key}")
            aside("It works until you make a first account or key, with `aiguillage user add` or `key add`.")
        elif desk.is_open:
            aside("Every user of this machine is let in as you, with no key.")
        elif is_open:
            aside("--open has no effect, since there are accounts or keys.")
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
