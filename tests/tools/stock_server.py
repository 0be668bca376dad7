"""A real MCP server for the tests. Run as a program, it speaks on its standard streams."""

import os
from pathlib import Path

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


def stock_server(orders: Path, **options):
    server = MCPServer("stock", log_level=None, **options)

    def note(item):
        with orders.open("a") as file:
            print(item, file=file)

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def level(item: str) -> int:
        """Units of an item in stock.

        A long paragraph that a small model is better off without.
        """
        if item == "unicorn":
            raise ToolError("No such item.")
        return 42

    @server.tool()
    def status() -> dict[str, str]:
        """Says who is answering."""
        return {"process": str(os.getpid()), "shop": os.environ.get("SHOP", ""), "key": os.environ.get("KEY", "")}

    @server.tool()
    def order(item: str, quantity: int = 1) -> str:
        """Orders an item."""
        note(f"{quantity} {item}")
        if item == "crash":
            os._exit(1)
        return f"Ordered {quantity} {item}."

    @server.tool()
    async def slow_order() -> str:
        """Orders, then never says so."""
        note("slow")
        await anyio.sleep(600)
        return "Late."

    return server


if __name__ == "__main__":
    stock_server(Path("orders.txt")).run()
