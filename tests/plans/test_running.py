import pytest

from aiguillage import ChatEngine
from aiguillage.runs.events import AnswerDelta, Notice, Routed, Thought, ToolFinished

TOOLS = '''
    import threading
    from pathlib import Path

    class ThemeToolKit:
        acts = ("order",)
        meeting = threading.Barrier(3, timeout=20)

        def meet(self, word: str) -> dict:
            """Returns only once three calls are under way."""
            self.meeting.wait()
            return {"word": word.upper()}

        def invert(self, number: float) -> float:
            """One over the number."""
            return 1 / number

        def order(self, item: str) -> dict:
            """Place an order."""
            with Path(__file__).with_name("orders.txt").open("a") as orders:
                orders.write(item + ";")
            return {"ordered": item}
    '''


def plan(body, kind="direct", pattern="go", slots="{}"):
    lines = [line.removeprefix("        ") for line in body.splitlines()]
    return "\n".join(["description: A trial.", f"kind: {kind}", f"slots: {slots}", f"patterns: ['{pattern}']", *lines])


def price_by(column, more=""):
    body = f"""
        steps:
          - {{id: ligne, tool: table_tool, with: {{table: catalogue, where: {{{column}: "{{x}}"}}}}}}
          - {{id: taxe, tool: tva_tool, with: {{amount: "{{ligne.prix_ht}}"}}}}
        answer: {{fr: "{{x}} : {{taxe.total}} € TTC."}}
        {more}"""
    return plan(body, pattern="(tarif du|the rate of) {x}", slots="{x: text}")


def tools_offered(request):
    return {name for name in ("calcul_tool", "tva_tool", "stats_tool", "table_tool") if name in str(request["format"])}


def test_steps_use_earlier_results_and_the_value_is_inferred(engine_with):
    engine = engine_with(prix=price_by("nom"))
    run = engine.ask("tarif du vélo Causse")
    assert (run.answer, run.value, run.route.kind) == ("vélo Causse : 648,30 € TTC.", 648.3, "direct")
    assert engine.ask("the rate of vélo Aubrac").answer == "vélo Aubrac : 1,548 € TTC."


@pytest.mark.parametrize(
    ("template", "shown", "value"),
    [
        ("{t.rows.0.prix_ht:.2f}", "1,290.00", 1290),
        ("{t.rows[-1].nom}", "casque", None),
        ("{t.rows.0.prix_ht} and {t.rows.1.prix_ht}", "1,290 and 540.25", None),
        ("{t.rows.*.prix_ht}", "1,290; 540.25; 49", None),
        ("{t.rows.*.categorie:bullets}", "- route\n- ville\n- accessoire", None),
        ("{t.rows.0.annee}", "2024", 2024),
        ("{t.rows:count} {{rows}}", "3 {rows}", None),
        ("Off {t.rows.1.remise?}.", "Off.", None),
    ],
)
def test_references(engine_with, template, shown, value):
    body = f'steps: [{{id: t, tool: table_tool, with: {{table: catalogue}}}}]\nanswer: "{template}"'
    run = engine_with(trial=plan(body)).ask("go")
    assert (run.answer, run.value) == (shown, value)


def test_no_row_or_several_never_give_a_number(engine_with):
    twice = "nom,prix_ht\nAubrac,10\nAubrac,20\n"
    engine = engine_with({"tables/catalogue.csv": twice}, prix=price_by("nom"))
    several, none = engine.ask("tarif du Aubrac"), engine.ask("tarif du Zanzibar")
    assert (several.stop, several.value, len(several.displays[0].rows)) == ("needs_input", None, 2)
    assert (none.stop, none.value) == ("not_found", None)


def test_an_empty_cell_is_not_replaced_by_the_tools_default(engine_with):
    body = """
        steps:
          - {id: row, tool: table_tool, with: {table: catalogue, where: {nom: vélo Causse}}}
          - {id: vat, tool: tva_tool, with: {amount: 100, rate: "{row.remise}"}}
        answer: "{vat.total}"
        """
    run = engine_with(trial=plan(body)).ask("go")
    assert run.stop == "error"
    assert "{row.remise} has no value" in run.answer


def test_a_column_is_found_under_a_spreadsheets_heading(engine_with):
    engine = engine_with({"tables/catalogue.csv": "Nom;Prix HT (€)\nAubrac;1 290,00\n"}, prix=price_by("nom"))
    assert engine.ask("tarif du Aubrac").value == 1548


def test_on_error_hands_the_question_to_the_agent(engine_with, model):
    model.answers("Je ne le trouve pas.")
    run = engine_with(prix=price_by("nom", "on_error: react")).ask("tarif du Zanzibar")
    assert [event.route.kind for event in run.of_type(Routed)] == ["direct", "react"]
    assert run.answer == "Je ne le trouve pas."


def test_on_error_with_no_model_gives_the_plans_own_outcome(engine_with):
    assert engine_with(prix=price_by("nom", "on_error: react")).ask("tarif du Zanzibar").stop == "not_found"


def test_numbers_reach_an_expression_with_their_sign_and_no_grouping(engine_with):
    body = 'steps: [{id: r, tool: calcul_tool, with: {expression: "{x}^2"}}]\nanswer: "{r.value}"'
    engine = engine_with(trial=plan(body, pattern="trial of {x}", slots="{x: number}"))
    assert engine.ask("trial of -1,200").value == 1_440_000


def test_choices_stand_for_values_and_conditions_skip_steps(engine_with):
    body = """
        steps:
          - {id: vat, when: "{rate}", tool: tva_tool, with: {amount: 100, rate: "{rate}"}}
        answer:
          - {when: "{vat}", en: "{vat.total}"}
          - {en: No VAT.}
        """
    slots = "{rate: {type: choice, values: {reduced: 5.5, exempt: 0}, default: reduced}}"
    engine = engine_with(trial=plan(body, pattern="trial [{rate}]", slots=slots))
    assert engine.ask("trial").value == engine.ask("trial reduced").value == 105.5
    run = engine.ask("trial exempt")
    assert (run.answer, run.of_type(ToolFinished)) == ("No VAT.", [])


def test_model_steps_around_a_step_mapped_side_by_side(engine_with, model):
    body = """
        steps:
          - {id: words, prompt: 'Three words for {question}, as {"list": []}', schema: {type: object}, model: other}
          - {id: met, for_each: "{words.list}", tool: meet, with: {word: "{item}"}}
          - {id: reply, prompt: "Sum up {met.*.word} in {language}."}
        """
    model.models.append("other:latest")
    model.says({"list": ["a", "b", "c"]}, "All is well.")
    run = engine_with({"tools.py": TOOLS}, trial=plan(body, "tool")).ask("go")
    assert run.answer == "".join(delta.text for delta in run.of_type(AnswerDelta)) == "All is well."
    assert 'Three words for go, as {"list": []}' in model.prompt(0)
    assert 'Sum up ["A", "B", "C"] in English.' in model.prompt(1)
    assert [request["model"].split(":")[0] for request in model.requests] == ["other", "scripted"]


def test_items_that_may_fail_are_left_out_unless_all_do(engine_with):
    body = """
        steps: [{id: r, for_each: "{xs}", may_fail: true, tool: invert, with: {number: "{item}"}}]
        answer: "{r.*.value}"
        """
    engine = engine_with({"tools.py": TOOLS}, trial=plan(body, pattern="invert {xs}", slots="{xs: numbers}"))
    run = engine.ask("invert 2; 0; 4")
    assert (run.answer, len(run.of_type(Notice))) == ("0.5, 0.25", 1)
    assert engine.ask("invert 0; 0").stop == "error"


def test_a_models_words_in_a_template_are_checked(engine_with, model):
    model.says("It costs 777 euros.")
    run = engine_with(trial=plan('steps: [{id: m, prompt: Say}]\nanswer: "Well: {m.text}"', "tool")).ask("go")
    assert run.answer.startswith("Well: It costs 777")
    assert "777" in " ".join(run.unverified)
    assert [delta.text for delta in run.of_type(AnswerDelta)] == [run.answer]


FILLED = """
    description: Deposit on a rental.
    kind: tool
    slots: {price: {type: number, description: the price}}
    examples: [What deposit is due on a rental of 400 euros?]
    steps: [{id: r, tool: calcul_tool, with: {expression: "{price} * 0.3"}}]
    answer: "Deposit: {r.value}"
    """


@pytest.mark.parametrize(("price", "stop", "said"), [(400, "answered", "Deposit: 120"), (150, "needs_input", "price")])
def test_the_model_fills_a_slot_but_only_with_a_number_that_was_said(engine_with, model, price, stop, said):
    model.says({"price": price})
    run = engine_with(deposit=FILLED).ask("What deposit is due on a rental of 400 euros?")
    assert (run.route.kind, run.stop, run.value) == ("tool", stop, None)
    assert said in run.answer


def test_with_no_template_the_model_words_the_results(engine_with, model):
    model.says("The helmet costs 49.")
    body = "steps: [{id: t, tool: table_tool, with: {table: catalogue}}]\nprompt: Be kind.\nanswer_format: table"
    run = engine_with(trial=plan(body, "tool")).ask("go")
    assert (run.answer, run.unverified, len(run.displays[0].rows)) == ("The helmet costs 49.", [], 3)
    assert "Be kind." in model.prompt()


def test_a_direct_table_needs_no_template(engine_with):
    body = "steps: [{id: t, tool: table_tool, with: {table: catalogue, columns: [nom, prix_ht], limit: 1}}]"
    run = engine_with(trial=plan(f"{body}\nanswer_format: table")).ask("go")
    assert run.answer == "| Nom | Prix HT |\n| --- | --- |\n| vélo Aubrac | 1,290 |"


@pytest.mark.parametrize(("most", "data"), [(500, {"due": 120}), (100, None)])
def test_an_object_is_validated(engine_with, most, data):
    body = f"""
        steps: [{{id: vat, tool: tva_tool, with: {{amount: 100}}}}]
        answer_format: object
        answer_schema: {{type: object, properties: {{due: {{type: number, maximum: {most}}}}}}}
        data: {{due: "{{vat.total}}"}}
        """
    run = engine_with(trial=plan(body)).ask("go")
    assert (run.data, run.stop) == (data, "answered" if data else "error")


def test_a_plan_is_a_step_of_another_and_a_tool_of_the_agent(engine_with, model):
    outer = """
        steps:
          - {id: one, plan: prix, with: {x: casque}}
          - {id: two, tool: calcul_tool, with: {expression: "2 * {one.value}"}}
        answer: "{two.value}"
        """
    engine = engine_with(prix=price_by("nom", "as_tool: true"), outer=plan(outer))
    assert engine.ask("go").value == 117.6
    assert engine.call_tool("prix", x="casque")["value"] == 58.8
    model.uses("prix", x="casque")
    model.answers("58.80")
    run = ChatEngine(engine.theme, strategy="guided").ask("Is the casque within my means?")
    assert [call.tool for call in run.of_type(ToolFinished)] == ["table_tool", "tva_tool", "prix"]


ORDER = plan(
    'steps: [{id: done, for_each: "{items}", tool: order, with: {item: "{item}"}}]\nanswer: "{done.*.ordered}"',
    pattern="never {items}",
    slots="{items: text}",
)


def test_approval_holds_inside_a_nested_mapped_step_and_each_call_runs_once(engine_with):
    outer = plan("steps: [{id: inner, plan: ordering, with: {items: [a, b]}}]")
    engine = engine_with({"tools.py": TOOLS}, ordering=ORDER, outer=outer)
    run = engine.resume(engine.ask("go").id)
    assert (run.stop, run.pending.arguments) == ("needs_approval", {"item": "b"})
    assert engine.resume(run.id).answer == "a, b"
    assert engine.theme.read("orders.txt") == "a;b;"


@pytest.mark.parametrize(("approve", "stop"), [(True, "error"), (False, "cancelled")])
def test_the_agent_never_takes_over_after_an_action_or_a_refusal(engine_with, model, approve, stop):
    body = """
        steps:
          - {id: done, tool: order, with: {item: a}}
          - {id: broken, tool: invert, with: {number: 0}}
        answer: Done.
        on_error: react
        """
    engine = engine_with({"tools.py": TOOLS}, trial=plan(body))
    run = engine.resume(engine.ask("go").id, approve=approve)
    assert (run.stop, model.requests) == (stop, [])


def test_a_resumed_run_stays_on_the_track_it_changed_to(engine_with, model):
    engine = engine_with({"tools.py": TOOLS}, prix=price_by("nom", "on_error: react"))
    model.uses("order", item="Zanzibar")
    model.uses("order", item="tarif")
    model.answers("Commandé.")
    run = engine.resume(engine.resume(engine.ask("tarif du Zanzibar").id).id)
    assert (run.answer, len(run.of_type(Routed))) == ("Commandé.", 2)


def test_a_react_plan_steers_the_loop_and_leaves_its_head_alone(engine_with, model):
    body = "tools: [tva_tool]\nprompt: Mind {x}.\nthought: VAT comes first.\nanswer_format: table"
    engine = engine_with(trial=plan(body, "react", "advise on {x}", "{x: text}"))
    model.answers("Fine.")
    model.answers("Fine.")
    run = engine.ask("advise on Paris")
    engine.ask("Who wrote Candide?")
    assert run.of_type(Thought)[0].text == "VAT comes first."
    assert tools_offered(model.requests[0]) == {"tva_tool"}
    assert "Mind Paris." in model.prompt(0)
    assert "Markdown table" in model.prompt(1)
    assert model.requests[0]["messages"][0] == model.requests[2]["messages"][0]


def test_an_unread_calculation_reaches_the_agent_with_few_tools(engine_with, model):
    model.answers("I cannot say.")
    run = engine_with().ask("Six people split a bill of 186 dollars. How much does each pay?")
    assert (run.route.kind, run.route.plan) == ("react", "calcul")
    assert tools_offered(model.requests[0]) == {"calcul_tool", "table_tool"}
