"""The ASGI application: the three doors, and nothing of the workbench."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aiguillage.errors import AiguillageError
from aiguillage.runs.conversations import Conversations
from aiguillage.serve import openai_api
from aiguillage.serve.chat import answers, conversations, sign_in
from aiguillage.serve.chat.oidc import Provider
from aiguillage.serve.chat.pages import STATIC, page
from aiguillage.serve.completions import error_body
from aiguillage.serve.desk import Desk
from aiguillage.serve.guard import Guard
from aiguillage.serve.mcp_server import OverHttp
from aiguillage.serve.refusals import as_refusal, log

_ROUND_SECONDS = 0.5
_BETWEEN_DELETIONS_SECONDS = 3600
_STOPPING_SECONDS = 3


def build_app(
    desk: Desk, *, provider: Provider | None = None, keep_days: float | None = None, behind_tls_proxy: bool = False
) -> Starlette:
    mcp = OverHttp(desk)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with mcp.sessions.run():
            keeping = asyncio.create_task(_keep_house(desk, keep_days))
            yield
            keeping.cancel()
        for job in desk.jobs:
            job.cancel()
        if desk.jobs:
            await asyncio.wait([job.outcome for job in desk.jobs], timeout=_STOPPING_SECONDS)

    doors = [*openai_api.ROUTES, Route("/mcp", mcp), *conversations.ROUTES, *answers.ROUTES, *sign_in.ROUTES, STATIC]
    app = Starlette(
        routes=[*doors, *(provider.routes if provider else ())],
        middleware=[Middleware(_Failures), Middleware(Guard, desk, behind_tls_proxy)],
        exception_handlers={HTTPException: _failure, AiguillageError: _failure},
        lifespan=lifespan,
    )
    app.state.desk, app.state.provider = desk, provider
    return app


@dataclass
class _Failures:
    """For what the guard refuses, and for bugs: Starlette's own handlers see neither in time."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = scope["type"] != "http"

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self.app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception as error:
            if has_begun:
                raise
            await _failure(Request(scope), error)(scope, receive, send)


def _failure(request: Request, error: Exception) -> Response:
    refusal = as_refusal(error)
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if request.url.path.startswith(("/v1/", "/mcp")) or "authorization" in request.headers:
        # Left to itself, OpenAI's client repeats a request that failed, and a tool may have run.
        headers["x-should-retry"] = "false"
        if refusal.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        return JSONResponse(error_body(refusal), refusal.status, headers)
    if refusal.code == "signed_out":
        return RedirectResponse(sign_in.address(request), 303)
    return page(request, "refused.html", status=refusal.status, headers=headers, error=refusal)


async def _keep_house(desk: Desk, keep_days: float | None) -> None:
    next_deletion = 0.0
    while True:
        desk.cancel_the_absent()
        if keep_days and time.monotonic() >= next_deletion:
            next_deletion = time.monotonic() + _BETWEEN_DELETIONS_SECONDS
            for theme in desk.themes.values():
                try:
                    await run_in_threadpool(Conversations(desk.store, theme.key).delete_older_than, keep_days)
                except AiguillageError as error:
                    log.error("Old runs were not deleted: %s", error)
        await asyncio.sleep(_ROUND_SECONDS)
