import datetime

import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.routing.check import check_plans


@pytest.fixture
def engine():
    return ChatEngine("atelier")


def next_weekday(weekday):
    today = datetime.date.today()
    return (today + datetime.timedelta(7 + weekday - today.weekday())).isoformat()


@pytest.mark.parametrize(
    ("question", "plan", "value", "said"),
    [
        ("prix du vélo Aubrac ?", "table_lookup", 1075, "vélo Aubrac"),
        ("What is the weight of the vélo Cévennes?", "table_lookup", 9.8, "9.8"),
        ("Prix TTC du vélo Aubrac ?", "prix_ttc", 1290, "€ TTC"),
        ("How much is the Aubrac bike?", "prix_velo", 1290, "€1,290.00 including VAT"),
        ("Le vélo Armorique est-il disponible ?", "fiche_article", None, "pas en stock"),
        ("Combien coûtent dix chambres à air ?", "devis_achat", 69, "69,00"),
    ],
)
def test_the_catalogue_answers_with_no_model(engine, question, plan, value, said):
    run = engine.ask(question)
    assert (run.route.kind, run.route.plan, run.value, run.cost.model_calls) == ("direct", plan, value, 0)
    assert said in run.answer


def test_the_sales_report_names_the_month_of_the_fair(engine):
    run = engine.ask("Show me the sales statistics")
    assert run.value == pytest.approx(577_300 / 18)
    assert "Off the trend: 2025-09." in run.answer


def test_a_misspelt_bike_is_asked_back(engine):
    run = engine.ask("prix du vélo Aubrak ?")
    assert (run.stop, run.value) == ("needs_input", None)
    assert "vélo Aubrac" in run.answer


def test_the_plans_pass_their_own_sentences(engine):
    assert engine.plans.problems == {}
    for plan in ("prix_ttc", "prix_velo", "fiche_article", "devis_achat", "bilan_ventes"):
        assert check_plans(engine.router, only=plan) == []


def test_a_quote_bills_each_started_quarter_and_marks_up_only_the_labour(engine):
    quote = engine.call_tool("devis_reparation", minutes=50, pieces_ht=38, urgent=True)
    assert (quote["main_oeuvre_ht"], quote["total_ht"], quote["total_ttc"]) == (67.5, 105.5, 126.6)


def test_a_slot_is_booked_once_and_only_on_an_open_day(engine, home):
    tuesday = next_weekday(1)
    engine.call_tool("reserver_creneau", jour=tuesday, heure=9, client="Zoé")
    with pytest.raises(AiguillageError, match="Free hours that day: 10, 11"):
        engine.call_tool("reserver_creneau", jour=tuesday, heure=9, client="Marc")
    with pytest.raises(AiguillageError, match="closed on"):
        engine.call_tool("reserver_creneau", jour=next_weekday(0), heure=9, client="Marc")
    assert [path.read_text(encoding="utf-8") for path in (home / "atelier").rglob("*.txt")] == ["Zoé"]
