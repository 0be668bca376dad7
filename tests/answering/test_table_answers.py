"""From a question to a query, and from its result to an answer."""

from datetime import date

import pytest
from scripted_model import Reply

from aiguillage import AiguillageError, ChatEngine
from aiguillage.answering import query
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
SUM = ["sum(montant_ht)"]
HALBROOK = "fourn_raison_sociale = 'Halbrook Lifts'"
SPENT = f"combien on a dépensé chez Halbrook en mars {YEAR} ?"


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(OFFICE))


def test_code_joins_links_and_dates_and_one_call_gives_the_figure_with_its_reading(engine, model):
    model.says({"select": SUM})
    run = engine.ask(SPENT)
    assert (run.value, run.cost.model_calls, run.route.kind) == (300.3, 1, "tool")
    reading = f"Somme de Montant HT, Raison sociale Halbrook Lifts, mars {YEAR} : 2 lignes. D'après le fichier factures"
    assert run.answer.startswith(f"300,30 €.\n\n{reading}")
    assert [row["Pièce"] for row in run.queries[0].rows] == ["F-01", "F-02"]
    assert "LEFT JOIN" in run.queries[0].sql
    assert f"Applied: {HALBROOK}" in model.prompt()
    assert "Gasquerel" not in f"{model.requests[0]}"


def test_a_question_that_leaves_nothing_to_decide_costs_no_call(engine):
    run = engine.ask(f"Total du montant HT pour Gasquerel au T3 {YEAR} ?")
    assert (run.route.kind, run.value, run.cost.model_calls) == ("direct", 80, 0)


@pytest.mark.parametrize("more", ["sauf Gasquerel", "par immeuble", "hors litige", "au-dessus de 100", "TTC"])
def test_any_other_word_is_left_to_the_model(engine, more):
    assert engine.detect_tool_and_plan(f"Total du montant HT {more} ?").kind != "direct"


def test_a_value_is_linked_by_its_meaning_in_the_other_language(engine, model):
    model.says({"select": SUM})
    assert engine.ask(f"How much did we spend on leak repairs in {YEAR}?").value == 200


def test_a_word_that_may_deny_a_value_is_never_taken_for_it(make_theme, model):
    engine = ChatEngine(make_theme({"tables/invoices.csv": "amount,status\n1,Paid\n2,Paid\n40,Overdue\n"}))
    model.says({"select": ["sum(amount)"]}, {"select": ["sum(amount)"], "where": ["status != 'Paid'"]})
    assert engine.ask("total of unpaid invoices").value == 40


def test_several_rows_give_a_table_and_a_chart_and_no_value(engine, model):
    model.says({"select": ["month(date)", *SUM]})
    run = engine.ask(f"nos dépenses par mois en {YEAR}, en tout ?")
    table, chart = run.displays
    assert (run.value, chart.x, chart.y) == (None, [f"{YEAR}-03", f"{YEAR}-07", f"{YEAR}-10"], [300.3, 80, 165])
    assert table.rows[1] == {"mois": f"{YEAR}-07", "somme de Montant HT": 80}


def test_all_those_that_tie_for_first_are_given(engine, model):
    model.says({"select": ["libelle"], "order_by": "count(*) desc", "limit": 1})
    rows = engine.ask("Quel libellé revient le plus dans les factures ?").displays[0].rows
    assert {row["Libellé"] for row in rows} == {"Contrat ascenseur", "Réparation fuite"}


def test_an_opposite_and_a_figure_are_conditions_too(engine, model):
    model.says({"select": ["count(*)"], "where": ["statut != 'Litige'", "montant_ht > 90"]})
    run = engine.ask("Combien de factures de plus de 90 €, hors litige ?")
    assert run.value == 2
    assert "sauf Statut Litige, Montant HT > 90" in run.answer


@pytest.mark.parametrize(
    "filled",
    [
        {"select": ["montant_ht"]},
        {"select": ["montant_ht"], "order_by": "montant_ht desc", "limit": 1},
        {"select": [*SUM, "statut", "fourn_raison_sociale"]},
    ],
)
def test_a_list_a_ranking_or_a_grouping_that_was_not_asked_for_is_dropped(engine, model, filled):
    model.says(filled)
    assert engine.ask(SPENT).value == 300.3


def test_no_row_is_said_as_such_and_never_as_zero(engine, model):
    model.says({"select": ["count(*)"]})
    run = engine.ask(f"Combien de factures de Halbrook en juillet {YEAR} ?")
    assert (run.stop, run.value) == ("not_found", None)
    assert run.answer.startswith("Aucune ligne ne correspond.")


def test_an_unknown_name_gets_the_closest_values(make_theme, model):
    engine = ChatEngine(make_theme({name: text for name, text in OFFICE.items() if name.startswith("tables")}))
    run = engine.ask(f"Combien de factures de Holbrecht en {YEAR} ?")
    assert (run.stop, run.cost.model_calls) == ("not_found", 0)
    assert "« Holbrecht ». Les plus proches : Halbrook Lifts" in run.answer
    model.says({"select": SUM, "where": ["immeuble = 'tanneurs'"]})
    assert "Aucune ligne ne mentionne « tanneurs »" in engine.ask("montant des factures des tanneurs en tout").answer


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("SELECT sum(prix) FROM factures", "no column 'prix'"),
        ("SELECT sum(montant_ht) FROM factures", f"leaves out {HALBROOK}"),
        (f"SELECT sum(montant_ht) FROM factures WHERE {HALBROOK} AND statut = 'Réglée'", "does not say 'Réglée'"),
        (f"SELECT sum(montant_ht) * 1.2 FROM factures WHERE {HALBROOK}", "does not say 1.2"),
        ("DROP TABLE factures", "Only one SELECT"),
    ],
)
def test_sql_that_is_untrue_to_the_question_gets_one_retry(engine, model, sql, fault):
    right = "SELECT sum(montant_ht) FROM factures WHERE fourn_raison_sociale LIKE '%halbrook%' AND month(date) = 7"
    model.says({"select": ["other"]}, {"sql": sql}, {"sql": right})
    assert engine.ask(SPENT).value == 300.3
    assert fault in model.prompt()


def test_sql_says_what_the_form_cannot(engine, model):
    sql = "SELECT raison_sociale FROM fournisseurs WHERE code NOT IN (SELECT code_fourn FROM factures)"
    model.says({"sql": sql})
    assert engine.ask("Liste des fournisseurs sans factures").answer.startswith("Jardins Pellorin.")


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
    model.says({"select": SUM})
    engine.ask(SPENT, "c")
    runs = [engine.ask(message, "c") for message in ("et en octobre ?", "et pour Gasquerel ?", "et la quantité ?")]
    assert [(run.value, run.cost.model_calls) for run in runs] == [(45, 0), (120, 0), (3, 0)]
    engine.ask(f"et en {YEAR} ?", "c")
    assert engine.ask("by building?", "c").displays[1].y == [3, 2]


def test_when_the_tables_have_nothing_the_documents_are_tried(engine, model, monkeypatch):
    monkeypatch.setattr("aiguillage.answering.choose.table_score", lambda *_: 0.6)
    model.says({"select": ["none"]}, "Réponse : Le code est 4417.")
    run = engine.ask("le code du portail des Tilleuls ?")
    assert (run.answer, run.route.plan) == ("Le code est 4417.", "rag")


def test_a_rate_from_a_document_applies_to_a_total_from_a_table(engine, model):
    model.says({"select": SUM}, "Commission : 300.3 * 4 / 100 = 13\nRéponse : La commission est de 13 €.")
    run = engine.ask(f"Quelle commission du syndic sur le total du montant HT de Halbrook en mars {YEAR} ?")
    assert (run.value, run.sources[0].source, len(run.queries)) == (12.012, "honoraires.md", 1)


def test_a_calculation_on_a_total_is_voted_on(engine, model):
    model.says({"select": SUM})
    model.samples("300.3 * 4 = 1201.2\nRéponse : 1201,2 €.", "300.3 * 4 / 100 = 12\nRéponse : 12 €.")
    run = engine.ask(f"Quelle commission du syndic sur le total du montant HT de Halbrook en mars {YEAR} ?")
    assert [choice.value for choice in run.choices] == [1201.2, 12.012]


def test_a_calculation_that_leaves_the_total_out_is_not_credited_to_the_table(engine, model):
    model.says({"select": SUM}, "4 * 12 = 48\nRéponse : 48 €.")
    run = engine.ask(f"Quelle commission du syndic sur le total du montant HT de Halbrook en mars {YEAR} ?")
    assert run.answer.endswith("Calcul : 4 × 12 = 48")


def test_a_figure_that_nothing_used_is_no_answer(engine, model):
    model.says({"select": ["count(*)"]}, "Réponse : Il y en a 5.", "NOT FOUND")
    assert engine.ask("Combien de factures de plus de 90 € ?").stop == "not_found"


def test_an_approved_query_answers_for_other_values_and_periods_with_no_call(engine, model):
    model.says({"select": SUM})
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


def test_thirty_tables_and_sixty_columns_make_no_longer_a_prompt(make_theme, model):
    wide = ",".join(["MNT_HT", "DEPOT", *(f"ZX{n}" for n in range(58))]) + "\n" + ",".join(["5", "Lorient", *"7" * 58])
    others = {f"tables/list{n}.csv": f"part{n},mass{n}\nbolt,{n}\n" for n in range(29)}
    model.says({"select": ["sum(mnt_ht)"]})
    assert ChatEngine(make_theme({**others, "tables/ca.csv": wide})).ask("montant vendu en tout à Lorient ?").value == 5
    assert len(model.requests[0]["messages"][-1]["content"]) < 250


def test_a_row_that_is_a_yardstick_is_no_filter(engine, model):
    city = "(SELECT ville FROM fournisseurs WHERE raison_sociale = 'Jardins Pellorin')"
    model.says({"sql": f"SELECT count(*) FROM fournisseurs WHERE ville = {city}"})
    assert engine.ask("combien de fournisseurs ont la même ville que Pellorin ?").value == 2
    assert "Applied" not in model.requests[0]["messages"][-3]["content"]


def test_names_are_no_answer_to_how_many(engine, model):
    model.says({"select": ["raison_sociale"]}, {"select": ["count(*)"]})
    assert engine.ask("combien de fournisseurs a-t-on à Brest ?").value == 2
    assert "asks for a number" in model.prompt()


def test_hours_and_litres_are_not_added_up(make_theme, model):
    stock = "Site;Article;Qté;Unité\nLorient;Fioul;900;L\nLorient;Tonte;3;h\nVannes;Tonte;4;h\n"
    model.says({"select": ["sum(qte)"]}, {"select": ["sum(qte)"]})
    assert ChatEngine(make_theme({"tables/achats.csv": stock})).ask("quantité achetée à Lorient ?").stop == "not_found"
    assert "several units: h, l" in model.prompt()


def test_a_number_after_its_column_s_name_is_offered_as_a_value(make_theme, model):
    lines = "Terminus,Route,Stops\nHarbour,3,14\nAirport,10,9\n"
    model.says({"select": ["terminus"], "where": ["route = 10"]})
    run = ChatEngine(make_theme({"tables/buses.csv": lines})).ask("which terminus do I reach on route 10?")
    assert run.answer.startswith("Airport.") and "Maybe: route = 10" in model.prompt()


@pytest.mark.parametrize(("papers", "count"), [("times has Vogue", 2), ("of vogue and times have", 3)])
def test_two_values_of_a_column_are_both_meant_only_when_listed(make_theme, model, papers, count):
    engine = ChatEngine(make_theme({"tables/prizes.csv": "Paper,Sum\nVogue,5\nThe Times,7\nVogue,9\nElle,2\n"}))
    model.says({"select": ["count(*)"], "where": ["paper = 'Vogue'"]})
    assert engine.ask(f"how many {papers} had prizes?").value == count


FUEL = "Date;Station;Volume (L);Pallets;Cost;State\n" + "".join(
    f"{YEAR}-03-1{day};{station};{10 + day};2;{cost};{state}\n"
    for day, (station, cost, state) in enumerate([("Arras", 90, "Paid"), *[("Lens", 20, "Due")] * 7])
)


def test_a_unit_or_a_twin_word_names_a_column_and_or_not_is_no_filter(make_theme, model):
    engine = ChatEngine(make_theme({"tables/fuel.csv": FUEL}))
    assert [engine.ask(f"total des {what} pour Arras").value for what in ("litres", "palettes")] == [10, 2]
    model.says({"select": ["sum(cost)"]})
    assert engine.ask("how much cost in all, paid or not?").value == 230


@pytest.mark.parametrize(("asked", "station"), [("did we spend the most", "Lens"), ("was the highest cost", "Arras")])
def test_the_most_ranks_totals_and_a_superlative_ranks_rows(make_theme, model, asked, station):
    model.says({"select": ["station"], "order_by": "cost desc", "limit": 1})
    assert (
        ChatEngine(make_theme({"tables/fuel.csv": FUEL})).ask(f"At which station {asked}?").answer.startswith(station)
    )


def test_a_long_list_is_no_answer_to_what_is_the_and_the_documents_are_tried(make_theme, model):
    rows = "".join(f"C{number};Tilleuls\n" for number in range(6))
    engine = ChatEngine(make_theme({**OFFICE, "tables/factures.csv": f"Code;Immeuble\n{rows}X;Mirabelle\n"}))
    model.says({"select": ["code"]}, "Réponse : Le code est 4417.")
    run = engine.ask("c'est quoi le code des Tilleuls ?")
    assert ([call.purpose for call in run.of_type(ModelCalled)], run.answer) == (
        ["table_query", "document_answer", "answer_check"],
        "Le code est 4417.",
    )


@pytest.mark.parametrize(("yes", "answer"), [(0.95, "300,30 €."), (0.05, "Je n'ai pas trouvé")])
def test_a_query_is_looked_at_again_if_the_question_may_be_for_the_documents(engine, model, monkeypatch, yes, answer):
    monkeypatch.setattr(query, "_SURELY", 2)
    model.says({"select": SUM}, Reply("Yes", odds={"Yes": yes, "No": 1 - yes}), "Answer: NOT FOUND")
    run = engine.ask(f"combien on a dépensé chez Halbrook en mars {YEAR} pour le portail des copros ?")
    assert run.answer.startswith(answer) and "Somme de Montant HT" in model.prompt(1)
