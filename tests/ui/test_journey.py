"""The whole round in a real browser: ask, open the trace, edit the header, edit a plan, ask again, reload."""

import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from aiguillage.system.processes import free_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

PATIENCE_MS = 40_000
GREETING = "description: Greets.\nkind: direct\npatterns: [ahoy shop]\nanswer: {answer}\n"


@pytest.fixture
def workbench(shop, model, tmp_path):
    port = free_port()
    options = ["--port", str(port), "--theme", "shop", "--no-browser"]
    server = subprocess.Popen([sys.executable, "-m", "aiguillage", *options], cwd=tmp_path)
    try:
        while server.poll() is None and not is_listening(port):
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def page():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        opened = browser.new_page(viewport={"width": 1400, "height": 1000}, locale="en-GB")
        opened.set_default_timeout(PATIENCE_MS)
        yield opened
        browser.close()


def ask(page, question):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(question)
    box.press("Enter")


def go_to(page, title):
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()


def rewrite(page, file, text):
    box = page.get_by_role("textbox", name=file)
    box.fill(text)
    box.blur()
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Not saved yet")).to_be_hidden()


def test_the_whole_journey(workbench, page, shop, model, closed_port):
    elsewhere = []

    def keep_at_home(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).netloc != urlsplit(workbench).netloc, keep_at_home)
    shop.save("plans/ahoy.yaml", GREETING.format(answer="Welcome."))
    picture = f"http://127.0.0.1:{closed_port}/leak.png"
    awkward = f"The kit is $14 and the refill is $6, $x$ :red[no] :tada: 2*3*4 a -> b <img src={picture}>"
    model.answers(f"{awkward} ![a]({picture})")

    page.goto(workbench)
    ask(page, f"Tell me a story ![b]({picture}) $y$ :material/home:")
    expect(page.locator(".prose")).to_contain_text(awkward)
    expect(page.get_by_text("2 model calls")).to_be_visible()

    page.get_by_test_id("stChatMessage").get_by_role("link", name="Trace").click()
    expect(page.get_by_text("Where the time went")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    title = page.locator("strong").filter(has_text="Tell me a story")
    expect(title).to_contain_text(re.compile(r"\$y\$ :\W?material/home:"))

    go_to(page, "Prompts")
    expect(page.get_by_role("combobox", name="Theme")).to_have_value("shop")
    rewrite(page, "react_header", "You are a lighthouse keeper.\n{tool_desc}")

    go_to(page, "Plans")
    expect(page.get_by_test_id("stMermaidChart")).to_be_visible()
    page.get_by_role("radio", name="YAML").click()
    rewrite(page, "ahoy.yaml", GREETING.format(answer="Welcome aboard."))

    go_to(page, "Chat")
    expect(page.locator(".prose")).to_contain_text(awkward)
    ask(page, "ahoy shop")
    expect(page.locator(".prose").last).to_have_text("Welcome aboard.")
    model.answers("The lamp is lit.")
    ask(page, "Tell me a story about a storm")
    expect(page.get_by_text("2 model calls")).to_have_count(2)
    assert model.prompt().startswith("You are a lighthouse keeper.")

    page.reload()
    expect(page.locator(".prose")).to_contain_text([awkward, "Welcome aboard.", "The lamp is lit."])
    assert page.get_by_test_id("stException").count() == page.locator(".katex").count() == 0
    assert elsewhere == []
