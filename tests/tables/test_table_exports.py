"""Exports that are added up unasked, that gain or lose a column, and whose rule changes."""

import pytest
from click.testing import CliRunner

from aiguillage import ChatEngine
from aiguillage.cli.theme import command
from aiguillage.tables import Tables
from aiguillage.theme import load_theme

HEADER = "date;ref;montant\n"
JANUARY, FEBRUARY = "13/01/2026;A1;1\n20/01/2026;A2;2\n", "13/02/2026;A3;10\n20/02/2026;A4;20\n"
LEDGER = {"tables/ventes janvier.csv": HEADER + JANUARY, "tables/ventes février.csv": HEADER + FEBRUARY}
WIDER = "date;ref;montant;remise\n13/03/2026;A5;100;3\n20/03/2026;A6;200;4\n"
RULE = {"tables.yaml": "exports:\n  ventes: {use: all, columns: [date, ref, montant]}  # ours\n"}


def total(theme, table="ventes", column="montant"):
    result = ChatEngine(theme).call_tool("table_tool", table=table, aggregate=f"sum({column})")
    return result["rows"][0][f"sum_{column}"], " ".join(result.get("notes", ()))


def exports(theme, *options):
    return CliRunner().invoke(command, ["exports", str(theme.folder), *options]).output


def test_the_periods_of_a_ledger_add_up_unasked_until_the_rule_is_changed(make_theme):
    theme = load_theme(make_theme(LEDGER))
    figure, said = total(theme)
    assert figure == 33 and "2026-01-13 – 2026-01-20, 2026-02-13 – 2026-02-20" in said
    assert (Tables(theme).names(), Tables(theme).problems()) == (["ventes"], [])
    assert total(theme, "ventes janvier") == (3, "")
    exports(theme, "--use", "newest")
    assert total(theme) == (30, "")
    assert exports(theme) == "ventes (newest): ventes janvier (older: not used), ventes février\n"
    exports(theme, "--use", "all", "--as", "recettes")
    assert total(theme, "recettes") == (33, "")
    exports(theme, "--use", "separate")
    assert (len(Tables(theme).names()), Tables(theme).problems()) == (2, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ventes février", HEADER + "13/02/2026;A3;10\n13/02/2026;A4;20\n"),
        ("ventes février", HEADER + "20/01/2026;A3;10\n20/02/2026;A4;20\n"),
        ("ventes février", HEADER + FEBRUARY.replace("A3", "A1")),
        ("ventes février", HEADER.replace("montant", "total") + FEBRUARY),
        ("achats février", HEADER + FEBRUARY),
    ],
    ids=["a snapshot", "an overlap", "a key again", "a renamed column", "another name"],
)
def test_what_is_not_plainly_one_ledger_asks(make_theme, name, text):
    theme = load_theme(make_theme({"tables/ventes janvier.csv": HEADER + JANUARY, f"tables/{name}.csv": text}))
    figure, said = total(theme, "ventes janvier")
    assert figure == 3 and "are read apart" in said


def test_a_ledgers_export_with_one_more_column_joins_it(make_theme):
    theme = load_theme(make_theme({**LEDGER, "tables/ventes mars.csv": WIDER}))
    assert total(theme)[0] == 333 and "missing" not in total(theme)[1]
    assert "'remise' is missing from ventes février.csv, ventes janvier.csv" in total(theme, column="remise")[1]


@pytest.mark.parametrize(("use", "figure"), [("all", 333), ("separate", 33)])
def test_an_export_that_nearly_fits_a_rule_is_never_left_out_in_silence(make_theme, use, figure):
    theme = load_theme(make_theme({**LEDGER, **RULE, "tables/téléchargement.csv": WIDER}))
    assert total(theme)[0] == 33 and "'téléchargement': not counted in 'ventes'" in total(theme)[1]
    exports(theme, "--use", use)
    assert total(theme) == (figure, "") and "# ours" in theme.read("tables.yaml")


def test_an_export_with_a_column_less_keeps_the_others_column(make_theme):
    theme = load_theme(make_theme({**LEDGER, **RULE, "tables/ventes mars.csv": "date;ref\n13/03/2026;A5\n"}))
    exports(theme, "--use", "all")
    assert total(theme)[0] == 33 and "'montant' is missing from ventes mars.csv" in total(theme)[1]


def test_a_file_that_cannot_be_read_is_named(make_theme):
    theme = load_theme(make_theme({**LEDGER, "tables.yaml": "nonsense: 1"}))
    theme.add_file("tables/prix.xlsx", b"PK\x03\x04 cut short")
    assert Tables(theme).unread_files() == ["prix.xlsx"]
