import threading

import pytest
from scripted_model import Reply

from aiguillage import ChatEngine
from aiguillage.lab.cases import theme_cases
from aiguillage.runs.conversations import Conversations

OPEN_QUESTION = "Tell me a story about a lighthouse keeper"
ANSWER_STEP = {"thought": "I can answer.", "tool": "answer"}


@pytest.fixture
def chat(visit, shop, model):
    return visit("chat", theme="shop")


def latest(engine):
    return next(engine.runs())


def held_until(gate, reply):
    return lambda request: gate.wait(120) and reply


def test_a_sample_question_is_answered_with_its_cost_and_kept_across_a_reload(chat, visit):
    chat.click("sample_0").until("195.3")
    assert "Direct" in chat.text and "0 model calls" in chat.text
    assert "195.3" in visit("chat", **chat.app.query_params).text


def test_three_messages_in_a_row_are_answered_in_turn(chat, model, engine):
    gate = threading.Event()
    model.says(held_until(gate, ANSWER_STEP), "The kit is $14 and the refill is $6")
    chat.ask(OPEN_QUESTION).ask("What is 6 times 7?").ask("and times 3?")
    assert "Waiting for the answer above" in chat.text
    gate.set()
    chat.until(lambda: latest(engine).value == 126)
    assert "The kit is $14 and the refill is $6" in chat.text
    assert [run.value for run in engine.runs()] == [126, 42, None]


def test_rating_and_changing_page_lose_nothing_of_an_answer_under_way(chat, model, engine):
    chat.ask("2+2").until("Direct")
    first, gate = latest(engine), threading.Event()
    model.uses("shipping", kilos=3)
    model.says(ANSWER_STEP, held_until(gate, "It comes to 10."))
    chat.ask("Shipping fee of a parcel of 3 kilos, please").until("fee=10")
    chat.set(f"rating_{first.id}", 0).set(f"correction_{first.id}", "5")
    chat.app.switch_page("pages/traces.py")
    chat.run()
    gate.set()
    chat.app.switch_page("app.py")
    chat.until("It comes to 10.")
    assert engine.store.rating(first.id).correction == "5"
    assert [event.type for event in latest(engine).events].count("tool_started") == 1


def test_stop_ends_the_run(chat, model, engine):
    model.says(ANSWER_STEP, Reply("Once upon a time " * 200, delay=0.1))
    chat.ask(OPEN_QUESTION).until(lambda: len(model.requests) == 2)
    assert "Once upon" not in chat.text
    chat.click(f"stop_{latest(engine).id}").until("Stopped at your request")
    assert latest(engine).stop == "cancelled"


def test_a_cited_passage_has_its_sentence_marked_and_an_invention_is_flagged_or_withheld(chat, model):
    model.says("The frame warranty lasts 15 years.", "The frame warranty lasts 7 years, says Paul Roy.")
    chat.ask("How long does the frame warranty last?").until("The closest passages")
    assert "15 years" not in chat.text and "Tyres are not covered" in chat.text
    chat.ask("How long does the frame warranty last?").until("Unverified")
    assert "<mark>The frame warranty lasts 7 years.</mark>" in chat.html
    assert "<mark>Paul Roy</mark>" in chat.html
    assert "Open the original" in [button.label for button in chat.app.get("download_button")]


def test_an_answer_from_memory_says_so(chat, model):
    model.answers("There was a keeper who loved storms.")
    assert "From the model's own knowledge" in chat.ask(OPEN_QUESTION).until("2 model calls").text


def test_a_series_is_charted(chat):
    chat.ask("Are there outliers in 10, 11, 12, 13, 90, 15?").until("0 model calls")
    assert "Flagged" in chat.app.get("plotly_chart")[0].spec


@pytest.mark.parametrize("approve", [True, False])
def test_a_call_is_edited_and_approved_or_refused_with_a_reason(chat, model, engine, shop, approve):
    model.uses("order", item="chain", quantity=2)
    model.answers("Noted.")
    chat.ask("Order 2 of the item chain from the supplier").until("Needs approval")
    run, log = latest(engine), shop.folder / "orders.log"
    assert not log.exists()
    chat[f"argument_{run.pending.call_id}_quantity"].set_value("5")
    chat[f"reason_{run.id}"].set_value("too dear")
    chat.click(f"{'approve' if approve else 'refuse'}_{run.id}").until(lambda: latest(engine).stop)
    assert log.read_text() == "5 chain\n" if approve else not log.exists() and "too dear" in model.prompt()


def test_a_conversation_is_renamed_reopened_and_deleted(chat, engine):
    chat.ask("What is 6 times 7?").until("42")
    conversation = latest(engine).conversation
    chat.set(f"title_{conversation}", "Sums")
    assert "42" not in chat.click("new_chat").text
    assert chat[f"open_{conversation}"].label == "Sums"
    assert "42" in chat.click(f"open_{conversation}").text
    chat.click(f"delete_{conversation}")
    assert list(engine.runs()) == []


def test_an_answer_is_asked_again_side_by_side_and_saved_as_a_case(chat, model, engine, shop):
    chat.ask("What is 6 times 7?").until("42")
    run = latest(engine)
    model.uses("calcul_tool", expression="6 * 7")
    model.answers("It is forty-two.")
    chat.improve(run, "again").click(f"again_{run.id}").until("It is forty-two.")
    assert (latest(engine).strategy, latest(engine).live) == ("guided", False)
    chat.improve(run, "case").click(f"save_case_{run.id}")
    assert [case.number for case in theme_cases(shop)] == [42]


def test_a_route_is_corrected(chat, model, engine):
    model.answers("No.")
    chat.ask(OPEN_QUESTION).until("2 model calls")
    run = latest(engine)
    chat.improve(run, "route").set(f"right_plan_{run.id}", "rag").click(f"correct_{run.id}")
    assert engine.detect_tool_and_plan(OPEN_QUESTION).plan == "rag"


def test_a_run_becomes_a_plan_only_once_its_draft_is_accepted(chat, model, engine, shop):
    model.says("answer = shipping(3) # €")
    chat.ask("Shipping fee of a parcel of 3 kilos").until("1 model call")
    run = latest(engine)
    chat.improve(run, "plan").set(f"plan_name_{run.id}", "fee")
    assert "tool: shipping" in chat[f"code_learn_{run.id}"].value and not shop.find("plans/fee.yaml")
    chat.click(f"save_plan_{run.id}")
    assert ChatEngine(shop).ask("Shipping fee of a parcel of 8 kilos").value == 20


def test_web_search_is_off_until_switched_on(chat, shop):
    assert "leaves this machine" in chat["web_search"].label and not chat["web_search"].value
    chat.set("web_search", True)
    assert shop.config.web_search.enabled


def test_with_no_model_a_question_says_what_is_missing(visit, shop):
    chat = visit("chat", theme="shop").ask(OPEN_QUESTION)
    assert "Ollama" in chat.until(lambda: chat.app.error).app.error[0].value


def test_a_plan_learned_under_a_taken_name_is_told_so(chat, model, engine):
    model.says("answer = shipping(3) # €")
    chat.ask("Shipping fee of a parcel of 3 kilos").until("1 model call")
    run = latest(engine)
    chat.improve(run, "plan").set(f"plan_name_{run.id}", "tva")
    assert "A plan is already named 'tva'" in chat.click(f"save_plan_{run.id}").text


def test_a_case_that_is_there_is_updated_and_keeps_what_still_holds(chat, engine, shop):
    old = "{id: six, category: sums, question: 'What is 6 times 7?', number: 41, excludes: sorry, plan: calcul}"
    shop.save("cases.yaml", f"cases:\n  - {old}\n")
    chat.ask("What is 6 times 7?").until("42")
    run = latest(engine)
    assert "already has a case" in chat.improve(run, "case").text
    assert "'n/a' is no number" in chat.set(f"expects_number_{run.id}", "n/a").click(f"save_case_{run.id}").text
    assert "Case updated" in chat.set(f"expects_number_{run.id}", "42").click(f"save_case_{run.id}").text
    (case,) = theme_cases(shop)
    assert (case.id, case.category) == ("six", "sums")
    assert case.expectations == {"number": 42, "excludes": ["sorry"], "plan": "calcul"}


def test_a_conversation_is_exported_with_its_sources_and_deleted_with_its_trials(engine, model):
    model.says("The frame warranty lasts 7 years.")
    run, other = engine.ask("How long does the frame warranty last?", "a"), engine.ask("2+2", "b")
    conversations = Conversations(engine.store, "shop")
    assert f"- warranty.md · Warranty · {run.sources[0].date}" in conversations.export("a")
    engine.ask("2+3", "a")
    engine.ask("2+3", live=False)
    kept = [engine.replay(other.id).id, engine.ask("2+3", "lab-1-a", live=False).id, other.id]
    engine.replay(engine.ask("2+4", "a").id)
    conversations.delete("a")
    assert {one.id for one in engine.runs()} == set(kept)


def test_a_replay_goes_with_its_own_conversation_when_two_asked_the_same(engine):
    gone, kept = engine.ask("2+2", "a"), engine.ask("2+2", "b")
    engine.replay(engine.replay(gone.id).id)
    replay = engine.replay(kept.id)
    Conversations(engine.store, "shop").delete("a")
    assert [one.id for one in engine.runs()] == [replay.id, kept.id]


def test_the_picker_limits_the_next_questions(chat, engine, visit):
    (picker,) = chat.app.sidebar.multiselect
    picker.set_value(["documents/"])
    chat.ask("2+2").until("Limited to")
    assert latest(engine).asked.within == ["documents/"]
    assert visit("chat", **chat.app.query_params).app.sidebar.multiselect[0].value == ["documents/"]
