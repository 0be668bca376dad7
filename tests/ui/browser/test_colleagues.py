"""Two accounts in the chat of `aiguillage serve`, one of them on a phone."""

import pytest
from choices import PINE, QUESTION, offer_choices
from playwright.sync_api import expect
from scripted_model import MODEL, ScriptedModel
from served import PASSWORD, PAYROLL, SHOP, WARRANTY, calls_made, held, new_theme, serving

from aiguillage import review_queue
from aiguillage.serve.accounts import Accounts


@pytest.fixture
def model(home, monkeypatch):
    """These tests need no workbench."""
    scripted = ScriptedModel()
    monkeypatch.setenv("OLLAMA_HOST", scripted.url)
    monkeypatch.setenv("AIGUILLAGE_MODEL", MODEL)
    yield scripted
    scripted.close()


@pytest.fixture
def office(chromium, model, home):
    shop, payroll = new_theme("shop", SHOP), new_theme("payroll", PAYROLL)
    Accounts(home).add_person("ann", [shop, payroll], PASSWORD, may_approve=True)
    Accounts(home).add_person("bob", [shop], PASSWORD, may_approve=False)
    with (
        serving(shop, payroll) as served,
        chromium.browser.new_context(base_url=served.url, locale="en-GB") as desk,
        chromium.browser.new_context(base_url=served.url, viewport={"width": 360, "height": 640}, locale="fr") as phone,
    ):
        yield served, shop, sign_in(desk.new_page(), "ann"), sign_in(phone.new_page(), "bob")


def sign_in(page, name):
    page.set_default_timeout(60_000)
    page.goto("/")
    page.fill("[name=name]", name)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_url("/chat/shop")
    return page


def ask(page, question):
    expect(page.locator("#asking button")).to_be_enabled()
    page.fill("textarea[name=question]", question)
    with page.expect_navigation():
        page.press("textarea[name=question]", "Enter")
    return page.locator("article").last


def test_with_no_account_the_printed_key_opens_the_chat_where_a_cell_stays_text(chromium, home):
    cells = {"bell": "[click](https://example.org)", "pump": r"\\srv\share"}
    shop = new_theme("shop", {"tables/parts.csv": "name,note\n" + "\n".join(map(",".join, cells.items()))})
    with serving(shop, until_accounts="key") as served, chromium.browser.new_context(base_url=served.url) as desk:
        page = desk.new_page()
        page.goto("/?token=guess")
        expect(page.get_by_role("alert")).to_contain_text("not the key")
        page.get_by_label("Access key").fill(served.desk.first_key)
        page.get_by_role("button", name="Sign in").click()
        for name, cell in cells.items():
            expect(ask(page, f"note of the {name}?").locator(".prose")).to_contain_text(cell)
        expect(page.locator(".prose a")).to_have_count(0)


def test_two_colleagues_share_the_model_and_nothing_else(office, model):
    served, shop, ann, bob = office
    asked, release = held(model, "The director's yearly bonus is 9000 euros.")
    model.says("The frame warranty lasts 7 years. <script>document.title = 'taken'</script>")
    ann.get_by_role("link", name="Payroll").click()
    bonus = ask(ann, "What is the director's yearly bonus?")
    assert asked.wait(60)
    warranty = ask(bob, WARRANTY)
    expect(warranty).to_contain_text("position 1")
    bob.fill("textarea[name=question]", "typed meanwhile")
    release.set()
    expect(warranty).to_contain_text("<script>document.title")
    expect(bob.locator("textarea[name=question]")).to_have_value("typed meanwhile")
    assert bob.evaluate("[document, document.querySelector('main')].map(e => (e.body ?? e).scrollWidth)") == [360, 360]
    with ann.expect_download() as download:
        bonus.get_by_role("link", name="Open the original").click()
    assert "9000" in download.value.path().read_text()
    private = [ann.url, download.value.url, f"/runs/{bonus.get_attribute('data-run')}", "/chat/payroll"]

    warranty.get_by_role("button", name="Mauvaise réponse").click()
    warranty.get_by_role("textbox").fill("Dix ans.")
    warranty.get_by_role("textbox").press("Enter")
    expect(warranty).to_contain_text("Correction enregistrée")
    warranty.get_by_role("button", name="Mauvaise réponse").click()
    expect(bob.get_by_role("alert")).to_contain_text("correction")
    (item,) = review_queue(shop)[0].items
    assert (item.person, item.reason, item.correction) == ("bob", "thumbs_down", "Dix ans.")
    bobs = [bob.url, f"/runs/{item.run_id}", f"/runs/{item.run_id}/sources/0"]

    ann.goto("/chat/shop")
    order = ask(ann, "order 2 parts")
    order.get_by_role("button", name="Approve").click()
    expect(order).to_contain_text("Done: order 2.")
    expect(ann.locator("textarea[name=question]")).to_have_value("")
    private.append(ann.url)
    expect(ask(bob, "order 9 parts").get_by_role("button")).to_have_text(["Refuser"])
    assert calls_made(shop) == ["order 2"]

    bob.get_by_role("button", name="Menu").click()
    expect(bob.locator(".list a")).to_have_text([WARRANTY])
    expect(ann.locator(".history a")).to_have_text(["order 2 parts"])
    for page, addresses in ((bob, [*private, "/traces", "/lab", "/_stcore/health"]), (ann, bobs)):
        for address in addresses:
            assert page.goto(address.partition("#")[0]).status == 404
            assert not any(secret in page.content() for secret in ("9000", "7 years", "order 2"))
    bob.goto(bobs[0])
    bob.get_by_role("button", name="Supprimer", exact=True).click()
    bob.locator("#deleting button").click()
    expect(bob.get_by_text("Dix ans.")).to_be_visible()
    with bob.expect_navigation():
        bob.get_by_role("button").click()
    assert review_queue(shop) == []
    served.desk.accounts.set_revoked("bob", True)
    bob.goto("/chat/shop")
    expect(bob.get_by_label("Mot de passe")).to_be_visible()


def test_one_click_takes_a_choice(office, monkeypatch):
    served, shop, _, bob = office
    offer_choices(monkeypatch)
    answer = ask(bob, QUESTION)
    expect(answer.locator(".choices button")).to_have_count(2)
    address = f"/runs/{answer.get_attribute('data-run')}/pick"
    assert served.http("ann").post(address, data={"choice": 0}).status_code == 404
    assert served.http("bob").post(address, data={"choice": 2}).status_code == 400
    answer.get_by_role("button", name=PINE.label).click()
    expect(answer.locator(".inputs dd")).to_have_text(["donné dans la question", PINE.inputs[1].origin()])
    assert "1440" in served.http("bob").post(address, data={"choice": 0}).text
    assert [(group.lead.reason, group.people) for group in review_queue(shop)] == [("picked", ["bob"])]
