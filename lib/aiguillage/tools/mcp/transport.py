"""Opens the line to one MCP server, and says in plain words why it failed."""

import logging
import os
import tempfile
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.oauth import AuthorizationRequiredError, BearerAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError

from aiguillage.errors import AiguillageError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.system.addresses import is_loopback
from aiguillage.system.network import user_agent
from aiguillage.system.redaction import redact, register_secret
from aiguillage.theme.connections import McpConfig
from aiguillage.tools.environment import all_with_secrets, command_line, secret, with_secrets
from aiguillage.tools.mcp.oauth import user_auth

# With no handler, the SDK's tracebacks would land in the user's terminal. We report each failure ourselves.
logging.getLogger("mcp").addHandler(logging.NullHandler())
_LOG_TAIL_BYTES = 20_000


@dataclass(frozen=True)
class Server:
    name: str
    config: McpConfig
    folder: Path
    home: Path


class Transport:
    def __init__(self, server: Server) -> None:
        self._server, self._config = server, server.config
        self._log: TextIO | None = None
        self._last_words = ""
        self._status = 0

    async def connect(self, stack: AsyncExitStack) -> Client:
        streams = self._stdio(stack) if self._config.command else await self._http(stack)
        # A result that breaks its own schema comes from a call that did run: it must not pass for a failure.
        return await stack.enter_async_context(Client(streams, cache=None, validate_tool_results=False))

    def explain(self, error: BaseException) -> str:
        """The cause, then the cure."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, AiguillageError):
            return str(error)
        if isinstance(error, AuthorizationRequiredError) or self._status in (401, 403):
            return self._credentials_cure()
        if command := self._config.command:
            if isinstance(error, OSError):
                return msg(
                    "Cannot start {command}: {strerror}. Check its command in theme.yaml.",
                    command=command[0],
                    strerror=error.strerror,
                )
            if isinstance(error, ConnectionClosedError):
                said = f" It said: {words}." if (words := self._read_log()) else ""
                return msg(
                    "The program exited.{said} Run '{names}' in {folder} to see why.",
                    said=said,
                    names=" ".join(command),
                    folder=self._server.folder,
                )
        why = f"HTTP status {self._status}" if self._status >= 400 else str(error) or type(error).__name__
        return msg(
            "{text}. Check that it is up, and its settings in theme.yaml.", text=shorten(redact(why), 300).rstrip(".")
        )

    def _credentials_cure(self) -> str:
        if self._config.oauth:
            where = f'aiguillage login {self._server.name} --theme "{self._server.folder}"'
            return msg("It needs you to sign in, on the Tools page or with: {where}", where=where)
        if self._config.token_env:
            return msg("It refused the token. Check {token_env}.", token_env=self._config.token_env)
        return msg("It refused access. Give it token_env, headers or oauth in theme.yaml.")

    def _stdio(self, stack: AsyncExitStack) -> Any:
        program, *arguments = command_line(self._config.command or (), self._server.folder)
        self._log = stack.enter_context(tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        stack.callback(self._read_log)
        environment = all_with_secrets(self._config.env)
        parameters = StdioServerParameters(command=program, args=arguments, env=environment, cwd=self._server.folder)
        return stdio_client(parameters, errlog=self._log)

    def _read_log(self) -> str:
        """The last line that the program wrote to its standard error."""
        if self._log and not self._log.closed:
            self._log.seek(max(0, os.fstat(self._log.fileno()).st_size - _LOG_TAIL_BYTES))
            self._last_words = shorten(redact(self._log.read()).strip().rpartition("\n")[2], 200).rstrip(".")
        return self._last_words

    async def _http(self, stack: AsyncExitStack) -> Any:
        config, url = self._config, with_secrets(self._config.url or "")
        auth: httpx2.Auth | None = BearerAuth(secret(config.token_env)) if config.token_env else None
        client = httpx2.AsyncClient(
            headers={"User-Agent": user_agent(), **all_with_secrets(config.headers)},
            auth=user_auth(url, config.oauth, self._server.home) if config.oauth else auth,
            # Each request has its own limit, and a stream may stay silent for long.
            timeout=httpx2.Timeout(config.connect_timeout, read=None),
            trust_env=not is_loopback(url),
            event_hooks={"request": [_register_token], "response": [self._note_status]},
        )
        await stack.enter_async_context(client)
        return streamable_http_client(url, http_client=client, keep_open_on_network_error=True)

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code


async def _register_token(request: httpx2.Request) -> None:
    register_secret(request.headers.get("Authorization", "").rpartition(" ")[2])
