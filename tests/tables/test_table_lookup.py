import pytest
from fresh_process import modules_loaded_by

from aiguillage.language.text import detect_language
from aiguillage.tables import Tables
from aiguillage.tables.lookup import look_up
from aiguillage.tables.query import run_query
from aiguillage.theme import load_theme

TABLES = {
    "tables/articles.csv": """\
        ref;nom;famille;prix_ht;poids (kg);stock
        A-01;vélo Aubrac;randonnée;1 075;13,4;4
        A-02;vélo Cévennes;ville;1 490;9,8;2
        A-03;vélo Morvan;ville;2 290;23,5;5
        B-01;chambre à air;pièce;5,75;0,15;120
        B-02;câble de dérailleur;pièce;3,25;0,02;60
    """,
    "tables/pays.csv": "Pays,Capitale,Population\nFrance,Paris,68\nPérou,Lima,34\nLe Salvador,San Salvador,6\n",
    "tables/books.csv": "id,title,pages,author\n1,Dune,412,Herbert\n2,The Road,287,McCarthy\n3,Plan A,99,Roe\n",
    "tables/factures.csv": "facture,date,montant\n1001,2024-01-15,10\n1002,2024-02-01,20\n1003,2024-02-20,30\n",
    "tables/famille.csv": "prénom,père,âge\nMarie,Paul,8\nLéo,Marc,5\n",
    "tables/forfaits.csv": "forfait,prix HT,prix TTC\nrévision,50,60\npurge,30,36\n",
    "tables/recoltes.csv": "région,année,tonnes\nNord,2023,1\nNord,2024,2\nSud,2023,3\nSud,2024,4\n",
}


@pytest.fixture
def theme(make_theme):
    return load_theme(make_theme(TABLES))


def slots(question, theme):
    found = look_up(question, detect_language(question, "fr"), theme)
    return found and found.slots


@pytest.mark.parametrize(
    ("question", "cell"),
    [
        ("prix du vélo Aubrac ?", 1075),
        ("Bonjour, pouvez-vous me donner le PRIX du velo aubrac, s’il vous plaît ?", 1075),
        ("Combien coûte le vélo Cévennes hors taxes ?", 1490),
        ("Combien pèse l’Aubrac en kilos ?", 13.4),
        ("Combien de chambres à air en stock ?", 120),
        ("Quelle est la famille du vélo Morvan ?", "ville"),
        ("poids de A-02", 9.8),
        ("How much does the vélo Aubrac cost?", 1075),
        ("What's the vélo Morvan's weight?", 23.5),
        ("Combien d'habitants au Pérou ?", 34),
        ("capitale du Salvador", "San Salvador"),
        ("pays de Lima ?", "Pérou"),
        ("How many pages does The Road have?", 287),
        ("author of Plan A", "Roe"),
        ("montant de la facture 1002", 20),
        ("Quel était le montant en janvier 2024 ?", 10),
        ("montant du 20/02/2024", 30),
        ("prix TTC de la révision", 60),
        ("tonnes du Sud en 2023", 3),
    ],
)
def test_one_row_and_one_column_is_a_direct_answer(theme, question, cell):
    found = slots(question, theme)
    rows = run_query(Tables(theme).get(found["table"]), where=found["where"], columns=[found["column"]])["rows"]
    assert rows == [{found["column"]: cell}]


@pytest.mark.parametrize(
    "question",
    [
        "Pourquoi le prix du vélo Aubrac a-t-il augmenté ?",
        "prix de 3 vélos Aubrac",
        "prix de deux vélos Aubrac",
        "prix du vélo Aubrac × 2",
        "prix du vélo Aubrac -10 %",
        "prix TTC du vélo Aubrac",
        "price of the vélo Aubrac including VAT",
        "prix du vélo Aubrac en dollars",
        "prix du vélo Aubrac en 2020",
        "Quel était le prix du vélo Aubrac ?",
        "prix et poids du vélo Aubrac",
        "prix du vélo Aubrac et du vélo Morvan",
        "Is the vélo Aubrac's price higher than the vélo Morvan's?",
        "prix de la location du vélo Aubrac",
        "prix de la chambre à air du vélo Aubrac",
        "prix du vélo volé",
        "population de Paris",
        "âge du père de Marie",
        "âge de Paul",
        "pages of 2 The Road",
        "montant en février 2024",
        "tonnes en 2023",
        "vélo Aubrac",
        "Quelle est la capitale de l'Australie ?",
        "",
    ],
)
def test_anything_more_or_else_is_passed_on(theme, question):
    assert slots(question, theme) is None


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("prix du vélo Aubrak", "Voulez-vous dire « vélo Aubrac » ?"),
        ("What is the price of the vélo Cevenes?", 'Did you mean "vélo Cévennes"?'),
        ("prix du dérailleur", "« câble de dérailleur »"),
        ("prix du vélo de ville", "« vélo Cévennes » ou « vélo Morvan »"),
        ("prix du vélo Jura", "« vélo Aubrac »"),
        ("prix de la révision", "« prix HT » ou « prix TTC »"),
    ],
)
def test_a_near_miss_or_two_fitting_columns_asks_which(theme, question, offered):
    assert offered in slots(question, theme)["clarification"]


def test_two_tables_that_both_fit_are_not_chosen_between(make_theme):
    theme = load_theme(make_theme({"tables/achats.csv": "nom,prix\nvis,1\n", "tables/ventes.csv": "nom,prix\nvis,2\n"}))
    assert slots("prix de la vis", theme) is None


def test_a_look_up_imports_no_heavy_library(theme):
    script = f"""from aiguillage.tables.lookup import look_up
from aiguillage.theme import load_theme
assert look_up("prix du velo Aubrac", "fr", load_theme({str(theme.folder)!r}))"""
    assert not {"pandas", "numpy", "python_calamine", "rapidfuzz"} & modules_loaded_by(script)
