"""What a model says of a document counts only once it is found there."""

import pytest

from aiguillage.documents.series.cells import Cell, Extract, agreed, agreed_items
from aiguillage.documents.series.odd_cells import odd_numbers, odd_shapes
from aiguillage.tables.recipes import Field

FRENCH = "Facture n° F-2026/012 du 03/04/26\nSOCIÉTÉ L'ÉCLAIR (Nord)\nPoids | 1,250 kg\nNet à payer | 1 776,00 €"
ENGLISH = "Credit note of 04/25/2026, due 05/06/2026\nRefund -$1,250\nNotice: three (3) months\nFee 81.00[?]"


@pytest.mark.parametrize(
    ("text", "kind", "said", "value", "unit"),
    [
        (FRENCH, "text", "societe l’eclair (nord)", "SOCIÉTÉ L'ÉCLAIR (Nord)", ""),
        (FRENCH, "text", "**F-2026/012**", "F-2026/012", ""),
        (FRENCH, "number", "1776.00", 1776, "€"),
        (FRENCH, "number", "1,250", 1.25, "kg"),
        (FRENCH, "date", "2026-04-03", "2026-04-03", ""),
        (ENGLISH, "date", "05/06/2026", "2026-05-06", ""),
        (ENGLISH, "number", "1,250", -1250, "$"),
        (ENGLISH, "number", "three (3) months", 3, "months"),
    ],
)
def test_the_value_is_the_documents_own(text, kind, said, value, unit):
    cell = Extract({4: text}, "fr" if text == FRENCH else "en").find(Field("it", kind), said)
    assert (cell.value, cell.unit, cell.flag, cell.passage) == (value, unit, "", 4)
    assert cell.quote in text.split("\n")


@pytest.mark.parametrize(
    ("text", "kind", "said", "flag"),
    [
        (FRENCH, "number", "1 480,00", "not_in_text"),
        (FRENCH, "number", "776", "not_in_text"),
        (FRENCH, "number", "4", "not_in_text"),
        (FRENCH, "text", "F-2026/01", "not_in_text"),
        (FRENCH, "date", "3 mai 2026", "not_in_text"),
        (FRENCH, "text", "Not specified.", "absent"),
        (ENGLISH, "number", "81.00", "unclear"),
        ("Due 05/06/2026: $12.00", "date", "05/06/2026", "unclear"),
    ],
)
def test_what_is_not_surely_there_stays_empty(text, kind, said, flag):
    cell = Extract({0: text}, "fr" if text == FRENCH else "en").find(Field("it", kind), said)
    assert (cell.value, cell.flag) == (None, flag)


def test_samples_must_agree():
    extract, name, total = Extract({0: "Alder Ltd\nNet 80\nTotal 96"}, "en"), Field("from"), Field("total", "number")
    assert agreed([extract.find(name, it) for it in ("Alder Ltd", "Alder", "Alder Ltd", "none")]).value == "Alder Ltd"
    split = agreed([extract.find(total, it) for it in ("96", "80", "96", "80")])
    assert (split.value, split.flag, split.offered) == (None, "disputed", "96 · 80")


def test_an_item_that_half_the_samples_give_flags_the_list():
    extract, field = Extract({0: "Mend the roof.\nPaint the roof.\nBuy tea."}, "en"), Field("decision")
    samples = [["Mend the roof", "Paint the roof"], ["Paint the roof", "Mend the roof"], ["Mend the roof", "Buy tea"]]
    items = agreed_items([[{"it": extract.find(field, said)} for said in one] for one in [*samples, ["Mend the roof"]]])
    assert [row["it"].value for row in items.rows] == ["Mend the roof"]
    assert (items.flag, items.offered) == ("disputed", "Paint the roof")


def test_a_cell_is_held_against_the_other_files():
    def column(*texts):
        return {str(at): Cell(text) for at, text in enumerate(texts)}

    numbers = column(*(f"F-{n}" for n in range(7)), "F-8 / your ref. PO-8", "F-2 bis, copy", "240 euros in all")
    numbers |= {"10": Cell("PO-9")}
    orders = column("PO-1", "PO-2", "PO-3")
    assert {it.source: it.mended for it in odd_shapes(numbers, [orders])} == {"7": "F-8", "8": "", "9": "", "10": ""}
    names = column(*["Alder", "Birch Ltd"] * 3, "Alder - capital 10 000", "3M")
    assert [(it.source, it.mended) for it in odd_shapes(names, [])] == [("6", "Alder")]
    notices = {"a": Cell(3, "months"), "b": Cell(30, "days"), "c": Cell(1200, "€")}
    assert [it.source for it in odd_numbers(notices)] == ["c"]


def test_each_date_of_a_row_is_shown_with_its_column():
    extract = Extract({0: "Ref | Due | Issued\nA1 | 2026-04-17 | 2026-03-18"}, "en")
    assert extract.text.endswith("Ref: A1 | Due: 2026-04-17 | Issued: 2026-03-18")
