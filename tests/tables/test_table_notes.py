"""An owner's notes on a table: read, written, checked and suggested."""

import pytest
from click.testing import CliRunner

from aiguillage import ChatEngine
from aiguillage.cli.theme import command
from aiguillage.errors import AiguillageError, TableError
from aiguillage.lab.diagnosis import theme_problems
from aiguillage.learning.table_notes import suggested_notes
from aiguillage.tables import Tables
from aiguillage.tables.notes.suggesting import suggestions
from aiguillage.theme import load_theme

BUDGET = "Ville;D_R;Nature;Exécuté;Copie;Vide;Frais\nAlba;D;007;10;10;;2\nAlba;R;012;30;30;;2\nAlba;D;007;5;5;;2\n"
NOTES = """\
# Ours.
tables:
  budget_2025:
    about: Une ligne par compte.
    columns:
      execute: {means: montant payé, unit: €}  # TTC
      D_R: {codes: {d: dépense, R: recette}}
      Nature:
        codes:
          007: eau  # potable
    hidden: [Nature]
    usually: {D_R: d}
    measures: {net: sum(execute) - sum(frais)}
    year_starts: 9
"""


@pytest.fixture
def theme(make_theme):
    return load_theme(make_theme({"tables/budget_2025.csv": BUDGET, "tables.yaml": NOTES}))


def budget(theme):
    return Tables(theme).all()[-1]


def test_notes_are_put_on_the_table_by_its_real_names_and_cells(theme):
    table = budget(theme)
    assert (table.about, table.year_starts, table.usually) == ("Une ligne par compte.", 9, {"D_R": ("D",)})
    assert (table.column("Exécuté").meaning, table.column("Exécuté").unit) == ("montant payé", "€")
    assert table.column("D_R").codes == (("D", "dépense"), ("R", "recette"))
    assert table.named_measures == {"net": "sum(execute) - sum(frais)"}
    assert Tables(theme).stale_notes() == []


def test_idle_columns_are_hidden_unless_described_and_can_still_be_queried(theme):
    assert budget(theme).hidden == {"Ville", "Copie", "Vide", "Nature"}
    engine = ChatEngine(theme)
    assert engine.call_tool("table_tool", table="budget_2025", aggregate="max(Copie)")["rows"][-1]["max_Copie"] == 30
    engine.describe("budget_2025", columns={"copie": "prévu"}, hidden={"ville": False, "nature": False, "Frais": True})
    assert budget(theme).hidden == {"Vide", "Frais"}


def test_the_same_cells_in_another_order_or_a_lone_tick_are_not_idle(make_theme):
    theme = load_theme(make_theme({"tables/t.csv": "from,to,urgent\nAlba,Bree,x\nBree,Alba,\n"}))
    assert budget(theme).hidden == set()


def test_describing_merges_and_keeps_comments_and_versions(theme):
    codes = {"nature": {"codes": {"012": "loyers", "007": "eaux"}}, "d r": "sens", "Exécuté": {"unit": ""}}
    ChatEngine(theme).describe("budget_2025", columns=codes, hidden=["frais"], usually={"D_R": ""})
    table, text = budget(theme), theme.read("tables.yaml")
    assert table.column("Nature").codes == (("007", "eaux"), ("012", "loyers"))
    assert (table.column("D_R").meaning, len(table.column("D_R").codes)) == ("sens", 2)
    assert (table.column("Exécuté").meaning, table.column("Exécuté").unit) == ("montant payé", "")
    assert (table.about, table.usually) == ("Une ligne par compte.", {}) and {"Nature", "Frais"} <= table.hidden
    assert all(comment in text for comment in ("# Ours.", "# TTC", "# potable"))
    assert [version.text for version in theme.versions("tables.yaml")] == [NOTES, text]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"table": "bugdet_2025"}, "Did you mean 'budget_2025'"),
        ({"columns": {"Natur": "x"}}, "Did you mean 'Nature'"),
        ({"columns": {"Nature": {"mean": "x"}}}, "Did you mean 'means'"),
        ({"columns": {"D_R": {"codes": {"X": "x"}}}}, "No row has 'X' in column 'D_R'"),
        ({"columns": ["Nature"]}, "key: value"),
        ({"hidden": "Frai"}, "Did you mean 'Frais'"),
        ({"hidden": {"Frias": False}}, "Did you mean 'Frais'"),
        ({"usually": {"Ville": "Albi"}}, "Did you mean 'Alba'"),
        ({"measures": {"m": "sum(execut)"}}, "Did you mean 'execute'"),
        ({"measures": {"m": "sum(ville)"}}, "'m' does not run"),
        ({"measures": {"m": "1; DROP VIEW budget_2025"}}, "one SQL expression"),
        ({"year_starts": 13}, "year_starts"),
    ],
)
def test_a_faulty_note_is_refused_and_nothing_is_written(theme, given, fault):
    with pytest.raises(TableError, match=fault):
        ChatEngine(theme).describe(**{"table": "budget_2025", "about": "Autre.", **given})
    assert theme.read("tables.yaml") == NOTES


@pytest.mark.parametrize("draft", ["", "    about:\n    columns:\n", "    columns:\n      D_R:\n        codes:\n"])
def test_keys_with_nothing_after_them_are_notes_to_come(theme, draft):
    (theme.folder / "tables.yaml").write_text(f"tables:\n  budget_2025:\n{draft}")
    ChatEngine(theme).describe("budget_2025", columns={"D_R": {"codes": {"D": "dépense"}}})
    assert budget(theme).column("D_R").codes == (("D", "dépense"),)


def test_a_faulty_file_is_not_written_over(theme):
    (theme.folder / "tables.yaml").write_text("tables: {budget_2025: {abuot: x}}")
    with pytest.raises(AiguillageError, match="Did you mean 'about'"):
        ChatEngine(theme).describe("budget_2025", "Autre.")
    assert budget(theme).size == 3


def test_notes_follow_the_next_export_whatever_its_name(theme):
    folder = theme.folder / "tables"
    (folder / "budget_2026.csv").write_text(BUDGET)
    assert [table.year_starts for table in Tables(theme).all()] == [9, 9]
    (folder / "budget_2025.csv").unlink()
    ChatEngine(theme).describe("budget_2026", year_starts=7)
    (folder / "budget_2026.csv").rename(folder / "export-k7x.csv")
    assert (budget(theme).year_starts, budget(theme).about) == (7, "Une ligne par compte.")
    (folder / "other.csv").write_text(BUDGET)
    CliRunner().invoke(command, ["exports", str(theme.folder), "--use", "all", "--as", "comptes"])
    assert (budget(theme).name, budget(theme).year_starts) == ("comptes", 7)
    assert "budget_2025" not in theme.read("tables.yaml")


def test_another_table_of_a_like_name_does_not_take_the_notes(theme):
    (theme.folder / "tables/budget_2026.csv").write_text("poste;prix\na;1\n")
    assert [table.year_starts for table in Tables(theme).all()] == [9, 4]


def test_stale_notes_are_named_and_the_table_still_answers(theme):
    (theme.folder / "tables/budget_2025.csv").write_text("D_R;Payé;Frais\nR;4;1\nX;5;2\n")
    (theme.folder / "tables.yaml").write_text(NOTES + "  ancien: {about: Parti.}\n")
    engine = ChatEngine(theme)
    problems = "\n".join(theme_problems(engine))
    for stale in ("no column 'execute'", "No row has 'd'", "'net' does not run", "No table is named 'ancien'"):
        assert stale in problems
    result = engine.call_tool("table_tool", table="budget_2025", aggregate="sum(Payé)")
    assert result["rows"] == [{"sum_Payé": 9}] and "usual filter on 'D_R' fits no row" in result["notes"][0]
    assert (budget(theme).named_measures, budget(theme).column("D_R").codes) == ({}, (("R", "recette"),))
    engine.describe("budget_2025", columns={"execute": None}, hidden={"Nature": False})
    assert "execute:" not in theme.read("tables.yaml") and "hidden" not in theme.read("tables.yaml")


STOCK = "REF;ETAT;QTE_DISPO;EMPL\nA1;N;4;Nord\nA2;U;5;Sud\nA3;N;1;Sud\n"
MEANINGS = {"ETAT": "état de la pièce", "QTE_DISPO": "quantité en rayon", "EMPL": "dépôt qui la garde"}


@pytest.fixture
def stock(make_theme):
    return load_theme(make_theme({"tables/stock_2026.csv": STOCK}))


@pytest.mark.parametrize(
    "line", ["- `{}` : {}", "{} – {}", "3. {} = {}", "{} | texte | {}", "{1} | {0}", "{}\t{}", "{}    {}"]
)
def test_a_dictionary_suggests_meanings_however_it_is_laid_out(stock, line):
    found = suggestions(budget(stock), {"champs.txt": [line.format(*pair) for pair in MEANINGS.items()]})
    assert {one.column: one.text for one in found} == MEANINGS


@pytest.mark.parametrize(
    "text", ["Codes : N = neuve, U = usée.", "N : neuve ou U : usée", "Deux états : neuve (N) et usée (U)."]
)
def test_a_read_me_named_after_the_table_suggests_what_it_is_and_its_codes(stock, text):
    lines = ["Titre : Stock", "Résumé : Les pièces en rayon, une par ligne. Mis à jour le lundi.", text]
    about, codes = suggestions(budget(stock), {"stock_LISEZMOI.txt": lines})
    assert about.text == "Les pièces en rayon, une par ligne."
    assert (codes.column, codes.codes) == ("ETAT", (("N", "neuve"), ("U", "usée")))


def test_a_form_that_gives_values_suggests_nothing(stock):
    lines = ["Ref : A1", "Etat : à vérifier au retour", "Qte dispo : 4 u.", "Empl : Nord", "Vu par Marc (N) et Léa (U)"]
    assert suggestions(budget(stock), {"bon de sortie.txt": lines}) == []


@pytest.mark.parametrize(
    ("file", "head", "line"),
    [
        ("documents/README.md", "# Nos fichiers\n\n| Champ | Sens |\n|---|---|\n", "| {} | {} |\n"),
        ("tables/dictionnaire.csv", "Champ;Sens\n", "{};{}\n"),
    ],
)
def test_the_command_lists_suggestions_and_uses_them_only_once_accepted(stock, file, head, line):
    def describe(*options):
        return CliRunner().invoke(command, ["describe", str(stock.folder), "stock_2026", *options]).output

    stock.add_file(file, (head + "".join(line.format(*pair) for pair in MEANINGS.items())).encode())
    assert "QTE_DISPO: quantité en rayon" in describe() and not budget(stock).column("EMPL").meaning
    describe("--accept", "--column", "EMPL", "dépôt", "--code", "ETAT", "N", "neuve", "--usually", "ETAT", "N")
    assert "ETAT [N · U] état de la pièce; N = neuve; usually N\n" in describe()
    assert budget(stock).column("EMPL").meaning == "dépôt" and suggested_notes(stock, budget(stock)) == []
