"""The review queue and the glossary lose nothing unasked, and show their errors."""

from playwright.sync_api import expect

from aiguillage import review_queue


def test_a_correction_outlives_a_tap_a_dismissal_and_a_faulty_query(tab, shop, engine):
    run = engine.ask("What is the price of the bell?")
    engine.store.rate(run.id, False, "It costs 14.")
    tab.open(theme=shop.name, conversation=run.conversation).sees("Correction saved")
    tab.page.get_by_test_id("stFeedback").locator("button").last.click()
    tab.sees("which is kept").click("Manage").click("Delete").sees("A correction that waits in Review goes too")
    assert engine.store.rating(run.id).correction == "It costs 14."

    tab.open("lab", theme=shop.name, view="review").click("Dismiss").sees("Nothing to review").click("Undo")
    tab.sees("Wrong query").click("Correct the query").click("Approve the query")
    form = tab.page.get_by_test_id("stPopoverBody")
    expect(form).to_contain_text("The query is empty")
    tab.settle().type("The right query", "SELECT cost FROM prices").click("Approve the query")
    expect(form.get_by_role("alert")).to_contain_text("cost")
    assert shop.read("approved.yaml") is None
    tab.sees("cost").page.keyboard.press("Escape")
    tab.click("Approve the right answer").sees("prices.csv, where the row 'bell' has 12 under 'price'")
    assert review_queue(shop) == []

    engine.define("ringer | dinger", "bell")
    tab.view("Taught").type("This word", "Dingers").type("Means", "pump").click("Add").sees("already has")
    assert "bell" in shop.read("glossary.yaml")
    tab.click("Replace it").sees("Added to the glossary").sees("→ pump")
    tab.confirm("Remove", naming="dinger").sees("is removed")
    assert "dinger" not in shop.read("glossary.yaml")
