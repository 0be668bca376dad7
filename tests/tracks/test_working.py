from decimal import Decimal

import pytest

from aiguillage.tools.calculator import evaluate
from aiguillage.tracks.documents.working import Working, given_in

GIVEN = set(map(Decimal, [14, 62, 1860, 1240, 10, 118, 65, "1.5", 2310, 450, 8]))


def worked(*lines, language="en"):
    working = Working(GIVEN, language, evaluate)
    for line in lines[:-1]:
        working.follow(line)
    return (*working.conclusion(lines[-1]), working.unsourced)


@pytest.mark.parametrize(
    ("lines", "text", "value"),
    [
        (["1.5 hours * 118 €/h = 170 €", "170 € + 65 € = 235 €", "It is EUR 235."], "It is EUR 242.", "242"),
        (["Left: 2,310 - 450 = 1,860", "Each: 1,860 / 8 = 230", "230 each."], "232.5 each.", "232.5"),
        (["Total = 14 × 62 + 65 = 868 + 65 = 930", "930 in all."], "933 in all.", "933"),
        (["It is 14 x 62 = 800 euros."], "It is 14 x 62 = 868 euros.", "868"),
        (["1h30 * 118 = 118", "It is 118."], "It is 177.", "177"),
        (["450 kg = 0.45 t", "0.45 * 1240 = 500", "500."], "558.", "558"),
        (["Fee: 8% of £450 = £35", "450 + 35 = 490", "490."], "486.", "486"),
        (["450 / 62 = 7.3, so 8 trips."], "450 / 62 = 7.26, so 8 trips.", "8"),
        (["118 / 14 = 8.4", "It fills 8 boxes."], "It fills 8 boxes.", "8"),
        (["14 hours - 8 free = 6 hours at £62", "£372."], "£372.", "372"),
        (["1240 + 10% = 1300", "1300."], "1,364.", "1364"),
        (["10 / 3 = 3.333", "About 3.3."], "About 3.33.", str(evaluate("10 / 3"))),
    ],
)
def test_each_result_is_the_calculators(lines, text, value):
    assert worked(*lines) == (text, Decimal(value), [])


def test_french_figures_and_a_product_left_unwritten():
    lines = ["Main-d'œuvre : 14 heures à 62 € = 868 €", "TTC = (1 860 + 1 240 + 868) * 1,10 = 5 218 €", "5 218 € TTC."]
    assert worked(*lines, language="fr") == ("4\u202f364,8 € TTC.", Decimal("4364.8"), [])


def test_an_operand_from_nowhere_is_named():
    assert worked("14 * 57 = 798", "798.")[2] == ["57"]


@pytest.mark.parametrize(("question", "unsourced"), [("What do 14 crates cost?", ["0.5"]), ("Half of 14 crates?", [])])
def test_one_half_does_not_stand_in_for_a_missing_price(question, unsourced):
    working = Working(given_in(question), "en", evaluate)
    working.follow("14 * 0.5 = 7")
    assert working.unsourced == unsourced


@pytest.mark.parametrize("line", ['Stated: "open 8-10 on 14/10"', "Stated: 2026-10-14", "8 - 10", "Rate = 10 %"])
def test_an_answer_that_states_no_result_is_left_as_it_is(line):
    assert worked(line, "From 8 to 10.")[:2] == ("From 8 to 10.", None)
