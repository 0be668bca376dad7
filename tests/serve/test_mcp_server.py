import asyncio
import json
import os
import sys

import httpx2
import pytest
from choices import QUESTION, offer_choices
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from served import WARRANTY, calls_made, held
from waiting import eventually

from aiguillage.serve import mcp_server


def over_http(served, key="", **options):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"} if key else {}, verify=False, timeout=60)
    return Client(streamable_http_client(f"{served.url}/mcp", http_client=http), **options)


def talk(client, work):
    async def connected():
        async with client:
            return await work(client)

    return asyncio.run(connected())


def test_a_key_asks_searches_and_queries_its_own_theme_alone(served, accounts, shop, model):
    model.says("The frame warranty lasts 7 years.")

    async def work(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert (
            list(tools) == ["ask", "search", "query_table"]
            and "prices(name, price)" in tools["query_table"].description
        )
        assert "payroll" not in str(tools).lower()
        answer = await client.call_tool("ask", {"question": WARRANTY})
        assert "Source: warranty.md" in answer.content[0].text and answer.structured_content["stop"] == "answered"
        await client.call_tool("ask", {"question": "TVA à 20 % sur 450 € HT", "conversation": "c"})
        again = await client.call_tool("ask", {"question": "et à 10 % ?", "conversation": "c"})
        assert again.structured_content["value"] == 45
        found = await client.call_tool("search", {"query": "tyres", "k": 1})
        assert [passage["source"] for passage in found.structured_content["passages"]] == ["warranty.md"]
        rows = await client.call_tool("query_table", {"table": "prices", "where": {"price": ">20"}})
        assert rows.structured_content["rows"] == [{"name": "pump", "price": 25}]
        waiting = await client.call_tool("ask", {"question": "order 3 parts"})
        assert waiting.structured_content["stop"] == "needs_approval" and calls_made(shop) == []
        for name, arguments, cause in [
            ("search", {"query": "bonus", "theme": "payroll"}, "not one of ['shop']"),
            ("query_table", {"table": "wages"}, "prices"),
            ("search", {"query": "a", "k": 0}, "search.k"),
            ("order", {"quantity": 1}, "No tool is named"),
        ]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error and cause in refused.content[0].text

    talk(over_http(served, accounts.add_key("helper", [shop])), work)
    assert {(run.asker.door, run.asker.person) for run in served.runs()} == {("mcp", "helper")}
    assert len(served.runs()) == 7 and served.runs("payroll") == []
    assert served.http().post("/mcp", json={}).status_code == 401


def test_the_gates_settings_hold_for_a_search(served, shop):
    shop.edit_config(lambda settings: settings.update(tools={"rag_search": {"approval": "ask"}}))

    async def work(client):
        assert (await client.call_tool("search", {"query": "tyres", "theme": "shop"})).is_error
        assert "'theme' is a required" in (await client.call_tool("search", {"query": "bonus"})).content[0].text
        assert "9000" in (await client.call_tool("search", {"query": "bonus", "theme": "payroll"})).content[0].text

    talk(over_http(served), work)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_call_hears_its_place_and_a_client_that_leaves_cancels(served, model, mode):
    asked, release = held(model, "Seven years.")
    _, release_next = held(model, "Seven years.")  # the second reaches the model if the first is seen to leave sooner

    async def work(client):
        question, told = {"question": WARRANTY, "theme": "shop"}, asyncio.Queue()
        calls = [asyncio.create_task(client.call_tool("ask", question))]
        assert await asyncio.to_thread(asked.wait, 60)
        hear = lambda done, total, message: told.put(message)  # noqa: E731
        calls.append(asyncio.create_task(client.call_tool("ask", question, progress_callback=hear)))
        assert "number 1 in line" in await asyncio.wait_for(told.get(), 60)
        for call in reversed(calls):
            call.cancel()

    talk(over_http(served, mode=mode), work)
    eventually(lambda: [run.stop for run in served.runs()] == ["cancelled"] * 2, 30)
    release.set()
    release_next.set()


def test_a_call_hears_progress_and_a_notification_cancels_that_call_alone(served, model, monkeypatch):
    monkeypatch.setattr(mcp_server, "_PROGRESS_SECONDS", 0.05)
    asked, release = held(model, "The frame warranty lasts 7 years.")
    http, accept = served.http(), {"Accept": "application/json, text/event-stream"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}

    def message(method, params, session=None, **more):
        headers = accept | ({"Mcp-Session-Id": session, "MCP-Protocol-Version": "2025-06-18"} if session else {})
        return {"json": {"jsonrpc": "2.0", "method": method, "params": params, **more}, "headers": headers}

    mine, theirs = (http.post("/mcp", **message("initialize", hello, id=0)).headers["mcp-session-id"] for _ in "ab")
    call = {"name": "ask", "arguments": {"question": WARRANTY, "theme": "shop"}, "_meta": {"progressToken": "p"}}
    with http.stream("POST", "/mcp", **message("tools/call", call, mine, id=1)) as stream:
        told = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert asked.wait(60)
        http.post("/mcp", **message("notifications/cancelled", {"requestId": 1}, theirs))
        assert [next(told)["params"]["progress"] for _ in range(5)] == [1, 2, 3, 4, 5]
        assert not served.desk.store.cancel_requested(served.runs()[0].id)
        http.post("/mcp", **message("notifications/cancelled", {"requestId": 1}, mine))
        assert list(told)[-1]["result"]["isError"] and served.runs()[0].stop == "cancelled"
    release.set()


def test_the_command_speaks_over_stdio(shop):
    arguments = ["-m", "aiguillage", "serve", "--stdio", "--theme", str(shop.folder)]

    async def work(client):
        return await client.call_tool("ask", {"question": "37 * 41"})

    result = talk(Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))), work)
    assert result.structured_content["value"] == 1517


def test_a_number_takes_a_choice_in_the_conversation_that_the_reply_names(served, monkeypatch):
    offer_choices(monkeypatch)

    async def work(client):
        offer = await client.call_tool("ask", {"question": QUESTION, "theme": "shop"})
        conversation = offer.structured_content["conversation"]
        assert conversation in offer.content[0].text and len(offer.structured_content["choices"]) == 2
        return await client.call_tool("ask", {"question": "2", "conversation": conversation, "theme": "shop"})

    assert talk(over_http(served), work).structured_content["value"] == 1440


def test_a_search_and_a_question_stay_within_the_files_given(served):
    async def work(client):
        for within, count in ((["warranty.md"], 1), (["prices.csv"], 0)):
            found = await client.call_tool("search", {"query": "tyres", "within": within, "theme": "shop"})
            assert len(found.structured_content["passages"]) == count
        refused = await client.call_tool("ask", {"question": "2 + 2", "within": ["absent.pdf"], "theme": "shop"})
        assert refused.is_error and "absent.pdf" in refused.content[0].text

    talk(over_http(served), work)
