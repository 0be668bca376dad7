import json
import math
import random

import pytest
from fresh_process import modules_loaded_by
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aiguillage import AiguillageError, ChatEngine
from aiguillage.errors import ToolError
from aiguillage.tools.general import calcul_tool, tva_tool
from aiguillage.tools.outliers import find_outliers, judge_last

seeded = settings(max_examples=150, deadline=None, database=None)


@pytest.fixture
def call():
    return ChatEngine("general").call_tool


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1+0.2", 0.3),
        ("1/3*3 - 1", 0),
        ("2 + 3 × 4 ÷ 8", 3.5),
        ("2,5 * 1 000", 2500),
        ("1,250.50 + 1", 1251.5),
        ("2^3^2", 512),
        ("-2**2", -4),
        ("2^64", 2**64),
        ("5² + √16", 29),
        ("27^(1/3)", 3),
        ("sqrt(2,25)", 1.5),
        ("math.sqrt(2)^2", 2),
        ("15% * 200", 30),
        ("15 % of 200", 30),
        ("200 + 15%", 230),
        ("10% + 5%", 0.15),
        ("10 % 3", 1),
        ("7 // 2", 3),
        ("2(3 + 4) =", 14),
        ("max(2,5)", 5),
        ("max(1,5 ; 1,25)", 1.5),
        ("sum([1,2,3])", 6),
        ("round(2.675, 2)", 2.68),
        ("floor(1/3*3)", 1),
        ("5!", 120),
        ("log(1000) + ln(e)", 4),
        ("cos(radians(60)) + sin(pi)", 0.5),
    ],
)
def test_the_calculator(expression, value):
    result = calcul_tool(expression)["value"]
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "too large"),
        ("1e300 * 1e300", "too large"),
        ("99999999!", "too large"),
        ("0.1^9999", "too small"),
        ("1/0", "Division by zero"),
        ("0/0", "Division by zero"),
        ("1 / (1/3*3 - 1)", "Division by zero"),
        ("sqrt(-4)", "negative"),
        ("2.5!", "whole number"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("-" * 500 + "1", "nested"),
        ("1+" * 20_000 + "1", "characters"),
        ("2 +", "incomplete"),
        ("1,250 * 2", "ambiguous"),
        ("sqr(4)", "Did you mean 'sqrt'"),
        ("price * 2", "Cannot read 'price'"),
        ("__import__('os')", "Cannot"),
    ],
    ids=lambda text: text[:20],
)
def test_the_calculator_names_the_cause(call, expression, cause):
    with pytest.raises(AiguillageError, match=cause):
        call("calcul_tool", expression=expression)


@seed(4)
@seeded
@given(
    st.lists(
        st.sampled_from(
            [*"0129+-*/^%!(),.; e", "1e300", "1e-300", "pi", "sqrt(", "round(", "log(", "tan(", "lcm(", "exp(", "mod"]
        )
    ).map("".join)
    | st.text()
)
def test_any_expression_gives_a_json_number_or_our_error(expression):
    try:
        value = calcul_tool(expression)["value"]
    except ToolError as error:
        assert str(error)
    else:
        assert math.isfinite(json.loads(json.dumps(value)))


def test_vat_goes_both_ways_and_rounds_half_up(call):
    def figures(**arguments):
        result = call("tva_tool", **arguments)
        return result["net"], result["tax"], result["total"]

    assert figures(amount=100) == (100, 20, 120)
    assert figures(amount="1 250,50", rate="5,5") == (1250.5, 68.78, 1319.28)
    assert figures(amount=0.25, rate=10) == (0.25, 0.03, 0.28)
    assert figures(amount=99.99, includes_tax=True) == (83.33, 16.66, 99.99)
    with pytest.raises(AiguillageError, match="from 0 to 100"):
        figures(amount=100, rate=-100, includes_tax=True)


@seed(5)
@seeded
@given(st.integers(-(10**12), 10**12), st.integers(0, 1000), st.booleans())
def test_net_and_tax_always_make_the_total(cents, tenths, includes_tax):
    result = tva_tool(cents / 100, tenths / 10, includes_tax)
    net, tax, total = (round(result[name] * 100) for name in ("net", "tax", "total"))
    assert net + tax == total
    assert (total if includes_tax else net) == cents


def test_a_sum_loads_no_numerical_library():
    script = """from aiguillage.tools.general import calcul_tool, tva_tool
assert (calcul_tool("sqrt(4)")["value"], tva_tool(1)["total"]) == (2, 1.2)"""
    assert not {"numpy", "scipy"} & modules_loaded_by(script)


def test_statistics(call):
    result = call("stats_tool", values=[3, 5, 7, 13], x=[1, 2, 3, 6])
    expected = {"count": 4, "mean": 7, "median": 6, "min": 3, "max": 13, "slope": 2, "intercept": 1}
    assert {name: result[name] for name in expected} == expected
    assert (result["variance"], result["std"]) == pytest.approx((56 / 3, math.sqrt(56 / 3)))
    assert result["chart"]["trend"] == [3, 5, 7, 13]


def test_a_large_level_costs_no_precision(call):
    assert call("stats_tool", values=[1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.3])["std"] == 0.1


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("stats_tool", {"values": []}, "too short"),
        ("alerte_stats_tool", {"values": [1, 2, 3]}, "at least 4"),
        ("stats_alert_tool", {"values": [1, 2]}, "at least 4"),
        ("stats_tool", {"values": [1, 2], "x": [1, 2, 3]}, "one x a value"),
        ("stats_tool", {"values": [1, 2], "x": [5, 5]}, "Every x is the same"),
        ("stats_tool", {"values": "1 250 2 500"}, "Give a list"),
        ("stats_tool", {"values": [1, float("nan")]}, "values"),
        ("stats_tool", {"values": [1, 1e300]}, "too large"),
        ("stats_alert_tool", {"values": [1, 2, 3, 4], "threshold": 0}, "above 0"),
    ],
)
def test_a_faulty_series_is_a_clear_error(call, tool, arguments, cause):
    with pytest.raises(AiguillageError, match=cause):
        call(tool, **arguments)


@pytest.mark.parametrize(
    ("values", "indexes"),
    [
        ([10, 11, 12, 13, 90, 15], [4]),
        ([90, 11, 12, 13, 14], [0]),
        ([10, 11, 12, 90], [3]),
        ([5, 5, 5, 6, 5], [3]),
        ([10, 90, 12, 13, 95, 15], [1, 4]),
        ([10.2, 10.9, 12.1, 13, 13.8, 15.1, 90, 91], [6, 7]),
        ([5, 5, 9, 5, 5, 5, 9, 5], [2, 6]),
        ([0] * 8, []),
        ([7.3] * 8, []),
        ([1e9 + 0.1 * step for step in range(30)], []),
        ([10, 11, 12, 14, 14, 15], []),
        ([10, 20, 10, 20, 10, 20, 10], []),
    ],
)
def test_outliers(call, values, indexes):
    found = call("stats_alert_tool", values=values)["outliers"]
    assert found == [{"index": index, "value": values[index]} for index in indexes]


@pytest.mark.parametrize(
    ("values", "alert", "expected"),
    [
        ([10, 11, 12, 13, 90], True, 14),
        ([5, 5, 5, 5, 6], True, 5),
        ([10, 11, 90, 13, 14, 15, 40], True, 16),
        ([10, 11, 90, 13, 14, 15, 16], False, 16),
        ([0.1, 0.2, 0.3, 0.4], False, 0.4),
        ([5, 5, 5, 5], False, 5),
    ],
)
def test_the_alert(call, values, alert, expected):
    result = call("alerte_stats_tool", values=values)
    assert (result["alert"], result["last"], result["expected"]) == (alert, values[-1], expected)


def test_a_threshold_counts_standard_deviations_of_the_residuals(call):
    values = [11, 9, 9, 11, 11, 9, 9, 11, 13.5]  # the last is 3.03 deviations above a flat trend
    assert [call("alerte_stats_tool", values=values, threshold=limit)["alert"] for limit in (3, 3.1)] == [True, False]
    assert [len(call("stats_alert_tool", values=values, threshold=limit)["outliers"]) for limit in (3, 3.1)] == [1, 0]


@pytest.mark.parametrize("length", [4, 6, 9, 20])
def test_clean_noisy_series_rarely_raise_anything(length):
    chance = random.Random(length)
    series = [[50 + step + chance.gauss(0, 2) for step in range(length)] for _ in range(1000)]
    assert sum(bool(find_outliers(values).flagged) for values in series) <= 50
    assert sum(bool(judge_last(values).flagged) for values in series) <= 50


def test_a_table_column_is_a_series(make_theme):
    rows = "".join(f"2026-0{month}-01,{units}\n" for month, units in enumerate([10, 11, 12, 90, 14, 15], start=1))
    engine = ChatEngine(make_theme({"tables/sales.csv": f"month,units\n{rows}"}))
    [outlier] = engine.call_tool("stats_alert_tool", values="sales.units")["outliers"]
    assert (outlier["index"], outlier["value"]) == (3, 90)
    assert "2026-04" in outlier["label"]
    with pytest.raises(AiguillageError, match="units"):
        engine.call_tool("stats_tool", values="sales.unit_count")


def test_rows_left_out_of_a_column_are_reported(make_theme):
    engine = ChatEngine(make_theme({"tables/sales.csv": "month,units\n2026-01-01,4\n2026-02-01,\n2026-03-01,8\n"}))
    result = engine.call_tool("stats_tool", values="sales.units")
    assert (result["count"], result["mean"], len(result["notes"])) == (2, 6, 1)
