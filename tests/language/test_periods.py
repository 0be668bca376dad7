from datetime import date

import pytest

from aiguillage.language.periods import Period, find_periods, parse_period

TODAY = date(2026, 5, 14)


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("le mois dernier", ["2026-04"]),
        ("this year", ["2026"]),
        ("depuis le début de l'année", ["2026"]),
        ("l'an passé", ["2025"]),
        ("la semaine dernière", ["2026-05-04..2026-05-10"]),
        ("over the last 3 months", ["2026-02-15..2026-05-14"]),
        ("les sept derniers jours", ["2026-05-08..2026-05-14"]),
        ("last quarter", ["2026-01-01..2026-03-31"]),
        ("au dernier trimestre 2024", ["2024-10-01..2024-12-31"]),
        ("au T3", ["2025-07-01..2025-09-30"]),
        ("3e trim 2026", ["2026-07-01..2026-09-30"]),
        ("in the first half of 2025", ["2025-01-01..2025-06-30"]),
        ("en mars", ["2026-03"]),
        ("en octobre", ["2025-10"]),
        ("en mars de l'année dernière", ["2025-03"]),
        ("d'avril à juin 2026", ["2026-04-01..2026-06-30"]),
        ("from November to February 2026", ["2025-11-01..2026-02-28"]),
        ("between January and March", ["2026-01-01..2026-03-31"]),
        ("du 3 au 10 mars 2024", ["2024-03-03..2024-03-10"]),
        ("since 1 July 2025", [">=2025-07-01"]),
        ("avant 2020", ["<=2019-12-31"]),
        ("le 03/02/2026", ["2026-02-03"]),
        ("on March 3rd, 2024?", ["2024-03-03"]),
        ("in 2014 or 2015", ["2014", "2015"]),
        ("from Jan to Mar", ["2026-01-01..2026-03-31"]),
        ("for jan-mar pls", ["2026-01-01..2026-03-31"]),
        ("novembre-février 2025", ["2024-11-01..2025-02-28"]),
        ("le plus gros de l'année", ["2026"]),
        ("before the year 2000", ["<=1999-12-31"]),
        ("what was the last year with a title?", []),
        ("hier", ["2026-05-13"]),
        ("May I see invoice FA26-2017 for 2000 €?", []),
        ("le 31/02/2026", []),
    ],
)
def test_periods(text, periods):
    assert list(dict.fromkeys(each.period.iso for each in find_periods(text, TODAY))) == periods
    assert [Period.from_iso(iso).iso for iso in periods] == periods


def test_a_whole_text_is_a_period_only_if_nothing_else_is_said():
    assert parse_period("au T1 2025").label("fr") == "du 1 janvier 2025 au 31 mars 2025"
    assert parse_period("sauf en mars") is None
    assert parse_period("en mars et en juin") is None
