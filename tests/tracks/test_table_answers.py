"""From a question to a query, and from its result to an answer."""

from datetime import date

import pytest
from scripted_model import Reply

from aiguillage import AiguillageError, ChatEngine
from aiguillage.runs.events import ModelCalled

YEAR = date.today().year - 1
OFFICE = {
    "tables/factures.csv": f"""\
        Date;Pièce;Code fourn.;Immeuble;Libellé;Qté;Montant HT;Statut
        15/03/{YEAR};F-01;A1;Tilleuls;Contrat ascenseur;1;100,10 €;Réglée
        20/03/{YEAR};F-02;A1;Mirabelle;Contrat ascenseur;1;200,20 €;Litige
        02/07/{YEAR};F-03;B2;Tilleuls;Réparation fuite;2;80,00 €;Réglée
        18/10/{YEAR};F-04;A1;Tilleuls;Ampoules LED;12;45,00 €;Réglée
        19/10/{YEAR};F-05;B2;Mirabelle;Réparation fuite;3;120,00 €;Réglée
    """,
    "tables/fournisseurs.csv": "Code;Raison sociale;Ville\nA1;Halbrook Lifts;Leeds\nB2;Plomberie Gasquerel;Brest\n"
    "C3;Jardins Pellorin;Brest\n",
    "documents/honoraires.md": "# Honoraires\n\nLa commission du syndic est de 4 % des travaux facturés.",
    "documents/acces.md": "# Accès\n\nLe code du portail des Tilleuls est 4417.",
}
SUM = "SELECT sum(montant_ht) FROM t"
OF_HALBROOK = f"{SUM} WHERE fourn_raison_sociale = 'halbrook'"
SPENT = f"combien on a dépensé chez Halbrook en mars {YEAR} ?"
COMMISSION = f"Quelle commission du syndic sur le total du montant HT de Halbrook en mars {YEAR} ?"


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(OFFICE))


@pytest.fixture
def tables_only(make_theme):
    return ChatEngine(make_theme({name: text for name, text in OFFICE.items() if name.startswith("tables")}))


def test_code_joins_grounds_and_dates_the_models_query_and_gives_its_reading(engine, model):
    model.says(OF_HALBROOK)
    run = engine.ask(SPENT)
    assert (run.value, run.confidence, run.route.kind) == (300.3, 1, "tool")
    reading = f"Somme de Montant HT, Raison sociale Halbrook Lifts, mars {YEAR} : 2 lignes. D'après le fichier factures"
    assert run.answer.startswith(f"300,30 €.\n\n{reading}")
    assert [row["Pièce"] for row in run.queries[0].rows] == ["F-01", "F-02"]
    assert "'Halbrook' is in fourn_raison_sociale" in model.prompt() and "mars" not in model.prompt()


def test_a_question_that_leaves_nothing_to_decide_costs_no_call(engine):
    run = engine.ask(f"Total du montant HT pour Gasquerel au T3 {YEAR} ?")
    assert (run.route.kind, run.value, run.cost.model_calls) == ("direct", 80, 0)


@pytest.mark.parametrize("more", ["sauf Gasquerel", "par immeuble", "hors litige", "au-dessus de 100", "TTC"])
def test_any_other_word_is_left_to_the_model(engine, more):
    assert engine.detect_tool_and_plan(f"Total du montant HT {more} ?").kind != "direct"


def test_several_rows_give_a_table_and_a_chart_and_no_value(engine, model):
    model.says("SELECT month(date), sum(montant_ht) FROM t GROUP BY 1")
    run = engine.ask(f"nos dépenses par mois en {YEAR}, en tout ?")
    table, chart = run.displays
    assert (run.value, chart.x, chart.y) == (None, [f"{YEAR}-03", f"{YEAR}-07", f"{YEAR}-10"], [300.3, 80, 165])
    assert list(table.rows[1].values()) == [f"{YEAR}-07", 80]


def test_all_those_that_tie_for_first_are_given(engine, model):
    model.says("SELECT libelle FROM t GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")
    rows = engine.ask("Quel libellé revient le plus dans les factures ?").displays[0].rows
    assert {row["Libellé"] for row in rows} == {"Contrat ascenseur", "Réparation fuite"}


def test_no_row_is_said_as_such_and_never_as_zero(engine, model):
    model.says("SELECT count(*) FROM t WHERE fourn_raison_sociale = 'Halbrook'")
    run = engine.ask(f"Combien de factures de Halbrook en juillet {YEAR} ?")
    assert (run.stop, run.value) == ("not_found", None)
    assert run.answer.startswith("Aucune ligne ne correspond.")


def test_an_unknown_name_gets_the_closest_values(tables_only, model):
    model.says("SELECT count(*) FROM t WHERE fourn_raison_sociale = 'Holbrecht'", "none")
    run = tables_only.ask(f"Combien de factures de Holbrecht en {YEAR} ?")
    assert run.stop == "not_found" and "« Holbrecht ». Les plus proches : Halbrook Lifts" in run.answer


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT sum(prix) FROM t", "Je n'ai pas trouvé la réponse"),
        ("SELECT NULL", "Je n'ai pas trouvé la réponse"),
        (SUM, "tenir compte de « Halbrook »"),
        (f"{OF_HALBROOK} AND statut = 'Réglée'", "ne donne pas : Réglée"),
        (f"{OF_HALBROOK} AND qte < 12", "ne donne pas : 12"),
        (OF_HALBROOK.replace(" FROM", " * 1.2 FROM"), "ne donne pas : 1.2"),
        (OF_HALBROOK.replace("sum(montant_ht)", "libelle"), "autre chose que ce qui est demandé"),
        ("DROP TABLE factures", "rien répondu d'utilisable"),
        (f"{OF_HALBROOK} GROUP BY 3", "rien répondu d'utilisable"),
    ],
)
def test_a_query_that_is_untrue_to_the_question_is_no_answer(tables_only, model, sql, reason):
    model.keeps_answering(sql)
    run = tables_only.ask(SPENT)
    assert (run.stop, run.value) == ("not_found", None) and reason in run.answer


def test_queries_that_give_one_result_agree_and_a_stray_one_is_outvoted(engine, model):
    named = "SELECT fourn_raison_sociale, sum(montant_ht) FROM t WHERE fourn_raison_sociale LIKE '%halbrook%'"
    model.samples(*[OF_HALBROOK] * 2, OF_HALBROOK.replace("montant_ht", "qte"), *[named] * 2, *[OF_HALBROOK] * 3)
    run = engine.ask(SPENT)
    assert (run.value, run.confidence) == (300.3, 7 / 8)


def test_split_votes_come_as_choices_and_a_pick_can_be_followed_up(engine, model):
    model.samples(OF_HALBROOK, OF_HALBROOK.replace("montant_ht", "qte"))
    run = engine.ask(SPENT, "c")
    assert [(choice.value, choice.label[:14]) for choice in run.choices] == [
        (300.3, "Somme de Monta"),
        (2, "Somme de Qté, "),
    ]
    assert engine.resume(run.id, choice=1).queries[-1].reading.startswith("Somme de Qté")
    assert engine.ask("et en octobre ?", "c").value == 12


def test_a_name_that_is_no_part_of_the_question_does_not_refuse_it(engine, model):
    model.says(OF_HALBROOK)
    run = engine.ask(f"{SPENT} C'est pour Marie.")
    assert run.value == 300.3 and "« Marie »" in run.answer


def test_what_no_row_refers_to_can_be_asked_for(engine, model):
    model.says("SELECT raison_sociale FROM fournisseurs WHERE code NOT IN (SELECT code_fourn FROM factures)")
    assert engine.ask("Liste des fournisseurs sans factures").answer.startswith("Jardins Pellorin.")
    assert "-- other table: " in model.prompt()


def test_a_table_that_could_not_be_read_is_named_by_a_not_found(make_theme, model):
    theme = make_theme(
        {"tables/stock.csv": "article,stock\nvis,3\nclou,4\n", "tables/ventes.xlsx": b"PK\x03\x04damaged"}
    )
    model.keeps_answering("SELECT NULL")
    assert "pas pu être lu : ventes.xlsx" in ChatEngine(theme).ask("quel article s'est le plus vendu ?").answer


@pytest.mark.parametrize(
    "select",
    ["SELECT 1 FROM factures; SELECT 2", "SELECT * FROM read_csv('other.csv')", "COPY factures TO 'other.csv'"],
)
def test_only_one_select_on_the_themes_tables_is_run(engine, select):
    with pytest.raises(AiguillageError, match=r"Only one SELECT|not one of the theme's tables"):
        engine.call_tool("table_query", table="factures", select=select)


def test_a_value_stays_a_value(engine):
    select = "SELECT count(*) FROM factures WHERE statut = $status"
    assert not engine.call_tool("table_query", table="factures", select=select, values={"status": "' OR ''='"})["found"]


def test_follow_ups_amend_the_query_with_no_call(engine, model):
    model.says(OF_HALBROOK)
    engine.ask(SPENT, "c")
    runs = [engine.ask(message, "c") for message in ("et en octobre ?", "et pour Gasquerel ?", "et la quantité ?")]
    assert [(run.value, run.cost.model_calls) for run in runs] == [(45, 0), (120, 0), (3, 0)]
    engine.ask(f"et en {YEAR} ?", "c")
    assert engine.ask("by building?", "c").displays[1].y == [3, 2]


def test_when_the_tables_have_nothing_the_documents_are_tried(make_theme, model, monkeypatch):
    monkeypatch.setattr("aiguillage.answering.choose.table_score", lambda *_: 0.6)
    model.says("SELECT NULL", "Réponse : Le code est 4417.")
    files = {name: text for name, text in OFFICE.items() if "fournisseurs" not in name}
    run = ChatEngine(make_theme(files)).ask("le code du portail des Tilleuls ?")
    assert (run.answer, run.route.plan) == ("Le code est 4417.", "rag")


def test_when_one_table_has_nothing_the_next_is_tried(make_theme, model):
    files = {"tables/vans.csv": "Depot,Load\nLeeds,3\nYork,4\n", "tables/depots.csv": "Depot,Staff\nLeeds,9\nHull,2\n"}
    model.says("SELECT NULL", lambda asked: f"SELECT max({'load' if 'load NUM' in str(asked) else 'staff'}) FROM t")
    run = ChatEngine(make_theme(files)).ask("how many at most in a depot?")
    assert [call.purpose for call in run.of_type(ModelCalled)] == ["table_choice", "table_query", "table_query"]
    assert run.stop == "answered"


@pytest.mark.parametrize(("letter", "value"), [("A", 9), ("B", 4)])
def test_the_model_picks_between_tables_that_fit_alike(make_theme, model, letter, value):
    files = {"tables/a.csv": "Depot,Size\nLeeds,9\nHull,2\n", "tables/b.csv": "Depot,Size,Load\nLeeds,3,1\nYork,4,2\n"}
    model.says(Reply(letter, odds={letter: 1}), "SELECT max(size) FROM t")
    assert ChatEngine(make_theme(files)).ask("what is the largest size of a depot?").value == value


def test_a_rate_from_a_document_applies_to_a_total_from_a_table(engine, model):
    model.says(OF_HALBROOK, "Commission : 300.3 * 4 / 100 = 13\nRéponse : La commission est de 13 €.")
    run = engine.ask(COMMISSION)
    assert (run.value, run.sources[0].source, len(run.queries)) == (12.012, "honoraires.md", 1)


def test_a_calculation_on_a_total_is_voted_on(engine, model):
    model.says(OF_HALBROOK)
    model.samples("300.3 * 4 = 1201.2\nRéponse : 1201,2 €.", "300.3 * 4 / 100 = 12\nRéponse : 12 €.")
    assert [choice.value for choice in engine.ask(COMMISSION).choices] == [1201.2, 12.012]


def test_a_calculation_that_leaves_the_total_out_is_not_credited_to_the_table(engine, model):
    model.says(OF_HALBROOK, "4 * 12 = 48\nRéponse : 48 €.")
    assert engine.ask(COMMISSION).answer.endswith("Calcul : 4 × 12 = 48")


def test_a_figure_that_nothing_used_is_no_answer(engine, model):
    model.says("SELECT count(*) FROM t", "Réponse : Il y en a 5.", "NOT FOUND")
    assert engine.ask("Combien de factures de plus de 90 € ?").stop == "not_found"


def test_an_approved_query_answers_for_other_values_and_periods_with_no_call(engine, model):
    model.says(OF_HALBROOK)
    plan = engine.approve(engine.ask(SPENT).id).plan
    assert [slot.type for slot in plan.slots.values()] == ["choice", "period"]
    run = engine.ask("Combien on a dépensé chez Gasquerel l'année dernière ?")
    assert (run.route.plan, run.value, run.cost.model_calls) == (plan.name, 200, 0)
    assert "Plomberie Gasquerel" in run.answer
    assert engine.ask("combien on a dépensé chez Pellorin le mois dernier ?").stop == "not_found"


def test_a_direct_look_up_shows_its_rows_and_its_sql_too(engine):
    (query,) = engine.ask("ville de Halbrook Lifts").queries
    assert (query.rows[0]["Code"], list(query.files)) == ("A1", ["fournisseurs.csv"])
    assert query.reading == "Ville, Raison sociale Halbrook Lifts : 1 ligne"


def test_thirty_tables_and_two_hundred_columns_keep_the_prompt_short(make_theme, model):
    wide = (
        ",".join([*(f"ZX{n}" for n in range(198)), "MNT_HT", "DEPOT"])
        + "\n"
        + ",".join([*map(str, range(10, 208)), "5", "Lorient"])
    )
    others = {f"tables/list{n}.csv": f"part{n},mass{n}\nbolt,{n}\n" for n in range(29)}
    model.says("SELECT sum(mnt_ht) FROM t WHERE depot = 'Lorient'")
    assert ChatEngine(make_theme({**others, "tables/ca.csv": wide})).ask("montant vendu en tout à Lorient ?").value == 5
    assert "mnt_ht" in model.prompt() and len(model.requests[0]["messages"][-1]["content"]) < 900


def test_a_row_that_is_a_yardstick_is_no_filter(engine, model):
    city = "(SELECT ville FROM fournisseurs WHERE raison_sociale = 'Pellorin')"
    model.says(f"SELECT count(*) FROM fournisseurs WHERE ville = {city}")
    assert engine.ask("combien de fournisseurs ont la même ville que Pellorin ?").value == 2


@pytest.mark.parametrize(("odds", "stop"), [(0.02, "not_found"), (0.3, "answered")])
def test_a_name_from_a_column_that_no_word_asks_for_is_checked(make_theme, model, odds, stop):
    model.says("SELECT ville FROM t WHERE raison_sociale = 'Halbrook Lifts'")
    model.confirms_with(odds)
    theme = make_theme({"tables/fournisseurs.csv": OFFICE["tables/fournisseurs.csv"]})
    run = ChatEngine(theme).ask("quelle est la mascotte du fournisseur Halbrook Lifts ?")
    assert (run.stop, "Leeds" in run.answer) == (stop, stop == "answered")
