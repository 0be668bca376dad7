import pytest

from aiguillage.ui.documents.intake import take_in


def price_of_a_bell(engine):
    return engine.call_tool("table_tool", table="prices", where={"name": "bell"})["rows"][0]["price"]


def test_a_corrected_table_leaves_no_twin(engine, shop):
    shop.add_file("documents/prices.csv", b"name,price\nbell,12\n")
    shop.add_file("documents/prices.md", b"How we set prices.")
    intake = take_in(engine.knowledge, [("Prices.tsv", b"name\tprice\nbell\t14\n")])
    assert sorted(intake.replaced) == ["documents/prices.csv", "tables/prices.csv"]
    assert price_of_a_bell(engine) == 14 and list(shop.files("documents")) == ["prices.md", "warranty.md"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("prices.csv", b""),
        ("prices.csv", b"name,price\n"),
        ("prices.xlsx", b"PK\x03\x04 cut short"),
        ("warranty.md", b"\x00\x01\x02" * 99),
        ("warranty.md", b"  \n"),
    ],
)
def test_an_unreadable_file_replaces_nothing(engine, shop, name, content):
    intake = take_in(engine.knowledge, [(name, content)])
    assert (list(intake.refused), intake.stored, intake.replaced) == ([name], [], [])
    assert price_of_a_bell(engine) == 12 and "7 years" in shop.read("documents/warranty.md")


def test_two_files_of_one_name_do_not_overwrite_each_other(engine, shop):
    intake = take_in(engine.knowledge, [("a.md", b"First."), ("a.md", b"Second.")])
    assert "same name" in intake.refused["a.md"] and shop.read("documents/a.md") == "First."
