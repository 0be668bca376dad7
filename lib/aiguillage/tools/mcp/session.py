"""One open line to a server, from the handshake to the end of its program. It lives on the MCP loop."""

import asyncio
import atexit
import math
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack
from typing import Any

import anyio
from mcp import Client
from mcp.types import CallToolResult

from aiguillage.errors import ToolError
from aiguillage.messages import msg
from aiguillage.tools.mcp.convert import RemoteTool, remote_tool
from aiguillage.tools.mcp.loop import submit
from aiguillage.tools.mcp.transport import Server, Transport

_MOST_PAGES = 200
_PROBE_SECONDS = 5
_CLOSING_SECONDS = 8
_open: set["Session"] = set()


class Session:
    def __init__(self, server: Server) -> None:
        self.transport = Transport(server)
        self.tools: Future[list[RemoteTool]] = Future()
        """Settles within connect_timeout: with the server's tools, or with a ToolError."""
        self._limit = server.config.connect_timeout
        self._client: Client | None = None
        self._scope: anyio.CancelScope | None = None
        self._calls = 0
        _open.add(self)
        self.ended = submit(self._live())
        self.ended.add_done_callback(lambda _: _open.discard(self))

    async def _live(self) -> None:
        # The SDK's contexts must be entered and left by one task: this one.
        timer = asyncio.get_running_loop().call_later(self._limit, self._give_up)
        try:
            with anyio.CancelScope() as self._scope:
                async with AsyncExitStack() as stack:
                    client = await self.transport.connect(stack)
                    tools = await _list_tools(client)
                    timer.cancel()
                    self._client = client
                    self.tools.set_result(tools)
                    await asyncio.sleep(math.inf)
        except Exception as error:
            self._fail(self.transport.explain(error))
        finally:
            timer.cancel()
            self._client = None
            self._fail(msg("It was closed while starting. Try again."))

    def _give_up(self) -> None:
        self._fail(
            msg(
                "It did not answer within {limit} s. Check it, or raise its connect_timeout in theme.yaml.",
                limit=f"{self._limit:g}",
            )
        )
        if self._scope:
            self._scope.cancel()

    def _fail(self, why: str) -> None:
        if not self.tools.done():
            self.tools.set_exception(ToolError(why))

    async def answers(self, timeout: float) -> bool:
        """Ask something harmless, so that a line that died while idle is found out before a call is sent on it."""
        if self._client is None:
            return False
        if self._calls:  # a server that does one thing at a time would be taken for dead
            return True
        try:
            with anyio.fail_after(min(timeout, _PROBE_SECONDS)):
                await self._client.list_tools()
        except Exception:
            return self._calls > 0
        return True

    async def call(self, name: str, arguments: dict[str, Any], timeout: float) -> CallToolResult:
        if self._client is None:
            raise ToolError("The connection closed before the call was sent. Try again.")
        self._calls += 1
        try:
            with anyio.fail_after(timeout):
                return await self._client.call_tool(name, arguments)
        finally:
            self._calls -= 1

    async def close(self, *, at_once: bool = False) -> None:
        while self._calls and not at_once:
            await asyncio.sleep(0.05)
        if self._scope:
            self._scope.cancel()


async def _list_tools(client: Client) -> list[RemoteTool]:
    found: dict[str, RemoteTool] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        found |= {tool.name: remote_tool(tool) for tool in page.tools}
        if not page.next_cursor or page.next_cursor == cursor:
            return list(found.values())
        cursor = page.next_cursor
    raise ToolError("Its list of tools does not end after {most_pages} pages. Tell its author.", most_pages=_MOST_PAGES)


@atexit.register
def close_sessions() -> None:
    sessions = list(_open)
    for session in sessions:
        submit(session.close(at_once=True))
    wait([session.ended for session in sessions], _CLOSING_SECONDS)
