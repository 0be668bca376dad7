import json
import threading

from scripted_model import Reply

from aiguillage.lab.cases import theme_cases
from aiguillage.lab.experiment import Experiment
from aiguillage.runs.events import Asked, Finished, ModelCalled

CASES = """\
cases:
  - {question: "What is 6 times 7?", number: 42}
  - {question: "What is 2 plus 3?", number: 5}
"""


def run_buttons(page):
    return [button for button in page.app.button if (button.key or "").startswith("run_")]


def test_runs_are_paged_searched_and_filtered(visit, engine):
    runs = [engine.ask(f"What is {number} times 3?") for number in range(100, 118)]
    engine.store.rate(runs[0].id, False)
    page = visit("traces", theme="shop")
    assert len(run_buttons(page)) == 15 and "18 runs" in page.text
    assert [button.key for button in run_buttons(page.set("search", "107"))] == [f"run_{runs[7].id}"]
    assert "No run matches" in page.set("track", "react").text
    page.set("search", "").set("track", "").set("rating", "bad").click(f"run_{runs[0].id}")
    assert page.app.query_params["run"] == runs[0].id and "300" in page.text
    assert {metric.label: metric.value for metric in visit("traces", view="overview").app.metric}["Questions"] == "18"


def test_a_trace_shows_each_prompt_and_is_replayed_with_todays(visit, engine, model):
    model.uses("shipping", kilos=3)
    model.answers("The fee is 10.")
    run = engine.ask("Shipping fee of a parcel of 3 kilos")
    page = visit("traces", run=run.id)
    assert model.requests[0]["messages"][0]["content"] in page.text
    assert f"react_header@{engine.prompts.version('react_header')}" in page.text and '"fee": 10' in page.text
    assert "shipping" in page.app.get("plotly_chart")[0].spec
    engine.update_prompts({"react_header": "Be brief.\n{tool_desc}"})
    model.uses("shipping", kilos=3)
    model.answers("Ten.")
    assert "+Be brief." in page.click("replay").until("+Be brief.").text


def test_a_wait_for_the_model_has_its_bar_in_the_waterfall(visit, engine):
    run_id, call = "a" * 32, {"purpose": "answer", "model": "m", "messages": [], "reply": "Yes."}
    for event in (
        Asked(at=100, run_id=run_id, question="Why?", theme="shop", conversation="c", language="en"),
        ModelCalled(at=130, seconds=10, waited=20, **call),
        Finished(at=130, stop="answered", answer="Yes."),
    ):
        engine.store.append(run_id, event)
    bars = json.loads(visit("traces", run=run_id).app.get("plotly_chart")[0].spec)["data"][0]
    assert (bars["y"][0], bars["base"], bars["x"]) == ("1. waiting for the model", [0, 20], [20, 10])


def test_documents_are_uploaded_searched_and_removed(visit, shop):
    page = visit("documents", theme="shop")
    page["upload"].upload("hours.md", b"# Hours\nWe close at noon on Saturday.").upload("broken.pdf", b"%PDF-1.4 no")
    page.run().until("Other files: ")
    assert "broken.pdf" in page.app.warning[0].value.replace("\\", "")
    assert "noon on Saturday" in page.set("file", "hours.md").text
    assert "<mark>We close at noon" in page.set("view", "search").set("query", "When do you close on Saturday?").html
    page.set("view", "files").set("file", "hours.md")
    page["from_hours.md"].set_value("2024-05-01")
    page["archived_hours.md"].set_value(True)
    page.click("validity_save")
    assert shop.config.documents["hours.md"].model_dump() == {"date": "2024-05-01", "until": None, "archived": True}
    page.click("remove")
    assert not shop.find("documents/hours.md")


def test_an_address_that_is_no_site_is_named(visit, shop):
    page = visit("documents", theme="shop")
    page["url"].set_value("ftp://127.0.0.1/x")
    assert "http" in page.click("fetch").until(lambda: page.app.error or page.app.warning).text


def test_a_table_is_uploaded_and_answers_at_once(visit, engine):
    page = visit("documents", theme="shop", view="tables")
    page["upload"].upload("weights.csv", "name;weight\ncrank;1,5\nsaddle;0,4\n".encode("cp1252"))
    page.run()
    assert engine.call_tool("table_tool", table="weights", where={"name": "crank"})["rows"][0]["weight"] == 1.5


def test_an_experiment_is_stopped_resumed_and_reported(visit, shop, model):
    def reply(request):
        gate.wait(120)
        return {"thought": "", "tool": "answer"} if request.get("format") else "It is 42."

    gate = threading.Event()
    model.says(*[reply] * 8)
    page = visit("lab", theme="shop", view="cases")
    page["case_file"].upload("cases.yaml", CASES.encode())
    page.click("import").set("view", "compare").set("strategies", ["routed", "guided"]).click("start")
    page.until(lambda: model.requests).click("stop_experiment")
    gate.set()
    page.until("Stopped at 2 / 4").click("resume")
    page.until(lambda: Experiment.load(shop).progress().state == "finished")
    totals = page.app.table[0].value.replace(r"\\", "", regex=True)
    assert list(totals["Correct"]) == ["2 / 2", "0 / 2"]
    assert "estimated" in totals["Energy"][0] and "Model calls saved: 4" in page.text


def test_a_tuned_prompt_is_offered_then_saved(visit, engine, shop, model):
    def reply(request):
        if request.get("format"):
            return {"thought": "", "tool": "answer"}
        return "Blue." if "Say blue" in request["messages"][0]["content"] else "Red."

    model.says(*[reply] * 40)
    things = ("dragon", "unicorn", "goblin", "phoenix")
    shop.save("cases.yaml", "cases:\n" + "".join(f"  - {{question: Imagine a {x}, contains: blue}}\n" for x in things))
    page = visit("lab", theme="shop", view="tuning").set("code_variant_react_header", "Say blue.\n{tool_desc}")
    page.click("tune").until("Held out").click("accept")
    assert engine.get_prompts()["react_header"].startswith("Say blue.")


def test_a_recurring_question_is_suggested_as_a_plan(visit, engine, model):
    for kilos in (3, 5):
        model.uses("shipping", kilos=kilos)
        model.answers(f"The fee is {4 + 2 * kilos}.")
        run = engine.ask(f"Shipping fee of a parcel of {kilos} kilos")
    visit("lab", theme="shop", view="suggestions").click(f"draft_{run.id}").click(f"save_plan_{run.id}")
    assert engine.ask("Shipping fee of a parcel of 9 kilos").cost.model_calls == 0


def test_chosen_cases_run_under_the_pickers_names_and_resume_once_the_server_is_back(visit, shop, model):
    shop.save("cases.yaml", CASES)
    page = visit("prompts", theme="shop").set("code_shop_prompts/react_header.txt", "Be brief.\n{tool_desc}")
    page.app.switch_page("pages/lab.py")
    page.run().set("strategies", ["guided"]).set("versions", ["react_header · my draft"])
    model.says(Reply(error="gone"), Reply(error="gone"))
    page.set("chosen_cases", [theme_cases(shop)[0].name]).set("experiment_name", "Brevity").click("start")
    assert "2 cases are not judged" in page.until("Stopped at 0 / 2").text and not page.app.table
    assert "1. Brevity · 1 case" in page["experiment"].options[0]
    model.keeps_answering("It is 42.")
    page.click("resume").until(lambda: Experiment.load(shop).progress().state == "finished")
    assert list(page.app.table[0].value["Variant"]) == ["guided", r"guided · react\_header · my draft"]


def test_a_short_id_finds_a_trial_which_can_be_deleted(visit, engine):
    run = engine.ask("What is 6 times 7?")
    trial = engine.replay(run.id)
    page = visit("traces", theme="shop").set("search", trial.id[:8].upper())
    assert [button.key for button in run_buttons(page)] == [f"run_{trial.id}"]
    page.click(f"run_{trial.id}").click(f"delete_{trial.id}")
    assert [one.id for one in engine.runs()] == [run.id]
    engine.replay(run.id)
    page.set("search", "").set("trials", True).click("delete_trials")
    assert [one.id for one in engine.runs()] == [run.id]
