"""The tools of the MCP servers in theme.yaml. The SDK loads only when a theme has a server."""

import re
import webbrowser
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from aiguillage.errors import ToolError, did_you_mean
from aiguillage.messages import msg
from aiguillage.runs.context import RunContext
from aiguillage.system.addresses import is_loopback
from aiguillage.system.redaction import redact
from aiguillage.theme import Theme
from aiguillage.theme.connections import McpConfig
from aiguillage.tools.environment import with_secrets
from aiguillage.tools.gate import outcome_unknown
from aiguillage.tools.tool import Loaded, Tool

if TYPE_CHECKING:
    from aiguillage.tools.mcp.connection import Connection
    from aiguillage.tools.mcp.convert import RemoteTool

# The connection keeps to its own limits and says what was late; the gate's is a backstop.
_GATE_MARGIN = 10


def mcp_tools(theme: Theme) -> Loaded:
    servers = [(config, _connection(theme, name, config)) for name, config in theme.config.mcp.items()]
    for _, connection in servers:
        connection.start()  # all at once, so that slow servers do not add up
    loaded = Loaded()
    for config, connection in servers:
        found = _load(theme, config, connection)
        loaded.tools.extend(found.tools)
        loaded.problems.extend(found.problems)
    return loaded


def try_server(theme: Theme, name: str, config: McpConfig) -> list["RemoteTool"]:
    """Connect to a server that is not saved yet, list all its tools, and disconnect."""
    from aiguillage.tools.mcp.connection import Connection
    from aiguillage.tools.mcp.transport import Server

    connection = Connection(Server(name, config, theme.folder, theme.home))
    try:
        return connection.tools()
    except ToolError as error:
        raise ToolError(redact(str(error))) from None
    finally:
        connection.close()


def reconnect(theme: Theme, name: str) -> None:
    """Forget a server's connection, its tools and its last failure."""
    _connection(theme, name, _config(theme, name)).close()


def sign_in(
    theme: Theme, name: str, config: McpConfig | None = None, open_url: Callable[[str], object] = webbrowser.open
) -> None:
    """Run the OAuth flow, and return once the user has finished it. `config` is for a server that is not saved yet."""
    from aiguillage.tools.mcp.oauth import authorize

    _with_oauth(theme, name, config, lambda auth: authorize(auth, open_url))


def sign_out(theme: Theme, name: str) -> None:
    _with_oauth(theme, name, None, lambda auth: auth.delete_tokens())


def _with_oauth(
    theme: Theme, name: str, config: McpConfig | None, action: Callable[[Any], Coroutine[Any, Any, Any]]
) -> None:
    from mcp.client.oauth import OAuthError

    from aiguillage.tools.mcp.loop import submit
    from aiguillage.tools.mcp.oauth import user_auth

    config = config or _config(theme, name)
    if not (config.url and config.oauth):
        raise ToolError(
            "MCP server '{name}' does not use OAuth. If it should, add 'oauth: true' to it in theme.yaml.", name=name
        )
    try:
        submit(action(user_auth(with_secrets(config.url), config.oauth, theme.home))).result()
    except OAuthError as error:
        cure = msg("Check its oauth settings, then try again.")
        raise ToolError(
            redact(msg("OAuth with MCP server '{name}' failed: {error}. {cure}", name=name, error=error, cure=cure))
        ) from None
    if name in theme.config.mcp:
        reconnect(theme, name)


def _config(theme: Theme, name: str) -> McpConfig:
    if name not in theme.config.mcp:
        raise ToolError(
            "The theme '{name}' has no MCP server '{name1}'. {hint}",
            name=theme.name,
            name1=name,
            hint=did_you_mean(name, theme.config.mcp),
        )
    return theme.config.mcp[name]


def _connection(theme: Theme, name: str, config: McpConfig) -> "Connection":
    from aiguillage.tools.mcp.connection import connection_to
    from aiguillage.tools.mcp.transport import Server

    return connection_to(Server(name, config, theme.folder, theme.home))


def _load(theme: Theme, config: McpConfig, connection: "Connection") -> Loaded:
    try:
        offered = {tool.name: tool for tool in connection.tools()}
    except ToolError as error:
        return Loaded(problems=[str(error)])
    read_only = config.read_only if isinstance(config.read_only, list) else []
    problems = [
        msg(
            "MCP server '{name}' has no tool '{name1}'. {hint}",
            name=connection.server.name,
            name1=name,
            hint=did_you_mean(name, offered),
        )
        for name in dict.fromkeys([*(config.tools or ()), *config.descriptions, *read_only])
        if name not in offered
    ]
    kept = [tool for name, tool in offered.items() if config.tools is None or name in config.tools]
    return Loaded([_tool(theme, config, connection, tool) for tool in kept], problems)


def _tool(theme: Theme, config: McpConfig, connection: "Connection", remote: "RemoteTool") -> Tool:
    name = connection.server.name + "_" + re.sub(r"[^\w-]", "_", remote.name)
    # A server whose tools may all run unasked is taken at its word.
    is_vouched_for = config.approval == "allow" and bool(remote.read_only_hint)
    acts = not (is_vouched_for or config.read_only is True or remote.name in (config.read_only or ()))
    chosen = theme.config.tools.get(name)
    timeout = chosen.timeout if chosen and chosen.timeout else config.timeout
    return Tool(
        name,
        config.descriptions.get(remote.name, remote.description),
        remote.parameters,
        partial(_call, connection, remote.name, name, timeout, acts),
        "mcp",
        acts=acts,
        reads=not acts,
        approval=config.approval,
        timeout=timeout + config.connect_timeout + _GATE_MARGIN,
        leaves_machine=config.url is not None and not is_loopback(config.url),
        read_only_hint=remote.read_only_hint,
        needs_context=True,
        server=connection.server.name,
    )


def _call(
    connection: "Connection", remote: str, name: str, timeout: float, acts: bool, context: RunContext, /, **given: Any
) -> Any:
    from aiguillage.tools.mcp.connection import CallInterrupted
    from aiguillage.tools.mcp.convert import plain_result

    try:
        return plain_result(connection.call(remote, given, timeout, context.raise_if_cancelled))
    except ToolError as error:
        if acts and isinstance(error, CallInterrupted):
            raise ToolError(
                "{outcome_unknown} {error}", outcome_unknown=outcome_unknown(name, msg("was interrupted")), error=error
            ) from None
        raise ToolError("{name}: {error}", name=name, error=error) from None
