"""Sheets as people lay them out: each gives the total of its true rows, or names the doubt with both figures."""

import io
from datetime import date, time, timedelta

import pytest
from openpyxl.styles import Alignment
from sheets import csv, read, xlsx

from aiguillage import AiguillageError, ChatEngine
from aiguillage.tables import Tables
from aiguillage.tables.amendments import amend, outline


def total(table, column=-1):
    cells = [list(row.values())[column] for row in table.rows]
    return round(sum(cell for cell in cells if cell is not None), 2)


@pytest.fixture
def engine_of(make_theme):
    def engine_of(content, name="t.csv"):
        return ChatEngine(
            make_theme({f"tables/{name}": csv(content).encode() if isinstance(content, str) else content})
        )

    return engine_of


def query(engine, table="t", **arguments):
    return engine.call_tool("table_tool", table=table, **arguments)


PIVOT = "Site,Amount / North,300 / Alder,100 / Birch,200 / South,700 / Cedar,250 / Damson,450"
SURE = {
    "unlabelled": "R,S,V / N,Alder,100 / N,Birch,200 / ,,300 / S,Cedar,250 / S,Damson,450 / ,,700 / ,,1000",
    "above, with a grand total": f"{PIVOT} / Grand Total,1000",
    "below": "S,V / Alder,100 / Birch,200 / Elm,300 / North,600 / Cedar,400 / South,400 / Total,1000",
    "the group's label alone": "R,S,V / N,Alder,100 / N,Birch,200 / N,,300 / S,Cedar,700 / S,,700",
    "outline": "R,S,V / North,,300 / ,Alder,100 / ,Birch,200 / South,,700 / ,Cedar,250 / ,Damson,450",
    "indented": "S,V / North,300 /   Alder,100 /   Birch,200 / South,700 /   Cedar,700",
    "in any language": "D,N,V / 2026-01-02,a,100 / 2026-01-09,b,200 / ,Januar,300 / 2026-02-02,c,250 / 2026-02-03,d,450"
    " / ,Februar,700",
    "levels": "S,V / UK,600 / N,300 / a,100 / b,200 / S,300 / c,300 / FR,400 / W,400 / d,150 / e,250 / Total,1000",
    "rounded": "S,V / a,333 / b,333 / c,334 / Total,1001",
    "a net result": "S,V / a,400 / b,300 / Total income,700 / c,100 / d,200 / Total costs,300 / Profit,400",
    "several columns": "S,Q,P,V / a,2,50,100 / b,4,50,200 / ,6,,300 / c,7,100,700 / ,7,,700",
    "a supplier": "D,S,V / 2026-01-02,Esso,100 / 2026-01-03,Total,100 / 2026-01-04,Total,300 / 2026-01-05,Shell,500",
    "a day that equals those before": "D,V / 2026-01-02,200 / 2026-01-03,300 / 2026-01-04,500",
    "a missing remark": "S,N,V / a,x,100 / b,,100 / c,,200 / d,y,250 / e,,350",
    "a payment that settles": "D,N,X,V / 2026-01-02,a,,400 / 2026-01-03,b,,600 / 2026-01-09,Solde facture 2,1000,",
    "a remark beside": "S,V,, / a,400,,check this one / b,600,,",
    "a gutter": "S,Q,,V / a,1,,400 / b,2,,600",
    "a signature": "S,V / a,400 / b,600 /  / Checked in:,2026",
    "a new page": "Sales / S,V / a,100 / b,300 /  / Sales / S,V / c,150 / d,450",
    "balances": "L;D;C / Solde initial;;80 / a;;300 / b;120; / c;;700 / Solde final;;960",
    "balances by their sum": "L,D,C / Ancien avoir,,80 / a,,300 / b,120, / c,,700 / Nouvel avoir,,960",
    "a balance brought forward": "D,L,V / 2026-01-01,Balance b/f,50 / 2026-01-02,a,400 / 2026-01-03,b,600",
    "with totals": "L;D;C / Solde au 31/12;;80 / a;;1000 / b;120; / Total;120;1000 / Solde au 31/01/2026;;960",
    "accounting negatives": 'S,V / a,"$1,250.00" / b,$(100.00) / c,($100.00) / d,(50.00) $ / e,$ -',
    "prices named like postcodes": "S,CP HT / a,399.5 / b,600.5",
}


@pytest.mark.parametrize("content", SURE.values(), ids=SURE)
def test_the_true_rows_are_added_up_with_no_doubt(content):
    (table,) = read(content)
    assert (total(table), table.doubts) == (1000, [])


@pytest.mark.parametrize(
    ("content", "given", "other"),
    [
        (PIVOT, 1000, 2000),
        ("Site,Amount / Alder,100 / Birch,200 / Cedar,300", 600, 300),
        ("Site,Amount / Alder,100 / Birch,250 / Cedar,450 / Gesamt,800", 800, 1600),
        ("Site,Amount / Alder,100 / Birch,250 /  / Budget,500", 850, 350),
        ("R,S,Amount / N,a,100 / N,b,200 / ,,300 / S,c,250 / S,d,450 / ,,690", 1000, 1690),
    ],
)
def test_two_readings_are_both_given(engine_of, content, given, other):
    engine = engine_of(content)
    result, run = query(engine, aggregate="sum(Amount)"), engine.ask("What is the total amount?")
    assert (result["rows"], run.value) == ([{"sum_Amount": given}], given)
    assert f"the result is: {other}." in result["notes"][0]
    assert f"the result is: {other:,}." in run.answer or f"the result is: {other}." in run.answer


def test_a_doubt_that_changes_nothing_is_not_said(engine_of):
    assert query(engine_of(PIVOT), where={"Site": "Alder"}, columns=["Amount"]) == {"rows": [{"Amount": 100}]}


def indent(sheet):
    for row in (3, 4, 6):
        sheet.cell(row, 1).alignment = Alignment(indent=1)


@pytest.mark.parametrize(
    "content",
    [
        "R,S,V / North,Alder,100 / ,Birch,200 / ,Elm,300 / North Total,,600",
        "R,S,V / North,Alder,100 / ,Birch,500 / South,Cedar,5 / ,Elm,8",
        "R,S,V / North,, / ,Alder,100 / ,Birch,500 / South,, / ,Cedar,5",
        "S,V / North, / Alder,100 / Birch,500 / Total,600 / South, / Cedar,5 / Total,5",
        "S,V / Alder,100 / Birch,500 / Total North,600 / Cedar,5 / Elm,2 / Total South,7",
        xlsx([["S", "V"], ["North", 600], ["Alder", 100], ["Birch", 500], ["South", 5], ["Cedar", 5]], indent),
    ],
    ids=range(6),
)
def test_a_label_that_is_said_once_is_on_each_of_its_rows(content):
    (table,) = read(content)
    assert sum(row["V"] for row in table.rows if next(iter(row.values())) == "North") == 600


def test_a_formula_tells_a_total_even_with_no_saved_value():
    (table,) = read(xlsx([["S", "V"], ["a", 1], ["b", 2], ["Gesamt", "=SUM(B2:B3)"]]))
    assert (total(table), table.doubts) == (3, [])


@pytest.mark.parametrize(
    ("content", "totals"),
    [
        ("S,V,,T,W / a,100,,x,5 / b,200,,y,6 / c,300,,Total,11 / d,400,,,", [1000, 11]),
        ("S,V,,, / a,100,,, / b,200,,T,W / c,300,,x,5 / d,400,,y,6", [1000, 11]),
        ("S,V / a,1 / b,2 /  / Costs / S,V / x,5 / y,6", [3, 11]),
        ("S;V / a;1 / b;2 /  / T;Q;W / x;1;5", [3, 5]),
        ("Income / S,V / a,1 / b,2 / Total,3 / Costs / S,V / x,5 / y,6", [3, 11]),
        ("S,V / a,1 / b,2 / Amounts before tax. /  / T,2025,2026 / x,5,7", [3, 7]),
        ("S,V,,T,W / a,1,,x,5 / b,2,,y,6 / ,,,z,9 / U,X,,u,1 / c,4,,v,3 / d,5,,w,2", [3, 9, 26]),
        ("Client,Acme / Account,12345 / Opened,2020-01-02 /  / Site,Q,V / a,1,2", [2]),
    ],
)
def test_each_table_of_a_sheet_is_found(content, totals):
    assert list(map(total, read(content))) == totals


def test_tables_take_their_titles_for_names(engine_of):
    rows = [["Budget"], [], ["Income", None, None, "Costs"], ["Source", "Amount", None, "Item", "Amount"]]
    engine = engine_of(xlsx([*rows, ["Fees", 100, None, "Rent", 5], ["Gifts", 200, None, "Heat", 7]]), "t.xlsx")
    assert Tables(engine.theme).names() == ["t_Income", "t_Costs"]
    assert query(engine, "costs", aggregate="sum")["rows"] == [{"sum_Amount": 12}]
    assert engine.ask("What is the total amount of income?").value == 300
    with pytest.raises(AiguillageError, match="t_Income or t_Costs"):
        query(engine, aggregate="sum")


@pytest.mark.parametrize(
    "header",
    [[date(2026, month, 1) for month in (1, 2, 3)], ["janv.-26", "févr.-26", "mars-26"], ["Jan", "Feb", "Mar"]],
)
def test_periods_as_columns_are_asked_about_as_periods(engine_of, header):
    rows = [["Costs 2026"], ["Item", *header, "Total"], ["Rent", 800, 850, 900, 2550], ["Heating", 90, 70, 40, 200]]
    engine = engine_of(xlsx(rows), "t.xlsx")
    assert engine.ask("How much was the rent in February 2026?").value == 850
    assert engine.ask("Total for heating in Q1 2026").value == 200
    assert query(engine, "t_periods", where={"Period": "2026-03"}, aggregate="sum")["rows"] == [{"sum_Value": 940}]
    assert query(engine, aggregate="sum(Total)")["rows"] == [{"sum_Total": 2750}]


def test_columns_that_name_a_measure_and_a_year_give_one_for_each_measure(engine_of):
    engine = engine_of("Item,Sales 2024,Sales 2025,Costs 2024,Costs 2025 / Bikes,800,850,1,2 / Boats,90,70,3,4")
    assert [engine.ask(f"total {measure} in 2025").value for measure in ("sales", "costs")] == [920, 6]


def test_a_row_is_counted_once_however_many_periods_it_has(engine_of, model):
    model.says("SELECT count(*) FROM t")
    assert engine_of("Item,2024,2025 / Rent,1,2 / Heating,5,4").ask("How many items are there?").value == 2


@pytest.mark.parametrize(
    ("content", "question", "rows", "said"),
    [
        ("Sens;Montant / C;500,00 / D;100,00 / D;20,00", "Total du montant ?", [["C", 500], ["D", 120]], "380"),
        ("Amount,Currency / 100,EUR / 200,USD / 30,EUR", "What is the total amount?", [["EUR", 130], ["USD", 200]], ""),
    ],
)
def test_amounts_are_not_added_across_sides_or_currencies(engine_of, content, question, rows, said):
    engine = engine_of(content)
    result, run = query(engine, aggregate="sum"), engine.ask(question)
    assert [list(row.values()) for row in result["rows"]] == rows
    assert [list(row.values()) for row in run.displays[0].rows] == rows
    assert run.value is None
    assert said in result["notes"][-1]
    assert said in run.answer


@pytest.mark.parametrize(
    ("content", "arguments", "figure", "is_noted"),
    [
        ("Side,V / Credit,500 / Debit,-120", {}, 380, False),
        ("V,Currency / 100,EUR / 200,USD", {"where": {"Currency": "USD"}}, 200, False),
        ("Currency,V EUR / EUR,100 / USD,200", {}, 300, False),
        ("Building,V / C,500 / D,120", {}, 620, True),
    ],
)
def test_amounts_of_one_kind_are_added_up(engine_of, content, arguments, figure, is_noted):
    result = query(engine_of(content), aggregate="sum", **arguments)
    assert ([list(row.values()) for row in result["rows"]], "notes" in result) == ([[figure]], is_noted)


def as_elapsed(sheet):
    for cell in sheet["B"][1:]:
        cell.number_format = "[h]:mm"


LENGTHS = [["a", timedelta(hours=7.5)], ["b", timedelta(hours=9.25)], ["c", timedelta(hours=26)]]


@pytest.mark.parametrize(
    "content",
    [xlsx([["Job", "Hours"], *LENGTHS], as_elapsed), "Job;Hours / a;7h30 / b;9 h 15 / c;26h / Total;42h45"],
    ids=["workbook", "text"],
)
def test_durations_are_added_up_and_compared(engine_of, model, content):
    engine = engine_of(content)
    assert query(engine, aggregate=["sum", "max"])["rows"] == [{"sum_Hours": "42:45", "max_Hours": "26:00"}]
    assert query(engine, where={"Hours": ">9:00"}, order_by="-Hours", columns="Job")["rows"] == [
        {"Job": "c"},
        {"Job": "b"},
    ]
    run = engine.ask("What is the total hours?")
    assert (run.answer[:6], run.value) == ("42:45.", 42.75)
    model.says("SELECT count(*) FROM t WHERE hours > '9:15'")
    assert engine.ask("How many jobs with hours over 9:15?").value == 1


def test_times_of_day_and_dbase_names_are_as_shown():
    (table,) = read(xlsx([["NOM,C,42", "START,C,5", "TOTALE,N,31,15"], ["a", time(8, 30), 5]]))
    assert table.rows == [{"NOM": "a", "START": "08:30", "TOTALE": 5}]


def hidden_in(kind, rows):
    if kind == "xlsx":
        return xlsx(rows, lambda sheet: sheet.row_dimensions.group(3, 4, hidden=True))
    if kind == "xls":
        import xlwt

        sheet = (book := xlwt.Workbook()).add_sheet("t")
        for top, row in enumerate(rows):
            sheet.row(top).hidden = top in (2, 3)
            for left, value in enumerate(row):
                sheet.write(top, left, value)
    else:
        from odfdo import Document, Table

        book, sheet = Document("spreadsheet"), Table("t")
        sheet.set_values(rows)
        for row in sheet.get_elements("table:table-row")[2:4]:
            row.set_attribute("table:visibility", "filter")
        book.body.clear()
        book.body.append(sheet)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_an_answer_says_how_many_hidden_rows_it_counted(engine_of, kind):
    rows = [["Site", "Montant"], ["a", 10], ["b", 25], ["c", 40], ["d", 7], ["Total", 17]]
    engine = engine_of(hidden_in(kind, rows), f"t.{kind}")
    run = engine.ask("Quel est le total du montant ?")
    assert (run.value, "2 lignes masquées" in run.answer, "17" in run.answer) == (82, True, True)
    assert "notes" not in query(engine, where={"Site": "a"})


@pytest.mark.parametrize("bad", ["x,Dupont, Jean,5", 'x,"Dupont,5'])
def test_a_bad_line_is_set_aside_and_every_answer_says_so(engine_of, bad):
    engine = engine_of(f'Ref,Client,Amount / F1,Zoé,10 / {bad} / F2,"Marc",25 / {bad} / F3,Ali,40 / F4,Eve,2')
    assert query(engine, aggregate="sum")["notes"][0].startswith("2 lines could not be read, and were left out (3, 5).")
    for question, value in (("What is the total amount?", 77), ("amount of Marc", 25)):
        run = engine.ask(question)
        assert (run.value, "2 lines could not be read" in run.answer) == (value, True)
    assert [line.number for line in outline(Tables(engine.theme).get("t")) if line.role == "unreadable"] == [3, 5]


def test_the_owners_correction_settles_a_doubt_and_holds_for_the_next_export(engine_of):
    engine = engine_of("Site,Amount / Alder,100 / Birch,200 / Caisse mars,300 / Test,0")
    amend(engine.theme, Tables(engine.theme).get("t"), {4: "total", 5: "left_out"})
    assert query(engine, aggregate=["sum", "count"]) == {"rows": [{"sum_Amount": 300, "count": 2}]}
    (engine.theme.folder / "tables/t.csv").unlink()
    engine_of("April / Site,Amount / Test,9 / Alder,1 / Birch,2 / Elm,5 / Caisse avril,7", "next.csv")
    assert query(engine, "next", aggregate="sum") == {"rows": [{"sum_Amount": 8}]}
    amend(engine.theme, Tables(engine.theme).get("next"), {3: "data"})
    assert query(engine, "next", aggregate="sum") == {"rows": [{"sum_Amount": 17}]}


def test_the_owner_names_the_header_the_rows_and_the_meaning_of_an_empty_label(engine_of):
    engine = engine_of("Who,What,How much / Region,Site,2026 / N,a,1 / ,b,2 / S,c,3 / ,d,4 / Total,,99")
    amend(engine.theme, Tables(engine.theme).get("t"), {2: "header", 7: "data"}, repeat_labels=False)
    assert query(engine, group_by="Region", aggregate="sum") == {
        "rows": [{"Region": name, "sum_2026": sum_} for name, sum_ in (("N", 1), (None, 6), ("S", 3), ("Total", 99))]
    }
