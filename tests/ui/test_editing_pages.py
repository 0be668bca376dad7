import sys
from pathlib import Path

import pytest
from sentences import of_the_library

from aiguillage import ChatEngine
from aiguillage.errors import ToolError
from aiguillage.theme import list_themes
from aiguillage.ui.plans.faults import rewordings
from aiguillage.ui.plans.picks import GENERAL_RESULTS, Picks

HEADER = "code_shop_prompts/react_header.txt"
DOUBLE = """\
# Kept by the form.
description: Double a number.
kind: direct
slots: {n: number}
patterns:
  en: ["gimme twice {n}"]
steps:
  - {id: sum, tool: calcul_tool, with: {expression: "2 * {n}"}}
answer:
  en: "Twice is {sum.value}."
"""


def test_a_tool_is_tried_reworded_and_switched_off(visit, engine):
    page = visit("tools", theme="shop", tool="tva_tool")
    page["try_tva_tool_amount"].set_value("1 250,50")
    assert '"total": 1500.6' in page.click("run_tool").text
    page["try_tva_tool_amount"].set_value("lots")
    assert "amount" in page.click("run_tool").app.error[0].value
    page.set("description_tva_tool", "Adds the tax.").set("approval_tva_tool", "ask")
    tool = engine.toolbox.get("tva_tool")
    assert (tool.description, tool.approval) == ("Adds the tax.", "ask")
    page.set("enabled_tva_tool", False)
    with pytest.raises(ToolError, match="switched off"):
        engine.call_tool("tva_tool", amount=1)


def test_a_web_service_is_tested_then_added(visit, engine, model):
    page = visit("tools", theme="shop", view="connections")
    page.set("service_name", "server").set("service_description", "A server's version.").set("service_url", "nonsense")
    assert "http://" in page.click("test_service").text
    page.set("service_url", model.url + "/api/{what}").set("keep", "version").set("service_argument_what", "version")
    assert "0.24.0" in page.click("test_service").text
    page.click("add_service")
    assert engine.call_tool("server", what="version")["value"] == "0.24.0"
    assert "is taken" in page.click("add_service").text
    assert "'tva_tool' is taken" in page.set("service_name", "tva_tool").click("add_service").text


def test_an_mcp_server_is_tested_then_added(visit, shop):
    server = Path(__file__).parents[1] / "tools" / "stock_server.py"
    page = visit("tools", theme="shop", view="connections")
    page.set("mcp_name", "stock").set("mcp_target", f'"{sys.executable}" "{server}"')
    assert "Connected" in page.set("code_mcp_more", "connect_timeout: 100").click("test_mcp").text
    page.click("add_mcp")
    assert shop.config.mcp["stock"].approval == "ask"
    page.click("remove_mcp_stock")
    assert not shop.config.mcp


def test_a_theme_is_created_and_opened(visit):
    page = visit("tools", view="theme")
    page["theme_name"].set_value("bakery")
    assert page.click("create_theme")["theme"].value == "bakery"
    assert "bakery" in list_themes()


def test_a_prompt_is_checked_previewed_saved_and_restored(visit, engine):
    page, original = visit("prompts", theme="shop"), engine.get_prompts()["react_header"]
    assert "needs the placeholder {tool_desc}" in page.set(HEADER, "No tools.").click("save").text
    assert engine.get_prompts()["react_header"] == original
    text = 'Reply as {"a": 1}.\n{tool_desc}'
    assert 'Reply as {"a": 1}.\n- ' in page.set(HEADER, text).text and "- shipping(" in page.text
    page.click("save")
    assert engine.get_prompts()["react_header"] == text
    assert '+Reply as {"a": 1}.' in page.set("view", "history").text
    page.click("restore")
    assert engine.get_prompts()["react_header"] == original == page[HEADER].value


def test_two_versions_of_a_prompt_run_side_by_side(visit, engine, model):
    def reply(request):
        voice = "pirate" if "pirate" in request["messages"][0]["content"] else "clerk"
        return {"thought": "", "tool": "answer"} if request.get("format") else f"The {voice} replies."

    model.says(*[reply] * 4)
    page = visit("prompts", theme="shop", view="compare").set(HEADER, "Be a pirate.\n{tool_desc}").click("run_both")
    page.until("The pirate replies.").until("The clerk replies.")
    assert "pirate" not in engine.get_prompts()["react_header"]


def test_prompts_are_tried_on_the_last_question_that_reached_the_model(visit, engine, model):
    assert visit("prompts", theme="shop")["question_shop"].value == "What is 30% off 279?"
    model.says("7 years.")
    engine.ask("How long does the frame warranty last?")
    engine.ask("2 + 2")
    assert visit("prompts", theme="shop")["question_shop"].value == "How long does the frame warranty last?"


def test_the_form_and_the_yaml_edit_one_plan(visit, engine, shop):
    shop.save("plans/double.yaml", DOUBLE)
    page = visit("plans", theme="shop", plan="double")
    page.set("plan_patterns_en", "gimme twice {n}\ngimme a pair of {n}").set("plan_answer_en", "A pair: {sum.value}")
    assert "This plan takes it" in page.set("sentence", "gimme a pair of 21").text and "n=21" in page.text
    assert "A pair: 42" in page.click("dry_run").text
    assert shop.read("plans/double.yaml") == DOUBLE
    assert "{nope}" in page.set("plan_steps_0_with_expression", "{nope}").text and "1 thing to mend" in page.text
    page.set("plan_steps_0_with_expression", "3 * {n}").set("view", "yaml")
    assert page["code_shop_plans/double.yaml"].value.startswith("# Kept by the form.")
    page.click("save")
    assert engine.ask("gimme a pair of 5").answer == "A pair: 15"


def test_form_fields_still_on_screen_do_not_undo_an_edit_of_the_yaml(visit, shop):
    shop.save("plans/double.yaml", DOUBLE)
    page, edited = visit("plans", theme="shop", plan="double"), DOUBLE.replace("Twice is", "That makes")
    states = page.app._tree.get_widget_states().widgets
    fields = [
        state for state in states if "-plan_" in state.id and "trigger" not in (state.WhichOneof("value") or "trigger")
    ]
    page.set("view", "yaml")["code_shop_plans/double.yaml"].set_value(edited)
    # Until a run ends, a browser goes on sending the values of the widgets that the run has dropped.
    sent = page.app._tree.get_widget_states()
    sent.widgets.extend(fields)
    page.app._run(sent)
    page.click("save")
    assert fields and shop.read("plans/double.yaml") == edited


@pytest.mark.parametrize("theme", ["atelier", "documentaliste"])
def test_the_form_opens_every_bundled_plan_and_changes_none(quick_atelier, visit, theme):
    page, general = visit("plans", theme=theme), ChatEngine("general").plans.parsed
    for name in ChatEngine(theme).plans.parsed.keys() - (() if theme == "atelier" else general):
        assert "Not saved yet" not in page.set("plan", name).text and "to mend" not in page.text and not page.app.error


def test_a_save_never_overwrites_a_change_made_elsewhere(visit, shop):
    shop.save("plans/double.yaml", DOUBLE)
    page = visit("plans", theme="shop", plan="double").set("plan_description", "Mine.")
    shop.save("plans/double.yaml", DOUBLE.replace("Double a number", "Theirs"))
    assert "changed in another tab" in page.click("save").text
    assert "Theirs" in shop.read("plans/double.yaml")
    page.click("keep_mine").click("save")
    assert "Mine." in shop.read("plans/double.yaml")


def test_plans_are_created_duplicated_checked_for_conflicts_and_deleted(visit, engine, shop):
    shop.save("plans/double.yaml", DOUBLE + "tests: {match: [gimme twice 4]}\n")
    page = visit("plans", theme="shop", plan="double").click("duplicate")
    assert "double_2" in engine.plans.inactive
    assert "gimme twice 4" in page.set("plan_enabled", True).app.warning[0].value
    page.click("delete_plan")
    page["new_name"].set_value("hours")
    page["new_example"].set_value("When are you open?")
    assert page.click("create")["plan"].value == "hours"
    assert "hours" in engine.plans.plans and "double_2" not in engine.plans.parsed


@pytest.mark.parametrize("way", ["restore", "take_theirs", "discard"])
def test_a_draft_that_gives_way_is_kept_in_the_history(visit, engine, way):
    engine.update_prompts({"react_header": "Saved.\n{tool_desc}"})
    page = visit("prompts", theme="shop", view="history").set(HEADER, "Half a thought")
    if way == "take_theirs":
        engine.update_prompts({"react_header": "Theirs.\n{tool_desc}"})
    assert page.run().click(way)[HEADER].value != "Half a thought"
    assert "-Half a thought" in page.text and page.click("reopen")[HEADER].value == "Half a thought"


def test_a_deleted_plan_is_restored(visit, engine, shop):
    shop.save("plans/double.yaml", DOUBLE)
    page = visit("plans", theme="shop", plan="double", view="removed").click("delete_plan")
    assert "double" not in engine.plans.parsed
    page.click(f"restore_{shop.bin.entries()[0].id}")
    assert engine.ask("gimme twice 4").value == 8


def test_the_form_takes_choices_filters_earlier_results_and_conditions(visit, engine, shop):
    shop.save("plans/cost.yaml", "description: Cost.\nkind: direct\n")
    page = visit("plans", theme="shop", plan="cost").click("plan_add_slot").set("plan_slots_value1_name", "item")
    assert "'item' is taken" in page.text
    assert "List the words of this choice" in page.set("plan_slots_value1_type", "choice").text
    page.set("plan_slots_value1_from", "prices.name").set("plan_patterns_en", "the full cost of a {value1}")
    page.click("plan_add_tool").set("plan_steps_0_tool", "table_tool").set("plan_steps_0_with_table", "prices")
    page.set("plan_another_steps_0_with_where", "name")["plan_insert_steps_0_with_where_name"].click("{value1}")
    page.run().click("plan_add_tool").set("plan_steps_1_tool", "tva_tool")
    assert "add a calcul_tool step" in page.set("plan_steps_1_with_amount", "{step1.price} * 2").text
    page["plan_insert_steps_1_with_amount"].click("{step1.price}")
    assert "cannot take 'lots'" in page.run().set("plan_steps_1_with_rate", "lots").text
    page.set("plan_steps_1_with_rate", "5,5").set("plan_answer_en", "{step2.total}").click("plan_add_answer")
    page.set("plan_answer_0_equals", "pump").set("plan_answer_0_en", "Sold out.").set("plan_steps_1_id", "vat")
    page.click("save")
    assert [engine.ask(f"the full cost of a {item}").answer for item in ("bell", "pump")] == ["12.66", "Sold out."]


@pytest.mark.parametrize(
    "text",
    [
        DOUBLE.replace('"2 * {n}"', "2026-02-30"),
        DOUBLE.replace('"2 * {n}"', "{n} * 2"),
        "kind: [1]\nslots: {1: [2], a: null}\nsteps: [3, {with: 4, tool: [x]}, {plan: {}}]\nanswer: [[2], {when: {}}]",
        "kind: react\nslots: 1\nsteps: {a: b}\ntools: 2\npatterns: {fr: {fr: {fr: 1}}}\ntests: 3\nanswer: {de: x}",
        "- a list",
    ],
)
def test_no_text_blanks_the_form_or_drops_its_draft(visit, shop, text):
    shop.save("plans/double.yaml", DOUBLE)
    page = visit("plans", theme="shop", plan="double", view="yaml").set("code_shop_plans/double.yaml", text)
    assert page.set("view", "form")["save"] and "Not saved yet" in page.text
    if not page.app.error:
        page.set("plan_description", "Still mine.")
    assert ("2026-02-30" in text) == ("2026-02-30" in page.set("view", "yaml")["code_shop_plans/double.yaml"].value)


def test_the_forms_words_replace_messages_that_the_library_still_has():
    assert set(rewordings()) <= {its_id for (its_id,) in of_the_library()}


def test_the_results_on_offer_are_those_that_the_tools_give(engine):
    calls = {"tva_tool": {"amount": 1}, "rag_search": {"query": "frame"}, "table_tool": {"table": "prices"}}
    for tool, keys in GENERAL_RESULTS.items():
        assert set(keys) <= engine.call_tool(tool, **calls.get(tool, {"values": [1, 2, 4, 4, 5, 6]})).keys()
    steps = [{"id": "a", "tool": "shipping"}, {"id": "b", "prompt": "Hi"}]
    assert Picks(engine, {"steps": steps}).before()[:2] == ["{a.fee}", "{b.text}"]
