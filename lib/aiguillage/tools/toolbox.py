"""Every tool of a theme. Sources load on first use, so a sum never waits for an MCP server."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from aiguillage.errors import AiguillageError, ToolError, did_you_mean
from aiguillage.messages import msg, msg_join
from aiguillage.runs.context import RunContext
from aiguillage.system.redaction import redact
from aiguillage.theme import Theme
from aiguillage.theme.config import ToolConfig
from aiguillage.tools.gate import call_tool
from aiguillage.tools.own import OwnParts
from aiguillage.tools.permissions import lapsed
from aiguillage.tools.tool import Loaded, Tool

_GIVEN = "given"
# Module and function of each source, cheapest first. When two tools share a name, the first wins.
_SOURCES = {
    "general": "general_tools",
    "documents": "document_tools",
    "table_tool": "table_tools",
    _GIVEN: "",
    "toolkit": "toolkit_tools",
    "services": "service_tools",
    "web": "web_tools",
    "mcp_client": "mcp_tools",
}
_LOCAL = tuple(source for source in _SOURCES if source != "mcp_client")
_RUN_THEME_CODE = ("toolkit", "mcp_client")
PLANS = "plans"
_FOLDER_READ_BY = {"rag_search": "documents", "table_tool": "tables"}


class Toolbox:
    """A snapshot: the engine builds another when the theme's files change."""

    def __init__(self, theme: Theme, *, run_theme_code: bool = True, given: OwnParts | None = None) -> None:
        self.theme = theme
        self.config = theme.config
        self.given = given or OwnParts()
        self.lapsed = lapsed(theme, self.config)
        self.run_theme_code = run_theme_code
        self.plan_tools: Callable[[], list[Tool]] = list
        """Set by the engine: the plans that are offered as tools."""
        self.extend_search: Callable[[Tool], Tool] = lambda search: search
        """Set by the engine: lets rag_search use the model, which this layer does not know."""
        self._loaded: dict[str, Loaded] = {}
        self._locks = {source: threading.RLock() for source in (*_SOURCES, PLANS)}

    @property
    def llm(self) -> Any:
        """The user's own LlamaIndex LLM, if any."""
        return self._load("toolkit").llm if self.given.llm is None else self.given.llm

    @property
    def retriever(self) -> Any:
        """The user's own LlamaIndex retriever, which then stands for the documents."""
        return self._load("toolkit").retriever if self.given.retriever is None else self.given.retriever

    @property
    def toolkit_failure(self) -> str:
        """Why nothing of tools.py is in use, and so neither its LLM nor its retriever."""
        loaded = self._load("toolkit")
        return loaded.problems[-1] if loaded.is_broken else ""

    def has_nothing_to_read(self, tool: str) -> bool:
        if tool not in _FOLDER_READ_BY or self.theme.has_files(_FOLDER_READ_BY[tool]):
            return False
        return tool != "rag_search" or self.retriever is None

    def all(self) -> list[Tool]:
        """Every tool, even those switched off."""
        by_name: dict[str, Tool] = {}
        for tool in self._tools(*_SOURCES, PLANS):
            by_name.setdefault(tool.name, tool)
        return list(by_name.values())

    def offered(self) -> list[Tool]:
        """The tools that an agent may call."""
        return [tool for tool in self.all() if tool.is_on and not tool.plans_only]

    def own(self) -> dict[str, Tool]:
        """The tools of tools.py, the services and the MCP servers that are on."""
        tools = self._tools(_GIVEN, "toolkit", "services", "mcp_client")
        return {tool.name: tool for tool in tools if tool.is_on}

    def prompt_lines(self) -> dict[str, str]:
        return {tool.name: tool.prompt_line() for tool in self.offered()}

    def local(self) -> list[Tool]:
        """The tools that need neither an MCP server nor the plans."""
        return list(self._tools(*_LOCAL))

    def find_local(self, name: str) -> Tool | None:
        """Look a name up without connecting to any MCP server or loading the plans."""
        return self._named(name, *_LOCAL)

    def may_be_remote(self, name: str) -> bool:
        return any(name.startswith(f"{server}_") for server in self.config.mcp)

    def get(self, name: str) -> Tool:
        tool = self._named(name, *_SOURCES, PLANS)
        if tool is None:
            hint = did_you_mean(name, [tool.name for tool in self.offered()])
            raise ToolError(msg_join(" ", [msg("No tool is named '{name}'.", name=name), hint, *self.problems()]))
        return tool

    def call(self, context: RunContext, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return call_tool(context, self.get(name), arguments)

    def problems(self) -> list[str]:
        problems = [problem for source in (*_SOURCES, PLANS) for problem in self._load(source).problems]
        names = [tool.name for tool in self._tools(*_SOURCES, PLANS)]
        twice = sorted({name for name in names if names.count(name) > 1})
        problems += [
            msg(
                "'{partition}' asks again: its server was removed or changed since it was allowed. Choose its approval "
                "again on the Tools page.",
                partition=name.partition(".")[2],
            )
            for name in sorted(self.lapsed)
            if name.startswith("mcp.") or self.may_be_remote(name.removeprefix("tools."))
        ]
        return problems + [
            msg("Two tools are named '{name}'; only the first is used. Rename one.", name=name) for name in twice
        ]

    def _named(self, name: str, *sources: str) -> Tool | None:
        # Describing table_tool loads every table.
        needed = (source for source in sources if source != "table_tool" or name.startswith("table_"))
        return next((tool for tool in self._tools(*needed) if tool.name == name), None)

    def _tools(self, *sources: str) -> Iterator[Tool]:
        for source in sources:
            yield from self._load(source).tools

    def _load(self, source: str) -> Loaded:
        with self._locks[source]:
            if source in self._loaded:
                return self._loaded[source]
            found = self._read(source)
            loaded = replace(found, tools=list(map(self._as_configured, found.tools)), problems=redact(found.problems))
            # A server that is down now may be up at the next question.
            if not (source == "mcp_client" and found.problems):
                self._loaded[source] = loaded
            return loaded

    def _read(self, source: str) -> Loaded:
        if source == PLANS:
            return Loaded(self.plan_tools())
        if source == _GIVEN:
            return Loaded(self.given.tools)
        if source == "mcp_client" and not self.config.mcp:
            return Loaded()
        if source in _RUN_THEME_CODE and not self.run_theme_code:
            return Loaded()
        extras: dict[str, dict[str, Any]] = {
            "services": {"run_theme_code": self.run_theme_code},
            "documents": {"own_retriever": lambda: self.retriever},
        }
        options = extras.get(source, {})
        try:
            return getattr(import_module(f"aiguillage.tools.{source}"), _SOURCES[source])(self.theme, **options)
        except AiguillageError as error:
            return Loaded(problems=[str(error)])

    def _as_configured(self, tool: Tool) -> Tool:
        tool = self.extend_search(tool) if tool.name == "rag_search" else tool
        chosen = self.config.tools.get(tool.name)
        if tool.server:
            tool = replace(tool, approval="ask") if f"mcp.{tool.server}" in self.lapsed else tool
            if chosen and f"tools.{tool.name}" in self.lapsed:
                chosen = chosen.model_copy(update={"approval": None})
        return _configure(tool, chosen) if chosen else tool


def _configure(tool: Tool, chosen: ToolConfig) -> Tool:
    properties = {
        name: {**schema, "default": chosen.defaults[name]} if name in chosen.defaults else schema
        for name, schema in tool.parameters.get("properties", {}).items()
    }
    required = [name for name in tool.parameters.get("required", ()) if name not in chosen.defaults]
    return replace(
        tool,
        parameters={**tool.parameters, "properties": properties, "required": required},
        description=chosen.description or tool.description,
        approval=chosen.approval or tool.approval,
        reads=tool.reads if chosen.read_only is None else chosen.read_only and not tool.acts,
        timeout=chosen.timeout or tool.timeout,
        enabled=tool.enabled and chosen.enabled,
        defaults=chosen.defaults,
    )
