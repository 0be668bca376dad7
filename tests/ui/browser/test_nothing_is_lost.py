"""What only a real browser shows: hidden widgets, open popovers, two tabs, downloads, the layout."""

import re
import sys
import threading
from pathlib import Path

from playwright.sync_api import expect
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.lab.cases import theme_cases
from aiguillage.runs.conversations import Conversations
from aiguillage.theme import load_theme
from aiguillage.tools.permissions import set_approval

STOCK_SERVER = Path(__file__).parents[2] / "tools" / "stock_server.py"
UNDER_WAY = re.compile("Choosing a track|The model is reading")
LONG_NAME = "Conditions_générales_de_vente_et_de_livraison_aux_professionnels_version_définitive.md"


def cut_off(tab, selector):
    return tab.page.locator(selector).evaluate_all(
        "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.innerText)"
    )


def test_an_edited_call_is_the_one_that_the_answer_tells_and_a_replay_stops_before_it(tab, shop):
    set_approval(shop, "tools", "calcul_tool", "ask")
    tab.open(theme=shop.name).ask("What is 12 times 7?").sees("Needs approval").type("expression", "12 * 8")
    tab.click("Approve").sees("You edited the call")
    expect(tab.page.locator(".prose")).to_have_text(re.compile(r"^12 \* 8 = 96\s+The call was edited"))
    tab.page.get_by_role("link", name="Trace", exact=False).last.click()
    tab.click("Replay").sees("Stopped before a call")
    expect(tab.page.get_by_text("Limit reached")).to_have_count(0)


def test_a_title_stays_with_its_conversation_and_exports_work_under_an_answer(tab, shop, engine, model):
    first, second = (engine.ask(f"What is {number} times 7?") for number in (6, 8))
    conversations = Conversations(engine.store, shop.key)
    tab.open(theme=shop.name, conversation=first.conversation).click("Manage").type("Title", "Première somme")
    eventually(lambda: conversations.find(first.conversation).title == "Première somme")
    tab.settle().page.keyboard.press("Escape")
    tab.click("What is 8 times 7?").sees("= 56").ask("2+2").sees("= 4")
    assert conversations.find(second.conversation).title == "What is 8 times 7?"

    gate = threading.Event()
    model.says(lambda request: gate.wait(120) and "Too late.")
    tab.ask("Tell me a story about a lighthouse").sees(UNDER_WAY).click("Manage")
    expect(tab.box("Title")).to_have_value("What is 8 times 7?")
    try:
        with tab.page.expect_download() as download:
            tab.click("Markdown")
        assert download.value.suggested_filename.endswith("-what-is-8-times-7.md")
        for _ in range(2):  # Streamlit would have dropped the file within these redraws
            clock = tab.page.get_by_text(UNDER_WAY).locator("xpath=ancestor::p")
            expect(clock).not_to_have_text(clock.inner_text())
        assert "= 56" in tab.page.request.get(download.value.url).text()
    finally:
        engine.cancel(next(engine.runs()).id)
        gate.set()
    tab.sees("Stopped at your request")


def test_files_land_in_the_new_theme_and_none_is_lost(tab, shop):
    name = f"{shop.name}_bis"
    tab.open("documents", theme=shop.name).click("New theme").type("Name", name).click("Create")
    tab.sees(f"Theme: {name}").go_to("Tools").sees("What the assistant can call").go_to("Documents")
    theme = load_theme(name)
    theme.save("theme.yaml", "retrieval: {embedder: none}\n")
    tab.sees("Drop files here").drop(
        {LONG_NAME: b"Pay in 30 days.", "b.md": b"Bee.", "c.md": b"Sea.", "p.csv": b"a,b\nx,1"}
    )
    tab.sees("Index up to date")
    assert (len(theme.files("documents")), list(theme.files("tables")), len(shop.files("documents"))) == (
        3,
        ["p.csv"],
        1,
    )
    assert cut_off(tab, "td, [data-testid=stTable] > div") == []

    tab.drop({"b.md": b"\x00\x01\x02" * 99}).sees("1 file refused")
    assert theme.read("documents/b.md") == "Bee." and not tab.page.get_by_text("Index up to date").count()
    tab.confirm("Remove", naming=LONG_NAME).sees("is removed")
    expect(tab.page.get_by_test_id("stPopoverBody")).to_be_hidden()
    assert list(theme.files("documents")) == ["b.md", "c.md"]
    tab.view("Removed files").click("Restore").sees("is restored").sees("Index up to date")
    assert {file.state for file in ChatEngine(theme).knowledge.files()} == {"keywords_only"}
    assert theme.read(f"documents/{LONG_NAME}") == "Pay in 30 days."
    tab.drop({"d.md": b"Dee.", "p 2.csv": b"a,b\ny,2"}).sees("How do they go together?")


def test_a_permission_ends_with_its_server_and_two_tabs_overwrite_nothing(tab, new_tab, shop, engine):
    server = {"command": [sys.executable, str(STOCK_SERVER)], "connect_timeout": 100}
    shop.edit_config(lambda config: config.update(mcp={"stock": server}))
    other = new_tab().open("tools", theme=shop.name, tool="stock_order").sees("Try it")
    tab.open("tools", theme=shop.name, tool="stock_order").type("Description", "Buys.").sees("Saved.")
    other.type("Description", "Purchases.").sees("Yours is not saved")
    assert shop.config.tools["stock_order"].description == "Buys."
    other.click("Save mine instead").sees("Saved.").view("Allow")
    eventually(lambda: shop.config.tools["stock_order"].approval == "allow")
    assert shop.config.tools["stock_order"].description == "Purchases."

    other.settle().view("Connections").sees("run without asking: stock_order").confirm("Remove", naming="stock")
    other.sees("stock is removed")
    shop.edit_config(lambda config: config.update(mcp={"stock": server}))
    assert engine.toolbox.get("stock_order").approval == "ask"


def test_a_plan_is_built_with_no_yaml_and_its_draft_outlives_a_reload(tab, shop):
    shop.save("plans/tip.yaml", "description: A tip.\nkind: direct\n")
    tab.open("plans", theme=shop.name, plan="tip").sees("The Direct track needs an answer").click("Add a slot")
    expect(tab.box("Name of the slot")).to_have_value("value1")
    tab.settle().type("Examples, one a line", "the tip on 25").click("Call a tool").sees("Fill this in")
    expect(tab.button("Save")).to_be_in_viewport(ratio=1)
    tab.type("expression", "2026-02-30")
    expect(tab.page.get_by_text("Fill this in")).to_be_hidden()
    tab.settle().type("expression", "{valeur} * 0.15").sees("'valeur' is no slot or earlier step")
    expect(tab.page.get_by_text("is no slot or earlier step")).to_be_in_viewport()
    tab.type("expression", "{value1} * 0.15")
    expect(tab.page.get_by_text("is no slot or earlier step")).to_be_hidden()
    tab.settle().type("English", "Leave")
    expect(tab.page.get_by_text("The Direct track needs an answer")).to_have_count(0)
    tab.settle().click("Insert")
    tab.page.get_by_role("menuitem", name="{step1.value}").click()
    expect(tab.box("English")).to_have_value("Leave {step1.value}")
    tab.settle().type("Name of the slot", "amount")
    expect(tab.box("expression")).to_have_value("{amount} * 0.15")

    tab.settle().page.reload()
    tab.sees("left unsaved").click("Go on with it").sees("Not saved yet").sees("the tip on {amount}").sees("no test")
    expect(tab.button("Save")).to_be_in_viewport(ratio=1)
    tab.click("Save").sees("Saved.")
    assert ChatEngine(shop).ask("the tip on 40").answer == "Leave 6"


def test_a_correction_is_expected_whole_and_errors_speak_french(tab, shop, engine, model):
    model.answers("Le 3 mars 2026.")
    run = engine.ask("Invente la date de la fête du village")
    tab.open(theme=shop.name, conversation=run.conversation).click("Improve")
    tab.page.get_by_role("menuitem", name="Save as a case").click()
    tab.type("The right answer", "Le 14 juillet 2026")
    expect(tab.box("These words")).to_have_value("14 juillet 2026")
    tab.settle().type("But not these", "mars").click("Save the case").sees("Case added")
    assert theme_cases(shop)[0].expectations == {"contains": ["14 juillet 2026"], "excludes": ["mars"]}

    tab.open("traces", theme=shop.name, run=run.id, lang="fr").sees("Aucun plan ne convient")
    assert cut_off(tab, "[data-testid=stMetric] *") == []
    tab.go_to("Discussion").ask("1 / 0").sees("Une division par zéro")
