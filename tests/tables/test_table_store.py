"""The stored copies: made once, for large files too, and combined across exports."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from fresh_process import modules_loaded_by

from aiguillage import ChatEngine
from aiguillage.cli.theme import command
from aiguillage.errors import TableError
from aiguillage.lab.diagnosis import theme_problems
from aiguillage.tables import Tables, bulk, database, rows, store
from aiguillage.tables.lookup import look_up
from aiguillage.tables.query import run_query
from aiguillage.theme import load_theme

HEADER = "date;client;montant\n"
TO_THE_21ST = HEADER + "15/12/2025;Zoé;10,50\n21/12/2025;Marc;20\n"
TO_THE_31ST = TO_THE_21ST + "31/12/2025;Zoé;100\n"
EXPORTS = {"tables/export au 21-12.csv": TO_THE_21ST, "tables/export au 31-12.csv": TO_THE_31ST}


def total(theme, name):
    return run_query(Tables(theme).get(name), aggregate="sum(montant)")


def test_another_process_reads_the_copy_and_a_changed_file_replaces_it(make_theme):
    theme = load_theme(make_theme({"tables/t.csv": TO_THE_21ST}))
    assert total(theme, "t")["rows"] == [{"sum_montant": 30.5}]
    script = f"""from aiguillage.tables import Tables
from aiguillage.theme import load_theme
assert Tables(load_theme({str(theme.folder)!r})).get("t").size == 2"""
    assert "duckdb" not in modules_loaded_by(script)
    (theme.folder / "tables/t.csv").write_text(TO_THE_31ST)
    assert total(theme, "t")["rows"] == [{"sum_montant": 130.5}]


def test_a_table_that_is_being_read_outlives_its_file_and_is_removed_later(make_theme, monkeypatch):
    theme = load_theme(make_theme({"tables/t.csv": TO_THE_21ST}))
    being_read = Tables(theme).get("t")
    (theme.folder / "tables/t.csv").write_text(TO_THE_31ST)
    assert total(theme, "t")["rows"] == [{"sum_montant": 130.5}]
    assert run_query(being_read, aggregate="sum")["rows"] == [{"sum_montant": 30.5}]
    monkeypatch.setattr(store, "KEPT_SECONDS", -1)
    (theme.folder / "tables/t.csv").write_text(TO_THE_21ST)
    in_use = Tables(theme).get("t").parts[0].database
    assert list((theme.state_dir / "tables").glob("*.duckdb")) == [in_use]


def test_what_a_kill_left_is_removed(make_theme):
    theme = load_theme(make_theme({"tables/t.csv": TO_THE_21ST}))
    dying = f"""import os
from aiguillage.tables import Tables, staging
from aiguillage.theme import load_theme
staging.Stage.finish = lambda *given: os._exit(9)
Tables(load_theme({str(theme.folder)!r})).all()"""
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9
    folder = theme.state_dir / "tables"
    assert list(folder.glob(".*/rows.csv"))
    (folder / ".0123.tmp").write_text("half a description")
    (folder / "ab-cd.duckdb").write_text("a copy that was never described")
    database = Tables(theme).get("t").parts[0].database
    assert {path.name.partition(".")[0] for path in folder.iterdir()} - {"loading"} == {database.stem}


def test_a_question_that_needs_no_table_loads_none(make_theme):
    engine = ChatEngine(make_theme({"tables/t.csv": TO_THE_21ST}))
    assert engine.ask("TVA à 20 % sur 100 €").route.kind == "direct"
    assert not (engine.theme.state_dir / "tables").exists()


def test_a_link_to_itself_is_named_and_the_other_tables_work(make_theme):
    folder = make_theme({"tables/t.csv": TO_THE_21ST})
    (folder / "tables/loop.csv").symlink_to("loop.csv")
    engine = ChatEngine(folder)
    assert engine.ask("montant de Marc").value == 20
    assert "tables/loop.csv" in Tables(engine.theme).problems()[0]


def large_export(ending=""):
    odd = {7: " Zoé ;1 250,50;2025-01-02 08:30", 2500: "-;sur devis;", 2600: '"A; b";-;03/01/2025'}
    lines = (
        f"{n:05};{odd.get(n) or f'client {n % 50};{n},25;2025-01-{n % 28 + 1:02} 10:{n % 60:02}'}\r\n"
        for n in range(3000)
    )
    return ("Export du 21/12/2025\r\n\r\ncode;client;montant;date\r\n" + "".join(lines) + ending).encode("cp1252")


@pytest.mark.parametrize(("ending", "in_bulk"), [("", True), ("Total;;4494390,00;\r\n", False)])
def test_a_large_file_gives_the_rows_that_a_small_one_would(make_theme, monkeypatch, ending, in_bulk):
    whole = Tables(load_theme(make_theme({"tables/t.csv": large_export()}, "whole"))).get("t")
    taken, load_large = [], bulk.load_large
    monkeypatch.setattr(bulk, "LARGE_BYTES", 0)
    monkeypatch.setattr(bulk, "load_large", lambda *given, **more: taken.append(load_large(*given, **more)) or taken[0])
    table = Tables(load_theme(make_theme({"tables/t.csv": large_export(ending)}))).get("t")
    assert (table.rows, table.lines, table.schema) == (whole.rows, whole.lines, whole.schema)
    assert bool(taken[0]) == in_bulk


def test_a_large_file_whose_first_subtotal_is_far_down_is_not_taken_for_plain_rows(make_theme, monkeypatch):
    monkeypatch.setattr(bulk, "LARGE_BYTES", 0)
    groups = ("".join(f"{zone};site {n};{n}\n" for n in range(500)) + f"{zone};;124750\n" for zone in ("Nord", "Sud"))
    theme = load_theme(make_theme({"tables/t.csv": "zone;site;montant\n" + "".join(groups)}))
    assert total(theme, "t") == {"rows": [{"sum_montant": 249500}]}


def test_a_look_up_in_a_large_table_reads_only_the_rows_named(make_theme, monkeypatch):
    monkeypatch.setattr(rows, "_MOST_INDEXED", 10)
    lines = "".join(f"Article X{n};{n}\n" for n in range(6000))
    theme = load_theme(make_theme({"tables/stock.csv": f"nom;prix\n{lines}"}))
    assert look_up("prix de l'article X77", "fr", theme).slots["where"] == {"nom": "Article X77"}
    assert "rows" not in vars(Tables(theme).get("stock"))


def test_exports_warn_until_the_user_says_that_the_newest_replaces(make_theme):
    theme = load_theme(make_theme(EXPORTS))
    assert "have the same columns" in total(theme, "export au 21-12")["notes"][0]
    assert CliRunner().invoke(command, ["exports", str(theme.folder), "--use", "newest"]).exit_code == 0
    assert Tables(theme).names() == ["export"]
    assert total(theme, "export") == total(theme, "export au 21-12") == {"rows": [{"sum_montant": 130.5}]}
    (theme.folder / "tables/a new one.csv").write_text(HEADER + "05/01/2026;Zoé;7\n")
    assert total(theme, "export") == {"rows": [{"sum_montant": 7}]}


def test_exports_that_add_up_warn_of_rows_that_are_in_two(make_theme):
    rule = "exports: {ventes: {use: all, columns: [date, client, montant]}}"
    files = {"tables/a.csv": TO_THE_21ST, "tables/b.csv": HEADER + "15/01/2026;;sur devis\n16/01/2026;;4\n"}
    theme = load_theme(make_theme({**files, "tables.yaml": rule}))
    assert [row["montant"] for row in Tables(theme).get("ventes").rows] == [10.5, 20, "sur devis", 4]
    (theme.folder / "tables/c.csv").write_text(TO_THE_31ST)
    assert "2 rows of 'ventes' are in several of its files" in total(theme, "ventes")["notes"][0]


def test_a_faulty_rule_is_named_and_the_files_stay_apart(make_theme):
    tables = Tables(load_theme(make_theme({**EXPORTS, "tables.yaml": "exports: {x: {use: latest, columns: [a]}}"})))
    assert tables.problems()[0].startswith("tables.yaml")
    assert len(tables.names()) == 2


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("tool: table_tool, with: {table: gone}", "No table is named 'gone'"),
        ("tool: table_tool, with: {table: t, where: {clients_: '{who}', ville: '{who}'}}", "no column 'clients_'"),
        ("tool: table_tool, with: {table: t, aggregate: sum(prix)}", "no column 'prix'"),
        ("tool: table_query, with: {table: t, select: SELECT prix FROM t}", "no column 'prix'"),
    ],
)
def test_theme_check_finds_a_plan_that_names_what_is_missing(make_theme, step, fault):
    plan = f"description: A.\nkind: direct\nslots: {{who: text}}\nsteps: [{{id: a, {step}}}]\nanswer: Done."
    engine = ChatEngine(make_theme({"tables/t.csv": TO_THE_21ST, "plans/p.yaml": plan}))
    assert any(fault in problem for problem in theme_problems(engine))


def test_the_database_reads_no_file_and_stops_a_long_query(make_theme, tmp_path, monkeypatch):
    table = Tables(load_theme(make_theme({"tables/t.csv": TO_THE_21ST}))).get("t")
    (tmp_path / "other.csv").write_text("a\n1\n")
    for sql in (f"FROM read_csv('{tmp_path / 'other.csv'}')", "SET enable_external_access = true"):
        with pytest.raises(TableError, match="failed"):
            database.fetch([table], sql)
    monkeypatch.setattr(database, "MOST_SECONDS", 0.05)
    with pytest.raises(TableError, match="was stopped"):
        database.fetch([table], "SELECT sum(hash(range)) FROM range(100_000_000_000)")
