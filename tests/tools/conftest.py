import sys
from contextlib import closing

import pytest
import yaml
from tools.local_web import LocalWeb

from aiguillage.runs.context import RunContext
from aiguillage.theme import load_theme
from aiguillage.tools.gate import call_tool
from aiguillage.tools.toolbox import Toolbox


@pytest.fixture
def web():
    with closing(LocalWeb()) as server:
        yield server


@pytest.fixture
def other_web():
    with closing(LocalWeb()) as server:
        yield server


@pytest.fixture
def theme_with(make_theme):
    """theme_with(services={...}) gives a theme with those keys in its theme.yaml."""
    return lambda files=None, **settings: load_theme(make_theme({"theme.yaml": yaml.dump(settings), **(files or {})}))


@pytest.fixture
def call():
    """call(theme, "tool", **arguments) is a call that the user makes in person."""

    def call(theme, name, /, in_language="en", **arguments):
        return call_tool(RunContext("", in_language), Toolbox(theme).get(name), arguments, approved=True)

    return call


@pytest.fixture(autouse=True)
def _no_server_outlives_its_test():
    yield
    if sessions := sys.modules.get("aiguillage.tools.mcp.session"):
        sessions.close_sessions()


@pytest.fixture
def local_search(web):
    """web_search settings that send every search service's requests to `web`."""
    addresses = {"searxng_url": web.url, "wikipedia_url": web.url + "/{language}/api.php", "arxiv_url": web.url}
    return {"enabled": True, **addresses}
