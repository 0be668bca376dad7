"""From a series that is noticed to a table with a corrected cell."""

from functools import partial

from invoices import copied, copies, files

from aiguillage import ChatEngine


def test_the_owner_tries_starts_and_corrects(visit, shop, model):
    for name, text in files().items():
        shop.add_file(name, text.encode())
    ChatEngine(shop).ingest()
    page = visit("documents", theme=shop.name)
    assert "4 documents look like a series: invoices." in page.text
    model.says("supplier: text\ntotal: number")
    page.click("to_series").click("propose_fields")
    assert page["series_fields"].value == "supplier: text\ntotal: number"
    assert "Did you mean 'number'?" in page.set("series_fields", "total: numbr").click("try_series").text
    copies(model, 3)
    page.set("series_fields", "supplier\ntotal : nombre, TTC").click("try_series")
    assert list(page.app.dataframe[0].value["total"]) == [100, 200, 300] and "1 file is left: about 1 min." in page.text
    assert shop.read("tables.yaml") is None
    model.says(*[partial(copied, total="1,500.60")] * 2)
    page.click("start_series").until("Files read: 4 of 4. 1 cell to check.")
    assert "The model's value is not in the document: 1,500.60" in page.text
    page["cell_value"].set_value("much")
    assert "does not fit" in page.click("save_cell").text
    page["cell_value"].set_value("1250,50")
    assert "0 cells to check" in page.click("save_cell").text
    assert ChatEngine(shop).tabulate("invoices").rows[-1]["total"] == 1250.5
