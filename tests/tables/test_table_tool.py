import pytest
from jsonschema import Draft202012Validator

from aiguillage.errors import AiguillageError
from aiguillage.runs.context import RunContext
from aiguillage.theme import load_theme
from aiguillage.tools.arguments import checked_arguments, typed_arguments
from aiguillage.tools.table_tool import table_tools

SALES = """\
    Date;Code;Client;Région;Montant;Qté
    15/01/2024;007;Éloïse Durand;Nord;0,10 €;1
    03/02/2024;012;Marc Durand;nord;0,20 €;2
    28/02/2024;104;Zoé;Sud;100 €;10
    05/01/2025;020;<Inconnu>;Sud;-;3
"""


@pytest.fixture
def tool(make_theme):
    return table_tools(load_theme(make_theme({"tables/Ventes.csv": SALES}))).tools[0]


@pytest.fixture
def query(tool):
    def ask(**given):
        arguments = typed_arguments(tool, checked_arguments(tool, {"table": "ventes", **given}))
        return tool.function(context=RunContext(""), **arguments)

    return ask


@pytest.mark.parametrize(
    ("where", "quantities"),
    [
        ({"client": "ELOISE durand"}, [1]),
        ({"REGION": "nord", "qte": "2"}, [2]),
        ({"client": ["Zoé", "Marc Durand"]}, [2, 10]),
        ({"client": "marc"}, [2]),
        ({"client": "Durand"}, []),
        ({"client": {"contains": "durand"}}, [1, 2]),
        ({"client": "<Inconnu>"}, [3]),
        ({"code": "007"}, [1]),
        ({"code": 7}, [1]),
        ({"région": "!= nord"}, [10, 3]),
        ({"montant": "> 0,15 €"}, [2, 10]),
        ({"montant": "-"}, [3]),
        ({"qte": {"gte": 2, "$lt": 10}}, [2, 3]),
        ({"qte": ">=2 and <10"}, [2, 3]),
        ({"qte": "2..3"}, [2, 3]),
        ({"qte >": 2}, [10, 3]),
        ({"date": 2024}, [1, 2, 10]),
        ({"date": "2024-02"}, [2, 10]),
        ({"date": "février 2024"}, [2, 10]),
        ({"date": "03/02/2024"}, [2]),
        ({"date": "2025-Q1"}, [3]),
        ({"date": ">2024-01"}, [2, 10, 3]),
        ({"date": "<=2024-02"}, [1, 2, 10]),
        ("région = 'Sud' AND qte > 3", [10]),
        ('{"client": "Zoé"}', [10]),
    ],
)
def test_filters(query, where, quantities):
    assert [row["Qté"] for row in query(where=where)["rows"]] == quantities


@pytest.mark.parametrize(
    "arguments",
    [
        {"aggregate": "sum", "columns": ["montant"]},
        {"aggregate": "sum", "columns": "MONTANT"},
        {"aggregate": "SUM(montant)"},
        {"aggregate": "sum:montant"},
        {"aggregate": "montant:sum"},
        {"aggregate": {"montant": "somme"}},
        {"aggregate": {"sum": "montant"}},
        {"aggregate": [{"function": "sum", "column": "montant"}]},
    ],
)
def test_every_spelling_of_a_sum_is_exact_to_the_cent(query, arguments):
    result = query(where={"région": "Nord"}, **arguments)
    assert result == {"rows": [{"sum_Montant": 0.3}], "units": {"sum_Montant": "€"}}


def test_aggregates_leave_missing_values_out_and_say_so(query):
    result = query(aggregate="count, count(montant), mean(qte), median(qte), min(date), max(montant)")
    assert list(result["rows"][0].values()) == [4, 3, 4, 2.5, "2024-01-15", 100]
    assert result["notes"] == ["1 of 4 rows have no number in 'Montant': left out."]


@pytest.mark.parametrize("order_by", ["-qte", "qte desc", "sum(qte) DESC", "-sum_qte", "-sum", {"qte": "desc"}])
def test_groups_ignore_case_and_can_be_ordered(query, order_by):
    rows = query(aggregate="sum(qte)", group_by="region", order_by=order_by)["rows"]
    assert rows == [{"Région": "Sud", "sum_Qté": 13}, {"Région": "Nord", "sum_Qté": 3}]


def test_dates_group_by_period(query):
    assert query(group_by="year")["rows"] == [{"year": "2024", "count": 3}, {"year": "2025", "count": 1}]
    assert query(group_by="month(date)", order_by="-count", limit=1)["rows"] == [{"month": "2024-02", "count": 2}]


def test_order_puts_missing_values_last_and_applies_before_the_limit(query):
    assert [row["Qté"] for row in query(order_by="montant desc")["rows"]] == [10, 2, 1, 3]
    assert query(order_by="-date", columns=["code"], limit="1")["rows"] == [{"Code": "020"}]


def test_a_maximum_comes_with_the_row_that_holds_it(query):
    assert query(aggregate="max", columns=["client", "qte"])["rows"] == [{"Client": "Zoé", "max_Qté": 10}]


def test_a_misspelt_filter_sums_to_nothing_rather_than_zero(query):
    result = query(where={"client": "Zoée"}, aggregate="sum(qte)")
    assert result == {"rows": [{"sum_Qté": None}], "notes": ["No Client is 'Zoée'. Closest: Zoé."]}


def test_changing_a_result_does_not_change_the_table(query):
    query()["rows"][0]["Qté"] = 99
    assert query()["rows"][0]["Qté"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": "vente"}, "Did you mean 'Ventes'"),
        ({"columns": ["montan"]}, "Did you mean 'Montant'"),
        ({"aggregate": "variance"}, "not an aggregate"),
        ({"aggregate": "sum(code)"}, "holds no numbers"),
        ({"where": {"qte": "beaucoup"}}, "holds numbers"),
        ({"where": {"qte": ">1,250"}}, "could be 1.25 or 1250"),
        ({"where": {"montant": ">$5"}}, "is in €"),
        ({"where": {"date": "hier"}}, "holds dates"),
        ({"where": {"qte": {"near": 3}}}, "not a comparison"),
        ({"where": "région = Sud OR qte = 1"}, "Cannot read the filter"),
        ({"group_by": "région", "order_by": "client"}, "Cannot order"),
        ({"limit": -1}, "cannot be negative"),
    ],
)
def test_a_faulty_query_gets_the_valid_choices(query, arguments, message):
    with pytest.raises(AiguillageError, match=message):
        query(**arguments)


def test_the_model_is_shown_the_tables_and_a_schema_that_admits_only_their_columns(tool):
    assert tool.description == "Query a table: Ventes(Date, Code, Client, Région, Montant, Qté)."
    schema = Draft202012Validator(tool.parameters)
    assert schema.is_valid({"table": "Ventes", "where": {"Qté": ">2"}, "order_by": "Montant desc"})
    assert not schema.is_valid({"table": "Ventes", "where": {"Prix": "2"}})


def test_a_theme_with_no_table_says_where_to_put_one(make_theme):
    with pytest.raises(AiguillageError, match="tables/ folder"):
        table_tools(load_theme(make_theme())).tools[0].function(RunContext(""), "ventes")
