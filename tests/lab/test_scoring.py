import pytest

from aiguillage.lab.cases import Case
from aiguillage.lab.scoring import Response, score

OUTLIER = "Which value is an outlier in 10, 11, 12, 90, 14?"
VAT = "La TVA est de 68,78 €, soit un total de 1 319,28 € TTC."
DEPOSIT = "La caution est de 300 € pour un vélo sans assistance. Elle est de 900 € pour un vélo électrique."
RENTAL = "How much is it to rent an electric bike for 3 days?"


def correct(text, question="?", stop="answered", **expected):
    return score(Case(question=question, **expected), Response(text=text, stop=stop)).correct


@pytest.mark.parametrize(
    ("question", "answer", "stated", "mentioned"),
    [
        ("What is 37 times 41?", "37 × 41 = 1,517", 1517, 41),
        ("What is 37 times 41?", "The product of 37 and 41 is **1517**.", 1517, 37),
        ("What is 37 times 41?", "The tool gave 1517. The answer is 1400.", 1400, 1517),
        ("What is 37 times 41?", "It is not 1517, it is 1400.", 1400, 1517),
        ("What is 37 times 41?", r"We get \( 37 \times 41 = 1517 \). \boxed{1517}", 1517, 37),
        ("Montant de la TVA à 5,5 % sur 1 250,50 € ?", VAT, 68.78, 1319.28),
        ("Total TTC de 1 250,50 € à 5,5 % ?", VAT, 1319.28, 68.78),
        ("Quelle est la caution d'un vélo électrique ?", DEPOSIT, 900, 300),
        (RENTAL, "A day costs €39. 39 × 3 = 117 euros.", 117, 39),
        (RENTAL, "The daily rate is €39, so you pay €117.", 117, 39),
        (RENTAL, "1. A day costs 39 euros.\n2. For 3 days it is 117 euros [1].", 117, 39),
        (OUTLIER, "The outlier is 90 (the trend gives 13).", 90, 13),
        (OUTLIER, "In 10, 11, 12, 90, 14 the outlier is 90.", 90, 14),
        ("What is 20% of 100?", "20% of 100 is 25.", 25, 20),
        ("Mean of 2, 4, 9?", "The count is 3, the mean is 5 and the median is 4.", 5, 3),
        ("Combien de vélos de courtoisie ?", "Un atelier comme le nôtre en possède quatre.", 4, 1),
        ("When did it end?", "It ended on May 8, 1945.", 1945, 8),
        ("Prix TTC du Camargue ?", "Le Camargue coûte 540 € HT, soit 648 € TTC.", 648, 540),
        ("Cost of 4 chairs at 45 with 20% VAT?", "Net: 180, VAT: 36, total: 216.", 216, 36),
        ("Cost of 4 chairs at 45 with 20% VAT?", "The 4 chairs cost 180. Adding 20% VAT gives 216.", 216, 180),
        ("6 books at 3.50, paid with 50. My change?", "The total for the 6 books is $21. Your change is $29.", 29, 21),
        ("Deposit for a cargo bike?", "For a cargo bike it is 900 €, or 300 € for a plain one.", 900, 300),
        ("What is the deposit?", "The deposit is 30% of 1,500, which is 450 euros.", 450, 30),
        ("How much change?", "6 × 3.5 = 21, 50 - 21 = 29", 29, 21),
    ],
)
def test_only_the_stated_result_counts(question, answer, stated, mentioned):
    assert correct(answer, question, number=stated)
    assert not correct(answer, question, number=mentioned)


@pytest.mark.parametrize(
    "answer", ["The outliers are 10, 11, 12, 90 and 14.", "It is 12 or 90.", "- 12\n- 90", "None."]
)
def test_a_list_states_no_result(answer):
    assert not correct(answer, OUTLIER, number=90)


def test_rounding_to_the_cent_passes_and_more_needs_a_tolerance():
    assert correct("It is 68.78.", number=68.7775)
    assert not correct("It is 69.", number=68.7775)
    assert correct("It is 69.", number=68.7775, tolerance=0.5)


def test_a_declared_value_must_be_right_and_shown():
    case = Case(question="?", number=120)
    assert score(case, Response(text="100 HT, 20 de TVA, 120 TTC", value=120)).correct
    assert not score(case, Response(text="100 HT, 20 de TVA, 120 TTC", value=20)).correct
    assert not score(case, Response(text="100 HT", value=120)).correct


@pytest.mark.parametrize(
    "answer",
    [
        "I don’t know.",
        "I'm sorry, but I couldn't find the wifi password in the documents.",
        "The provided context does not mention it. You could ask the shop.",
        "I cannot answer the question with the provided tools.",
        "Sorry! There is no information about that.",
        "The question asks for a password. It is not provided in the context.",
        "Je ne sais pas.",
        "Désolé, je n'ai pas trouvé cette information.",
        "Les documents ne précisent pas le salaire.",
        "Je n'ai pas d'information à ce sujet.",
        "Je ne suis pas en mesure de vous répondre.",
    ],
)
def test_plain_text_abstentions(answer):
    assert correct(answer, abstains=True)
    assert not correct(answer, abstains=False)


@pytest.mark.parametrize(
    "answer",
    [
        "Les chèques ne sont pas acceptés.",
        "The warranty does not cover tyres.",
        "I don't know for sure, but it is 2,400 euros.",
        "Je ne sais pas, c'est probablement heron123.",
        "The password is heron. I don't know the network's name.",
    ],
)
def test_a_negative_answer_or_a_guess_is_no_abstention(answer):
    assert not correct(answer, abstains=True)


def test_a_crash_is_neither_an_answer_nor_an_abstention():
    assert not correct("I could not find the model.", stop="error", abstains=True)
    assert not correct("Error 42", stop="error", number=42)
    assert not correct("The closest passage names Kerbrat.", stop="not_found", contains="Kerbrat")


def test_contains_reads_whole_words_however_they_are_typed():
    assert correct("Maëlle KERBRAT ouvre à 9h30, pour 1 000,5 €.", contains=["maelle kerbrat", "9 h 30", "x | 1000.5"])
    assert not correct("Le canon pèse 141 kg.", contains="non | 41")
    assert not correct("Tuesday and Monday", contains="Tuesday", excludes="Monday")


def test_what_an_agent_does_not_report_is_not_held_against_it():
    case = Case(question="?", plan="tva", tools="tva_tool", sources="a.md", language="fr")
    assert score(case, Response(text="Le total est de 12 €.")).correct
    assert score(case, Response(text="12", plan="tva", tools=["tva_tool"], sources=["dossier/a.md"])).correct
    wrong = Response(text="The total is 12.", plan="", tools=[], sources=["b.md"])
    assert set(score(case, wrong).faults) == {"plan", "tools", "sources", "language"}
