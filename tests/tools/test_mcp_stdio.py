import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from mcp import types

from aiguillage import AiguillageError
from aiguillage.theme import load_theme
from aiguillage.theme.connections import McpConfig
from aiguillage.tools.arguments import checked_arguments
from aiguillage.tools.mcp.convert import remote_tool
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

SERVER = {"stock_server.py": Path(__file__).with_name("stock_server.py").read_text()}
STOCK = {"command": ["python", "stock_server.py"], "connect_timeout": 120}


def test_the_smallest_declaration_gives_prefixed_tools_on_one_connection(make_theme, call):
    settings = "mcp:\n  stock: {command: [python, stock_server.py], approval: allow}\n"
    theme = load_theme(make_theme({"theme.yaml": settings, **SERVER}))
    assert call(theme, "stock_level", item="tyre") == {"value": 42}
    assert Toolbox(theme).get("stock_level").approval == "allow"
    with pytest.raises(AiguillageError, match=r"stock_level: .*No such item"):
        call(theme, "stock_level", item="unicorn")

    async def in_a_running_loop():
        return call(theme, "stock_status")

    with ThreadPoolExecutor(4) as pool:
        answers = [*pool.map(lambda _: call(theme, "stock_status"), range(8)), asyncio.run(in_a_running_loop())]
    assert len({answer["process"] for answer in answers}) == 1


def test_two_servers_that_offer_status_are_both_reachable(theme_with, call, monkeypatch):
    monkeypatch.setenv("KEY", "the-shop-key")
    north, south = {**STOCK, "env": {"SHOP": "north", "KEY": "${KEY}"}}, {**STOCK, "env": {"SHOP": "south"}}
    theme = theme_with(SERVER, mcp={"north": north, "south": south})
    answers = [call(theme, name) for name in ("north_status", "south_status")]
    assert [(answer["shop"], answer["key"]) for answer in answers] == [("north", "[secret]"), ("south", "")]


def test_a_server_that_exits_mid_call_is_restarted_and_the_call_is_not_repeated(theme_with, call):
    theme = theme_with(SERVER, mcp={"stock": STOCK})
    with pytest.raises(AiguillageError, match=r"outcome unknown.*MCP server 'stock'.*exited"):
        call(theme, "stock_order", item="crash")
    assert call(theme, "calcul_tool", expression="2+2")["value"] == 4

    idle = psutil.Process(int(call(theme, "stock_status")["process"]))
    idle.kill()
    idle.wait(30)
    assert call(theme, "stock_order", item="tyre") == {"value": "Ordered 1 tyre."}
    assert (theme.folder / "orders.txt").read_text() == "1 crash\n1 tyre\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["python", "-c", "raise SystemExit('no database')"], "exited. It said: no database"),
        (["python", "missing.py"], "missing.py"),
        (["./no-such-program"], "Cannot start"),
    ],
)
def test_a_server_that_exits_at_start_is_named_and_other_tools_work(theme_with, call, command, message):
    theme = theme_with(mcp={"stock": {"command": command}})
    with pytest.raises(AiguillageError, match=f"MCP server 'stock' is unavailable.*{message}"):
        call(theme, "stock_level", item="tyre")
    assert call(theme, "calcul_tool", expression="2+2")["value"] == 4


def test_a_mute_server_costs_its_time_limit_once(theme_with):
    mute = "import sys; print('start', file=open('starts.txt', 'a'), flush=True); print('noise'); sys.stdin.read()"
    theme = theme_with(mcp={"mute": {"command": ["python", "-c", mute], "connect_timeout": 1}})
    for _ in range(3):
        assert "'mute' is unavailable. It did not answer within 1 s" in Toolbox(theme).problems()[0]
    assert (theme.folder / "starts.txt").read_text() == "start\n"


def test_no_command_runs_for_a_local_tool_or_an_untrusted_theme(theme_with, call):
    theme = theme_with(mcp={"stock": {"command": ["python", "-c", "open('ran', 'w')"]}})
    call(theme, "calcul_tool", expression="2+2")
    Toolbox(theme, run_theme_code=False).all()
    assert not (theme.folder / "ran").exists()


def test_a_server_ends_with_the_process_even_if_it_would_rather_not(theme_with):
    stubborn = {"stock_server.py": SERVER["stock_server.py"] + "    __import__('time').sleep(60)\n"}
    theme = theme_with(stubborn, mcp={"stock": {**STOCK, "approval": "allow"}})
    script = (
        "import sys; from aiguillage import ChatEngine;"
        "print(ChatEngine(sys.argv[1]).call_tool('stock_status')['process'])"
    )
    done = subprocess.run([sys.executable, "-c", script, theme.folder], capture_output=True, text=True, check=True)
    assert not psutil.pid_exists(int(done.stdout))
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\Python\python.exe C:\Users\O'Neil\stock.py", [r"C:\Python\python.exe", r"C:\Users\O'Neil\stock.py"]),
        (r'"C:\Program Files\node.exe" \\nas\tools\a.js', [r"C:\Program Files\node.exe", r"\\nas\tools\a.js"]),
        (r"python 'my tools\stock.py' #1", ["python", r"my tools\stock.py", "#1"]),
        (r"python my\ server.py --name='a b'", ["python", "my server.py", "--name=a b"]),
    ],
)
def test_a_command_keeps_the_backslashes_of_a_windows_path(command, words):
    assert McpConfig(command=command).command == words


def test_a_reference_into_the_properties_keeps_its_type():
    properties = {
        "low": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "high": {"$ref": "#/properties/low/anyOf/0", "description": "The most."},
        "a/b": {"type": "integer"},
        "step": {"$ref": "#/properties/a~1b"},
        "inner": {"$ref": "#"},
    }
    remote = remote_tool(types.Tool(name="range", input_schema={"type": "object", "properties": properties}))
    tool = Tool(remote.name, remote.description, remote.parameters, dict, "mcp")
    assert "high?: number" in tool.signature()
    assert checked_arguments(tool, {"high": "2,5", "step": 3}) == {"high": 2.5, "step": 3}
