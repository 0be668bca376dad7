"""Questions that join a live reading, a document's figure, a row and a tool."""

import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from tools.local_web import LocalWeb, Reply

from aiguillage import AiguillageError, Case, ChatEngine, reach_in_cases
from aiguillage.lab.reach import reach_in_runs
from aiguillage.runs.events import ModelCalled, ToolStarted

HANDBOOK = """
    # Tanks

    The north tank holds 5,000 litres. The south tank holds 2,500 litres.

    # Generator

    The generator draws from the south tank and burns 45 litres an hour.

    # Supplier

    The supplier's yard is 38 km away.

    # Crane

    The crane must not be used when the wind exceeds 40 km/h.
    """
TOOLS = '''
    class ThemeToolKit:
        acts = ("order_fuel",)

        def delivery_fee(self, km: float) -> dict:
            """Delivery fee for a distance."""
            return {"km": km, "fee": 20 + 1.5 * km}

        def order_fuel(self, litres: float) -> str:
            """Order fuel for a tank."""
            return f"Ordered {litres:g} litres."

        def staff_on_site(self) -> int:
            """How many staff are on site."""
            return 17
    '''
FILL, FILLING = "Litres needed to fill the north tank?", 'now = tank_level("north")\nanswer = 5000 - now # litres'


@pytest.fixture
def web():
    replies = {"/north": 3200, "/south": 900, "/price": 1.4, "/wind": {"speed": 52, "gust": 66}}
    with closing(LocalWeb()) as server:
        server.values = replies
        server.gives(lambda request: {"data": replies[request.path]} if request.path in replies else Reply(status=404))
        yield server


@pytest.fixture
def depot(make_theme, web):
    def make(tools=TOOLS, files=None, **settings):
        tank = {"params": {"tank": {"type": "string", "enum": ["north", "south"]}}, "url": web.url + "/{tank}"}
        services = {
            "tank_level": {"description": "Current fuel level of a tank.", "keep": "data", "unit": "L", **tank},
            "fuel_price": {"description": "Today's diesel price per litre.", "keep": "data", "url": f"{web.url}/price"},
            "wind": {"description": "Wind speed on site.", "keep": "data", "url": f"{web.url}/wind"},
        }
        own = {"theme.yaml": yaml.dump({"services": services, **settings}), "tools.py": tools}
        return ChatEngine(make_theme({"documents/handbook.md": HANDBOOK, **own, **(files or {})}))

    return make


def called(run):
    return [(call.tool, *call.arguments.values()) for call in run.of_type(ToolStarted) if call.tool != "rag_search"]


def test_a_reading_is_fetched_once_and_each_figure_has_its_source(depot, model, web):
    model.says(FILLING)
    run = depot().ask(FILL)
    assert (run.value, run.route.kind, run.confidence) == (1800, "react", 1)
    assert run.answer.startswith("1,800 litres\n\nCalculation: 5,000 - 3,200 = 1,800") and "fetched 20" in run.answer
    assert 'tank_level("north") = 3200 L' in model.prompt()
    assert [request.path for request in web.requests].count("/north") == 1 and "/south" not in str(web.requests)
    capacity, level = run.inputs
    assert (capacity.source, capacity.text) == ("handbook.md", "The north tank holds 5,000 litres.")
    assert level.source.startswith('tank_level("north") · fetched') and run.sources[0].source == "handbook.md"


@pytest.mark.parametrize(
    "question", ["Generator hours on the fuel currently in its tank?", "Combien d'heures de fuel dans la cuve sud ?"]
)
def test_an_argument_is_settled_by_a_sentence_or_across_languages(depot, model, question):
    model.says("answer = 900 / 1")
    depot().ask(question)
    assert 'tank_level("south") = 900' in model.prompt() and '"north") =' not in model.prompt().rpartition("Now:")[2]


def test_a_named_row_is_fetched(depot, model):
    model.says("answer = 600 * fuel_price() # €")
    trucks = {"tables/trucks.csv": "truck,tank_litres\nVolvo FH,600\nScania R450,400\n"}
    run = depot(files=trucks).ask("What does it cost to fill the Volvo FH at today's diesel price?")
    assert run.value == 840 and (run.inputs[0].source, run.inputs[0].text) == ("trucks", "Volvo FH | tank_litres")
    assert "Scania" not in model.prompt()


def test_a_tool_is_fetched_ahead_only_if_it_is_declared_to_only_read(depot, model):
    model.says(*["answer = staff_on_site()"] * 2)
    depot().ask("How many staff are on site?")
    assert "staff_on_site() = 17" not in model.prompt()
    run = depot(TOOLS.replace("acts =", 'reads = "staff_on_site"\n        acts =')).ask("How many staff are on site?")
    assert "staff_on_site() = 17" in model.prompt() and run.answer == "staff_on_site() gives 17"


def test_only_the_call_on_which_samples_agree_runs_if_the_tool_may_act(depot, model):
    model.samples("answer = delivery_fee(38 * 2)", *["km = 38\nanswer = delivery_fee(km) # €"] * 7)
    run = depot().ask("Delivery fee from the supplier's yard?")
    assert run.value == 77 and [call for call in called(run) if call[0] == "delivery_fee"] == [("delivery_fee", 38)]


def test_a_tool_that_acts_runs_once_after_agreement_and_approval(depot, model):
    model.samples("answer = order_fuel(5000)", *['answer = order_fuel(5000 - tank_level("north"))'] * 7)
    model.says("I ordered 1,800 litres.")
    engine = depot()
    run = engine.ask("Order the fuel needed to fill the north tank")
    assert (run.stop, run.pending.arguments) == ("needs_approval", {"litres": 1800})
    run = engine.resume(run.id, approve=True)
    assert run.answer.startswith("I ordered 1,800 litres.") and called(run).count(("order_fuel", 1800)) == 1
    assert called(run).count(("tank_level", "north")) == 1


def test_samples_that_differ_on_an_action_run_none(depot, model):
    model.samples("answer = order_fuel(5000)", "answer = order_fuel(2500)")
    model.says(*["NOT FOUND"] * 3)
    run = depot().ask("Order the fuel needed to fill the north tank")
    assert run.pending is None and "order_fuel" not in str(called(run))


@pytest.mark.parametrize(("speed", "said"), [(52, "No.\n\nCalculation: 52 > 40"), (12, "Yes.\n\nCalculation: 12 ≤ 40")])
def test_code_gives_the_yes_or_the_no(depot, model, web, speed, said):
    web.values["/wind"]["speed"] = speed
    model.says("answer = wind().speed <= 40")
    assert depot().ask("Can we use the crane in this wind?").answer.startswith(said)


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("answer = 1800", "1800 is given nowhere"),
        ('answer = 5000 - tank_level("east")', "north"),
        ('answer = __import__("os").getpid()', "not allowed"),
        ("answer = [open(name) for name in 'ab']", "not allowed"),
        ('answer = 5000 / (tank_level("north") - 3200)', "Division by zero"),
    ],
)
def test_a_fault_goes_back_for_another_turn(depot, model, first, told):
    model.says(first, FILLING)
    assert depot().ask(FILL).value == 1800
    assert told in model.requests[-1]["messages"][-1]["content"]


def test_a_reading_is_not_compared_with_itself(depot, model):
    model.says("answer = wind().speed <= 52 + 40", "answer = wind().speed <= 40")
    assert depot().ask("Can we use the crane in this wind?").answer.startswith("No.")


def test_comparisons_of_different_figures_do_not_make_one_verdict(depot, model):
    model.samples(*(f"answer = wind().{part} > {limit}" for part in ("speed", "gust") for limit in (40, 45)))
    assert depot().ask("Is there too much wind for the crane with its 45 m jib?").stop != "answered"


@pytest.mark.parametrize("truck", ["Kestrel", "the night shift's truck"])
def test_a_row_settles_a_free_argument_in_either_language(depot, model, truck):
    tools = '''
        class ThemeToolKit:
            reads = ("fuel_aboard",)

            def fuel_aboard(self, truck: str) -> int:
                """Litres of fuel now in a truck."""
                return {"Kestrel": 110, "Heron": 20}[truck]
        '''
    files = {
        "tables/flotte.csv": "camion;reservoir_l\nKestrel;300\nHeron;250\n",
        "documents/shifts.md": "# Shifts\n\nThe truck of the night shift is Kestrel.",
    }
    model.says('answer = 300 - fuel_aboard("Kestrel")')
    assert depot(tools, files).ask(f"How many more litres of fuel fit in {truck} now?").value == 190
    assert 'fuel_aboard("Kestrel") = 110' in model.requests[-1]["messages"][-1]["content"]


TRUCKS = {
    "tables/trucks.csv": "truck,tank_litres\nKestrel,300\nHeron,250\n",
    "documents/rounds.md": "# Rounds\n\nHeron burns 31 litres a round. Kestrel burns 24 litres a round.",
}
ROUND = "What does a round of Kestrel cost at today's diesel price?"


def test_a_sentence_on_another_row_is_not_shown(depot, model):
    model.says("answer = 24 * fuel_price() # €")
    assert depot(files=TRUCKS).ask(ROUND).value == 33.6 and "Heron" not in model.prompt()


def test_a_column_is_found_whatever_it_is_asked_of(depot, model):
    model.says('answer = truck("Kestrel").tank_litres * fuel_price() # €')
    assert depot(files=TRUCKS).ask("What does it cost to fill Kestrel at today's diesel price?").value == 420


def test_arguments_may_be_written_like_the_tools_signature(depot, model):
    model.says("answer = delivery_fee(km: 38) # €")
    assert depot().ask("Delivery fee from the supplier's yard?").value == 77


def test_the_unit_is_the_one_that_most_samples_give(depot, model):
    model.samples(*(f"answer = 300 * fuel_price() # {unit}" for unit in ("€", "litres", "€", "€")))
    assert depot().ask("What do 300 litres cost at today's diesel price?").answer.startswith("420 €")


def test_a_relative_clause_leaves_a_question_closed(depot, model):
    model.says("answer = wind().speed <= 40")
    assert depot().ask("On peut utiliser la crane avec le wind qu'il y a ?").answer.startswith("Non.")


def test_the_examples_fit_beside_a_dozen_tools_and_most_stay_beside_more(depot, model):
    def examples_shown(count):
        gauge = (
            '\n        def gauge_{}(self, room: str) -> int:\n            """Humidity now in a room of one store."""'
        )
        model.says(FILLING)
        assert depot(TOOLS + "".join(map(gauge.format, range(count)))).ask(FILL).value == 1800
        return sum(message["role"] == "assistant" for message in model.requests[-1]["messages"])

    assert examples_shown(0) == examples_shown(6) > examples_shown(45) > 5


def test_a_result_that_must_be_read_goes_back_too(depot, model):
    model.says('found = rag_search("generator burns")\nanswer = found', 'answer = tank_level("north") / 45')
    run = depot().ask(FILL)
    assert round(run.value, 2) == 71.11 and len(model.requests) == 2


def test_a_raw_reading_does_not_pass_for_a_computed_answer(depot, model):
    model.says('answer = tank_level("north") # litres')
    model.confirms_with(0.1)
    model.says("Answer: NOT FOUND")
    run = depot().ask(FILL)
    assert (run.stop, run.value) == ("not_found", None)


def test_samples_that_split_are_put_to_the_user(depot, model):
    model.samples(FILLING, 'answer = 2500 - tank_level("south")')
    run = depot().ask(FILL)
    assert run.stop == "needs_input" and {choice.value for choice in run.choices} == {1800, 1600}


def test_a_question_for_the_documents_calls_no_tool(depot, model, web):
    model.says("Answer: The north tank holds 5,000 litres.")
    run = depot().ask("How much does the north tank hold?")
    assert (run.route.plan, run.answer, web.requests) == ("rag", "The north tank holds 5,000 litres.", [])


def test_lines_that_copy_a_passages_figure_spare_a_reading(depot, model):
    model.says("answer = 5000 # litres")
    run = depot().ask("How much does the north tank hold?")
    assert (run.answer, run.value) == ("5,000 litres", None)
    assert [call.purpose for call in run.of_type(ModelCalled)] == ["tool_choice", "lines", "answer_check"]
    assert run.sources[0].support == "The north tank holds 5,000 litres."


@pytest.mark.parametrize("doubt", ["they differ", "the check says no", "the theme has instructions"])
def test_lines_that_need_no_tool_else_hand_the_question_to_the_documents(depot, model, doubt):
    model.samples("answer = 2500" if doubt == "they differ" else "answer = 5000", *["answer = 5000"] * 3)
    if doubt == "the check says no":
        model.confirms_with(0.1)
    model.says("Answer: The north tank holds 5,000 litres.")
    settings = {"instructions": "Be polite."} if "instructions" in doubt else {}
    run = depot(**settings).ask("How much does the north tank hold?")
    assert (run.route.plan, run.answer) == ("rag", "The north tank holds 5,000 litres.")


def test_the_agent_is_tried_before_not_found(depot, model):
    model.says("Answer: NOT FOUND", "answer = delivery_fee(38)")
    assert depot().ask("What is the delivery fee from the supplier's yard?").value == 77


def test_a_calculation_on_the_documents_gives_way_to_one_on_a_reading(depot, model):
    model.says("Hours: 2500 / 45 = 55.56\nAnswer: 55.56 hours.", 'answer = tank_level("south") / 45')
    assert depot().ask("Generator hours on the fuel currently in its tank?").value == 20


def test_an_mcp_tool_is_weighed_by_meaning(make_theme, model):
    server = {"command": [sys.executable, str(Path(__file__).parents[1] / "tools/stock_server.py")]}
    files = {"documents/bells.md": "A box holds 6 bells."}
    engine = ChatEngine(
        make_theme({"theme.yaml": yaml.dump({"mcp": {"shop": server | {"approval": "allow"}}}), **files})
    )
    model.says('answer = shop_level("bell") / 6 # boxes')
    assert engine.ask("How many boxes of bells are in stock?", live=False).value == 7


def test_a_run_becomes_a_plan_that_follows_its_sources_with_no_call(depot, model, web):
    model.says(FILLING)
    engine = depot()
    engine.learn_plan(engine.ask(FILL).id, "fill")
    web.values["/north"], handbook = 1000, engine.theme.folder / "documents/handbook.md"
    handbook.write_text(handbook.read_text().replace("5,000", "6,000"))
    run = engine.ask(FILL)
    assert (run.value, run.route.kind, run.cost.model_calls) == (5000, "direct", 0)
    assert run.answer.startswith("5,000 litres") and "fetched" in run.answer
    assert engine.detect_tool_and_plan(FILL.replace("north", "south")).kind != "direct"
    handbook.write_text("The north tank is gone.")
    with pytest.raises(AiguillageError, match="no longer say"):
        engine.call_tool("rag_figure", query=FILL, sentence="The north tank holds ___ litres.")


def test_a_comparison_becomes_a_plan_too(depot, model, web):
    model.says("answer = wind().speed <= 40")
    engine, question = depot(), "Can we use the crane in this wind?"
    engine.learn_plan(engine.ask(question).id, "crane")
    for speed, said in [(40, "Yes."), (41, "No.")]:
        web.values["/wind"]["speed"] = speed
        assert engine.ask(question).answer.startswith(said)


def test_a_plan_takes_other_numbers_where_no_document_is_read(depot, model):
    model.says("answer = 300 * fuel_price()")
    engine = depot()
    engine.learn_plan(engine.ask("What do 300 litres cost at today's diesel price?").id, "cost")
    assert engine.ask("What do 50 litres cost at today's diesel price?").value == 70


def test_a_figure_of_the_header_may_be_used(depot, model):
    engine = depot()
    engine.update_prompts({"react_header": engine.get_prompts()["react_header"] + "\nLeave 250 litres free."})
    model.says('answer = 5000 - 250 - tank_level("north")')
    assert engine.ask(FILL).value == 1550 and "Leave 250 litres free." in model.prompt()


@pytest.mark.parametrize(("worded", "is_kept"), [("Sir, 1,800 litres.", True), ("Sir, 3,200 litres.", False)])
def test_instructions_have_the_model_word_a_result_but_not_change_it(depot, model, worded, is_kept):
    model.says(FILLING, worded)
    run = depot(instructions="Begin with Sir.").ask(FILL)
    assert run.answer.startswith(worded if is_kept else "1,800 litres") and "Begin with Sir." in model.prompt()


@pytest.mark.parametrize("strategy", ["rag", "guided", "classic", "native"])
def test_instructions_end_every_request_for_an_answer(make_theme, model, strategy):
    theme = make_theme({"theme.yaml": "instructions: Begin with Sir.", "documents/handbook.md": HANDBOOK})
    model.keeps_answering("Answer: Sir, it is 38 km away.")
    ChatEngine(theme, strategy=strategy).ask("How far is the supplier's yard?")
    assert "Begin with Sir. Answer in English." in model.requests[-1]["messages"][-1]["content"]


def test_the_questions_that_meet_a_prompt_are_counted(depot, model):
    engine = depot()
    cases = [Case(question=text, number=1) for text in ("What is 2 + 2?", "How much does the north tank hold?")]
    assert reach_in_cases("reading_header", engine, cases) == (1, 2, 0)
    assert reach_in_cases("react_header", engine, cases) == (0, 2, 1)
    model.says(FILLING)
    runs = [engine.ask(FILL), engine.ask("What is 2 + 2?")]
    assert reach_in_runs("react_header", runs)[:2] == (1, 2) and not reach_in_runs("classic_header", runs).reached


def test_the_list_of_tools_has_what_the_theme_can_use(depot):
    said = depot().ask("What tools do you have?").answer
    assert "rag_search" in said and "table_tool" not in said and "tank. *(with your approval)*" in said
