from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aiguillage.language.numerals import find_numbers, format_number, parse_number, parse_number_list

seeded = settings(max_examples=200, deadline=None, database=None)
LANGUAGES = st.sampled_from(["fr", "en"])
PIECES = [*"0123456789 ,.;-'e\n\u00a0", "000", " mille ", " hundred ", " million ", "vingt", " et ", " and ", " un "]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1 250,50", None, "1250.5"),
        ("1\u202f250,50", "en", "1250.5"),
        ("1,250.50", "fr", "1250.5"),
        ("1.250,50", None, "1250.5"),
        ("1'250.50", None, "1250.5"),
        ("1,250,000", None, "1250000"),
        ("1,250", "en", "1250"),
        ("1,250", "fr", "1.25"),
        ("0,250", None, "0.25"),
        ("−3,5", None, "-3.5"),
        (".5", None, "0.5"),
        ("1.5e3", None, "1500"),
        ("quatre-vingt-dix-sept", "fr", "97"),
        ("Vingt et une", None, "21"),
        ("deux mille trois cents", "fr", "2300"),
        ("trois virgule zéro cinq", "fr", "3.05"),
        ("2,5 millions", "fr", "2500000"),
        ("two thousand and five", "en", "2005"),
        ("1 million twelve hundred", "en", "1001200"),
        ("three point one four", "en", "3.14"),
    ],
)
def test_a_number_is_read_as_it_was_written(text, language, expected):
    assert parse_number(text, language) == Decimal(expected)


@pytest.mark.parametrize(
    "text", ["", "-", "1,250", "1,2,3", "12.03.2024", "1 25", "12 €", "NaN", "two three", "un million deux", "9" * 500]
)
def test_what_is_not_one_sure_number_is_none(text):
    assert parse_number(text) is None


def test_numbers_are_found_in_prose():
    text = "Un vélo à 1 250,50 € en 2020-2021, par -3 °C, avec vingt pour cent"
    assert [(found.text, found.value) for found in find_numbers(text, "fr")] == [
        ("1 250,50", Decimal("1250.5")),
        ("2020", 2020),
        ("2021", 2021),
        ("-3", -3),
        ("vingt", 20),
    ]
    assert [found.text for found in find_numbers("two of 3", words=False)] == ["3"]
    assert find_numbers("1,250", "en")[0].readings == (1250, Decimal("1.25"))
    assert [found.value for found in find_numbers("two hundred and three hundred")] == [200, 300]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1,5 ; 2,5", "fr", [1.5, 2.5]),
        ("1,5 2,5 et 3", "fr", [1.5, 2.5, 3]),
        ("1, 2, and 3", "en", [1, 2, 3]),
        ("[1.5,2.5]", None, [1.5, 2.5]),
        ("1,2,3", "en", [1, 2, 3]),
        ("1 250,5\r\n1,250\r\n\r\n-4\r\n", None, [1250.5, 1.25, -4]),
        ("100 200 300", "fr", [100, 200, 300]),
        ("1,2,3", "fr", None),
        ("1 250 2 500", "fr", None),
        ("1,000,2,000", "en", None),
        ("1,2, 3", "en", None),
        ("1 ; deux ; x", "fr", None),
    ],
)
def test_lists(text, language, expected):
    assert parse_number_list(text, language) == expected


def test_formats():
    assert format_number(1250.5, "fr", decimals=2) == "1\u202f250,50"
    assert format_number(2.675, "en", decimals=2) == "2.68"
    assert format_number(1 / 3, "en") == "0.333333333333"
    assert format_number(2**64, "en") == "18,446,744,073,709,551,616"
    assert format_number(-0.001, "en", decimals=2) == "0.00"


@seed(1)
@seeded
@given(st.integers(-(10**18), 10**18), st.integers(0, 6), LANGUAGES)
def test_what_is_formatted_is_read_back(units, decimals, language):
    number = Decimal(units).scaleb(-decimals)
    assert parse_number(format_number(number, language, decimals=decimals), language) == number


@seed(2)
@seeded
@given(st.lists(st.integers(-(10**8), 10**8), min_size=2), st.sampled_from([" ; ", "\n", "\t", ", "]), LANGUAGES)
def test_a_written_list_is_read_back(cents, separator, language):
    numbers = [Decimal(each) / 100 for each in cents]
    text = separator.join(format_number(number, language, decimals=2) for number in numbers)
    assert parse_number_list(text, language) == numbers


@seed(3)
@seeded
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)), st.one_of(st.none(), LANGUAGES))
def test_any_text_gives_ordered_finite_numbers(text, language):
    end = 0
    for found in find_numbers(text, language):
        assert end <= found.start < found.end
        assert text[found.start : found.end] == found.text
        assert all(reading.is_finite() for reading in found.readings)
        end = found.end
    for number in [parse_number(text, language), *(parse_number_list(text, language) or [])]:
        assert number is None or number.is_finite()
