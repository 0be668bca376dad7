"""One workbench, one scripted model and one Chromium for every test here. Each test has a theme of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import sys
import time
from textwrap import dedent
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted_model import MODEL, ScriptedModel

from aiguillage.system.owner_token import owner_token
from aiguillage.system.processes import free_port
from aiguillage.theme import create_theme

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 60_000
_numbers = itertools.count(1)


@pytest.fixture(scope="package")
def chromium():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        context = browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-GB")
        context.set_default_timeout(PATIENCE_MS)
        yield context
        browser.close()


@pytest.fixture(scope="package")
def workbench(chromium, tmp_path_factory):
    """Its address, its model, and the variables that it runs with."""
    folder, port, model = tmp_path_factory.mktemp("workbench"), free_port(), ScriptedModel()
    variables = {
        "AIGUILLAGE_HOME": str(folder / "home"),
        "AIGUILLAGE_PHOENIX": "off",
        "AIGUILLAGE_OPENAI_URL": "",
        "AIGUILLAGE_MODEL": MODEL,
        "OLLAMA_HOST": model.url,
    }
    command = [sys.executable, "-m", "aiguillage", "--port", str(port), "--no-browser"]
    server = subprocess.Popen(command, cwd=folder, env=os.environ | variables)
    try:
        while server.poll() is None and not is_listening(port):
            time.sleep(0.2)
        chromium.request.get(f"http://127.0.0.1:{port}/?token={owner_token(folder / 'home')}")  # for its cookie
        yield f"http://127.0.0.1:{port}", model, variables
    finally:
        server.kill()
        server.wait()
        model.close()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def model(workbench, home, monkeypatch):
    _, scripted, variables = workbench
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    scripted.script.clear()
    return scripted


@pytest.fixture
def shop(model, shop_files):
    theme = create_theme(f"shop{next(_numbers)}")
    for relative, text in shop_files.items():
        theme.add_file(relative, dedent(text).lstrip().encode())
    return theme


class Tab:
    """A page of the browser, with what a user does in it."""

    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, path="", **params):
        self.page.goto(f"{self.address}/{path}?{urlencode(params)}")
        return self.sees("Model ready" if params.get("lang") != "fr" else "Modèle prêt")

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        return self

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
        return self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name).filter(visible=True)

    def click(self, name):
        self.button(name).last.click()
        return self

    def box(self, label):
        return self.page.get_by_role("textbox", name=label).last

    def type(self, label, text):
        self.box(label).fill(text)
        self.box(label).blur()
        return self

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).last.click()
        self.page.get_by_role("option", name=option).first.click()
        return self

    def view(self, name):
        self.page.get_by_role("radio", name=name, exact=True).click()
        return self

    def go_to(self, title):
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        return self

    def ask(self, question):
        box = self.page.get_by_test_id("stChatInputTextArea")
        box.fill(question)
        box.press("Enter")
        return self

    def confirm(self, label, naming):
        self.page.get_by_test_id("stPopoverButton").filter(has_text=label).last.click()
        asking = self.page.get_by_test_id("stPopoverBody").last
        expect(asking).to_contain_text(naming)
        asking.get_by_role("button", name=label).last.click()
        return self

    def drop(self, files):
        given = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
        self.page.locator("input[type=file]").set_input_files(given)
        return self


@pytest.fixture
def new_tab(chromium, workbench):
    yield lambda: Tab(chromium.new_page(), workbench[0])
    bugs = [page.get_by_test_id("stException").count() for page in chromium.pages]
    for page in chromium.pages:
        page.close()
    assert not any(bugs)


@pytest.fixture
def tab(new_tab):
    return new_tab()
