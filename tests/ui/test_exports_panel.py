"""Exports on the Documents page, and under an old answer."""

import os

from aiguillage.ui.documents.intake import Intake

HEADER = "date,ref,amount\n"
JANUARY, FEBRUARY = "2026-01-13,A1,1\n2026-01-20,A2,2\n", "2026-02-13,A3,10\n2026-02-20,A4,20\n"


def test_the_rule_is_shown_and_changed_and_a_file_that_does_not_count_says_so(visit, shop, engine):
    def total():
        return engine.call_tool("table_tool", table="sales", aggregate="sum(amount)")["rows"][0]["sum_amount"]

    shop.add_file("tables/sales-01.csv", (HEADER + JANUARY).encode())
    shop.add_file("tables/sales-02.csv", (HEADER + FEBRUARY).encode())
    page = visit("documents", theme="shop", view="tables")
    assert "Its files: **They add up**" in page.text and total() == 33
    page.app.session_state[f"intake_{shop.key}"] = Intake(["tables/sales-01.csv"])
    page.click("exports_newest")
    assert "sales-01.csv changes nothing" in page.text and "sales-01.csv (older: not used)" in page.text
    shop.add_file("tables/sales-03.csv", b"date,ref,amount,tip\n2026-03-13,A5,100,1\n")
    assert "Columns that are not in all of them: tip" in page.run().text and total() == 30
    page.click("exports_newest")
    assert total() == 100


def test_an_old_answer_says_that_its_file_has_changed(visit, shop, engine):
    run = engine.ask("What is the price of the bell?")
    page = visit("chat", theme="shop", conversation=run.conversation)
    assert run.queries and "since this answer" not in page.text
    file = shop.find("tables/prices.csv")
    os.utime(file, (0, file.stat().st_mtime + 1))
    assert "prices.csv has changed since this answer" in page.run().text
    file.unlink()
    assert "prices.csv has been removed since this answer" in page.run().text
