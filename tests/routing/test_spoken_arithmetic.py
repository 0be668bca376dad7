from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aiguillage.errors import ToolError
from aiguillage.language.text import detect_language
from aiguillage.routing.spoken import phrases, read_follow_up, read_spoken
from aiguillage.tools.general import calcul_tool

seeded = settings(max_examples=150, deadline=None, database=None)


def read(question):
    return read_spoken(question, detect_language(question))


def value_of(reading):
    return calcul_tool(reading.slots["expression"])["value"]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("2+2", 4),
        ("10/4", 2.5),
        ("100-37", 63),
        ("what is 3-1", 2),
        ("calculate 24/7*7", 24),
        ("2024-1987", 37),
        ("Hi! Could you work out 40% off $85 for me, thanks", 51),
        ("what’s twenty-one times a thousand", 21000),
        ("take 17 away from 60", 43),
        ("what is 5 less than 12", 7),
        ("2 plus 3 times 4", 14),
        ("2 plus 3, all divided by 2", 2.5),
        ("add 3, 4 and 5 then double it and subtract 4", 20),
        ("10 minus the sum of 3 and 4", 3),
        ("minus the sum of 3 and 4", -7),
        ("twice the difference between 3 and 10", 14),
        ("6 divided by 2/3", 9),
        ("12/2/3", 2),
        ("2½ times 4", 10),
        ("two and a half times four", 10),
        ("two fifths of 30", 12),
        ("half a million divided by 2k", 250),
        ("2 to the fifth", 32),
        ("the 4th root of 81", 3),
        ("square root of 16 plus square root of 9", 7),
        ("the square root of the sum of 9 and 16", 5),
        ("sqrt(16) + 9", 13),
        ("what is 1,250 times 2", 2500),
        ("combien font 1,250 fois 2", 2.5),
        ("add 10% to 200", 220),
        ("12 is what percent of 48?", 25),
        ("20 is 25% of what", 80),
        ("percent change from 50 to 75", 50),
        ("10 divided by 3 to 2 decimal places", 3.33),
        ("what is the sine of 30 degrees", 0.5),
        ("mutliply 6 by 7", 42),
        ("what is 5!", 120),
        ("Combien font 3 + 4 !", 7),
    ],
)
def test_a_sum_is_read(question, value):
    assert value_of(read(question)) == pytest.approx(value)


def test_no_french_case_is_read_wrongly_and_most_are_read():
    cases = Path(__file__).parents[2] / "benchmarks/direct_cases/french.txt"
    lines = [line.split(" => ") for line in cases.read_text(encoding="utf-8").splitlines()[1:]]
    found = {question: reading for question, _ in lines if (reading := read_spoken(question, "fr")) and reading.slots}
    expected = {question: float(value) for question, value in lines if value != "none"}
    assert {question: value_of(reading) for question, reading in found.items()} == pytest.approx(
        {question: expected.get(question) for question in found}
    )
    assert len(found) >= 0.95 * len(expected)


@pytest.mark.parametrize(
    "question",
    [
        *("24/7", "what is 9/11", "50/50", "3-1", "4-4-2", "10-20", "25/12", "12/2024", "what is 1914-1918", "2023/24"),
        *("calculate 25/12/2024", "2024-12-25", "25/12/2024 + 30", "555-1234", "what is 415-555-0134", "+33 6 12 34"),
        *("10:30", "il est 10 : 30", "15 sur 20", "2025!", "I need 2 x 4", "what is a 4x4", "what is 42", "un quart"),
        *("solve 2x - 3", "2 + 2 = 5", "is 5 less than 10", "why is 2 + 2 four", "don't add 2 and 2", "20% + 100"),
        *("5 km + 3 miles", "$5 + 3 euros", "add 12 € 50 and 3", "twenty fifth of 100", "2/3 squared"),
        *("2 plus 2 and who are you", "3 fois 4 puis divise par le nombre de jours", "divide 10 by 2 plus 3"),
        *("the sum of 3 and 4 times 2", "sum of 100 200 and 300", "a million and a half times 2", "somme de 1,2,3"),
        *("difference between 2023 and 2024", "negative 3 squared", "what is the dividend of 10 by 2"),
    ],
)
def test_what_is_not_surely_a_sum_is_passed_on(question):
    assert read(question) is None


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("1,250 * 2", "Do you mean 1250 or 1.25?"),
        ("combien font 1.255 fois 2", "Faut-il lire 1255 ou 1,2550 ?"),
        ("combien font 1,250 € fois 2", "Faut-il lire 1250 ou 1,25 ?"),
        ("square root of 16 plus 9", "Is it √16 + 9?"),
        ("what is 3+4!", "two ways"),
    ],
)
def test_two_readings_are_asked_back(question, asked):
    reading = read(question)
    assert asked in reading.clarification
    assert reading.slots == {}


def test_the_reading_is_shown_in_the_users_notation():
    assert read("combien font 7,5 pour cent de mille deux cents").slots["shown"] == "7,5\u202f% × 1\u202f200"


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("and times 3?", 90),
        ("et divisé par quatre ?", 7.5),
        ("now add 5 to that, then square it", 1225),
        ("what is that minus 10%?", 27),
        ("et la moitié ?", 15),
        ("and 20%?", 40),
        ("et de 300 ?", 45),
        ("add 3 and 4", None),
        ("-3", None),
        ("et pour 2024 ?", None),
        ("and times the price?", None),
        ("thanks", None),
    ],
)
def test_a_follow_up_goes_on_from_the_last_sum(question, value):
    reading = read_follow_up(question, detect_language(question), "calcul", {"expression": "15% * 200"}, 30)
    assert (reading and value_of(reading)) == value


def test_a_follow_up_does_not_inherit_a_rounding():
    assert value_of(read_follow_up("times 3", "en", "calcul", {"expression": "1 / 3"}, 1 / 3)) == 1


SAID = {
    "en": {"+": ["plus", "+"], "-": ["minus", "-"], "*": ["times", "multiplied by", "×"], "/": ["divided by", "÷"]},
    "fr": {"+": ["plus", "+"], "-": ["moins", "−"], "*": ["fois", "multiplié par", "*"], "/": ["divisé par", "/"]},
}


@seed(6)
@seeded
@given(st.sampled_from(["en", "fr"]), st.data())
def test_a_spoken_chain_has_the_value_of_the_written_one(language, data):
    numbers = st.integers(1, 10**7).map(lambda cents: Fraction(cents, 100))

    def written(number):
        return f"{float(number):.2f}".replace(".", "," if language == "fr" else ".")

    terms = [data.draw(numbers)]
    words = ["combien font" if language == "fr" else "what is", written(terms[0])]
    for operator, number in data.draw(st.lists(st.tuples(st.sampled_from("+-*/"), numbers), min_size=1, max_size=8)):
        words += [data.draw(st.sampled_from(SAID[language][operator])), written(number)]
        if operator in "+-":
            terms.append(number if operator == "+" else -number)
        else:
            terms[-1] *= number if operator == "*" else 1 / number
    assert value_of(read_spoken(" ".join(words), language)) == pytest.approx(float(sum(terms)), rel=1e-12)


VOCABULARY = sorted(phrases.OPERANDS.vocabulary | phrases.STATEMENTS.vocabulary | phrases.STEPS.vocabulary)
COMMON = [*"+-*/^%()!,€", "0", "2", "3/4", "1,250", "ten", "un", "half", "of", "and", "tva", "ht", "mean", "then", "\n"]


@seed(7)
@seeded
@given(st.text() | st.lists(st.sampled_from(COMMON) | st.sampled_from(VOCABULARY), max_size=8).map(" ".join))
def test_any_question_gives_nothing_a_question_or_a_well_formed_sum(question):
    for reading in (read(question), read_follow_up(question, "en", "calcul", {"expression": "2 - 9"}, -7)):
        if reading and reading.plan == "calcul" and not reading.clarification:
            try:
                assert isinstance(value_of(reading), int | float)
            except ToolError as error:
                assert "Write numbers and operators" not in str(error)
        else:
            assert reading is None or bool(reading.slots) != bool(reading.clarification)


@pytest.mark.parametrize("piece", ["1", "1 ", "1,", "(", "half of ", "1 + ", "one hundred and ", "please ", "-", "√"])
def test_a_very_long_question_is_passed_on(piece):
    assert read(piece * (20_000 // len(piece)) + " 2 apples") is None
