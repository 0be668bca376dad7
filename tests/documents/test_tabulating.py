"""A series becomes a table."""

import io
import sqlite3
from functools import partial

import openpyxl
import pytest
from click.testing import CliRunner
from invoices import FIELDS, INVOICES, SETTINGS, copied, copies, files, invoice

from aiguillage import AiguillageError, ChatEngine, Publications
from aiguillage.cli import main
from aiguillage.documents.series import editing
from aiguillage.documents.series.cells import Extract
from aiguillage.documents.series.finding import not_tabulated
from aiguillage.runs.context import RunContext
from aiguillage.tables import Tables
from aiguillage.tables.recipes import Field
from aiguillage.tracks.series.making import tabulate
from aiguillage.tracks.tables.linked import all_links


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(files()))


@pytest.fixture
def tabulated(engine, model):
    copies(model, 4)
    engine.tabulate("invoices", files="invoices/", fields=FIELDS)
    return engine


def total(engine, **where):
    return engine.call_tool("table_tool", table="invoices", where=where, aggregate="sum(total)")["rows"][0]["sum_total"]


def add(engine, name, text):
    engine.theme.add_file(f"documents/invoices/{name}", text.encode())


def test_a_row_a_file_and_no_row_is_taken_for_a_total(tabulated):
    result = tabulated.call_tool("table_tool", table="invoices")
    first = {"file": "invoices/1001.md", "number": "INV-1001", "supplier": "Brightwell Ltd", "date": "2025-03-01"}
    assert result["rows"][0] == first | {"total": 100}
    assert (result["units"], result["notes"]) == ({"total": "£"}, ["Files read: 4 of 4."])
    assert total(tabulated) == 1850.5
    series = editing.saved(tabulated.theme, "Invoices")
    place = series.place_of(series.rows[3], series.rows[3].cells[series.recipe.wanted[3]])
    assert (place.source, place.support) == ("invoices/1004.md", "Total due £1,250.50")


def test_only_what_is_new_or_changed_is_read_and_no_total_leaves_it_out(tabulated, model):
    add(tabulated, "1005.md", invoice(1005, "Corvid", 5))
    add(tabulated, "1001.md", invoice(1001, "Brightwell", 110))
    with pytest.raises(AiguillageError, match=r"not read \(2\): invoices/1001.md, invoices/1005.md"):
        total(tabulated)
    assert total(tabulated, number="INV-1002") == 200
    (folder := tabulated.theme.folder / "documents/invoices").joinpath("1002.md").rename(folder / "renamed.md")
    (folder / "1003.md").unlink()
    copies(model, 2)
    assert not tabulated.tabulate("invoices").unread
    assert total(tabulated) == 110 + 200 + 1250.5 + 5


def test_a_new_field_is_the_only_one_read(tabulated, model):
    copies(model, 4)
    tabulated.tabulate("invoices", fields=FIELDS | {"discount": "number, taken off"})
    assert model.prompt().endswith("Fields:\n- discount (number, taken off)\nBegin your reply with: discount:")
    assert not tabulated.tabulate("invoices").flagged, "most invoices have none"


def test_an_unsure_cell_stops_only_the_totals_that_it_may_change(engine, model):
    model.samples(copied, partial(copied, total="100"), partial(copied, total="120"), partial(copied, total="120"))
    model.samples("total: 100", "total: 120", "total: 1", "total: 501")
    copies(model, 3)
    model.says("total: none")
    report = engine.tabulate("invoices", "invoices", FIELDS)
    assert report.flagged == {"invoices/1001.md": {"total": "The model's readings differ: 100 · 120"}}
    assert total(engine, supplier="Corvid Ltd") == 300
    for where in ({}, {"supplier": "Brightwell Ltd"}, {"date": "2025-03"}):
        with pytest.raises(AiguillageError, match=r"not sure \(1\): invoices/1001.md"):
            total(engine, **where)
    newest = engine.call_tool("table_tool", table="invoices", order_by="-date", limit=1)
    assert newest["rows"][0]["total"] == 1250.5, "a cell that is only shown decides nothing"
    listed = engine.call_tool("table_tool", table="invoices", where={"total": ">150"}, columns=["number"])
    assert len(listed["rows"]) == 3 and "This may lack what could not be read in: invoices/1001.md." in listed["notes"]


def test_corrections_outlive_a_rerun_a_renaming_and_the_loss_of_the_readings(tabulated, model):
    tabulated.tabulate("invoices", corrections={"1001.md": {"Total": "1 000,25", "date": "02/04/2025"}})
    (folder := tabulated.theme.folder / "documents/invoices").joinpath("1001.md").rename(folder / "first.md")
    (tabulated.theme.state_dir / "series.sqlite").unlink()
    copies(model, 4)
    row = tabulated.tabulate("invoices", again=True).rows[-1]
    assert (row["file"], row["total"], row["date"]) == ("invoices/first.md", 1000.25, "2025-04-02")
    before = tabulated.theme.read("tables.yaml")
    with pytest.raises(AiguillageError, match="'1,250' does not fit 'total'"):
        tabulated.tabulate("invoices", corrections={"1002.md": {"supplier": "X", "total": "1,250"}})
    assert tabulated.theme.read("tables.yaml") == before
    copies(model, 1)
    assert tabulated.tabulate("invoices", corrections={"first.md": {"total": None}}).rows[-1]["total"] == 100


@pytest.mark.parametrize("text", ["no", "007", "1:30", "2026-03-01", "1e5", "null", "a: b # c"])
def test_a_corrected_text_is_kept_as_typed(tabulated, text):
    assert tabulated.tabulate("invoices", corrections={"1001.md": {"number": text}}).rows[0]["number"] == text


def test_a_copy_counts_once_and_a_broken_file_until_it_is_left_out(tabulated):
    add(tabulated, "1001 (2).md", invoice(1001, *INVOICES[1001]))
    add(tabulated, "broken.pdf", "not a PDF")
    report = tabulated.tabulate("invoices")
    assert list(report.unread) == ["invoices/broken.pdf"] and "not counted: invoices/1001 (2).md" in str(report)
    with pytest.raises(AiguillageError, match=r"broken\.pdf"):
        total(tabulated)
    tabulated.tabulate("invoices", left_out=["broken.pdf"])
    assert total(tabulated) == 1850.5


def test_currencies_are_not_added_up_and_a_supplier_has_one_spelling(tabulated, model):
    add(tabulated, "1005.md", invoice(1005, "BRIGHTWELL", 5).replace("£", "€").replace(" Ltd", ""))
    copies(model, 1)
    assert tabulated.tabulate("invoices").rows[-1]["supplier"] == "Brightwell Ltd"
    rows = tabulated.call_tool("table_tool", table="invoices", aggregate="sum(total)")["rows"]
    assert sorted(tuple(row.values()) for row in rows) == [("£", 1850.5), ("€", 5)]


def test_the_office_is_not_taken_for_its_supplier(make_theme, model):
    billed = {name: f"{text}\nBill to Harbour Trust" for name, text in files().items() if name.endswith("md")}
    mistaken = partial(copied, supplier="Harbour Trust")
    model.says(mistaken, mistaken, copied, copied, copied, mistaken)
    report = ChatEngine(make_theme(SETTINGS | billed)).tabulate("invoices", "invoices/", FIELDS)
    assert "Bill to …" in model.prompt() and "Harbour Trust" not in model.prompt()
    assert [row["supplier"] for row in report.rows] == ["Brightwell Ltd", None, "Corvid Ltd", "Brightwell Ltd"]
    assert list(report.flagged) == ["invoices/1002.md"]


def test_a_stop_keeps_what_is_read(engine, model):
    seen = []
    copies(model, 4)
    stopped = tabulate(
        engine.assistant,
        "invoices",
        "invoices/",
        FIELDS,
        progress=seen.append,
        is_stopped=lambda: len(model.requests) > 1,
    )
    assert 0 < len(stopped.unread) < 4 and seen[-1].stage == "tabulating"
    copies(model, 1)
    assert not engine.tabulate("invoices").unread and len(model.requests) <= 5


def test_a_field_that_repeats_is_a_table_joined_to_its_files(make_theme, model):
    lines = {name: f"{text}\nMops | 2 | 30.00\n\nWax | 1 | 12.50" for name, text in files().items() if "md" in name}
    engine = ChatEngine(make_theme(SETTINGS | lines))
    model.says(*[copied, "- Mops | 30.00\n- Wax | 12.50"] * 4)
    engine.tabulate("invoices", "invoices/", {"supplier": "text", "lines": {"item": "text", "amount": "number"}})
    select = "SELECT sum(amount) FROM invoices_lines WHERE item = 'Wax' AND file_supplier = 'Brightwell Ltd'"
    assert engine.call_tool("table_query", table="invoices_lines", select=select)["value"] == 37.5
    add(engine, "1005.md", invoice(1005, "Corvid", 5))
    with pytest.raises(AiguillageError, match=r"1005\.md"):
        engine.call_tool("table_tool", table="invoices_lines", aggregate="count")


def test_in_a_long_file_the_field_is_searched_for(make_theme, model):
    filler = [f"## Clause {n}\n\n" + f"The tenant keeps room {n} tidy and lets the agent in. " * 8 for n in range(40)]
    filler[29] = "## Termination\n\nEither party may give notice of ninety days."
    engine = ChatEngine(make_theme(SETTINGS | {"documents/leases/kelso.md": "# Lease\n\n" + "\n\n".join(filler)}))
    model.says("notice: ninety days")
    assert engine.tabulate("leases", "leases/", {"notice": "number"}).rows == [
        {"file": "leases/kelso.md", "notice": 90}
    ]
    assert "Termination" in model.prompt() and model.prompt().count("## Clause") + model.prompt().count("Clause") < 8


def test_within_a_folder_and_once_published(make_theme, model):
    later = files({1005: ("Corvid", 5)}, "invoices/2026/")
    engine = ChatEngine(make_theme(files() | later | {"documents/rules.md": "No dogs."}))
    copies(model, 5)
    engine.tabulate("invoices", "invoices/", FIELDS)
    served = ChatEngine(Publications(engine.theme).snapshot())
    model.says(*["SELECT sum(total) FROM t"] * 3)
    assert served.ask("sum of total").value == 1855.5
    run = served.ask("sum of total", within="invoices/2026/")
    assert run.value == 5 and "Files read: 1 of 1." in run.answer
    assert served.ask("sum of total", within="tables/invoices.csv").value == 1855.5


@pytest.mark.parametrize(
    ("name", "place", "fields", "said"),
    [
        ("invoices", "invoces/", FIELDS, "Did you mean 'invoices/'"),
        ("invoices", "invoices/", {"total": "numbr"}, "Did you mean 'number'"),
        ("invoices", "invoices/", {"File": "text"}, "other than 'file'"),
        ("invoices", "invoices/", ["total"], "Give 1 to 20 fields"),
        ("../up", "invoices/", FIELDS, "cannot be named"),
        ("Prices", "invoices/", FIELDS, "already named 'prices'"),
        ("invoices", None, None, "give its files and fields"),
    ],
)
def test_a_faulty_request_saves_nothing(engine, name, place, fields, said):
    engine.theme.add_file("tables/prices.csv", b"item,price\nmop,3\n")
    with pytest.raises(AiguillageError, match=said):
        engine.tabulate(name, place, fields)
    assert engine.theme.read("tables.yaml") is None


def test_readings_of_a_newer_format_are_refused_untouched(tabulated):
    with sqlite3.connect(tabulated.theme.state_dir / "series.sqlite") as sql:
        sql.execute("PRAGMA user_version = 2")
    with pytest.raises(AiguillageError, match="Upgrade Aiguillage"):
        tabulated.tabulate("invoices")


def test_series_are_noticed_by_folder_or_by_title(make_theme):
    loose = {name.replace("invoices/", "scan_"): text for name, text in files().items()}
    notes = {
        f"documents/{name}.md": f"# {name}\n\nAll about {name}." for name in ("parking", "invoice approval procedure")
    }
    (found,) = not_tabulated(ChatEngine(make_theme(loose | notes)).theme)
    assert (found.name, found.files, len(found.sources)) == ("invoices", ["scan_*"], 4)
    assert [it.files for it in not_tabulated(ChatEngine(make_theme(files(), "filed")).theme)] == [["invoices/"]]


def test_the_command_proposes_tries_corrects_exports_and_removes(engine, model, tmp_path):
    def run(*words):
        result = CliRunner().invoke(main, ["tabulate", str(engine.theme.folder), *words])
        assert result.exit_code == 0, result.output
        return result.output

    assert "invoices --files invoices/ --try" in run()
    model.says("supplier: text\ntotal: number\nfile: text\nnonsense")
    copies(model, 4)
    trial = run("invoices", "--files", "invoices/", "--try")
    assert "| invoices/1003.md | Corvid Ltd | 300 |" in trial and "1 files are left" in trial
    assert engine.theme.read("tables.yaml") is None
    fields, fix = (
        ["--field", "supplier", "text", "--field", "total", "number"],
        ["--set", "1001.md", "supplier", "=1+1"],
    )
    assert "4 of 4 files read" in run(
        "invoices", "--files", "invoices/", *fields, *fix, "--export", str(tmp_path / "a.xlsx")
    )
    cells = openpyxl.load_workbook(io.BytesIO((tmp_path / "a.xlsx").read_bytes())).active[2]
    assert [(cell.value, cell.data_type) for cell in cells[1:]] == [("=1+1", "s"), (100, "n")]
    run("invoices", "--remove")
    assert Tables(engine.theme).names() == []


def misread_in(file, **instead):
    return lambda request: copied(request, **instead if f"no. INV-{file}" in str(request["messages"][-1]) else {})


@pytest.mark.parametrize(
    ("again", "number", "is_flagged"),
    [("INV-1004", "INV-1004", False), ("PO-504", None, True), ("none", None, True)],
)
def test_an_unusual_reference_is_read_again_beside_another_files(engine, model, again, number, is_flagged):
    model.says(*[misread_in(1004, number="PO-504")] * 4, f"number: {again}")
    report = engine.tabulate("invoices", files="invoices/", fields=FIELDS)
    assert "number is written like INV-1003" in model.prompt()
    assert (report.rows[3]["number"], bool(report.flagged)) == (number, is_flagged)
    engine.tabulate("invoices")
    assert len(model.requests) == 5


def test_a_credit_note_does_not_take_the_number_of_its_invoice(engine, model):
    add(engine, "credit.md", invoice(1004, "Corvid", 5).replace("INV-1004", "CN-7") + "\nIt cancels INV-1002.")
    copies(model, 5)
    assert engine.tabulate("invoices", files="invoices/", fields=FIELDS).rows[4]["number"] == "CN-7"


def test_a_disputed_field_is_asked_for_alone(engine, model):
    model.samples(copied, *(partial(copied, total=it) for it in ("501", "120", "120")))
    copies(model, 4)
    report = engine.tabulate("invoices", "invoices/", FIELDS)
    assert (report.rows[0]["total"], report.flagged) == (100, {})


@pytest.mark.parametrize(("odds", "day"), [(0.9, "2025-03-01"), (0.1, "2025-04-30")])
def test_a_deadline_is_not_taken_for_the_documents_date(make_theme, model, odds, day):
    due = {"documents/invoices/1001.md": invoice(1001, "Corvid", 5) + "\nPay by 30 April 2025\n"}
    model.says("date: 30 April 2025")
    model.confirms_with(odds)
    model.says(*[copied] * (odds > 0.5))
    report = ChatEngine(make_theme(SETTINGS | due)).tabulate("invoices", "invoices/", {"date": "date"})
    assert report.rows[0]["date"] == day
    assert '"Pay by 30 April 2025"' in model.prompt(1)


@pytest.mark.parametrize(("again", "notice"), [("6 mois", 6), ("12", None)])
def test_a_figure_is_looked_for_where_the_other_files_give_theirs(make_theme, model, again, notice):
    text = "# Bail {0}\n\n12. Le locataire {0} entretient les lieux.\n\nLe préavis est de {1} mois."
    leases = {f"documents/leases/{name}.md": text.format(name, n) for n, name in enumerate("ABCDE", 2)}
    model.says(*(f"notice: {n} mois" for n in range(2, 6)), "notice: 12", f"notice: {again}")
    report = ChatEngine(make_theme(SETTINGS | leases)).tabulate("leases", "leases/", {"notice": "number"})
    assert 'as in "Le préavis est de ___ mois."' in model.prompt()
    assert [row["notice"] for row in report.rows] == [2, 3, 4, 5, notice]


def test_an_orders_amount_is_on_offer_only_if_the_question_names_the_orders(make_theme, model):
    orders = "\n".join(["order,amount", *(f"PO-{n - 500},{total}" for n, (_, total) in INVOICES.items())])
    engine = ChatEngine(make_theme(files() | {"tables/orders.csv": orders}))
    model.says(*(partial(copied, order=f"PO-{number - 500}") for number in INVOICES))
    engine.tabulate("invoices", "invoices/", FIELDS | {"order": "text"})

    def columns(question):
        link = next(it for it in all_links(engine.toolbox, question, "en") if it.view.table.name == "invoices")
        return {field.column.name for field in link.visible}

    assert "amount" not in columns("What is the amount of the largest invoice?")
    assert "amount" in columns("What is the amount of the orders for Corvid's invoices?")


def test_a_list_of_documents_is_whole_and_a_mean_is_in_cents(make_theme, model):
    engine = ChatEngine(make_theme(files({1001 + n: ("Corvid", 200 + (n == 0)) for n in range(16)})))
    copies(model, 16)
    engine.tabulate("invoices", "invoices/", FIELDS)
    model.says("SELECT number FROM t WHERE total > 150", "SELECT avg(total) FROM t")
    assert engine.ask("Which invoices are above 150?").answer.count("INV-") == 16
    assert engine.ask("What is the average invoice total?").answer.startswith("£200.06.")


def test_what_is_covered_is_said_in_the_questions_language(tabulated):
    remarks = Tables(tabulated.theme).get("invoices").remarks
    assert list(map(RunContext("", "fr").say, remarks)) == ["Fichiers lus : 4 sur 4."]


def test_a_cell_keeps_its_whole_line_though_part_of_it_was_hidden():
    extract = Extract({0: "Due 30 April 2025, issued 1 March 2025"}, "en", hidden="30 April 2025")
    assert "April" not in extract.text
    assert extract.find(Field("date", "date"), "1 March 2025").quote == extract.passages[0]
