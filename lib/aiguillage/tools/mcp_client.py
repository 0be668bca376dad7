"""The tools of the MCP servers in theme.yaml."""

from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded


def mcp_tools(theme: Theme) -> Loaded:
    return Loaded()
