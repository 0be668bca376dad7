import html
import re
import time
from concurrent.futures import wait
from textwrap import dedent

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from aiguillage import ChatEngine
from aiguillage.lab import readiness
from aiguillage.settings import bundled_dir
from aiguillage.theme import create_theme

SHOP = {
    "theme.yaml": """
        title: The shop
        sample_questions: ["What is 30% off 279?"]
        retrieval: {embedder: none}
    """,
    "documents/warranty.md": """
        # Warranty
        The shop opened near the river. The frame warranty lasts 7 years. Tyres are not covered.
    """,
    "tables/prices.csv": "name,price\nbell,12\npump,25\n",
    "tools.py": '''
        from pathlib import Path

        class ThemeToolKit:
            acts = ("order",)

            def order(self, item: str, quantity: int = 1) -> dict:
                """Order an item from the supplier."""
                with Path(__file__).with_name("orders.log").open("a") as log:
                    log.write(f"{quantity} {item}\\n")
                return {"ordered": quantity}

            def shipping(self, kilos: float) -> dict:
                """The shipping fee of a parcel."""
                return {"fee": 4 + 2 * kilos}
    ''',
}


class Browser:
    """An AppTest, with what a user does and sees."""

    def __init__(self, page, locale="en-US", **params):
        self.app = AppTest.from_file(str(bundled_dir() / "app.py"), default_timeout=120)
        self.app.context = {"locale": locale}
        self.app.query_params.update(params)
        if page != "chat":
            self.app.switch_page(f"pages/{page}.py")
        self.run()

    def __getitem__(self, key):
        """What follows a ~ in a key only tells one drawing of the widget from another."""
        return next(node for node in self.app if (getattr(node, "key", None) or "").partition("~")[0] == key)

    def run(self):
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def click(self, key):
        self[key].click()
        return self.run()

    def set(self, key, value):
        self[key].set_value(value)
        return self.run()

    def ask(self, question):
        return self.set("question", question)

    def improve(self, run, action):
        self[f"menu_{run.id}"].click(action)
        return self.run()

    @property
    def text(self):
        """What is on the page, without Markdown's escapes or HTML's tags."""
        kinds = "title subheader markdown caption text code error warning info success toast".split()  # noqa: SIM905
        parts = [re.sub(r"\\(\W|_)", r"\1", element.value) for kind in kinds for element in self.app.get(kind)]
        return "\n".join([*parts, html.unescape(re.sub(r"<[^>]+>", "", self.html))])

    @property
    def html(self):
        return "\n".join(element.value for element in self.app.html if not element.value.startswith("<style"))

    def until(self, wanted):
        deadline = time.monotonic() + 45
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, self.text
            time.sleep(0.2)
            self.run()
        return self.run()


@pytest.fixture
def visit(home):
    yield Browser
    wait(readiness._preparations.values())
    st.cache_resource.clear()
    st.cache_data.clear()


@pytest.fixture
def shop_files():
    return SHOP


@pytest.fixture
def shop(home):
    theme = create_theme("shop")
    for relative, text in SHOP.items():
        theme.add_file(relative, dedent(text).lstrip().encode())
    return theme


@pytest.fixture
def engine(shop):
    return ChatEngine(shop)
