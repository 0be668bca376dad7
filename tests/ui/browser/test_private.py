"""The workbench's token, and a question that the app left unasked."""

import pytest
from playwright.sync_api import expect

from aiguillage import ChatEngine
from aiguillage.runs.backlog import Backlog
from aiguillage.system.owner_token import owner_token

OPENS_A_SOCKET = """address => new Promise(done => {
    const socket = new WebSocket(address.replace("http", "ws") + "/_stcore/stream");
    socket.onopen = () => done(true);
    socket.onerror = () => done(false);
})"""


@pytest.fixture
def shop_files():
    return {"theme.yaml": "title: The shop"}


def test_a_browser_with_no_token_gets_nothing_until_it_is_pasted(chromium, workbench, shop):
    address = workbench[0]
    with chromium.browser.new_context(locale="en-GB") as stranger:
        page = stranger.new_page()
        assert page.goto(f"{address}/tools?theme={shop.name}&token=guess").status == 401
        assert not page.evaluate(OPENS_A_SOCKET, address)
        page.get_by_label("Token").fill(owner_token(shop.home))
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="calcul_tool")).to_be_visible()
        assert (
            f"/tools?theme={shop.name}" in page.url
            and "token" not in page.url
            and page.evaluate(OPENS_A_SOCKET, address)
        )
        assert stranger.request.get(address, headers={"Origin": "http://127.0.0.1:1"}).status == 401


def test_a_waiting_question_is_saved_and_one_left_by_an_app_that_quit_is_offered(tab, shop, model):
    engine = ChatEngine(shop)
    engine.ask("2 + 2", "chat")
    backlog = Backlog(engine.store, shop.key, "chat")
    backlog.add("and times 3?"), backlog.add("1 + 1")
    tab.open(theme=shop.name, conversation="chat").sees("still waiting when the app stopped")
    tab.click("Discard it")
    expect(tab.button("Ask it now")).to_have_count(1)
    tab.click("Ask it now").sees("= 12")
    assert [run.value for run in engine.runs()] == [12, 4] and backlog.questions() == {}

    def while_answering(event):
        if event.type == "routed":
            tab.ask("7 * 8").sees("Waiting for the answer above")
            assert list(backlog.questions().values()) == ["7 * 8"]

    assert engine.ask("5 + 5", "chat", on_event=while_answering).value == 10
    tab.sees("= 56")
