"""aiguillage login: sign in to an MCP server that uses OAuth."""

import webbrowser

import click

from aiguillage.cli._options import theme_option
from aiguillage.theme import load_theme
from aiguillage.tools.mcp_client import sign_in, sign_out


@click.command("login")
@click.argument("server")
@theme_option
@click.option("--forget", is_flag=True, help="Sign out, and delete the stored tokens.")
def command(server: str, theme: str, forget: bool) -> None:
    """Sign in to one of a theme's MCP servers."""
    if forget:
        sign_out(load_theme(theme), server)
        click.echo(f"Signed out of {server}.")
    else:
        sign_in(load_theme(theme), server, open_url=_open)
        click.echo(f"Signed in to {server}.")


def _open(url: str) -> None:
    click.echo(f"Finish signing in with your browser. If none opens, go to {url}")
    webbrowser.open(url)
