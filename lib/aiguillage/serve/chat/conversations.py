"""A person's conversations with one theme: reading, asking, deleting."""

import asyncio
import time
import uuid
from contextlib import suppress
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from aiguillage.answering.limiting import choices_of
from aiguillage.errors import AiguillageError
from aiguillage.messages import msg
from aiguillage.runs.conversations import Conversations
from aiguillage.serve.chat.pages import page
from aiguillage.serve.chat.reading import Editor, editor_asked
from aiguillage.serve.desk import Desk, Job, Visitor
from aiguillage.serve.guard import desk_of, signed_in
from aiguillage.serve.limits import Refused
from aiguillage.serve.refusals import as_refusal, not_found
from aiguillage.theme import Theme

_SHOWN, _LISTED = 30, 40
# Folders come first, so that every file of a larger theme is still in one that can be picked.
_MOST_FILES = 500
_QUICK_ANSWER_SECONDS = 0.3
# Time for the next page of the chat to load, when the last one says that it is closing.
_BETWEEN_PAGES_SECONDS = 8


def present(request: Request) -> Visitor:
    visitor = signed_in(request)
    desk_of(request).last_seen[visitor.name] = time.monotonic()
    return visitor


def address_of(theme: Theme, conversation: str = "") -> str:
    return f"/chat/{quote(theme.name)}/{quote(conversation)}".removesuffix("/")


async def settle(job: Job) -> None:
    """Until the run is saved, and a moment more, in which a direct answer ends. Raises if it was refused."""
    await job.began.wait()
    await asyncio.wait([job.outcome], timeout=_QUICK_ANSWER_SECONDS)
    if job.outcome.done():
        job.outcome.result()


def home(request: Request) -> Response:
    visitor = present(request)
    if not visitor.themes:
        raise Refused(msg("None of your themes is served here. Ask the owner."), status=403, code="no_theme")
    return RedirectResponse(address_of(next(iter(visitor.themes.values()))), 303)


def show(
    request: Request,
    error: Refused | None = None,
    typed: str = "",
    editor: Editor | None = None,
    within: list[str] | None = None,
) -> Response:
    desk, (visitor, theme, own, conversation) = desk_of(request), _located(request)
    everything = "all" in request.query_params
    runs = own.runs(conversation, -1 if everything else _SHOWN) if conversation else []
    listed, found = own.latest(-1 if everything else _LISTED + 1), own.find(conversation)
    published = desk.engine(theme).theme
    within = (runs[-1].asked.within if runs else []) if within is None else within
    return page(
        request,
        "chat.html",
        status=error.status if error else 400 if editor else 200,
        editor=editor or editor_asked(request, theme, runs),
        error=error,
        typed=typed,
        visitor=visitor,
        theme=published,
        within=within,
        files=list(dict.fromkeys([*within, *choices_of(published)[:_MOST_FILES]])),
        titles={address_of(one): desk.engine(one).theme.title for one in visitor.themes.values()},
        base=address_of(theme),
        conversation=found,
        conversations=listed if everything else listed[:_LISTED],
        has_more=not everything and len(listed) > _LISTED,
        runs=runs,
        ratings={run.id: desk.store.rating(run.id) for run in runs},
        is_busy=_is_busy(desk, visitor),
    )


async def ask(request: Request) -> Response:
    desk, (visitor, theme, _, conversation) = desk_of(request), await run_in_threadpool(_located, request)
    sent = await request.form(max_files=0)
    question, within = str(sent.get("question", "")).replace("\r\n", "\n"), list(map(str, sent.getlist("within")))
    try:
        if any(job.conversation == conversation for job in desk.jobs if conversation):
            raise Refused(msg("The last answer is still coming. Send this once it is there."), status=409, code="busy")
        job = desk.ask(theme, visitor.asker("chat"), question, conversation or uuid.uuid4().hex, within=within)
        await settle(job)
    except AiguillageError as error:
        return await run_in_threadpool(show, request, as_refusal(error), question, within=within)
    return RedirectResponse(f"{address_of(theme, job.conversation)}#run-{job.run_id}", 303)


def delete(request: Request) -> Response:
    _, theme, own, conversation = _located(request)
    if "anyway" not in request.query_params and (corrections := own.unread_corrections(conversation)):
        return page(request, "deleting.html", corrections=corrections, address=address_of(theme, conversation))
    own.delete(conversation)
    return RedirectResponse(address_of(theme), 303)


async def still_here(request: Request) -> Response:
    return JSONResponse({"busy": _is_busy(desk_of(request), present(request))})


async def leaving(request: Request) -> Response:
    desk = desk_of(request)
    with suppress(Refused):
        spared = max(0, desk.limits.absence_seconds - _BETWEEN_PAGES_SECONDS)
        desk.last_seen[signed_in(request).name] = time.monotonic() - spared
    return Response(status_code=204)


def about(request: Request) -> Response:
    return page(request, "about.html")


ROUTES = [
    Route("/", home),
    Route("/about", about),
    Route("/here", still_here),
    Route("/leaving", leaving, methods=["POST"]),
    Route("/chat/{theme}", show),
    Route("/chat/{theme}", ask, methods=["POST"]),
    Route("/chat/{theme}/{conversation}", show),
    Route("/chat/{theme}/{conversation}", ask, methods=["POST"]),
    Route("/chat/{theme}/{conversation}/delete", delete, methods=["POST"]),
]


def _located(request: Request) -> tuple[Visitor, Theme, Conversations, str]:
    """Someone else's conversation is refused like one that does not exist."""
    visitor, conversation = present(request), request.path_params.get("conversation", "")
    theme = visitor.theme(request.path_params["theme"])
    own = Conversations(desk_of(request).store, theme.key, visitor.asker("chat"))
    if conversation and not own.find(conversation):
        raise not_found()
    return visitor, theme, own, conversation


def _is_busy(desk: Desk, visitor: Visitor) -> bool:
    return any(job.asker == visitor.asker("chat") for job in list(desk.jobs))
