"""A save goes to the thing on the screen, and keeps what another tab has saved."""

from playwright.sync_api import expect

PRICE = """\
description: A price.
kind: direct
slots:
  item: {type: choice, from: prices.name}
patterns:
  en:
    - what do I owe for a {item}
steps:
  - {id: step1, tool: table_tool, with: {table: prices, where: {name: "{item}"}}}
answer:
  en: You owe {step1.price}.
tests:
  match:
    - what do I owe for a bell
"""


def test_the_plan_stays_chosen_when_a_save_changes_its_label_or_its_rank(tab, shop):
    for name in ("a_first", "price"):
        shop.save(f"plans/{name}.yaml", PRICE.replace("owe for", f"owe {name[0]} for"))
    first = shop.read("plans/a_first.yaml")
    tab.open("plans", theme=shop.name).choose("Plan", "price —").sees("Its tests pass")
    expect(tab.box("Must match")).to_have_value("what do I owe p for a bell")
    tab.settle().type("Description", "What is owed.").sees("Not saved yet").click("Save").sees("Saved.")
    tab.type("English", "You owe {step1.prise}.").sees("Did you mean 'price'")
    expect(tab.page.get_by_text("Its tests pass")).to_have_count(0)
    tab.type("English", "Pay {step1.price}.").sees("Its tests pass").click("Save")
    expect(tab.page.get_by_text("Not saved yet")).to_have_count(0)
    assert "Pay {step1.price}" in shop.read("plans/price.yaml") and shop.read("plans/a_first.yaml") == first

    tab.open("plans", theme=shop.name, plan="gone").sees("The link names “gone”")
    expect(tab.button("Save")).to_have_count(0)
    tab.choose("Plan", "a_first").sees("Its tests pass").page.get_by_text("Switched on").click()
    tab.sees("Not saved yet").click("Save").sees("is switched off")
    expect(tab.box("Must match")).to_have_value("what do I owe a for a bell")


def test_a_conflict_is_in_view_and_a_resumed_draft_keeps_the_other_tabs_change(tab, shop):
    shop.save("plans/price.yaml", PRICE)
    tab.open("plans", theme=shop.name, plan="price").type("Description", "Mine.").sees("Not saved yet")
    shop.save("plans/price.yaml", PRICE.replace("You owe", "They want"))
    tab.click("Save").sees("changed in another tab")
    expect(tab.button("Keep both changes")).to_be_in_viewport(ratio=1)
    tab.page.reload()
    expect(tab.button("Go on with it")).to_be_in_viewport(ratio=1)
    tab.settle().click("Go on with it").sees("Not saved yet")
    expect(tab.box("Description")).to_have_value("Mine.")
    tab.click("Save").sees("Saved.")
    assert shop.read("plans/price.yaml") == PRICE.replace("You owe", "They want").replace("A price.", "Mine.")

    tab.type("Description", "Mine again.").sees("Not saved yet")
    shop.save("plans/price.yaml", theirs := PRICE.replace("A price.", "Theirs again."))
    tab.click("Save").sees("changed in another tab").click("Load the other text").sees("kept in the history")
    tab.view("History").click("Open it as a draft").sees("changed in another tab").click("Save").settle()
    assert shop.read("plans/price.yaml") == theirs
