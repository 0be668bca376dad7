"""Signing in with a password, or the first key, and out."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from aiguillage.messages import msg
from aiguillage.serve.accounts import SESSION_SECONDS, Account, plain_name
from aiguillage.serve.chat.pages import page
from aiguillage.serve.guard import SESSION_COOKIE, desk_of
from aiguillage.serve.limits import Refused

# One at a time: each check takes 64 MB and a core, which the answers need.
_checking = ThreadPoolExecutor(1, "password")


def address(request: Request) -> str:
    """Of the sign-in page, with the way back."""
    comes_back = request.method == "GET" and request.url.path != "/"
    carried = {"next": request.scope["path"] if comes_back else "", "token": request.query_params.get("token")}
    return f"/sign-in?{urlencode({name: value for name, value in carried.items() if value}, safe='/')}".rstrip("?")


def form(request: Request, error: Refused | None = None, name: str = "") -> Response:
    desk = desk_of(request)
    if desk.is_open:
        return RedirectResponse("/", 303)
    if desk.first_key and (key := request.query_params.get("token")):
        if desk.is_first_key(key):
            return _with_session(request, desk.first_key, way_back(request))
        error = Refused(msg("This is not the key that the server printed."), status=401, code="sign_in")
    status, provider = error.status if error else 200, request.app.state.provider
    return page(
        request,
        "sign_in.html",
        status=status,
        error=error,
        name=name,
        provider=provider,
        next=way_back(request),
        by_key=bool(desk.first_key),
    )


async def with_password(request: Request) -> Response:
    desk, sent = desk_of(request), await request.form(max_files=0)
    name, password = plain_name(str(sent.get("name", "")))[:100], str(sent.get("password", ""))
    origin = request.client.host if request.client else ""
    try:
        desk.rates.count_guess(name, origin)
    except Refused as refusal:
        return form(request, refusal, name)
    account = await asyncio.wrap_future(_checking.submit(desk.accounts.with_password, name, password))
    if account is None:
        return form(request, Refused(msg("The name or the password is wrong."), status=401, code="sign_in"), name)
    desk.rates.forget_guesses(name, origin)
    return await welcome(request, account, way_back(request))


async def welcome(request: Request, account: Account, destination: str) -> Response:
    token = await run_in_threadpool(desk_of(request).accounts.open_session, account.name)
    return _with_session(request, token, destination)


def _with_session(request: Request, token: str, destination: str) -> Response:
    response = RedirectResponse(destination, 303)
    response.set_cookie(SESSION_COOKIE, token, SESSION_SECONDS, httponly=True, secure=request.url.scheme == "https")
    return response


def sign_out(request: Request) -> Response:
    desk_of(request).accounts.close_session(request.cookies.get(SESSION_COOKIE, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def way_back(request: Request) -> str:
    """Never to another site."""
    wanted = request.query_params.get("next", "")
    return wanted if wanted.startswith(("/chat/", "/runs/")) else "/"


ROUTES = [
    Route("/sign-in", form),
    Route("/sign-in", with_password, methods=["POST"]),
    Route("/sign-out", sign_out, methods=["POST"]),
]
