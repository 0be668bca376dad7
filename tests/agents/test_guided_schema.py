"""The schema that the server is really sent, checked against steps that a model might write."""

import pytest
from jsonschema import Draft202012Validator

from aiguillage import ChatEngine


@pytest.fixture
def allows(model):
    def for_question(question, theme="general"):
        model.answers("Done.")
        ChatEngine(theme, strategy="guided").ask(question)
        validator = Draft202012Validator(model.requests[0]["format"])
        return lambda tool, **arguments: validator.is_valid({"thought": "Go.", "tool": tool, "arguments": arguments})

    return for_question


def test_numbers_come_from_the_question_a_default_or_a_constant(allows):
    step = allows("Trois vélos à 1 250,50 € HT, avec la TVA ?")
    assert step("tva_tool", amount=1250.5, rate=20)
    assert step("calcul_tool", expression="(3 * 1250.5) / 100")
    assert not step("tva_tool", amount=150)
    assert not step("calcul_tool", expression="3 * 150")


def test_a_step_cannot_name_a_missing_tool_or_malform_a_call(allows):
    step = allows("Add VAT to 80")
    assert step("tva_tool", amount=80)
    assert not any([step("vat_tool", amount=80), step("tva_tool"), step("tva_tool", amount=80, colour=80)])


def test_a_tool_with_nothing_to_work_on_is_not_offered(allows):
    step = allows("I have 3 boxes of 14 nails")
    assert step("calcul_tool", expression="3 * 14")
    assert not any([step("rag_search", query="nails"), step("table_tool", table="nails")])


def test_a_column_stands_for_its_series(allows, make_theme):
    step = allows(
        "What is the trend of sales?", make_theme({"tables/sales.csv": "month,units\n2025-01,4\n2025-02,6\n"})
    )
    assert step("stats_tool", values="sales.units") and not step("stats_tool", values="sales.profit")


def test_a_result_becomes_available_to_the_next_step(model):
    model.uses("calcul_tool", expression="3 * 14")
    model.answers("42")
    ChatEngine(strategy="guided").ask("I have 3 boxes of 14 nails")
    assert ["|42" in str(request.get("format")) for request in model.requests[:2]] == [False, True]


def test_an_unconstrained_server_gets_one_more_try(model):
    model.says("I think so.", "Still no JSON.")
    run = ChatEngine(strategy="guided").ask("I have 3 boxes of 14 nails")
    assert run.stop == "error" and "JSON schema" in run.answer


def test_a_text_does_not_open_on_a_quote_or_a_brace(allows, make_theme):
    step = allows("Otter?", make_theme({"tables/boats.csv": "name,seats\nOtter,2\n"}))
    allowed = [
        step("table_tool", table="boats", where={"name": name}) for name in ("Otter", "l'Étang", "'Otter'", "{a}")
    ]
    assert allowed == [True, True, False, False]
