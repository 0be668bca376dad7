"""The parts of theme.yaml that reach outside the process: web services, MCP servers, web search."""

from aiguillage.theme.strict_yaml import Strict


class ServiceConfig(Strict):
    description: str
    url: str


class McpConfig(Strict):
    command: list[str] | None = None
    url: str | None = None


class WebSearchConfig(Strict):
    enabled: bool = False
