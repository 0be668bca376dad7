"""Whatever fails, no door shows its cause. The trace and the server's log do."""

import asyncio
import html

import httpx2
import openai
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from scripted_model import Reply
from served import PASSWORD, SHOP, WARRANTY, new_theme, serving
from waiting import eventually

TOOLS = '''
    from aiguillage import AiguillageError

    class ThemeToolKit:
        def stock(self) -> int:
            """Parts in stock."""
            raise OSError("password rejected by db7.intranet:5432")

        def price(self) -> int:
            """The price."""
            raise AiguillageError("Prices are not given on Sundays.")
'''
SECRETS = (
    "127.0.0.1",
    "doctor",
    "Ollama",
    "OLLAMA",
    "db7.",
    "intranet",
    "rejected",
    "OSError",
    "tools.py",
    "out of memory",
)


def plan(tool, on_error="stop"):
    return (
        f"{{description: It., kind: direct, patterns: {{en: [the {tool} please]}}, on_error: {on_error}, "
        f"steps: [{{id: it, tool: {tool}}}], answer: {{en: '{{it.value}}'}}}}"
    )


@pytest.fixture
def doors(accounts, closed_port):
    """doors(question) gives what the chat, the API and MCP show."""
    service = f"services: {{level: {{description: Level., url: 'http://127.0.0.1:{closed_port}/level'}}}}"
    files = {name: text for name, text in SHOP.items() if not name.startswith("plans/")}
    files |= {"tools.py": TOOLS, "theme.yaml": SHOP["theme.yaml"] + service}
    shop = new_theme("shop", files | {f"plans/{tool}.yaml": plan(tool) for tool in ("stock", "price", "level")})
    accounts.add_person("ann", [shop], PASSWORD, may_approve=False)
    key = accounts.add_key("app", [shop])

    def in_the_chat(question):
        run_id = ann.post("/chat/shop", data={"question": question}).url.fragment.removeprefix("run-")
        eventually(lambda: served.desk.store.get(run_id).stop)
        return html.unescape(ann.get(f"/runs/{run_id}").text)

    def by_the_api(question):
        try:
            messages = [{"role": "user", "content": question}]
            return served.openai(key).chat.completions.create(model="shop", messages=messages).to_json()
        except openai.InternalServerError as error:
            return str(error)

    async def over_mcp(question):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, verify=False, timeout=60)
        async with Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client:
            return (await client.call_tool("ask", {"question": question})).model_dump_json()

    def shown(question):
        texts = [in_the_chat(question), by_the_api(question), asyncio.run(over_mcp(question))]
        texts = [text.replace(served.url, "") for text in texts]
        assert [secret for secret in SECRETS for text in texts if secret in text] == []
        return texts

    with serving(shop) as served:
        ann = served.http("ann")
        yield shown
        assert len(served.runs()) % 3 == 0  # no client tried again


def test_with_no_model_each_door_gives_the_closest_passages(doors):
    assert all("The frame warranty lasts 7 years." in text for text in doors(WARRANTY))


def test_a_tools_advice_is_passed_on_and_its_breakdown_is_not(doors, caplog):
    for question in ("the stock please", "the level please"):
        assert all("a fault on its side" in text for text in doors(question))
    assert "db7.intranet:5432" in caplog.text
    assert all("not given on Sundays" in text for text in doors("the price please"))


def test_neither_a_model_servers_error_nor_an_address_that_the_agent_repeats_is_shown(doors, model):
    model.says(*[Reply(error="out of memory")] * 3)
    assert all("a fault on its side" in text for text in doors(WARRANTY))
    for _ in range(3):
        model.uses("stock")
        model.answers("I could not reach db7.intranet:5432.")
    doors("How many parts are in stock?")
    assert not model.script
