"""Whatever a query is, its reading is in words."""

import pytest

from aiguillage import ChatEngine
from aiguillage.tables import Tables
from aiguillage.tables.labels import Labels, header_words
from aiguillage.tables.reading import pieces_of, reading_of
from aiguillage.tables.statement import statement_of
from aiguillage.theme import load_theme

PARKING = "Opens,Closes,Site,Kind,NetFee\n2025-03-01,2025-03-20,North,D,£10\n2025-03-03,2025-04-20,South,R,£30\n"
FEE, NORTH = "sum(net_fee)", "site = 'North'"
READINGS = {
    f"{FEE} FILTER (WHERE {NORTH}) FROM parking": ("Sum of Net fee (for Site North)", "£"),
    f"sum(CASE WHEN {NORTH} THEN net_fee ELSE 0 END) FROM parking": ("Sum of Net fee (for Site North)", "£"),
    f"round(100.0 * count_if({NORTH}) / nullif(count(*), 0), 1) FROM parking": (
        "Number of rows (for Site North) as a percentage of number of rows",
        "%",
    ),
    f"(SELECT {FEE} FROM parking WHERE year(opens) = 2025) - (SELECT {FEE} FROM parking)": (
        "Sum of Net fee (for year of Opens 2025) − sum of Net fee",
        "£",
    ),
    "count(DISTINCT site) FROM parking WHERE site ILIKE '%th' AND kind IS NOT NULL": (
        "Number of distinct Site, Site ends with “th”, Kind is filled in",
        "",
    ),
    f"{FEE} AS total, site FROM parking GROUP BY 2 HAVING count(*) > 1 ORDER BY total DESC LIMIT 3": (
        "Sum of Net fee by Site, number of rows > 1, sum of Net fee (the 3 highest)",
        "£",
    ),
    "count(*) FROM parking WHERE DATE '2025-03-10' BETWEEN opens AND closes": (
        "Number of rows, 10 March 2025 between Opens and Closes",
        "",
    ),
    "avg(closes - opens) FROM parking WHERE dayofweek(opens) IN (6, 0)": (
        "Mean of (Closes − Opens), day of the week of Opens Saturday or Sunday",
        "",
    ),
    f"{FEE} * 100 / sum({FEE}) OVER () FROM parking GROUP BY site": (
        "Sum of Net fee as a percentage of sum of Net fee overall by Site",
        "%",
    ),
    f"avg(it) FROM (SELECT {FEE} AS it FROM parking GROUP BY site)": ("Mean of sum of Net fee, for each Site", "£"),
    "site FROM parking EXCEPT SELECT site FROM parking WHERE kind = 'D'": ("Site, less Site (for Kind D)", ""),
    "levenshtein(site, 'x') FROM parking WHERE regexp_matches(kind, '^D')": (
        "A calculation on Site, a condition on Kind",
        "",
    ),
}


def test_each_shape_of_query_has_its_words_and_its_unit(make_theme):
    tables = Tables(load_theme(make_theme({"tables/parking.csv": PARKING})))
    for select, expected in READINGS.items():
        one = statement_of(tables, "parking", f"SELECT {select}")
        assert (reading_of(one, "en"), Labels(one, "en").unit(one.tree.selects[0])) == expected
        assert not {"of", "for", "rows", "and", "on", "(for"} & set(reading_of(one, "fr").split())


def test_the_parts_have_the_names_and_codes_of_the_notes(make_theme):
    engine = ChatEngine(make_theme({"tables/parking.csv": PARKING}))
    engine.describe("parking", columns={"NetFee": "recette, hors taxes", "Kind": {"codes": {"D": "dépense"}}})
    one = statement_of(Tables(engine.theme), "parking", f"SELECT {FEE} FROM parking WHERE kind = 'D'", period="2025")
    assert {piece.name: piece.text for piece in pieces_of(one, "fr") if piece.text} == {
        "table": "parking",
        "measure": "somme de recette (£)",
        "filter": "Kind D (dépense)",
        "period": "2025 (Opens)",
    }
    assert engine.call_tool("table_query", **one.arguments())["rows"] == [{"sum of NetFee": 10}]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("OnStreetIncomeParking", "On street income parking"),
        ("VATRate", "VAT rate"),
        ("MNT_HT", "MNT HT"),
        ("kWh", "kWh"),
    ],
)
def test_a_header_reads_as_words(header, words):
    assert header_words(header) == words
