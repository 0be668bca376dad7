"""The grid of cells is a canvas, which only a browser can click in."""

from invoices import FIELDS, copies, files

from aiguillage import ChatEngine


def test_a_cell_opens_on_its_place_and_is_corrected_in_the_grid(tab, shop, model):
    for name, text in files().items():
        shop.add_file(name, text.encode())
    copies(model, 4)
    ChatEngine(shop).tabulate("invoices", "invoices/", FIELDS)
    tab.open("documents", theme=shop.name, view="series").sees("Files read: 4 of 4.")
    grid = tab.page.get_by_test_id("stDataFrame").locator(".dvn-scroller").last
    grid.click(position={"x": grid.bounding_box()["width"] - 30, "y": 87}, delay=100)
    tab.sees("Total due £200.00")
    tab.page.get_by_text("Correct in the grid").click()
    tab.sees("Corrections outlive")
    grid.dblclick(position={"x": grid.bounding_box()["width"] - 200, "y": 87}, delay=100)
    tab.page.locator("textarea.gdg-input").fill("210,50")
    tab.page.keyboard.press("Enter")
    tab.page.locator("td", has_text="210,50").wait_for(state="attached")
    tab.click("Save").sees("The corrections are saved.")
    assert ChatEngine(shop).tabulate("invoices").rows[1]["total"] == 210.5
