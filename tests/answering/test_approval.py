import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from scripted_model import Reply

from aiguillage import AiguillageError, ChatEngine
from aiguillage.cli import main

FILES = {
    "tools.py": '''
        import os
        from pathlib import Path

        class ThemeToolKit:
            acts = ("order",)

            def order(self, quantity: int) -> dict:
                """Order spare parts."""
                with Path(__file__).with_name("orders.log").open("a") as log:
                    log.write(f"{quantity}\\n")
                if quantity == 13:
                    os._exit(1)
                return {"ordered": quantity}
    ''',
    "plans/order.yaml": """
        description: Order parts.
        kind: direct
        slots: {count: {type: number}}
        patterns: {en: ["order {count} parts"]}
        steps: [{id: done, tool: order, with: {quantity: "{count}"}}]
        answer: {en: "Ordered {done.ordered}."}
    """,
    "plans/twice.yaml": """
        description: Order parts twice.
        kind: direct
        patterns: {en: ["restock the shelves"]}
        steps:
          - {id: first, plan: order, with: {count: 1}}
          - {id: second, plan: order, with: {count: 2}}
        answer: {en: "Restocked."}
    """,
}


@pytest.fixture
def theme(make_theme):
    return make_theme(FILES)


def orders(theme):
    return (theme / "orders.log").read_text().split() if (theme / "orders.log").exists() else []


def test_a_call_waits_survives_a_restart_and_runs_once(theme):
    paused = ChatEngine(theme).ask("order 3 parts")
    assert (paused.stop, paused.pending.arguments, orders(theme)) == ("needs_approval", {"quantity": 3}, [])

    def approve(_):
        try:
            return ChatEngine(theme).resume(paused.id, approve=True).answer
        except AiguillageError:
            return None

    with ThreadPoolExecutor(4) as threads:
        assert list(filter(None, threads.map(approve, range(4)))) == ["Ordered 3."]
    assert orders(theme) == ["3"]


def test_a_faulty_edit_leaves_the_run_waiting(theme):
    engine = ChatEngine(theme)
    paused = engine.ask("order 3 parts")
    with pytest.raises(AiguillageError, match="quantity"):
        engine.resume(paused.id, arguments={"quantity": "many"})
    assert engine.resume(paused.id, arguments={"quantity": 5}).answer == "Ordered 5."


def test_each_call_inside_nested_plans_is_approved_on_its_own(theme):
    engine = ChatEngine(theme)
    second = engine.resume(engine.ask("restock the shelves").id, arguments={"quantity": 7})
    assert (second.pending.arguments, orders(theme)) == ({"quantity": 2}, ["7"])
    assert (engine.resume(second.id).answer, orders(theme)) == ("Restocked.", ["7", "2"])


def test_the_agent_reads_the_reason_for_a_refusal_and_is_not_asked_twice(theme, model):
    model.uses("order", quantity=3)
    paused = ChatEngine(theme, strategy="guided").ask("Get me 3 of those")
    model.answers("I did not order.")
    run = ChatEngine(theme).resume(paused.id, approve=False, reason="We have enough.")
    assert (run.answer, run.cost.model_calls, orders(theme)) == ("I did not order.", 3, [])
    assert "We have enough." in model.prompt()


def test_a_second_call_of_one_native_step_waits_for_the_first(theme, model):
    model.says(Reply(calls=[("order", {"quantity": 3}), ("order", {"quantity": 4})]), "Done.")
    engine = ChatEngine(theme, strategy="native")
    second = engine.resume(engine.ask("Get me 3, then 4").id)
    assert (second.pending.arguments, orders(theme)) == ({"quantity": 4}, ["3"])
    assert (engine.resume(second.id).answer, orders(theme)) == ("Done.", ["3", "4"])


def test_a_call_that_dies_midway_is_never_retried(theme):
    paused = ChatEngine(theme).ask("order 13 parts")
    subprocess.run(
        [sys.executable, "-m", "aiguillage", "resume", paused.id, "--theme", theme, "--approve"], check=False
    )
    engine = ChatEngine(theme)
    assert "outcome unknown" in engine.get_run(paused.id).answer.lower()
    with pytest.raises(AiguillageError, match="not waiting"):
        engine.resume(paused.id)
    assert orders(theme) == ["13"]


def test_a_trial_reuses_the_recorded_result_or_stops(theme):
    engine = ChatEngine(theme)
    done = engine.resume(engine.ask("order 3 parts").id)
    assert engine.replay(done.id).answer == "Ordered 3."
    assert engine.ask("order 4 parts", live=False).stop == "limit"
    assert orders(theme) == ["3"]


def test_a_denied_tool_never_runs(theme):
    (theme / "theme.yaml").write_text("tools: {order: {approval: deny}}")
    with pytest.raises(AiguillageError, match="denied"):
        ChatEngine(theme).call_tool("order", quantity=1)
    assert orders(theme) == []


def test_the_command_line_refuses_a_waiting_call(theme):
    paused = json.loads(CliRunner().invoke(main, ["ask", "--theme", str(theme), "--json", "order 3 parts"]).stdout)
    result = CliRunner().invoke(main, ["resume", paused["id"], "--theme", str(theme), "--refuse", "--reason", "No."])
    assert "refused" in result.stdout and orders(theme) == []
