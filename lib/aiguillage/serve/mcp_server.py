"""The MCP door: ask a theme, search its documents, query its tables. Each call is a run, through the gate."""

import asyncio
import hashlib
import itertools
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import anyio
import jsonschema
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from aiguillage.engine import ChatEngine, Listener
from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.language.text import as_json, shorten
from aiguillage.runs.run import Run
from aiguillage.serve.desk import Desk, Job, Visitor
from aiguillage.serve.guard import key_holder
from aiguillage.serve.refusals import as_refusal
from aiguillage.serve.reply import facts_of, passage_facts, reply_of
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool

_TEXT = {"type": "string", "minLength": 1}
_NAMES = {"type": "array", "items": {"type": "string"}}
_WITHIN = {"type": "array", "items": _TEXT, "description": "Only these files and folders, named as sources are."}
_MOST_PASSAGES = 20
_PROGRESS_SECONDS = 5.0
_SESSION = "mcp-session-id"


@dataclass(frozen=True)
class _Offer:
    description: str
    properties: dict[str, Any]
    """The first is required."""
    tool: str = ""
    """The theme's tool that it stands for, whose settings it obeys."""


_OFFERS = {
    "ask": _Offer(
        "Ask a private assistant, in French or English. It answers from its documents, tables and tools, with its "
        "sources, or says that it found nothing. Pass on its warnings. It may take a minute. If it offers "
        "numbered choices, let your user pick, then ask the number alone in the same conversation.",
        {"question": _TEXT, "conversation": {**_TEXT, "description": "Any id, to ask follow-ups."}, "within": _WITHIN},
    ),
    "search": _Offer(
        "Find passages in the private documents, best first. No model words an answer.",
        {
            "query": _TEXT,
            "k": {"type": "integer", "minimum": 1, "maximum": _MOST_PASSAGES, "default": 5},
            "within": _WITHIN,
        },
        "rag_search",
    ),
    "query_table": _Offer(
        "Read, filter, group or sum one of the private tables. It changes nothing.",
        {
            "table": _TEXT,
            "where": {"type": "object", "description": 'By column: a value, ">10", or a date such as 2025-03.'},
            "columns": {**_NAMES, "description": "To show, or to aggregate."},
            "aggregate": {"type": "string", "description": "Such as sum, count, mean, min or max."},
            "group_by": {"type": "string"},
            "order_by": {"type": "string", "description": 'A column; add " desc" for the largest first.'},
            "limit": {"type": "integer", "minimum": 1},
        },
        "table_tool",
    ),
}


class OverHttp:
    """Stateless, so that each request is checked against its own key and a restart loses no session."""

    def __init__(self, desk: Desk) -> None:
        self.sessions = StreamableHTTPSessionManager(
            _server(desk, lambda request: request.state.visitor), stateless=True
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.visitor = key_holder(request)

        async def send_with_session(message: Message) -> None:
            """Nothing is kept under this id. It tells apart clients on one key, who all number their calls from 1."""
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault(_SESSION, uuid.uuid4().hex)
            await send(message)

        is_handshake = not {_SESSION, "mcp-protocol-version"} & set(request.headers)
        await self.sessions.asgi_app(scope, receive, send_with_session if is_handshake else send)


async def serve_over_stdio(desk: Desk) -> None:
    """Whoever can start the command can read the owner's files already, and so is the owner."""
    server = _server(desk, lambda _: desk.owner)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(desk: Desk, visitor_of: Callable[[Any], Visitor]) -> Server[Any]:
    under_way: dict[Job, tuple[str, str, str]] = {}

    def call_named(context: ServerRequestContext[Any], request_id: object) -> tuple[str, str, str]:
        session = context.request.headers.get(_SESSION, "") if context.request else ""
        return visitor_of(context.request).name, session, str(request_id)

    async def list_tools(context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        try:
            tools = await anyio.to_thread.run_sync(_tools, desk, visitor_of(context.request))
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, str(as_refusal(error))) from None
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            arguments = {key: value for key, value in (call.arguments or {}).items() if value is not None}
            if call.name == "ask":  # named, so that a choice can be taken even if no follow-up was foreseen
                arguments.setdefault("conversation", uuid.uuid4().hex)
            job = _start(desk, visitor_of(context.request), call.name, dict(arguments))
            under_way[job] = call_named(context, context.request_id)
            job.outcome.add_done_callback(lambda _: under_way.pop(job))
            return _result(call.name, desk.as_told(await _followed(job, context)), arguments.get("conversation", ""))
        except Exception as error:
            return types.CallToolResult(content=[types.TextContent(text=str(as_refusal(error)))], is_error=True)

    async def cancel(context: ServerRequestContext[Any], notice: types.CancelledNotificationParams) -> None:
        """Over HTTP it comes in a request of its own, which the SDK does not tie to the call."""
        meant = [job for job, name in under_way.items() if name == call_named(context, notice.request_id)]
        if len(meant) == 1:
            meant[0].cancel()

    server = Server("aiguillage", version=version("aiguillage"), on_list_tools=list_tools, on_call_tool=call_tool)
    server.add_notification_handler("notifications/cancelled", types.CancelledNotificationParams, cancel)
    return server


def _tools(desk: Desk, visitor: Visitor) -> list[types.Tool]:
    engines, tools = [desk.engine(theme) for theme in visitor.themes.values()], []
    for name, offer in _OFFERS.items():
        if able := [engine for engine in engines if _offers(engine, offer)]:
            tools.append(
                types.Tool(
                    name=name,
                    description="\n".join([offer.description, *(_about(engine, offer) for engine in able)]),
                    input_schema=_schema(offer, visitor),
                    annotations=types.ToolAnnotations(read_only_hint=bool(offer.tool)),
                )
            )
    return tools


def _offers(engine: ChatEngine, offer: _Offer) -> bool:
    if not offer.tool:
        return True
    tool = engine.toolbox.get(offer.tool)
    return tool.is_on and tool.approval == "allow"


def _about(engine: ChatEngine, offer: _Offer) -> str:
    theme = engine.theme
    about = engine.toolbox.get(offer.tool).description if offer.tool == "table_tool" else theme.config.description
    return f"Theme '{theme.name}' ({theme.title}). {about}".strip()


def _schema(offer: _Offer, visitor: Visitor) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {**offer.properties, "theme": {"type": "string", "enum": list(visitor.themes)}},
        "required": [next(iter(offer.properties)), *(["theme"] if len(visitor.themes) != 1 else [])],
        "additionalProperties": False,
    }


def _start(desk: Desk, visitor: Visitor, name: str, arguments: dict[str, Any]) -> Job:
    if name not in _OFFERS:
        raise AiguillageError("No tool is named '{name}'. {hint}", name=name, hint=did_you_mean(name, _OFFERS))
    for fault in jsonschema.Draft202012Validator(_schema(_OFFERS[name], visitor)).iter_errors(arguments):
        where = ".".join(map(str, [name, *fault.path]))
        cause = shorten(fault.message, 300)
        raise AiguillageError("The request is faulty at {where}: {cause}.", where=where, cause=cause)
    theme: Theme = visitor.theme(arguments.pop("theme", None) or next(iter(visitor.themes)))
    asker = visitor.asker("mcp")
    if name == "ask":
        named = json.dumps([visitor.name, arguments["conversation"]])
        conversation = f"mcp-{hashlib.sha256(named.encode()).hexdigest()[:32]}"
        return desk.ask(theme, asker, arguments["question"], conversation, within=arguments.get("within", ()))

    def work(engine: ChatEngine, hear: Listener) -> Run:
        if not _offers(engine, _OFFERS[name]):
            raise AiguillageError(
                "The theme's settings do not allow {name} without approval. Use ask instead.", name=name
            )
        tool = engine.toolbox.get(_OFFERS[name].tool)
        return engine.run_tool(
            _search(engine, tool) if name == "search" else tool, arguments, asker=asker, on_event=hear
        )

    return desk.start(theme, Job(desk.store, asker, ""), work)


def _search(engine: ChatEngine, rag_search: Tool) -> Tool:
    """A larger model can read more than the few passages that rag_search keeps for a small one."""

    def search(query: str, k: int = 5, within: list[str] | None = None) -> dict[str, Any]:
        return {"passages": list(map(passage_facts, engine.search(query, int(k), within=within)))}

    parameters = {"type": "object", "properties": _OFFERS["search"].properties, "required": ["query"]}
    return replace(rag_search, function=search, parameters=parameters, needs_context=False)


async def _followed(job: Job, context: ServerRequestContext[Any]) -> Run:
    """A client gives up on a call that stays silent, usually after a minute."""
    try:
        for told in itertools.count(1):
            try:
                notice = await asyncio.wait_for(job.notices.get(), _PROGRESS_SECONDS)
            except TimeoutError:
                notice = "Still working."
            if notice is None:
                break
            await context.session.report_progress(told, message=notice)
        return await job.run()
    finally:
        job.cancel()


def _result(name: str, run: Run, conversation: str) -> types.CallToolResult:
    failed = run.stop in ("error", "cancelled")
    data: dict[str, Any] | None
    if name == "ask":
        text, data = reply_of(run).text, facts_of(run) | {"conversation": conversation}
        text += f"\n\nconversation: {conversation}" if run.choices else ""
    else:
        text, data = run.answer if failed else as_json(run.data), run.data
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=data, is_error=failed)
