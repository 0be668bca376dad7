import pytest
from documents.made import chunks, pdf, rows_at, text_at, text_of

from aiguillage.documents.readers import read_document


def test_pdf_columns_are_read_in_order_even_when_drawn_line_by_line():
    page = text_at(150, 750, "A title that runs right across both columns", 18)
    for line in range(4):
        page += text_at(50, 700 - 12 * line, f"left column with its line number {line}")
        page += text_at(320, 700 - 12 * line, f"right column with its line number {line}")
    first, second = chunks("a.pdf", pdf(page + text_at(300, 30, "1"), text_at(50, 700, "The second page says this.")))
    expected = [f"{side} column with its line number {line}" for side in ("left", "right") for line in range(4)]
    assert (first.text, first.page) == (" ".join(expected), 1)
    assert (second.heading, second.page) == ("A title that runs right across both columns", 2)


def test_pdf_table_is_read_across():
    rows = [("City", "Price"), ("Lyon", "12"), ("Brest", "9")]
    page = "".join(text_at(50, 700 - 14 * n, a) + text_at(200, 700 - 14 * n, b) for n, (a, b) in enumerate(rows))
    assert chunks("a.pdf", pdf(page))[0].text == "City | Price\nLyon | 12\nBrest | 9"


def test_a_ruled_tables_cell_that_wraps_stays_in_its_row():
    page = "".join(f"40 {y} m 400 {y} l S\n" for y in (715, 695, 660))
    page += "".join(f"{x} 660 m {x} 715 l S\n" for x in (40, 250, 400))
    page += text_at(50, 700, "Service") + text_at(260, 700, "Price") + text_at(260, 676, "84")
    page += text_at(50, 682, "A visit outside") + text_at(50, 670, "office hours")
    assert chunks("a.pdf", pdf(page))[0].text == "Service | Price\nA visit outside office hours | 84"


def rows(*pages):
    return [(one.header, one.text, one.page) for one in read_document("a.pdf", pdf(*pages)) if one.kind == "row"]


def test_an_empty_cell_moves_no_other_and_names_may_stand_off_their_figures():
    page = rows_at(700, [50, 150, 250], [["Boat", "Morning", "Afternoon"]])
    page += rows_at(684, [50, 200, 310], [["Kayak", "12 €", "15 €"], ["Canoe", "", "20 €"]])
    assert text_of("a.pdf", pdf(page)) == "Boat | Morning | Afternoon\nKayak | 12 € | 15 €\nCanoe |  | 20 €"


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "foot"])
def test_an_unruled_cell_that_wraps_is_whole_wherever_its_neighbours_stand(drop):
    page = rows_at(700, [50, 150, 300], [["Boat", "Terms", "Price"], ["Canoe", "Free use", "8"]], 12)
    page += text_at(150, 676, "With a licence and") + text_at(150, 664, "after a trial")
    page += rows_at(676 - drop, [50, 300], [["Dinghy", "75"]]) + rows_at(652, [50, 150, 300], [["Raft", "None", "9"]])
    assert [text for _, text, _ in rows(page)] == [
        "Canoe | Free use | 8",
        "Dinghy | With a licence and after a trial | 75",
        "Raft | None | 9",
    ]


def test_long_cells_are_not_taken_for_two_columns_of_prose():
    cells = [
        ["Fault seen on the boat itself", "What the member must do"],
        ["The rudder cable has snapped", "Raise the orange flag and wait"],
        ["The seat strap is worn through", "Tell the desk when you return"],
    ]
    assert [text for _, text, _ in rows(rows_at(700, [50, 300], cells))] == [" | ".join(row) for row in cells[1:]]


def test_group_names_over_an_unruled_header():
    page = rows_at(716, [170, 330], [["2024", "2025"]])
    cells = [["Site", "Hires", "Income", "Hires", "Income"], ["River", "30", "300", "40", "400"]]
    ((header, _, _),) = rows(page + rows_at(700, [50, 130, 210, 290, 370], cells))
    assert header == "Site | 2024 Hires | 2024 Income | 2025 Hires | 2025 Income"


def test_an_invoice_that_rules_only_its_columns():
    page = "40 640 200 75 re 240 640 80 75 re 40 695 m 320 695 l S\n" + rows_at(700, [50, 250], [["Item", "Amount"]])
    page += rows_at(680, [50, 250], [["Rope, in a coil", "12"], ["of ten metres", ""], ["Buoy", "150"]], 12)
    assert [text for _, text, _ in rows(page)] == ["Rope, in a coil of ten metres | 12", "Buoy | 150"]


@pytest.mark.parametrize("repeated", [[], [["Boat", "Morning", "Evening"]]], ids=["bare", "header repeated"])
def test_a_table_goes_on_over_pages_past_their_headers_and_footers(repeated):
    def page(number, cells):
        furniture = text_at(50, 770, "Harbour club") + rows_at(30, [50, 500], [["Ref. CN-77", f"Page {number} of 3"]])
        return furniture + rows_at(700, [50, 200, 300], cells)

    first = [["Boat", "Morning", "Evening"], ["Kayak", "12", "15"], ["Raft", "5", "6"]]
    pages = (
        page(1, first),
        page(2, [*repeated, ["Canoe", "", "20"]]),
        page(3, [["Room", "Size", "Rent"], ["Hall", "9", "8"]]),
    )
    assert rows(*pages)[2:] == [
        ("Boat | Morning | Evening", "Canoe |  | 20", 2),
        ("Room | Size | Rent", "Hall | 9 | 8", 3),
    ]
    text = text_of("a.pdf", pdf(*pages))
    assert (text.count("Harbour club"), text.count("CN-77"), text.count("Page")) == (1, 1, 0)


@pytest.mark.parametrize("turn", ["0 1 -1 0 780 0", "0 -1 1 0 -200 800", "-1 0 0 -1 600 800", "1 0 0 1 0 0"])
@pytest.mark.parametrize("shown", [0, 90])
def test_a_turned_page_reads_like_an_upright_one(turn, shown):
    page = text_at(50, 700, "The prices are these.") + rows_at(670, [50, 200], [["Boat", "Price"], ["Canoe", "20"]])
    turned = pdf(f"{turn} cm\n{page}", each_page=f"/Rotate {shown}")
    assert text_of("a.pdf", turned) == "The prices are these.\nBoat | Price\nCanoe | 20"


def test_a_watermark_and_a_side_stamp_join_no_line():
    page = text_at(50, 700, "The deposit for a canoe is 250 euros.")
    page += "BT /F1 40 Tf .7 .7 -.7 .7 150 660 Tm (DRAFT 2) Tj /F1 10 Tf 0 1 -1 0 40 690 Tm (Copy 7) Tj ET"
    assert text_of("a.pdf", pdf(page)).split("\n") == ["The deposit for a canoe is 250 euros.", "DRAFT 2", "Copy 7"]


def test_a_hyphen_at_the_end_of_a_line_stays_when_the_word_has_it_elsewhere():
    lines = ["Les sous-traitants sont payés par le sous-", "traitant principal, après la livrai-", "son du chantier."]
    page = "".join(text_at(50, 700 - 12 * at, line) for at, line in enumerate(lines))
    assert "le sous-traitant principal, après la livraison du" in text_of("a.pdf", pdf(page))
