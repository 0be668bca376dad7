"""One answer of the chat: following, stopping and rating it; its call to approve, its choices, its sources."""

import mimetypes
from typing import Any
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from aiguillage.documents.originals import find_original, original_content
from aiguillage.engine import ChatEngine, Listener
from aiguillage.learning.reading_parts import RevisionError
from aiguillage.messages import msg
from aiguillage.runs import phoenix
from aiguillage.runs.ratings import tap_thumb
from aiguillage.runs.run import Run
from aiguillage.runs.store import UnknownRun
from aiguillage.serve.chat.conversations import address_of, present, settle
from aiguillage.serve.chat.conversations import show as show_conversation
from aiguillage.serve.chat.pages import page
from aiguillage.serve.chat.reading import change_in, editor_asked, editor_of
from aiguillage.serve.desk import Job, Visitor
from aiguillage.serve.guard import desk_of, key_holder
from aiguillage.serve.limits import Refused
from aiguillage.serve.refusals import not_found
from aiguillage.theme import Theme

_MOST_TYPED = 4000


def show(request: Request) -> Response:
    visitor, theme, run = _own(request)
    values: dict[str, Any] = {"rating": desk_of(request).store.rating(run.id), "base": address_of(theme)}
    return page(request, "answer.html", run=run, visitor=visitor, editor=editor_asked(request, theme, [run]), **values)


def stop(request: Request) -> Response:
    _, theme, run = _own(request)
    desk_of(request).store.request_cancel(run.id)
    return _back(request, theme, run)


async def rate(request: Request) -> Response:
    store, (_, theme, run) = desk_of(request).store, await run_in_threadpool(_own, request)
    sent = await request.form(max_files=0)
    good = {"up": True, "down": False}.get(str(sent.get("thumb")))
    if good is False and "correction" in sent:
        await run_in_threadpool(store.rate, run.id, good, str(sent["correction"])[:_MOST_TYPED])
    else:
        await run_in_threadpool(tap_thumb, store, run.id, good)
    phoenix.notify(store)
    return _back(request, theme, run)


async def decide(request: Request) -> Response:
    desk, (visitor, theme, run) = desk_of(request), await run_in_threadpool(_own, request)
    sent = await request.form(max_files=0)
    approve, reason = sent.get("decision") == "approve", str(sent.get("reason", ""))[:_MOST_TYPED]
    if approve and not visitor.may_approve:
        raise Refused(msg("Your account may not approve a call. Ask the owner."), status=403, code="may_not_approve")
    # A page left open must not approve a later call of the same run, which its reader has not seen.
    if run.pending is None or run.pending.call_id != sent.get("call"):
        raise Refused(msg("This call has already been decided. Reload the page."), status=409, code="decided")

    def work(engine: ChatEngine, hear: Listener) -> Run:
        return engine.resume(run.id, approve, reason="" if approve else reason, on_event=hear, by=visitor.name)

    await settle(desk.start(theme, Job(desk.store, visitor.asker("chat"), run.conversation, run.id), work))
    return _back(request, theme, run)


async def pick(request: Request) -> Response:
    desk, (visitor, theme, run) = desk_of(request), await run_in_threadpool(_own, request)
    choice = str((await request.form(max_files=0)).get("choice"))
    # A second click, or one on a page left open, shows the answer that was taken first.
    if not run.picked:
        if choice not in map(str, range(len(run.choices))):
            raise Refused(msg("This answer has no such choice. Reload the page."), status=400, code="no_such_choice")
        await run_in_threadpool(lambda: desk.engine(theme).resume(run.id, choice=int(choice), by=visitor.name))
    return _back(request, theme, run)


async def revise(request: Request) -> Response:
    desk, (visitor, theme, run) = desk_of(request), await run_in_threadpool(_own, request)
    sent, asker = await request.form(max_files=0, max_fields=200), visitor.asker("chat")
    part, change = str(sent.get("part", "")), change_in(sent)

    def work(engine: ChatEngine, hear: Listener) -> Run:
        return engine.revise(run.id, part, asker=asker, on_event=hear, **change)

    try:
        await settle(job := desk.start(theme, Job(desk.store, asker, run.conversation), work))
    except RevisionError as fault:
        request.path_params.update(theme=theme.name, conversation=run.conversation)
        editor = await run_in_threadpool(editor_of, request, theme, run, part, change, str(fault))
        refusal = None if editor else Refused(str(fault), status=400, code="invalid_request")
        return await run_in_threadpool(show_conversation, request, refusal, editor=editor)
    return RedirectResponse(f"{address_of(theme, run.conversation)}#run-{job.run_id}", 303)


def source(request: Request) -> Response:
    """Only a file that an answer cited. A program's readers follow its links under their own accounts."""
    visitor = key_holder(request) if "authorization" in request.headers else present(request)
    theme, run = _of_their_themes(request, visitor)
    index = request.path_params["index"]
    is_shared = run.asker and run.asker.door != "chat"
    if not (is_shared or run.asker == visitor.asker("chat")) or index >= len(run.sources):
        raise not_found()
    passage = run.sources[index]
    if passage.external or not (found := find_original(desk_of(request).engine(theme).theme, passage.source)):
        raise not_found()
    name = passage.source.rpartition("/")[2]
    # As a download: a document in HTML must not run as a page of this site.
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(original_content(*found), headers=headers, media_type=mimetypes.guess_type(name)[0])


ROUTES = [
    Route("/runs/{run}", show),
    Route("/runs/{run}/stop", stop, methods=["POST"]),
    Route("/runs/{run}/rate", rate, methods=["POST"]),
    Route("/runs/{run}/decide", decide, methods=["POST"]),
    Route("/runs/{run}/pick", pick, methods=["POST"]),
    Route("/runs/{run}/revise", revise, methods=["POST"]),
    Route("/runs/{run}/sources/{index:int}", source),
]


def _own(request: Request) -> tuple[Visitor, Theme, Run]:
    visitor = present(request)
    theme, run = _of_their_themes(request, visitor)
    if run.asker != visitor.asker("chat"):
        raise not_found()
    return visitor, theme, run


def _of_their_themes(request: Request, visitor: Visitor) -> tuple[Theme, Run]:
    try:
        run = desk_of(request).store.get(request.path_params["run"])
    except UnknownRun:
        raise not_found() from None
    if theme := next((theme for theme in visitor.themes.values() if theme.key == run.theme), None):
        return theme, run
    raise not_found()


def _back(request: Request, theme: Theme, run: Run) -> Response:
    """The page's script wants the answer alone; a plain form, the whole page."""
    whole = f"{address_of(theme, run.conversation)}#run-{run.id}"
    return RedirectResponse(f"/runs/{run.id}" if "x-answer-alone" in request.headers else whole, 303)
