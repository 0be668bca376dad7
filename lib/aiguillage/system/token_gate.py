"""What stands before the workbench and Phoenix: the owner's token in a link, then in a cookie."""

import secrets
from html import escape
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from aiguillage.system.catalogues import catalogue, preferred_language
from aiguillage.system.owner_token import is_same_secret, key_for, owner_token

COOKIE_SECONDS = 30 * 86_400
_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8"><title>Aiguillage</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 28rem; margin: 20vh auto; padding: 0 1rem">
<h1>Aiguillage</h1><p>{why}</p><form>{kept}<label>{label} <input name="token" type="password" required autofocus>
</label> <button>{action}</button></form></body></html>"""


class TokenGate:
    def __init__(self, app: ASGIApp, home: Path, *, open_path: str = "") -> None:
        """`open_path` needs no token: it may only say that the server is up."""
        self.app, self._token, self._open_path = app, owner_token(home), open_path
        # Cookies do not tell ports apart, so each home has its own.
        self._cookie = f"aiguillage_{key_for('cookie name', home)[-8:]}"
        self._single_use: set[str] = set()

    def single_use_token(self) -> str:
        """For a browser's command line, which other users can read for as long as it runs."""
        self._single_use.add(token := secrets.token_hex(24))
        return token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == self._open_path:
            return await self.app(scope, receive, send)
        visit = HTTPConnection(scope)
        given = visit.query_params.get("token", "")
        if scope["type"] == "http" and (given in self._single_use or is_same_secret(given, self._token)):
            self._single_use.discard(given)
            return await self._welcome(visit)(scope, receive, send)
        origin = visit.headers.get("origin")  # a page on another port of this machine sends the cookie too
        is_own_page = origin is None or urlsplit(origin).netloc == visit.headers.get("host")
        if is_own_page and is_same_secret(visit.cookies.get(self._cookie, ""), self._token):
            return await self.let_in(scope, receive, send)
        return await self.turn_away(scope, receive, send)

    async def let_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app(scope, receive, send)

    async def turn_away(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await _locked(HTTPConnection(scope))(scope, receive, send)

    def _welcome(self, visit: HTTPConnection) -> Response:
        """The token leaves the address bar."""
        address = f"/{quote(visit.scope['path'].lstrip('/'))}?{urlencode(_other_parameters(visit))}"
        response = RedirectResponse(address.removesuffix("?"), 303)
        response.set_cookie(self._cookie, self._token, COOKIE_SECONDS, httponly=True)
        return response


def _other_parameters(visit: HTTPConnection) -> list[tuple[str, str]]:
    return [pair for pair in visit.query_params.multi_items() if pair[0] != "token"]


def _locked(visit: HTTPConnection) -> Response:
    language = preferred_language(visit.headers.get("accept-language", ""), visit.query_params.get("lang", ""))
    t = catalogue(language).text
    kept = (f'<input type="hidden" name="{escape(n)}" value="{escape(v)}">' for n, v in _other_parameters(visit))
    why = t("This page is private. Open the link that Aiguillage printed when it started, or paste its token.")
    page = _PAGE.format(language=language, why=why, kept="".join(kept), label=t("Token"), action=t("Sign in"))
    return HTMLResponse(page, 401, {"Cache-Control": "no-store"})
