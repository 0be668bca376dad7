import pytest
from scripted_model import Reply

from aiguillage import ChatEngine
from aiguillage.runs.events import Notice

POLICY = """# Travel policy

Effective from 1 June {year}.

## Hotels

A night is paid up to {night} euros. Breakfast is included in that sum. Book through the office.

## Mileage

{first}. Private cars are paid at 45 cents a mile.
{second}. Parking is refunded on a receipt.

{closing}
"""
OFFICE = {
    "theme.yaml": "retrieval: {embedder: none}",
    "documents/CR_conseil_v2.md": "# Conseil\n\nSéance du 19 novembre 2026.\n\nLe budget de 86 400 € est voté.",
    "documents/pv.md": "# Procès-verbal\n\nSéance du 3 décembre 2026.\n\nLe ravalement est reporté.",
    "documents/old.md": POLICY.format(year=2021, night=90, first=1, second=2, closing="Fines are refunded."),
    "documents/new.md": POLICY.format(year=2025, night=110, first=3, second=4, closing="Cyclists get a voucher."),
}
LONG = "# Guide\n\n" + "".join(
    f"## Chapter {n}\n\n" + f"Gate {n} opens at dawn and is checked by the keeper. " * 45 + "\n\n" for n in range(1, 4)
)


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(OFFICE))


@pytest.mark.parametrize(
    ("question", "sources"),
    [
        ("Résume le compte rendu de novembre", ["CR_conseil_v2.md"]),
        ("Bonjour, peux-tu me faire un résumé du PV de décembre 2026 stp ?", ["pv.md"]),
        ("Summarise the latest minutes in three lines.", ["pv.md"]),
        ("What are the key points of the 2021 policy?", ["old.md"]),
        ("sum up new.md", ["new.md"]),
        ("What changed between the two versions of the policy?", ["old.md", "new.md"]),
        ("Qu'est-ce qui a changé entre la politique de 2025 et celle de 2021 ?", ["old.md", "new.md"]),
        ("Compare the 2021 and the 2025 travel policy", ["old.md", "new.md"]),
        ("Résume les règles sur les chiens", None),
        ("What is the difference between a hotel and a private car?", None),
        ("Compare the hotel rate and the mileage rate in the policy", None),
        ("What is it about?", None),
    ],
)
def test_a_request_names_documents_or_is_left_to_the_other_tracks(engine, question, sources):
    route = engine.detect_tool_and_plan(question)
    assert (route.slots["sources"] if route.stage == "whole document" else None) == sources


@pytest.mark.parametrize("reply", ["1", "le premier", "celui de novembre", "CR_conseil_v2.md"])
def test_it_asks_when_several_fit_and_takes_out_what_the_text_does_not_say(engine, model, reply):
    asking = engine.ask("Résume le compte rendu", conversation="c")
    assert (asking.stop, asking.cost.model_calls, "2. Procès-verbal (pv.md, 2026-12-03)" in asking.answer) == (
        "needs_input",
        0,
        True,
    )
    model.says("Le budget de 86 400 € est voté. Il augmente de 12 %.")
    run = engine.ask(reply, conversation="c")
    assert (run.stop, "86 400 € est voté." in run.answer, "12 %" in run.answer) == ("answered", True, False)
    assert [source.source for source in run.sources] == ["CR_conseil_v2.md"]


def test_another_months_minutes_are_not_passed_off_as_those_asked_for(engine):
    assert engine.ask("Résume le compte rendu de mars").stop == "needs_input"


def test_the_model_sees_only_the_diff_and_cannot_reverse_it(engine, model):
    model.says("A night goes from 110 euros to 90 euros. A night goes from 90 euros to 110 euros.")
    run = engine.ask("What changed between the two versions of the policy?")
    assert ("from 90 euros to 110" in run.answer, "from 110 euros" in run.answer) == (True, False)
    assert run.answer.partition("Word for word:\n\n")[2].splitlines()[1:4] == [
        "- [Hotels] Before: A night is paid up to 90 euros. → After: A night is paid up to 110 euros.",
        "- [Mileage] Removed: Fines are refunded.",
        "- [Mileage] Added: Cyclists get a voucher.",
    ]
    assert not any(unchanged in model.prompt() for unchanged in ("Breakfast", "45 cents"))


def test_the_diff_needs_no_model(engine):
    run = engine.ask("Compare old.md and new.md")
    assert (run.stop, "After: A night is paid up to 110 euros." in run.answer) == ("answered", True)


def test_a_long_document_states_its_cost_then_is_read_whole(make_theme, model):
    settings = "retrieval: {embedder: none}\nlimits: {tokens: 10}"
    engine = ChatEngine(make_theme({"documents/guide.md": LONG, "theme.yaml": settings}))
    asking = engine.ask("Summarise the guide", conversation="c")
    assert (asking.stop, "3 model calls" in asking.answer, model.requests) == ("needs_input", True, [])
    model.says("Gate 1 opens at dawn.", "Gate 2 too.", "So does gate 3.")
    run = engine.ask("yes", conversation="c")
    assert (run.stop, run.answer.endswith("**Chapter 3**\nSo does gate 3.")) == ("answered", True)
    assert sum(model.prompt(call).count("opens at dawn") for call in range(3)) == 135
    assert run.of_type(Notice)[-1].text == "Part 3 of 3 · Chapter 3"


def test_stop_keeps_the_parts_that_are_done(make_theme, model):
    engine = ChatEngine(make_theme({"documents/guide.md": LONG, "theme.yaml": "retrieval: {embedder: none}"}))
    model.says(
        "Gate 1 opens at dawn.", lambda _: engine.cancel(next(iter(engine.runs())).id) or Reply("x" * 900, delay=0.05)
    )
    run = engine.ask("Summarise the guide")
    assert (run.stop, "Gate 1 opens" in run.answer, run.answer.endswith("1 of 3.")) == ("cancelled", True, True)
    assert "3 model calls" in run.of_type(Notice)[0].text
