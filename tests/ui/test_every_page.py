from concurrent.futures import wait

import pytest

from aiguillage.lab import readiness
from aiguillage.theme import load_theme

VIEWS = {
    "chat": {"": "Each question takes the cheapest track"},
    "documents": {
        "files": "No documents yet",
        "search": "No documents yet",
        "tables": "No tables yet",
        "removed": "restored",
    },
    "tools": {"tools": "prompt tokens in all", "connections": "MCP servers", "theme": "Removed files"},
    "prompts": {"preview": "calcul_tool(", "compare": "a second version", "history": "No earlier version"},
    "plans": {"form": "Steps", "yaml": "Steps", "history": "No earlier version"},
    "traces": {"runs": "No runs yet", "overview": "No runs yet"},
    "lab": {"compare": "keeps priority", "cases": "", "tuning": "Variants race", "suggestions": "Nothing to suggest"},
}


@pytest.mark.parametrize("page", VIEWS)
def test_each_view_opens_by_deep_link_in_an_empty_home(visit, page):
    for view, expected in VIEWS[page].items():
        browser = visit(page, view=view)
        assert expected in browser.text
        assert not browser.app.error
        assert "No model" in browser.text


def test_the_language_follows_the_browser_until_it_is_switched(visit):
    browser = visit("traces", locale="fr-CA")
    assert "Aucune trace" in browser.text
    assert "No runs yet" in browser.set("lang", "en").text
    assert "No runs yet" in visit("traces", locale="fr-CA", **browser.app.query_params).text


def test_a_link_to_what_is_gone_says_so(visit):
    browser = visit("traces", theme="nowhere", run="0" * 32)
    assert "No theme or folder is named 'nowhere'" in browser.text
    assert "0" * 32 in browser.app.error[0].value


def test_faulty_settings_are_repaired_in_the_page(visit, shop):
    shop.add_file("theme.yaml", b"titel: Shop\n")
    browser = visit("chat", theme="shop")
    assert "Did you mean 'title'" in browser.text
    browser.set("code_shop_theme.yaml", "title: Mended\nretrieval: {embedder: none}\n").click("save")
    assert browser.app.title[0].value == "Mended"


def test_a_foreign_theme_runs_no_code_until_it_is_trusted(visit, make_theme):
    code = '''
        from pathlib import Path
        Path(__file__).with_name("ran").touch()
        class ThemeToolKit:
            def ping(self) -> str:
                """Answer pong."""
                return "pong"
    '''
    folder = make_theme({"tools.py": code})
    browser = visit("tools", theme=str(folder))
    assert "Run this theme's code?" in browser.text
    browser.click("distrust")
    assert not (folder / "ran").exists() and not load_theme(folder).trusted
    assert "ping" in browser.click("trust")["tool"].options
    assert "Run this theme's code?" not in visit("chat", theme=str(folder)).text


def test_the_head_is_read_in_once_trust_has_settled_its_tools(visit, make_theme, model):
    code = 'class ThemeToolKit:\n    def ping(self) -> str:\n        """Answer pong."""\n        return "pong"\n'
    browser = visit("chat", theme=str(make_theme({"tools.py": code})))
    wait(readiness._preparations.values())
    assert model.heads == []
    browser.click("trust").until(lambda: model.heads)
    assert "ping(" in model.heads[0]
