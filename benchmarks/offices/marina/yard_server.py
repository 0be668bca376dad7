from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

SHELF = {
    "zinc anode": 42,
    "fender": 17,
    "mooring line": 26,
    "shackle": 95,
    "impeller": 7,
    "oil filter": 33,
    "flare pack": 11,
    "lifejacket": 14,
    "gas bottle": 36,
    "boat hook": 5,
    "bilge pump": 4,
    "masking tape": 58,
}
JOBS = {
    "albatros": {"hours_done": 6.5, "parts_eur": 148},
    "cormoran": {"hours_done": 11, "parts_eur": 612},
    "fulmar": {"hours_done": 27, "parts_eur": 1935},
    "gwennili": {"hours_done": 3.5, "parts_eur": 74},
    "kestrel": {"hours_done": 19.5, "parts_eur": 386},
}
READ_ONLY = ToolAnnotations(read_only_hint=True)
server = MCPServer("yard", log_level=None)


def find(book, wanted):
    wanted = wanted.strip().lower().removesuffix("s")
    names = [name for name in book if wanted in name]
    if len(names) != 1:
        raise ToolError(f"Which one? We have: {', '.join(book)}.")
    return book[names[0]]


@server.tool(annotations=READ_ONLY)
def on_shelf(item: str) -> int:
    """How many we've got left in the shop."""
    return find(SHELF, item)


@server.tool(annotations=READ_ONLY)
def job_sheet(boat: str) -> dict[str, float]:
    """Hours and parts booked to a boat so far."""
    return find(JOBS, boat)


server.run()
