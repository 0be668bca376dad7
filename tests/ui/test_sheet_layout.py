def test_the_owner_sees_how_a_sheet_was_read_and_corrects_it(visit, shop, engine):
    def total():
        return engine.call_tool("table_tool", table="sales", aggregate="sum")

    shop.add_file("tables/sales.csv", b"Sales\nSite,Amount\nAlder,100\nBirch,200\nElm,1,5\nCedar,300\n")
    page = visit("documents", theme="shop", view="tables")
    shown = next(frame.value for frame in page.app.dataframe if "Read as" in frame.value)
    assert list(shown["Read as"]) == ["Left out", "Header", "Data", "Data", "Unreadable", "Data ?"]
    assert (page["lines"].value, total()["rows"]) == ([6], [{"sum_Amount": 600}])
    page.set("lines", [6, 5]).set("role", "left_out").click("amend")
    assert total() == {"rows": [{"sum_Amount": 300}]}
    page.click("forget")
    assert total()["rows"] == [{"sum_Amount": 600}]
