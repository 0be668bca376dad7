import datetime
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aiguillage.errors import TableError
from aiguillage.tables import Tables, table_files
from aiguillage.tables.query import run_query
from aiguillage.theme import load_theme

CLEAN = [
    {"date": "2024-01-15", "code": "007", "client": "Éloïse", "montant": 1250.5},
    {"date": "2024-02-03", "code": "012", "client": "Café, thé", "montant": -80.25},
    {"date": "2024-03-28", "code": "104", "client": "Zoé", "montant": None},
]
PLAIN = (
    'date,code,client,montant\n2024-01-15,007,Éloïse,1250.5\n2024-02-03,012,"Café, thé",-80.25\n2024-03-28,104,Zoé,\n'
)
FRENCH = (
    "date;code;client;montant\n15/01/2024;007;Éloïse;1 250,50\n03/02/2024;012;Café, thé;-80,25\n28/03/2024;104;Zoé;-\n"
)


@pytest.fixture
def tables_of(make_theme):
    def tables_of(content, name="t.csv", **files):
        data = content.encode() if isinstance(content, str) else content
        return Tables(load_theme(make_theme({f"tables/{name}": data, **files})))

    return tables_of


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SAVED_AS = {
    "plain": PLAIN,
    "french": FRENCH,
    "latin-1": FRENCH.encode("latin-1"),
    "windows": FRENCH.replace("\n", "\r\n").replace(",50", ",50 €").encode("cp1252"),
    "bom": FRENCH.encode("utf-8-sig"),
    "utf-16 with tabs": FRENCH.replace(";", "\t").encode("utf-16"),
    "narrow spaces": FRENCH.replace("1 250", "1\u202f250"),
    "thousands points": FRENCH.replace("1 250", "1.250"),
    "thousands commas": PLAIN.replace("1250.5", '"$1,250.50"'),
    "accountant's minus": PLAIN.replace("-80.25", "(80.25)"),
    "titles": "Ventes, premier trimestre\nAtelier, Lyon\n\n" + FRENCH,
    "padded titles": "Ventes;;;\n;;;\n" + FRENCH,
    "export details": "Exporté le;02/04/2024\nAuteur;Zoé\n" + FRENCH,
    "group names": "Qui;;;Combien\n" + FRENCH,
    "separator line": "sep=;\n" + FRENCH,
    "empty rows": FRENCH.replace("\n", "\n\n;;;\n"),
    "trailing separators": FRENCH.replace("\n", ";\n"),
    "total": FRENCH + "Total;;;1 170,25\n",
    "unlabelled total": FRENCH + ";;;1 170,25\n",
    "total first": FRENCH.replace("montant\n", "montant\nEnsemble;;;1 170,25\n"),
    "footnotes": FRENCH + "\nSource : comptabilité\n(s) secret\n",
    "total and footnote": FRENCH + ";;TOTAL;1 170,25\nSource : comptabilité\n",
    "repeated header": FRENCH.replace("28/03", "date;code;client;montant\n28/03"),
    "units row": FRENCH.replace("montant\n", "montant\n;;;(€)\n"),
    "month first": PLAIN.replace("2024-01-15", "1/15/2024").replace("2024-02-03", "2/3/2024"),
    "month names": FRENCH.replace("15/01/2024", "15 janv. 2024").replace("03/02/2024", "samedi 3 février 2024"),
    "serial dates": PLAIN.replace("2024-01-15", "45306").replace("2024-02-03", "45325"),
    "codes as formulas": FRENCH.replace("007", '="007"'),
    "withheld": FRENCH.replace("Zoé;-", "Zoé;n.d."),
    "markdown": "| "
    + FRENCH.replace("montant\n", "montant\n---;---;---;---\n").replace(";", " | ").replace("\n", " |\n| "),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_gives_the_clean_rows(tables_of, content):
    tables = tables_of(content)
    assert tables.get("t").rows == CLEAN
    assert tables.problems() == []


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("valeur\n1,5\n2,25\n", [{"valeur": 1.5}, {"valeur": 2.25}]),
        ("nom\nDupont, Jean\nZoé\nMarc\n", [{"nom": "Dupont, Jean"}, {"nom": "Zoé"}, {"nom": "Marc"}]),
        ("nom,kg\na,1.250\n", [{"nom": "a", "kg": 1.25}]),
        ("nom;kg\na;1,250\n", [{"nom": "a", "kg": 1.25}]),
        ("n;a;b\nu;1.250;2,5\n", [{"n": "u", "a": 1250, "b": 2.5}]),
        ("nom;2023;2024\nLyon;1;2\n", [{"nom": "Lyon", "2023": 1, "2024": 2}]),
        (",prix\na,1\nb,2\n", [{"column_1": "a", "prix": 1}, {"column_1": "b", "prix": 2}]),
        ("nom,prix,Prix,\na,1,2,z\n", [{"nom": "a", "prix": 1, "Prix_2": 2, "column_4": "z"}]),
        ("nom;Prix;\n;HT;TTC\na;10;12\n", [{"nom": "a", "Prix HT": 10, "Prix TTC": 12}]),
        (
            "Qui,Coût,Dispo\nnom,prix,stock\na,1,2\nb,3,4\n",
            [{"nom": "a", "prix": 1, "stock": 2}, {"nom": "b", "prix": 3, "stock": 4}],
        ),
        ("Source;Compta\n\nnom;prix\na;1\n", [{"nom": "a", "prix": 1}]),
        ("nom;prix\na;sur devis\nb;2\n", [{"nom": "a", "prix": "sur devis"}, {"nom": "b", "prix": 2}]),
        ("nom;prix\na;1\nb;\n", [{"nom": "a", "prix": 1}, {"nom": "b", "prix": None}]),
        ("nom;prix\na;1\n\nb;2\n", [{"nom": "a", "prix": 1}, {"nom": "b", "prix": 2}]),
        ("pays;taille\nNA;S\n\nFR;M\n", [{"pays": "NA", "taille": "S"}, {"pays": "FR", "taille": "M"}]),
        ("ville,code postal\nLyon,69001\n", [{"ville": "Lyon", "code postal": "69001"}]),
        ('nom,prix\nroue 28" noire,5\n', [{"nom": 'roue 28" noire', "prix": 5}]),
        ("mois;v\njanv.-24;1\n2024-T2;2\n", [{"mois": "2024-01", "v": 1}, {"mois": "2024-Q2", "v": 2}]),
        ("nom,prix\n", []),
        ("Ventes\nmontant\n1,5\n2,5\n", [{"montant": 1.5}, {"montant": 2.5}]),
        ('"nom,prix"\n"a,1"\n', [{"nom": "a", "prix": 1}]),
        ("Boutique;Lyon\nDate;12/03/2024\nnom;prix\na;1\n", [{"nom": "a", "prix": 1}]),
        ("Société;Acme\n\nnom;ville;poste\nZoé;Lyon;chef\n", [{"nom": "Zoé", "ville": "Lyon", "poste": "chef"}]),
        (
            "n;v\na;sur devis\nb;sur devis\nc;1,5\n",
            [{"n": "a", "v": "sur devis"}, {"n": "b", "v": "sur devis"}, {"n": "c", "v": 1.5}],
        ),
    ],
)
def test_small_and_odd_tables(tables_of, content, rows):
    tables = tables_of(content)
    assert tables.get("t").rows == rows
    assert tables.problems() == []


def test_signs_become_the_unit_of_their_column(tables_of):
    table = tables_of("nom;prix;remise;poids\na;12,50 €;5,5 %;2 kg\nb;7 EUR;10%;1,5 kg\n").get("t")
    assert table.rows[0] == {"nom": "a", "prix": 12.5, "remise": 5.5, "poids": 2}
    assert [column.unit for column in table.schema.values()] == ["", "€", "%", "kg"]


@pytest.mark.parametrize(
    ("content", "total"),
    [
        ("marque;pays;v\nShell;UK;1\nEsso;US;2\nTotal;FR;4\n", 7),
        ("departement;v\nAin;1\nNord;2\nSomme;4\n", 7),
        ("nom;v\nEsso;1\nTotal Access;5\n", 6),
        ("nom;v\na;1\nb;2\nSous-total;3\nc;4\nSous-total;4\nTotal général;7\n", 7),
        ("zone;nom;v\nNord;a;1\nNord;b;2\nNord;Total;3\nSud;c;4\nSud;Total;4\n", 7),
        ("nom;v\na;1\nb;3\nTotal;4\nMoyenne;2\n", 4),
    ],
)
def test_totals_are_left_out_but_not_rows_with_such_a_name(tables_of, content, total):
    assert run_query(tables_of(content).get("t"), aggregate="sum") == {"rows": [{"sum_v": total}]}


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("nom;v\na;1\nb;2\nTotal;9\n", "line 4: 'Total' is not the sum"),
        ("a;1\nb;2\n", "has no header"),
        ("Qui;Combien\nnom;v\na;1\nb;2\n", "line 2 has only words"),
    ],
)
def test_a_doubtful_layout_is_said_with_every_result(tables_of, content, warning):
    tables = tables_of(content)
    assert warning in tables.problems()[0]
    assert warning in run_query(tables.get("t"))["notes"][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('nom,v\na,"1,250"\nb,7\n', r"line 2: '1,250' in column 'v' could be 1.25 or 1250"),
        ("nom;v\na;7\nb;1.250\n", r"line 3: '1.250' in column 'v' could be 1.25 or 1250"),
        ("nom;v\na;7 €\nb;$8\n", r"mixes € and \$"),
        ("nom;v\na;7 %\nb;0,08\n", "mixes % and plain numbers"),
        ("nom;v\na;7\nb;environ 12\nc;1\n", "line 3: 'environ 12' in column 'v' is not a number"),
        ("nom,v\na,01/02/2024\nb,03/02/2024\n", "could be 2024-02-01 or 2024-01-02"),
        ("nom;v\na;13/02/2024\nb;02/13/2024\nc;01/02/2024\n", "line 4: '01/02/2024'"),
    ],
)
def test_an_ambiguous_column_can_be_shown_but_not_computed_with(tables_of, content, message):
    table = tables_of(content).get("t")
    assert run_query(table, where={"nom": "a"})["rows"][0]["nom"] == "a"
    with pytest.raises(TableError, match=message):
        run_query(table, aggregate="max(v)")


def test_a_french_theme_reads_unproven_dates_day_first_and_says_so(tables_of):
    tables = tables_of("date,v\n01/02/2024,1\n01/03/2024,2\n", **{"theme.yaml": "language: fr"})
    result = run_query(tables.get("t"), where={"date": "2024-02"}, columns=["v"])
    assert result["rows"] == [{"v": 1}]
    assert "read day first" in result["notes"][0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "nom,prix\na,1,5\nb,2\n", "line 2 has 3 cells, but the header has 2"),
        ("t.csv", 'nom,prix\na,1\n"b,2\n', r'line 3: a quote \("\)'),
        ("t.xlsx", b"PK\x03\x04 cut short", "is damaged"),
        ("t.xls", "<html><table></table></html>", "neither separated text nor a workbook"),
        ("t.pdf", "%PDF-1.4", "is not a table"),
    ],
)
def test_a_faulty_file_is_named_and_the_others_still_work(tables_of, name, content, message):
    tables = tables_of(content, name, **{"tables/good.csv": PLAIN})
    assert tables.names() == ["good"]
    assert tables.problems()[0].startswith(f"tables/{name}")
    with pytest.raises(TableError, match=message):
        tables.get("t")


def test_files_past_the_limits_are_refused(tables_of, monkeypatch):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ZZ90000"] = "nom", "stray"
    book.save(saved)
    assert "reaches ZZ90000" in tables_of(saved.getvalue(), "t.xlsx").problems()[0]
    monkeypatch.setattr(table_files, "MAX_FILE_BYTES", 10)
    assert "larger than" in tables_of(PLAIN, "a.csv").problems()[0]


def test_a_workbook_gives_the_same_rows_beside_its_notes(tables_of):
    rows = [[datetime.date.fromisoformat(row["date"]), *list(row.values())[1:]] for row in CLEAN]
    data = workbook(
        Notes=[["Lisez-moi"]], Feuil1=[["Ventes"], [], list(CLEAN[0]), *rows, ["Total", None, None, 1170.25]]
    )
    assert tables_of(data, "t.xlsx").get("t").rows == CLEAN


def test_each_sheet_is_a_table_and_merged_labels_fill_their_rows(tables_of):
    rows = [["zone", "v"], ["Nord", 1], [None, 0.1 + 0.2]]
    tables = tables_of(workbook("A2:A3", Été=rows, Hiver=rows), "Bilan.xlsx")
    assert tables.names() == ["Bilan_Été", "Bilan_Hiver"]
    assert tables.get("ete").rows == [{"zone": "Nord", "v": 1}, {"zone": "Nord", "v": 0.3}]
    with pytest.raises(TableError, match="Bilan_Été or Bilan_Hiver"):
        tables.get("bilan")


def test_a_statistics_office_series_comes_oldest_first_without_its_withheld_value(tables_of):
    name = "Indice du prix des rustines, toutes tailles − Série 12.34"
    header = (
        f'"Libellé";"{name}";"Codes"\n"idBank";"000000001";""\n"Mise à jour";"05/04/2024 08:45";""\n"Période";"";""\n'
    )
    tables = tables_of(header + '"2024-03";"(s)";"Q"\n"2024-02";"101.5";"P"\n"2024-01";"99.0";"A"\n')
    assert tables.get("t").columns == ["Période", name, "Codes"]
    assert tables.series_references() == ["t.Indice"]
    for reference in ("t.Indice", f"t.{name}", "T.valeur", "t"):
        series = tables.series(reference)
        assert (series.values, series.labels) == ([99, 101.5], ["2024-01", "2024-02"])
        assert series.notes[0].startswith("1 of 3 rows have no number")


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("date;v\n02/01/2024;2\n31/12/2023;1\n01/02/2024;3\n", ["2023-12-31", "2024-01-02", "2024-02-01"]),
        ("année;mois;v\n2024;février;3\n2023;décembre;1\n2024;janvier;2\n", ["2023-12", "2024-01", "2024-02"]),
        ("year,v\n2024,3\n2022,1\n2023,2\n", ["2022", "2023", "2024"]),
        ("date,v\n01/01/2024,1\n01/02/2024,2\n01/03/2024,3\n", ["01/01/2024", "01/02/2024", "01/03/2024"]),
        ("nom,v\nc,1\nb,2\na,3\n", ["c", "b", "a"]),
    ],
)
def test_a_series_is_in_date_order(tables_of, content, labels):
    series = tables_of(content).series("t.v")
    assert (series.values, series.labels) == ([1, 2, 3], labels)


@pytest.mark.parametrize(
    ("reference", "message"),
    [("t.v", "line 3 has no date"), ("t.nom", "holds no numbers"), ("t.w", "no column 'w'"), ("u.v", "No table")],
)
def test_a_series_that_cannot_be_made_says_why(tables_of, reference, message):
    with pytest.raises(TableError, match=message):
        tables_of("date,nom,v\n2024-01-01,a,1\n,b,2\n").series(reference)


def test_a_file_is_parsed_once_and_again_when_it_changes(tables_of):
    tables = tables_of("nom,v\nZoé,1\nZOE,2\n")
    assert tables.get("t") is Tables(tables.theme).get("T.csv")
    assert tables.values("t.nom") == ["Zoé"]
    tables_of("nom,v\nMarc,1\n")
    assert tables.values("t.nom") == ["Marc"]


CELLS = [
    "",
    "-",
    "a",
    "Total",
    "Somme",
    "1",
    "1,5",
    "1.250",
    "007",
    "2024",
    "01/02/2024",
    "(s)",
    '"',
    "5 %",
    "€",
    "# x",
]


@settings(max_examples=200, deadline=None, suppress_health_check=list(HealthCheck), derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7), st.sampled_from(";,\t"))
def test_any_grid_is_read_or_refused_with_a_message(tables_of, rows, separator):
    tables = tables_of("\n".join(separator.join(row) for row in rows))
    assert tables.names() or tables.problems()
    for table in tables.all():
        assert all(list(row) == table.columns for row in table.rows)


def formatted(kind, rows, formats):
    if kind == "xls":
        import xlwt

        book = xlwt.Workbook()
        sheet = book.add_sheet("t")
        for top, row in enumerate(rows):
            for left, value in enumerate(row):
                sheet.write(top, left, value, xlwt.easyxf(num_format_str=formats[left]))
    else:
        book = openpyxl.load_workbook(io.BytesIO(workbook(t=rows)))
        for row in book.active:
            for cell, code in zip(row, formats, strict=True):
                cell.number_format = code
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_a_cell_is_read_as_it_shows_with_all_its_digits(tables_of, kind):
    rows = [["remise", "poste", "appel", "prix", "lot"], [0.15, 7, 612345678, 1.125, 12], [0.07125, 1200, 1, 3, 5]]
    formats = ["0%", "00000", '0#" "##" "##" "##" "##', "#,##0.00 [$€-40C]", '0" %"']
    table = tables_of(formatted(kind, rows, formats), f"t.{kind}").get("t")
    assert table.rows[0] == {"remise": 15, "poste": "00007", "appel": "06 12 34 56 78", "prix": 1.125, "lot": 12}
    assert (table.rows[1]["remise"], table.schema["remise"].unit, table.schema["prix"].unit) == (7.125, "%", "€")


def test_an_open_document_sheet_is_read_as_it_shows(tables_of):
    from odfdo import Cell, Document, Table

    book, sheet = Document("spreadsheet"), Table("t")
    sheet.set_values([["remise", "poste"]])
    sheet.set_cell("A2", Cell(0.15, "15 %", cell_type="percentage"))
    sheet.set_cell("B2", Cell(7, "007"))
    book.body.clear()
    book.body.append(sheet)
    book.save(saved := io.BytesIO())
    assert tables_of(saved.getvalue(), "t.ods").get("t").rows == [{"remise": 15, "poste": "007"}]


@pytest.mark.parametrize(("merge", "canoe"), [("B2:B3", [12, 20]), ("B3:C3", [9, 9])])
def test_a_merged_price_holds_for_each_cell_that_it_covers(tables_of, merge, canoe):
    data = workbook(merge, t=[["bateau", "matin", "soir"], ["kayak", 12, 15], ["canoë", 9, 20]])
    assert list(tables_of(data, "t.xlsx").get("t").rows[1].values())[1:] == canoe


def test_a_formula_with_no_saved_value_is_named_and_never_summed(tables_of):
    import xlsxwriter

    rows = [["article", "prix", "montant"], ["corde", 13, "=B2*2"], ["bouée", 20, "=B3*3"]]
    with xlsxwriter.Workbook(with_zeros := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for top, row in enumerate(rows):
            sheet.write_row(top, 0, row)
    for data in (workbook(t=rows), with_zeros.getvalue()):
        table = tables_of(data, "t.xlsx").get("t")
        assert table.rows[0]["montant"] == "formula =B2*2 with no saved value"
        with pytest.raises(TableError):
            run_query(table, aggregate="sum(montant)")


def test_the_empty_rows_above_a_stray_cell_are_not_kept():
    book = openpyxl.load_workbook(io.BytesIO(workbook(t=[["nom", "prix"], ["a", 1]])))
    book.active["A1048576"] = "x"
    book.save(saved := io.BytesIO())
    (grid,) = table_files.parse_grids(saved.getvalue(), "t")
    assert [line.number for line in grid.lines] == [1, 2, 1048576]
