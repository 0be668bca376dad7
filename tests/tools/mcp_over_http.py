"""Serves a real MCP server on loopback, with the SDK's own authorization server in front if wanted."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthToken


@contextmanager
def serving(make_server, port=0):
    """Yields the URL. `make_server` is given the origin, which OAuth settings need."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = make_server(origin).streamable_http_app()
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0.2))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"{origin}/mcp"
        finally:
            server.should_exit = True
            thread.join()


def auth_settings(origin, issuer=None):
    return AuthSettings(
        issuer_url=issuer or origin,
        resource_server_url=f"{origin}/mcp",
        validate_token_resource=False,
        client_registration_options=ClientRegistrationOptions(enabled=True),
    )


class OneToken:
    def __init__(self, token):
        self.token = token

    async def verify_token(self, token):
        return provider.AccessToken(token=token, client_id="test", scopes=[]) if token == self.token else None


class Accounts:
    """The storage behind the SDK's authorization server. Its user always consents."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.consents = 0

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        self.consents += 1
        code = secrets.token_hex(20)
        self.codes[code] = provider.AuthorizationCode(
            **params.model_dump(exclude={"scopes", "state"}),
            code=code,
            scopes=[],
            client_id=client.client_id,
            expires_at=time.time() + 300,
        )
        return provider.construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.pop(refresh_token, None)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        return self._issue(client)

    async def load_access_token(self, token):
        return self.access.get(token)

    def _issue(self, client):
        access, refresh = secrets.token_hex(20), secrets.token_hex(20)
        self.access[access] = provider.AccessToken(token=access, client_id=client.client_id, scopes=[])
        self.refresh[refresh] = provider.RefreshToken(token=refresh, client_id=client.client_id, scopes=[])
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)
