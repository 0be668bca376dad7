"""Phoenix checks every request itself. The owner's browser is signed in by the workbench's cookie."""

from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from aiguillage.runs.phoenix.address import admin_key
from aiguillage.system.token_gate import TokenGate


class OwnersSignIn(TokenGate):
    def __init__(self, app: ASGIApp, home: Path) -> None:
        super().__init__(app, home, open_path="/healthz")
        self._admin_key = admin_key(home)

    async def let_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        MutableHeaders(scope=scope)["Authorization"] = f"Bearer {self._admin_key}"
        await self.app(scope, receive, send)

    async def turn_away(self, scope: Scope, receive: Receive, send: Send) -> None:
        # No signing in by password: Phoenix gives each new database an admin whose password is public.
        if "authorization" in Headers(scope=scope) and not scope["path"].startswith("/auth/"):
            return await self.app(scope, receive, send)
        return await super().turn_away(scope, receive, send)
