"""The grid of notes is a canvas, which only a browser can type in."""

from aiguillage.tables import Tables


def test_the_owner_describes_a_table_in_the_grid_and_accepts_a_suggestion(tab, shop):
    shop.remove("tables/prices.csv")
    shop.add_file("tables/stock.csv", b"state,qty,site\nN,4,Alder\nU,5,Birch\nN,1,Birch\n")
    shop.add_file(
        "documents/stock.md", b"The parts on our shelves, one a row.\n\n- qty: units held\n- site: the depot\n"
    )
    tab.open("documents", theme=shop.name, view="tables").view("What it means").sees("None is used until")
    grid = tab.page.get_by_test_id("stDataFrame").locator(".dvn-scroller").last

    def type_in_codes(text):
        editor = tab.page.locator("textarea.gdg-input")
        across = grid.bounding_box()["width"] - 250
        grid.click(position={"x": across, "y": 87})  # on a cell that is selected, a double click opens and closes
        grid.dblclick(position={"x": across, "y": 52}, delay=100)
        editor.fill(text)
        tab.page.keyboard.press("Enter")
        tab.page.locator("td", has_text=text).wait_for(state="attached")

    type_in_codes("N = new; X = used")
    tab.type("What it lists", "Our *parts*.").click("Save, with the ticked").sees("No row has 'X' in column 'state'")
    assert shop.read("tables.yaml") is None
    type_in_codes("N = new; U = used")
    tab.page.get_by_text("the depot").click()
    tab.click("Save, with the ticked").sees("The notes on stock are saved.")
    stock = Tables(shop).get("stock")
    assert (stock.about, stock.column("state").codes) == ("Our *parts*.", (("N", "new"), ("U", "used")))
    assert (stock.column("qty").meaning, stock.column("site").meaning) == ("units held", "")
