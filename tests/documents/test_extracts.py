import pytest

from aiguillage.documents.extracts import passages_text
from aiguillage.runs.events import Passage


def shown(text):
    return passages_text([Passage(source="a.md", text=text)])


def test_each_amount_of_a_row_is_shown_with_its_column():
    text = "Prices per night.\nRoom | 2025 | 2026\nSingle | £61.00 | £64.50\nSuite | 1 200 € | on request"
    assert shown(text).splitlines() == [
        "Prices per night.",
        "Room: Single | 2025: £61.00 | 2026: £64.50",
        "Room: Suite | 2025: 1 200 € | 2026: on request",
    ]


@pytest.mark.parametrize("text", ["Room | Floor | Price\nSingle | first | £61", "Single | 61 | 64\nDouble | 80 | 85"])
def test_a_table_with_one_amount_a_row_or_no_header_is_left_as_it_is(text):
    assert shown(text) == text


def test_a_querys_result_is_not_taken_for_an_amended_text():
    passages = [Passage(source="", text="Sum: 310"), Passage(source="a.md", text="The fee is 2 %.")]
    assert "OUTDATED" not in passages_text(passages)
