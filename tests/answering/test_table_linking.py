"""What a question's words are taken to name in a table, when the model leaves it out or takes its neighbour."""

import pytest

from aiguillage import ChatEngine

DINNERS = """\
    Date,Venue,Covers,Veg covers,Price,Status,Outdoor
    2025-03-01,Abbey Barn,100,10,900,Held,yes
    2025-03-08,Abbey Barn,60,20,500,Held,no
    2025-03-15,Corn Hall,40,5,300,Cancelled,no
    2025-03-22,Corn Hall,20,5,200,Held,yes
    2025-03-29,Corn Hall,80,2,700,Held,no
"""
PURCHASES = """\
    Date;Article;Qté;Unité;Montant
    01/03/2025;Beurre;10;kg;90
    08/03/2025;Beurre;5;kg;45
    15/03/2025;Lait;30;L;33
"""


@pytest.fixture
def dinners(make_theme):
    return ChatEngine(make_theme({"tables/dinners.csv": DINNERS}))


def test_the_column_named_whole_replaces_the_one_named_in_part(dinners, model):
    model.says({"select": ["sum(veg_covers)"]}, {"select": ["sum(veg_covers)"]})
    assert dinners.ask("how many covers did we serve at Abbey Barn?").value == 160
    assert dinners.ask("how many veg covers did we serve at Abbey Barn?").value == 30


def test_the_unit_beside_a_quantity_names_it(make_theme, model):
    engine = ChatEngine(make_theme({"tables/achats.csv": PURCHASES}))
    model.says({"select": ["sum(montant)"]}, {"select": ["sum(montant)"]})
    assert engine.ask("combien de kilos de beurre a-t-on pris ?").value == 15
    assert engine.ask("combien a-t-on payé pour le beurre ?").value == 135


def test_to_name_a_column_of_yes_and_no_offers_its_yes(dinners, model):
    model.says({"select": ["count(*)"], "where": ["outdoor = 'yes'"]})
    assert dinners.ask("how many outdoor dinners have we had?").value == 2


def test_a_state_after_a_negation_is_excluded_if_the_model_leaves_it_out(dinners, model):
    model.says({"select": ["sum(covers)"]})
    assert dinners.ask("how many covers at Corn Hall, not counting cancelled?").value == 100


def test_a_list_of_figures_becomes_the_mean_that_was_asked_for(dinners, model):
    model.says({"select": ["price"]})
    assert dinners.ask("average price we charged at Abbey Barn?").value == 700


def test_a_list_of_codes_is_no_answer_to_how_many(make_theme, model):
    engine = ChatEngine(make_theme({"tables/vans.csv": "Plate,Depot\nV-101,Leeds\nV-102,Leeds\nV-103,York\n"}))
    model.says({"select": ["plate"]}, {"select": ["count(*)"]})
    assert engine.ask("how many vans do we keep at Leeds?").value == 2


def test_a_word_in_the_tables_name_is_no_value_of_a_joined_table(make_theme, model):
    files = {
        "tables/achats_rouen.csv": "Date;Code fourn.;Montant\n01/03/2025;A1;10\n02/03/2025;B2;20\n03/03/2025;B2;40\n",
        "tables/fournisseurs.csv": "Code;Raison sociale;Ville\nA1;Halbrook;Rouen\nB2;Gasquerel;Brest\n",
    }
    model.says({"select": ["sum(montant)"]})
    assert ChatEngine(make_theme(files)).ask("quel montant a-t-on payé pour les achats de Rouen ?").value == 70
    assert "= 'Rouen'" not in model.prompt()


@pytest.mark.parametrize(
    ("question", "selected", "value"),
    [
        ("how many kilos did Alpha carry?", "sum(load)", 6),
        ("how much for kilometres driven by Alpha?", "sum(cost)", 60),
        ("how many other cancelled trips for Alpha?", "count(*)", 1),
    ],
)
def test_a_right_choice_of_the_model_is_not_overruled(make_theme, model, question, selected, value):
    trips = """\
        Date,Van,Distance (km),Load,Cost,Status
        2025-03-01,Alpha,100,1,10,Done
        2025-03-02,Alpha,200,2,20,Done
        2025-03-03,Alpha,300,3,30,Cancelled
        2025-03-04,Bravo,400,4,40,Done
        2025-03-05,Bravo,500,5,50,Cancelled
    """
    model.says({"select": [selected]})
    assert ChatEngine(make_theme({"tables/trips.csv": trips})).ask(question).value == value
