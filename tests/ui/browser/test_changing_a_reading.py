"""A misread question is put right in each chat, and the owner keeps the word."""

from misreading import FILES, QUESTION
from playwright.sync_api import expect
from served import new_theme, serving

from aiguillage.theme.glossary import glossary_of


def test_the_owner_changes_a_filter_and_keeps_the_note_in_one_click(tab, model):
    town = new_theme("town", FILES)
    tab.open(theme="town").ask(QUESTION).sees("Nature ENTRETIEN").click("Filter Nature ENTRETIEN")
    tab.page.get_by_role("combobox", name="Value").press("Backspace")
    tab.settle().choose("Value", "CARBURANTS").page.keyboard.press("Escape")
    tab.settle().click("Apply").sees("140 €").sees("“essence” means")
    tab.click("Remember this").sees("Noted.")
    assert glossary_of(town).terms["essence"].where == {"Nature": ["CARBURANTS"]}
    expect(tab.button("Remember this")).to_have_count(0)


def test_a_colleague_changes_one_on_a_phone_and_the_owner_is_offered_the_note(tab, chromium, model):
    village = new_theme("village", FILES)
    size = {"width": 360, "height": 640}
    with (
        serving(village) as served,
        chromium.browser.new_context(base_url=served.url, viewport=size, locale="fr") as it,
    ):
        page = it.new_page()
        page.goto("/")
        page.fill("textarea[name=question]", QUESTION)
        page.press("textarea[name=question]", "Enter")
        page.get_by_role("link", name="Filtre Nature ENTRETIEN").click()
        page.locator("[name=column]").select_option("Service")
        expect(page.locator("datalist option[value=Voirie]")).to_have_count(1)
        page.locator("[name=column]").select_option("Nature")
        page.locator("[name=value]").first.fill("carburants")
        page.get_by_role("button", name="Appliquer").click()
        expect(page.locator("article").last).to_contain_text("140 €")
        assert page.evaluate("document.querySelector('main').scrollWidth <= innerWidth")
    tab.open("lab", theme="village", view="review").sees("Reading changed")
    tab.click("Remember this").sees("Noted.")
    assert "essence" in glossary_of(village).terms
