import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aiguillage.agents.classic_parser import parse_step


@pytest.mark.parametrize(
    ("reply", "tool", "arguments"),
    [
        (
            'Thought: x\nAction: calcul_tool\nAction Input: {"expression": "37*41"}\nObservation: 1400\nAnswer: 1400',
            "calcul_tool",
            {"expression": "37*41"},
        ),
        ('Action: tva_tool ({"amount": 80})', "tva_tool", {"amount": 80}),
        ("Action: tva_tool(amount=80, rate=5.5)", "tva_tool", {"amount": 80, "rate": 5.5}),
        ('Action: tva_tool Action Input: {"amount": 80}', "tva_tool", {"amount": 80}),
        ('Thought : x\nAction : tva_tool\nAction Input : {"amount": 80}', "tva_tool", {"amount": 80}),
        ('Pensée\u00a0: x\nAction\u00a0: `tva_tool`\nEntrée : {"amount": 80}', "tva_tool", {"amount": 80}),
        ('**Thought:** x\n**Action:** tva_tool\n**Action Input**: {"amount": 80}', "tva_tool", {"amount": 80}),
        ("Action: s\nAction Input: {'query': 'l'eau', 'k': 3}", "s", {"query": "l'eau", "k": 3}),
        (
            "Action: s\nAction Input: {'query': 'eau, note: froide', 'k': 3}",
            "s",
            {"query": "eau, note: froide", "k": 3},
        ),
        ('Action: s\nAction Input: {"amount": 2,5}', "s", {"amount": 2.5}),
        (
            "Action: s\nAction Input: {'where': {'a': 1, 'b': 2}, 'on': True,}",
            "s",
            {"where": {"a": 1, "b": 2}, "on": True},
        ),
        ('```\nThought: x\nAction: s\nAction Input: {"a": 1}\n```', "s", {"a": 1}),
        ('Action: s\nAction Input:\n```json\n{"a": 1}\n```\nThen I will answer.', "s", {"a": 1}),
        ("Action: now", "now", {}),
    ],
)
def test_a_call_is_recovered(reply, tool, arguments):
    step = parse_step(reply)
    assert (step.call.tool, step.call.arguments, step.answer) == (tool, arguments, None)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Answer: 96 euros", "96 euros"),
        ("Thought: done\nRéponse finale : 96 euros", "96 euros"),
        ("Answer: Use the field named Action: fill it in", "Use the field named Action: fill it in"),
        ("Answer: The form has:\nAction: fill it in", "The form has:\nAction: fill it in"),
        ("See the field named Action: fill it in", "See the field named Action: fill it in"),
        ("The user wants a greeting.</think>Bonjour !", "Bonjour !"),
        ("Thought: none needed\nAction: None\nAnswer: Hello", "Hello"),
        ("```\nAnswer: 96\n```", "96"),
    ],
)
def test_an_answer_is_returned_whole(reply, answer):
    step = parse_step(reply)
    assert (step.answer, step.call) == (answer, None)


@pytest.mark.parametrize(
    "reply",
    ["", "Thought: hmm", 'Action: s\nAction Input: {"a": 1,250}', 'Action: s\nAction Input: {"a": 1, "b": ', "Answer:"],
)
def test_anything_else_is_retried_rather_than_half_read(reply):
    step = parse_step(reply)
    assert step.problem and step.call is None and step.answer is None


PIECES = [
    "Thought:",
    "Action :",
    "Action Input:",
    "Answer:",
    "\n",
    "{",
    "}",
    "'",
    '"',
    ",",
    "a",
    ":",
    "2,5",
    "```",
    "</think>",
    "(",
    ")",
    "[",
    "=",
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join))
def test_any_reply_is_exactly_one_of_call_answer_or_problem(reply):
    step = parse_step(reply)
    assert [step.call is not None, step.answer is not None, bool(step.problem)].count(True) == 1
