"""One lasting connection for each server. It reconnects before a call if need be, and never sends a call twice."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from mcp.client.oauth import AuthorizationRequiredError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND, CallToolResult

from aiguillage.errors import ToolError
from aiguillage.messages import msg
from aiguillage.tools.mcp.convert import RemoteTool
from aiguillage.tools.mcp.loop import submit
from aiguillage.tools.mcp.session import Session
from aiguillage.tools.mcp.transport import Server

# A failure is remembered for ten times what it cost, within these bounds, so that look-ups do not keep paying for it.
_REMEMBERED_SECONDS = (2, 120)
_LINE_SETTINGS = {"command", "env", "url", "headers", "token_env", "oauth", "connect_timeout"}


class CallInterrupted(ToolError):
    """The call was sent and no result came back: it may have taken effect."""


class Connection:
    def __init__(self, server: Server) -> None:
        self.server = server
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._known_tools: list[RemoteTool] | None = None
        self._retry_at = float("inf")

    def start(self) -> None:
        """Begin connecting, without waiting, unless the tools are known or a failure is fresh."""
        if self._known_tools is None:
            self._current(replacing=self._session if time.monotonic() >= self._retry_at else None)

    def tools(self) -> list[RemoteTool]:
        if self._known_tools is None:
            return self._opened(self._current())
        return self._known_tools

    def call(self, name: str, arguments: dict[str, Any], timeout: float, check: Callable[[], None]) -> CallToolResult:
        """`check` is called while waiting; what it raises withdraws the request."""
        session = self._current()
        if session.tools.done() and not submit(session.answers(timeout)).result():
            session = self._current(replacing=session)
        self._opened(session)
        check()
        reply = submit(session.call(name, arguments, timeout))
        _wait_for(reply, check)
        try:
            return reply.result()
        except TimeoutError:
            late = msg(
                "did not answer within {timeout} s. Check it, or raise its timeout in theme.yaml.",
                timeout=f"{timeout:g}",
            )
            raise CallInterrupted(self._label + " " + late) from None
        except Exception as error:
            if isinstance(error, MCPError) and error.code in (INVALID_PARAMS, METHOD_NOT_FOUND):
                raise ToolError(
                    "{label} refused the call: {message}", label=self._label, message=error.message
                ) from None
            kind = ToolError if isinstance(error, ToolError | AuthorizationRequiredError) else CallInterrupted
            raise kind(
                msg(
                    "{label} failed during the call. {explain}",
                    label=self._label,
                    explain=session.transport.explain(error),
                )
            ) from None

    def close(self) -> None:
        """Calls under way finish first. The next use connects anew."""
        with self._lock:
            if self._session:
                submit(self._session.close())
            self._session, self._known_tools = None, None

    @property
    def _label(self) -> str:
        return msg("MCP server '{name}'", name=self.server.name)

    def _current(self, replacing: Session | None = None) -> Session:
        with self._lock:
            if self._session is None or self._session is replacing:
                if self._session:
                    submit(self._session.close())
                began, self._retry_at = time.monotonic(), float("inf")
                self._session = Session(self.server)
                self._session.tools.add_done_callback(lambda outcome: self._note(outcome, began))
            return self._session

    def _note(self, outcome: Future[list[RemoteTool]], began: float) -> None:
        if outcome.exception():
            (least, most), now = _REMEMBERED_SECONDS, time.monotonic()
            self._retry_at = now + min(max(10 * (now - began), least), most)

    def _opened(self, session: Session) -> list[RemoteTool]:
        try:
            self._known_tools = tools = session.tools.result()
        except ToolError as error:
            raise ToolError("{label} is unavailable. {error}", label=self._label, error=error) from None
        return tools


def _wait_for(reply: Future[Any], check: Callable[[], None]) -> None:
    try:
        while not wait([reply], 0.1).done:
            check()
    except BaseException:
        reply.cancel()
        raise


_connections: dict[tuple[Path, Path, str], Connection] = {}
_lock = threading.Lock()


def connection_to(server: Server) -> Connection:
    """The same one for the whole process, until the settings of its line change."""
    key = (server.home, server.folder, server.name)
    with _lock:
        known = _connections.get(key)
        if known and all(getattr(known.server.config, name) == getattr(server.config, name) for name in _LINE_SETTINGS):
            return known
        if known:
            known.close()
        _connections[key] = Connection(server)
        return _connections[key]
