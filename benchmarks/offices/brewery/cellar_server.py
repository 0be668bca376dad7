from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

KEGS = {"blonde du pont": 34, "rousse des vignes": 9, "nuit noire": 21, "blanche neige": 56}
server = MCPServer("cellar", log_level=None)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def kegs_in_stock(beer: str) -> int:
    """Full kegs of a beer now in the cellar."""
    for name, kegs in KEGS.items():
        if beer.lower() in name:
            return kegs
    raise ToolError(f"No such beer. Choose among: {', '.join(KEGS)}.")


server.run()
