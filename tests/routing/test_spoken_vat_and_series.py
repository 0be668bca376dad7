import pytest

from aiguillage import ChatEngine
from aiguillage.language.text import detect_language
from aiguillage.routing.spoken import read_follow_up, read_spoken


def read(question):
    return read_spoken(question, detect_language(question))


@pytest.mark.parametrize(
    ("question", "amount", "includes_tax", "asked", "rate"),
    [
        ("TVA à 5,5 % sur 1 250,50 €", 1250.5, False, "tax", 5.5),
        ("TVA 5,5 sur deux cents euros", 200, False, "tax", 5.5),
        ("Combien font 100 € HT en TTC ?", 100, False, "total", None),
        ("Prix TTC de 80 € avec une TVA de 10 %", 80, False, "total", 10),
        ("Prix TTC de 120 €, quelle est la TVA ?", 120, True, "tax", None),
        ("Prix HT de 100 €, quel est le TTC ?", 100, False, "total", None),
        ("Quel est le montant HT de 120 € TTC à 20 % ?", 120, True, "net", 20),
        ("120 € TTC avec une TVA à 20 %, combien HT ?", 120, True, "net", 20),
        ("TVA comprise dans 120 €", 120, True, "tax", None),
        ("TVA sur un prix TTC de 120 €", 120, True, "tax", None),
        ("Ajoute la TVA à 250 €", 250, False, "total", None),
        ("Ajoute 20 % de TVA à 250", 250, False, "total", 20),
        ("Retire 5,5 % de TVA de 211 €", 211, True, "net", 5.5),
        ("100 € HT à 0 %", 100, False, "total", 0),
        ("What is 20% VAT on 1,250.50?", 1250.5, False, "tax", 20),
        ("what is 120 excluding VAT", 120, True, "net", None),
        ("How much is 100 with 7.7% VAT?", 100, False, "total", 7.7),
        ("How much VAT is included in £240?", 240, True, "tax", None),
        ("How much VAT do I add to 100?", 100, False, "tax", None),
        ("What's the price before VAT if the total is 120?", 120, True, "net", None),
    ],
)
def test_vat_is_read_in_either_direction(question, amount, includes_tax, asked, rate):
    reading = read(question)
    found = [reading.slots.get(name) for name in ("amount", "includes_tax", "asked", "rate")]
    assert (reading.plan, *found) == ("tva", amount, includes_tax, asked, rate)


@pytest.mark.parametrize(
    ("question", "plan", "slots"),
    [
        ("moyenne de 1,5 ; 2,5 ; 4", "stats", {"values": [1.5, 2.5, 4], "asked": "mean"}),
        ("What's the median of -3, 5 and nine?", "stats", {"values": [-3, 5, 9], "asked": "median"}),
        ("écart-type de 10 €, 20 € et 45 €", "stats", {"values": [10, 20, 45], "asked": "std"}),
        ("average of 1,250, 2,500 and 3,000", "stats", {"values": [1250, 2500, 3000], "asked": "mean"}),
        ("mean and max of 1,2,3", "stats", {"values": [1, 2, 3], "asked": "all"}),
        ("Statistiques :\r\nVentes\r\n1 250,5\r\n980\r\n", "stats", {"values": [1250.5, 980], "asked": "all"}),
        ("Y a-t-il des valeurs aberrantes dans 1 ; 2 ; 90 ; 4 ?", "outliers", {"values": [1, 2, 90, 4]}),
        ("Anomalies in [1, 2, 50, 4] with a threshold of 2.5", "outliers", {"values": [1, 2, 50, 4], "threshold": 2.5}),
        ("La dernière valeur de 10, 11, 12, 40 est-elle anormale ?", "alerte", {"values": [10, 11, 12, 40]}),
    ],
)
def test_a_series_is_read(question, plan, slots):
    reading = read(question)
    assert (reading.plan, reading.slots) == (plan, slots)


@pytest.mark.parametrize(
    "question",
    [
        *("TVA en 2024", "la TVA pour 2023", "TVA à 20 %", "Quel est le taux de TVA sur 100 € ?", "VAT for 123456789"),
        *("TVA au taux réduit sur 100 €", "TVA sur 100 € en Allemagne", "TVA sur 100 € puis divise par trois"),
        *("20 € de TVA, quel est le HT ?", "TVA de 20 €, prix HT ?", "Is 100 including VAT?", "50000 after 20% tax"),
        *("net of 3000 gross", "TVA sur 100 € et 200 €", "weighted average of 1, 2, 3", "what does 1, 2, 3 mean"),
        *("mean of 1, 2, 3 then divide by 2", "average of 2023 and 2024", "mean of 1 to 10", "alert at 6 30"),
        *("alerte sur 1, 2, 3, 4 avec un seuil de 100", "average of 10% and 20"),
        *("what is 20% of 50 euros including VAT", "100 € HT moins 10 % en TTC", "10 % sur 120 € TTC"),
    ],
)
def test_anything_left_unread_is_passed_on(question):
    assert read(question) is None


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("TVA sur 1,250 €", "1250 ou 1,25"),
        ("combien font 100 € TTC ?", "ajouter la TVA"),
        ("moyenne de 1,2,3", "points-virgules"),
        ("moyenne de 1 250 2 500", "points-virgules"),
    ],
)
def test_a_doubt_is_asked_back(question, asked):
    assert asked in read(question).clarification


VAT = {"amount": 100, "includes_tax": False, "asked": "total", "rate": 20}
SERIES = {"values": [1, 2, 3, 9]}


@pytest.mark.parametrize(
    ("plan", "slots", "question", "expected"),
    [
        ("tva", VAT, "et à 10 % ?", ("tva", {**VAT, "rate": 10})),
        ("tva", VAT, "what about with 5.5% VAT instead", ("tva", {**VAT, "rate": 5.5})),
        ("tva", VAT, "et pour 250 ?", ("tva", {**VAT, "amount": 250})),
        ("tva", VAT, "et 60 TTC ?", ("tva", {**VAT, "amount": 60, "includes_tax": True, "asked": "net"})),
        ("tva", VAT, "et la TVA ?", ("tva", {**VAT, "asked": "tax"})),
        ("tva", VAT, "c'est quoi la TVA ?", None),
        ("tva", VAT, "what is VAT?", None),
        ("tva", VAT, "et en 2024 ?", None),
        ("tva", VAT, "42", None),
        ("calcul", {"expression": "50 * 2"}, "plus la TVA à 20 %", ("tva", VAT)),
        ("stats", {**SERIES, "asked": "mean"}, "et la médiane ?", ("stats", {**SERIES, "asked": "median"})),
        ("stats", {**SERIES, "asked": "mean"}, "any outliers?", ("outliers", SERIES)),
        ("stats", {**SERIES, "asked": "mean"}, "what is a median?", None),
        ("stats", {**SERIES, "asked": "mean"}, "what do you mean?", None),
        ("alerte", SERIES, "et avec un seuil de 2 ?", ("alerte", {**SERIES, "threshold": 2})),
    ],
)
def test_a_follow_up_changes_one_thing(plan, slots, question, expected):
    reading = read_follow_up(question, detect_language(question), plan, slots, 100)
    assert (reading and (reading.plan, reading.slots)) == expected


def test_a_conversation_of_direct_answers_calls_no_model():
    engine = ChatEngine("general")
    turns = {"100 € HT en TTC": 120, "et à 10 % ?": 110, "fois 3": 330, "moyenne de 1 ; 2 ; 9": 4, "et la médiane ?": 2}
    runs = [engine.ask(question, conversation="sums") for question in turns]
    assert [(run.route.kind, run.value, run.cost.model_calls) for run in runs] == [
        ("direct", value, 0) for value in turns.values()
    ]
    assert engine.ask("1,250 * 2").stop == "needs_input"
