"""The dairy's shop software, as an MCP server on standard streams."""

from typing import Literal

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

READ_ONLY = ToolAnnotations(read_only_hint=True)
STOCK = {"tomme": 137, "bleu": 58, "velmont": 13, "palet": 264}
ORDERS = {
    5107: ("Auberge du Pic-Sorel", "tomme", 16),
    5108: ("Épicerie Valdrenne", "bleu", 75),
    5109: ("Halles de Corvanche", "velmont", 9),
    5110: ("Crèmerie Tissandel", "palet", 180),
    5111: ("Cantine de Morlevaux", "tomme", 45),
}

server = MCPServer("shop")


@server.tool(annotations=READ_ONLY)
def stock(cheese: Literal["tomme", "bleu", "velmont", "palet"]) -> dict[str, str | int]:
    """Number of pieces (wheels) of a cheese in stock, ready for sale."""
    return {"cheese": cheese, "pieces_in_stock": STOCK[cheese]}


@server.tool(annotations=READ_ONLY)
def order(number: int) -> dict[str, str | int]:
    """Look up a customer's order by its number: customer, cheese and number of pieces."""
    if number not in ORDERS:
        return {"order": number, "status": "no such order"}
    customer, cheese, pieces = ORDERS[number]
    return {"order": number, "customer": customer, "cheese": cheese, "pieces": pieces}


if __name__ == "__main__":
    server.run()
