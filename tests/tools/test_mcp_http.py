import os
import webbrowser
from urllib.parse import urlsplit

import httpx
import pytest
from click.testing import CliRunner
from mcp import types
from mcp.server import Server
from tools.mcp_over_http import Accounts, OneToken, auth_settings, serving
from tools.stock_server import stock_server

from aiguillage import AiguillageError
from aiguillage.cli.login import command as login
from aiguillage.system.redaction import redact
from aiguillage.theme import load_theme
from aiguillage.theme.connections import McpConfig
from aiguillage.tools.mcp_client import mcp_tools, reconnect, try_server
from aiguillage.tools.toolbox import Toolbox


@pytest.fixture
def orders(tmp_path):
    return tmp_path / "orders.txt"


@pytest.fixture
def stock_url(orders):
    with serving(lambda origin: stock_server(orders)) as url:
        yield url


def paged_server(calls):
    """Five tools on three pages, one with a schema in an old dialect. Each echoes its arguments as JSON text."""
    schema = {"type": "object", "properties": {"note": {"type": ["string", "null"], "default": None}}}
    old = {"type": "object", "properties": {"n": {"type": "number", "minimum": 0, "exclusiveMinimum": True}}}
    tools = [types.Tool(name=f"tool.{n}", input_schema=old if n == 4 else schema) for n in range(5)]

    async def list_tools(context, params):
        start = int(params.cursor) if params and params.cursor else 0
        return types.ListToolsResult(tools=tools[start : start + 2], next_cursor=str(start + 2) if start < 4 else None)

    async def call_tool(context, params):
        calls.append((params.name, params.arguments))
        return types.CallToolResult(content=[types.TextContent(text='{"done": true}')])

    return Server("paged", on_list_tools=list_tools, on_call_tool=call_tool)


def test_every_page_is_listed_and_an_unset_argument_is_absent(theme_with, call):
    calls = []
    with serving(lambda origin: paged_server(calls)) as url:
        theme = theme_with(mcp={"paged": {"url": url}})
        assert [tool.name for tool in mcp_tools(theme).tools] == [f"paged_tool_{n}" for n in range(5)]
        assert call(theme, "paged_tool_3", note=None) == {"done": True}
        call(theme, "paged_tool_4", n=0.5)
    assert calls == [("tool.3", {}), ("tool.4", {"n": 0.5})]


def test_a_read_only_hint_is_shown_and_not_trusted(stock_url, theme_with):
    tool = Toolbox(theme_with(mcp={"stock": {"url": stock_url}})).get("stock_level")
    assert (tool.read_only_hint, tool.approval, tool.acts, tool.leaves_machine) == (True, "ask", True, False)
    assert tool.description == "Units of an item in stock."


def test_a_theme_chooses_describes_and_allows_tools(stock_url, theme_with):
    chosen = {"tools": ["level", "order", "staus"], "descriptions": {"level": "Stock."}, "read_only": ["level"]}
    toolbox = Toolbox(
        theme_with(mcp={"stock": {"url": stock_url, **chosen}}, tools={"stock_level": {"approval": "allow"}})
    )
    assert [
        (tool.name, tool.description, tool.acts, tool.approval) for tool in toolbox.all() if tool.origin == "mcp"
    ] == [
        ("stock_level", "Stock.", False, "allow"),
        ("stock_order", "Orders an item.", True, "ask"),
    ]
    assert "no tool 'staus'. Did you mean 'status'?" in toolbox.problems()[0]


def test_a_slow_call_is_outcome_unknown_and_sent_once(stock_url, orders, theme_with, call):
    theme = theme_with(mcp={"stock": {"url": stock_url, "timeout": 1}})
    with pytest.raises(AiguillageError, match=r"outcome unknown.*did not answer within 1 s"):
        call(theme, "stock_slow_order")
    assert call(theme_with(mcp={"stock": {"url": stock_url}}), "stock_level", item="tyre") == {"value": 42}
    assert orders.read_text() == "slow\n"


def test_a_server_that_went_away_is_reached_when_it_is_back(orders, theme_with, call):
    with serving(lambda origin: stock_server(orders)) as url:
        theme = theme_with(mcp={"stock": {"url": url}})
        call(theme, "stock_order", item="tyre")
    with pytest.raises(AiguillageError, match="'stock' is unavailable") as down:
        call(theme, "stock_order", item="bell")
    assert "outcome unknown" not in str(down.value)
    with serving(lambda origin: stock_server(orders), urlsplit(url).port):
        call(theme, "stock_order", item="chain")
    assert orders.read_text() == "1 tyre\n1 chain\n"


def test_an_unsaved_server_can_be_tried(stock_url, web):
    assert "level" in [tool.name for tool in try_server(load_theme(), "stock", McpConfig(url=stock_url))]
    with pytest.raises(AiguillageError, match=r"'other' is unavailable.*404"):
        try_server(load_theme(), "other", McpConfig(url=web.url))


def test_a_bearer_token_comes_from_the_environment(orders, theme_with, call, monkeypatch):
    verifier = OneToken("right-token")
    with serving(lambda origin: stock_server(orders, token_verifier=verifier, auth=auth_settings(origin))) as url:
        assert "Give it token_env" in mcp_tools(theme_with(mcp={"stock": {"url": url}})).problems[0]
        theme = theme_with(mcp={"stock": {"url": url, "token_env": "STOCK_TOKEN"}})
        assert "STOCK_TOKEN is not set" in mcp_tools(theme).problems[0]
        monkeypatch.setenv("STOCK_TOKEN", "wrong-token")
        reconnect(theme, "stock")
        assert "refused the token. Check STOCK_TOKEN" in mcp_tools(theme).problems[0]
        monkeypatch.setenv("STOCK_TOKEN", "right-token")
        reconnect(theme, "stock")
        assert call(theme, "stock_order", item="right-token") == {"value": "Ordered 1 [secret]."}


def test_oauth_from_signing_in_to_signing_out(orders, theme_with, call, home, monkeypatch):
    accounts = Accounts()
    monkeypatch.setattr(webbrowser, "open", lambda url: httpx.get(url, follow_redirects=True, trust_env=False))
    with serving(lambda origin: stock_server(orders, auth_server_provider=accounts, auth=auth_settings(origin))) as url:
        theme = theme_with(mcp={"stock": {"url": url, "oauth": True}})
        assert "aiguillage login stock" in mcp_tools(theme).problems[0]
        assert accounts.consents == 0

        CliRunner().invoke(login, ["stock", "--theme", str(theme.folder)], catch_exceptions=False)
        assert call(theme, "stock_level", item="tyre") == {"value": 42}
        assert redact(list(accounts.access)) == ["[secret]"]
        if os.name == "posix":
            assert {path.stat().st_mode & 0o077 for path in [home / "credentials", *home.glob("credentials/*")]} == {0}

        accounts.access.clear()
        reconnect(theme, "stock")
        call(theme, "stock_order", item="tyre")
        assert (accounts.consents, orders.read_text()) == (1, "1 tyre\n")

        CliRunner().invoke(login, ["stock", "--theme", str(theme.folder), "--forget"], catch_exceptions=False)
        assert "sign in" in mcp_tools(theme).problems[0]


def test_oauth_client_credentials_need_no_browser(orders, web, theme_with, call, monkeypatch):
    monkeypatch.setenv("STOCK_SECRET", "client-secret")
    metadata = {"issuer": web.url, "token_endpoint": f"{web.url}/token", "response_types_supported": []}
    token = {"access_token": "granted-token", "token_type": "Bearer"}
    web.gives(lambda request: token if request.query.get("grant_type") == "client_credentials" else metadata)
    verifier = OneToken("granted-token")
    with serving(lambda at: stock_server(orders, token_verifier=verifier, auth=auth_settings(at, web.url))) as url:
        oauth = {"grant": "client_credentials", "client_id": "shop", "client_secret_env": "STOCK_SECRET"}
        theme = theme_with(mcp={"stock": {"url": url, "oauth": {**oauth, "issuer": web.url}}})
        assert call(theme, "stock_level", item="tyre") == {"value": 42}
