"""OAuth 2 for MCP servers. A question never opens a browser: the user signs in once, and the SDK refreshes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio.to_thread
import httpx2
from mcp.client import oauth

from aiguillage.errors import ToolError
from aiguillage.system.addresses import is_loopback
from aiguillage.theme.connections import OAuthConfig
from aiguillage.tools.environment import secret

SIGN_IN_SECONDS = 300


def user_auth(url: str, config: OAuthConfig, home: Path) -> oauth.UserAuth:
    """The store is a file that only this user can read, shared by every process on this home."""
    try:
        app = oauth.OAuthApp(
            "Aiguillage",
            store=oauth.FileOAuthStore(home / "credentials", encryption_key=None),
            server_settings={url: _settings(config)},
            http_client_factory=partial(httpx2.AsyncClient, trust_env=not is_loopback(url)),
        )
    except ValueError as fault:
        raise ToolError("Its oauth settings are faulty: {fault}. Correct them in theme.yaml.", fault=fault) from None
    return app.auth(url, user_id="local")


async def authorize(auth: oauth.UserAuth, open_url: Callable[[str], object]) -> None:
    if (await auth.get_settings()).grant:
        await auth.get_access_token()
        return

    async def open_in_thread(url: str) -> None:
        await anyio.to_thread.run_sync(open_url, url, abandon_on_cancel=True)

    await oauth.authorize_in_browser(auth, open_url=open_in_thread, timeout=SIGN_IN_SECONDS)


def _settings(config: OAuthConfig) -> oauth.ServerSettings:
    client = None
    if config.client_id and config.issuer:
        client_secret = secret(config.client_secret_env) if config.client_secret_env else None
        client = oauth.RegisteredClient(issuer=config.issuer, client_id=config.client_id, client_secret=client_secret)
    unattended = config.grant == "client_credentials"
    # A client registered in advance has one redirect address, and one issuer that a code can come from.
    path = "callback" if client else "{issuer_hash}/callback"
    return oauth.ServerSettings(
        client=client,
        issuer=config.issuer,
        grant=oauth.client_credentials if unattended else None,
        scopes=config.scope.split() if config.scope else [] if unattended else None,
        redirect_uri=f"http://127.0.0.1:{config.callback_port}/{path}",
        allow_fixed_redirect_uri=client is not None,
    )
