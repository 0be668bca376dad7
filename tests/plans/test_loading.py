import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from aiguillage import ChatEngine
from aiguillage.errors import EditConflict, PlanError
from aiguillage.plans.format import Plan, parse_plan
from aiguillage.theme.strict_yaml import parse_yaml

ROOT = Path(__file__).parents[2]
MANUAL = dict(re.findall(r"```yaml\n# plans/(\w+)\.yaml\n(.*?)```", (ROOT / "docs/plans.md").read_text("utf-8"), re.S))
PRICE = MANUAL["prix_ttc"]


def calling(other):
    return f"description: d\nkind: direct\nsteps: [{{id: inner, plan: {other}}}]"


def test_every_plan_of_the_manual_is_sound(engine_with):
    library = engine_with(**MANUAL).plans
    assert library.problems == {}
    assert len(MANUAL) >= 5
    assert set(MANUAL) <= set(library.plans)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("patterns:", "paterns:", "line 5: unknown key 'paterns'. Did you mean 'patterns'?"),
        ("kind: direct", "kind: direkt", "line 2: kind cannot be 'direkt'. Did you mean 'direct'?"),
        ("tool: tva_tool", "tool: tva_tol", "line 9: no tool is named 'tva_tol'. Did you mean 'tva_tool'?"),
        ("{amount:", "{amont:", "line 9: tva_tool has no argument 'amont'. Did you mean 'amount'?"),
        ('amount: "{ligne.prix_ht}"', "rate: 5", "line 9: tva_tool needs 'amount'"),
        ("{taxe.total}", "{tax.total}", "line 11: {tax.total}: 'tax' is no slot or earlier step. Did you mean 'taxe'?"),
        ("{ligne.prix_ht}", "{taxe.total}", "line 9: {taxe.total}: 'taxe' is no slot or earlier step"),
        ("l') {article}", "l') {articel}", "line 6: no slot is named 'articel'. Did you mean 'article'?"),
        ("[quel est]", "[quel est", "line 6: the pattern"),
        ("l') {article}", "l') vélo", "line 6: this pattern does not read {article}"),
        ("catalogue.nom", "catalogue.non", "'nom'"),
        ("{taxe.total}", "{taxe.__class__}", "reads no attribute"),
        ("{taxe.total}", "{taxe.total * 2}", "holds no code"),
        ("{taxe.total}", "{taxe.total.hex()}", "holds no code"),
        ("{taxe.total}", "{taxe.total!r}", "holds no code"),
        ("id: taxe", "id: ligne", "line 9: 'ligne' already names"),
        ('tool: tva_tool, with: {amount: "{ligne.prix_ht}"}', "prompt: Guess", "Use 'kind: tool'"),
        ('"{ligne.prix_ht}"', "{ligne.prix_ht}", "line 9: put {ligne.prix_ht} in quotes"),
        ("kind: direct", "kind: direct\nformat: 2", "Upgrade Aiguillage"),
        ("kind: direct", "kind: direct\nformat: table", "answer_format"),
    ],
)
def test_a_fault_names_its_place_and_disables_only_its_plan(engine_with, right, wrong, said):
    engine = engine_with(prix=PRICE.replace(right, wrong))
    assert list(engine.plans.problems) == ["prix"]
    assert engine.plans.problems["prix"].startswith("plans/prix.yaml")
    assert said in engine.plans.problems["prix"]
    assert "prix" not in engine.plans.plans
    assert engine.ask("2+2").value == 4


def test_cycles_are_refused_with_the_plans_that_lead_into_them(engine_with):
    agent = "description: d\nkind: react\nas_tool: true\ntools: [agent]"
    plans = {"a": calling("b"), "b": calling("a"), "c": calling("a"), "own": calling("own"), "agent": agent}
    problems = engine_with(**plans, fine=calling("thanks")).plans.problems
    assert set(problems) == set(plans)
    assert "a → b → a" in problems["a"]
    assert all("cycle" in problem for problem in problems.values())


def test_a_plan_whose_tool_is_off_is_inactive_and_not_faulty(engine_with):
    outer = "description: d\nkind: direct\nsteps: [{id: inner, plan: prix, with: {article: casque}}]"
    engine = engine_with({"theme.yaml": "tools: {tva_tool: {enabled: false}}"}, prix=PRICE, outer=outer)
    assert engine.plans.problems == {}
    assert {"prix", "outer", "tva"} <= set(engine.plans.inactive)
    assert engine.detect_tool_and_plan("Prix TTC du vélo Aubrac ?").plan != "prix"


def test_neither_checking_nor_a_sum_starts_what_they_do_not_need(engine_with, tmp_path):
    ran, started = tmp_path / "ran", tmp_path / "started"
    files = {
        "theme.yaml": yaml.dump({"mcp": {"stock": {"command": ["python", "-c", f"open({str(started)!r}, 'w')"]}}}),
        "tools.py": f"open({str(ran)!r}, 'w').close()\nclass ThemeToolKit: ...",
    }
    engine = engine_with(files, remote="description: d\nkind: tool\nsteps: [{id: level, tool: stock_level}]")
    assert engine.ask("2+2").value == 4
    assert not ran.exists()
    assert "remote" in engine.plans.plans
    assert not started.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_saved_on_windows_gives_the_same_answer(engine_with, encoding):
    engine = engine_with({"plans/prix.yml": PRICE.replace("\n", "\r\n").encode(encoding)})
    assert engine.ask("Prix TTC du vélo Aubrac ?").answer == "vélo Aubrac : 1\u202f548 € TTC."


def test_saving_checks_first_and_never_overwrites_another_edit(engine_with):
    engine = engine_with(prix=PRICE)
    with pytest.raises(PlanError, match="tva_tool"):
        engine.plans.save("prix", PRICE.replace("tva_tool", "vat_tool"))
    with pytest.raises(PlanError, match="cannot be named"):
        engine.plans.save("../prix", PRICE)
    with pytest.raises(EditConflict):
        engine.plans.save("prix", PRICE + "as_tool: true\n", expected="what another tab had read")
    assert engine.theme.read("plans/prix.yaml") == PRICE


def test_yaml_that_unfolds_without_end_is_refused():
    levels = "".join(f"  k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    for data in ("data: &loop [*loop]", f"data:\n  k0: &a0 x\n{levels}", "data: " + "[" * 50_000 + "]" * 50_000):
        with pytest.raises(PlanError, match=r"too large|nesting"):
            parse_plan("deep", f"description: d\nkind: react\n{data}")


SOUND = [*MANUAL.values(), *(path.read_text("utf-8") for path in sorted(ROOT.glob("themes/general/plans/*.yaml")))]
WORDS = [*Plan.model_fields, "id", "tool", "plan", "with", "when", "for_each", "schema", "fr", "en", "type", "from"]
TEXT = st.sampled_from(WORDS) | st.text("ab.{}[]()|<>;:?*\\'@ 0\n", max_size=12) | st.text(max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT | st.integers(), inner, max_size=3),
    max_leaves=6,
)


@st.composite
def with_text_damaged(draw):
    text = draw(st.sampled_from(SOUND))
    start = draw(st.integers(0, len(text)))
    noise = draw(TEXT | st.sampled_from(["!!python/none", "&a ", "*a", "\t", "? ", "<<: ", "---\n", "!!set", "\0"]))
    return text[:start] + noise + text[start + draw(st.integers(0, 20)) :]


@st.composite
def with_one_value_replaced(draw):
    node = data = parse_yaml(draw(st.sampled_from(SOUND)), "sound")
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and draw(st.integers(0, 4))):
            node[key] = draw(VALUES)
            return yaml.safe_dump(data, allow_unicode=True)
        node = node[key]


def test_any_text_gives_a_plan_or_one_of_our_errors(engine_with):
    library = engine_with().plans

    @seed(20261225)
    @settings(max_examples=300, deadline=None, database=None)
    @given(st.text() | with_text_damaged() | with_one_value_replaced())
    def check(text):
        try:
            assert library.check("tried", text).name == "tried"
        except PlanError as error:
            assert str(error).startswith("plans/tried.yaml")

    check()


def test_the_smallest_plan_is_routed_to(make_theme):
    smallest = "description: Advice.\nkind: react\nexamples: [Which bike suits a daily commute?]"
    route = ChatEngine(make_theme({"plans/advice.yaml": smallest})).detect_tool_and_plan(
        "Which bike suits a daily commute?"
    )
    assert (route.kind, route.plan) == ("react", "advice")


def test_a_plan_pasted_with_its_code_fence_is_read_and_its_lines_still_count():
    assert parse_plan("p", "```yaml\ndescription: Greets.\nkind: react\n```\n").description == "Greets."
    with pytest.raises(PlanError, match="line 3: kind"):
        parse_plan("p", "```yaml\ndescription: Greets.\nkind: rect\n```\n")
