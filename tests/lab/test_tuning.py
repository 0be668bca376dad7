import pytest

from aiguillage import ChatEngine
from aiguillage.errors import EditConflict
from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.examples import harvested_variants
from aiguillage.lab.tuning import split, tune_prompt
from aiguillage.theme import load_theme
from aiguillage.theme.prompts import Prompts

CASES = [
    Case(question=f"Name colour {letter}", contains="blue", category=str(at % 2))
    for at, letter in enumerate("BCDEFGHJKLMN")
]


@pytest.fixture
def theme(make_theme):
    return load_theme(make_theme())


def behave(model, is_right, writes=""):
    """A model whose answer depends on its prompt. Asked for a better one, it `writes`."""

    def reply(request):
        prompt = "\n".join(message["content"] for message in request["messages"])
        if "<prompt>" in prompt:
            return writes
        return (
            {"thought": "Easy.", "tool": "answer"} if request.get("format") else "blue" if is_right(prompt) else "red"
        )

    model.says(*[reply] * 200)


def tune(theme, *marks, budget=200, **options):
    candidates = {mark: f"{Prompts(theme).get('react_header')}\n{mark}" for mark in marks}
    return tune_prompt(theme, "react_header", CASES, budget=budget, candidates=candidates, strategy="guided", **options)


def test_the_halves_are_disjoint_stable_and_share_each_category():
    first, second = split(CASES)
    assert split(CASES[::-1]) == (first, second) and sorted(first + second, key=CASES.index) == CASES
    assert [case.category for case in first] == [case.category for case in second] == ["0", "1"] * 3


def test_a_loser_is_dropped_early_and_the_winner_is_offered(theme, model):
    behave(model, lambda prompt: "GOOD" in prompt)
    tuning = tune(theme, "GOOD", "BAD")
    assert {tally.variant: tally.n for tally in tuning.choosing} == {"current": 6, "GOOD": 6, "BAD": 2}
    assert [(tally.variant, tally.correct) for tally in tuning.held_out] == [("current", 0), ("GOOD", 6)]
    assert tuning.calls_spent == len(model.requests) and "GOOD" not in Prompts(theme).get("react_header")
    tuning.accept(theme)
    assert Prompts(theme).get("react_header").endswith("GOOD")
    with pytest.raises(EditConflict):
        tuning.accept(theme)


def test_a_leader_that_fails_on_held_out_cases_is_not_offered(theme, model):
    behave(model, lambda prompt: "LUCKY" in prompt and any(case.question in prompt for case in split(CASES)[0]))
    tuning = tune(theme, "LUCKY")
    assert (tuning.verdict, tuning.winner) == ("nothing_better", None) and "Nothing did better" in tuning.summary
    with pytest.raises(LabError, match="nothing to save"):
        tuning.accept(theme)


@pytest.mark.parametrize(("budget", "verdict"), [(3, "inconclusive"), (15, "better")])
def test_the_budget_is_never_exceeded(theme, model, budget, verdict):
    behave(model, lambda prompt: "GOOD" in prompt)
    tuning = tune(theme, "GOOD", budget=budget)
    assert tuning.verdict == verdict and tuning.calls_spent == len(model.requests) <= budget


def test_examples_come_from_well_rated_runs_that_are_not_cases(theme, model):
    engine = ChatEngine(theme, strategy="guided")
    with pytest.raises(LabError, match="no variant"):
        tune(theme, reflect=False)
    for question, good in (("Sum of 2 and 3", True), ("Add 2 to 3", False), ("Total of 2 and 3", True)):
        model.uses("calcul_tool", expression="2 + 3")
        model.answers("It is 5.")
        engine.store.rate(engine.ask(question).id, good)
    cases = [Case(question="total of 2 and 3?", number=5)]
    (text,) = harvested_variants(engine.store, theme.key, "react_header", "{tool_desc}", cases).values()
    assert "Sum of 2 and 3" in text and '"expression": "2 + 3"' in text and "Add" not in text and "Total" not in text


def test_a_model_writes_a_better_prompt_from_the_misses_of_the_first_half_alone(theme, model):
    model.models.append("large:latest")
    behave(model, lambda prompt: "Think of the sky" in prompt, "Sure.\n<prompt>Think of the sky.</prompt>")
    tuning = tune(theme, reflection_model="large", budget=100)
    assert tuning.verdict == "better" and tuning.calls_spent == len(model.requests) <= 100
    assert "Think of the sky." in tuning.texts[tuning.winner] and "{tool_desc}" in tuning.texts[tuning.winner]
    (read,) = (request["messages"][-1]["content"] for request in model.requests if "large" in request["model"])
    assert "lacks 'blue'" in read and not any(case.question in read for case in split(CASES)[1])


@pytest.mark.parametrize("writes", ["<prompt>Try harder.</prompt>", ""])
def test_it_says_so_when_nothing_that_was_written_did_better(theme, model, writes):
    behave(model, lambda prompt: False, writes)
    tuning = tune(theme, budget=60)
    assert (tuning.verdict, tuning.winner) == ("nothing_better", None) and "mending a miss: 0" in tuning.summary


def test_a_stopped_tuning_goes_on_from_where_it_was(theme, model):
    behave(model, lambda prompt: "sky" in prompt, "<prompt>The sky. {tool_desc}</prompt>")
    assert tune(theme, should_stop=lambda: len(model.requests) >= 9).stopped
    tuning = tune(theme)
    assert tuning.verdict == "better" and tuning.calls_spent <= len(model.requests) <= tuning.calls_spent + 2
