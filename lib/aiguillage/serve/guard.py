"""What every request goes through: where it comes from, its size, and the headers of its response."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aiguillage.messages import msg
from aiguillage.serve.desk import Desk, Visitor
from aiguillage.serve.limits import Refused
from aiguillage.system.addresses import is_loopback

SESSION_COOKIE = "aiguillage_session"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass
class Guard:
    app: ASGIApp
    desk: Desk
    behind_tls_proxy: bool = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if self.behind_tls_proxy:  # even one that does not say so
            scope["scheme"] = "https"
        headers, most, received = Headers(scope=scope), self.desk.limits.body_bytes, 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, most)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        _check_size(int(headers.get("content-length") or 0), most)
        self._check_origin(scope, headers)
        return await self.app(scope, receive_within_limit, send_with_headers)

    def _check_origin(self, scope: Scope, headers: Headers) -> None:
        host, is_open = headers.get("host", ""), self.desk.is_open
        # A proxy, or a web page whose name was pointed at 127.0.0.1, would otherwise make anyone the owner.
        # A bare nginx adds no header, and shows only by its HTTP/1.0.
        is_relayed = "x-forwarded-for" in headers or "forwarded" in headers or scope["http_version"] == "1.0"
        if is_open and (is_relayed or not is_loopback(f"http://{host}")):
            raise Refused(
                msg(
                    "With --open, only this machine is served, as 127.0.0.1 or localhost. Start the server without it."
                ),
                status=403,
                code="not_local",
            )
        if scope["method"] in ("GET", "HEAD") or (not is_open and _bearer(headers)):
            return
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        if site not in ("same-origin", "none") if site else origin and urlsplit(origin).netloc != host:
            raise Refused(
                msg("This request comes from another site. Use the chat's own page."), status=403, code="origin"
            )


def key_holder(request: Request) -> Visitor:
    desk = desk_of(request)
    if desk.is_open or desk.is_first_key(_bearer(request.headers)):
        return desk.owner
    if account := desk.accounts.with_key(_bearer(request.headers)):
        return desk.visitor(account)
    raise Refused(
        msg("The key is missing or wrong. Send the one that `aiguillage serve` printed, as a Bearer token.")
        if desk.first_key
        else msg("The key is missing, wrong or revoked. Send one made by `aiguillage key add`, as a Bearer token."),
        status=401,
        code="invalid_api_key",
    )


def signed_in(request: Request) -> Visitor:
    desk, token = desk_of(request), request.cookies.get(SESSION_COOKIE, "")
    if desk.is_open or desk.is_first_key(token):
        return desk.owner
    if account := desk.accounts.with_session(token):
        return desk.visitor(account)
    raise Refused(msg("You are not signed in. Sign in again."), status=401, code="signed_out")


def desk_of(request: Request) -> Desk:
    return request.app.state.desk


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Refused(
            msg(
                "The request is over the limit of {most} kB. Shorten it, or start a new conversation.",
                most=most // 1000,
            ),
            status=413,
            code="request_too_large",
        )
