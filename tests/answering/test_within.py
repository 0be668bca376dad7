"""A question that is limited to some files, by its asker or by naming one."""

import pytest

from aiguillage import AiguillageError, ChatEngine

FILES = {
    "theme.yaml": "retrieval: {embedder: none}",
    "documents/kelso/access.md": "# Gate\n\nThe gate code is 4471.",
    "documents/perth/access.md": "# Gate\n\nThe gate code is 9023.",
    "documents/kelso old.md": "# Notes\n\nThe gate code was once 1111. Keys hang in the hall.",
    "documents/Tarifs été.md": "# Prices\n\nA canoe costs 20 euros.",
    "tables/boats.csv": "boat,deposit\nkayak,120\nraft,300\n",
    "tables/sales 2024.csv": "day,amount\n2024-03-01,10\n2024-04-01,20\n",
    "tables/sales 2025.csv": "day,amount\n2025-03-01,100\n2025-04-01,200\n",
}


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(FILES))


@pytest.mark.parametrize(
    ("within", "found"),
    [
        (["kelso/"], {"kelso/access.md"}),
        ("kelso", {"kelso/access.md"}),
        (["documents\\perth\\access.md", "./kelso old.md"], {"perth/access.md", "kelso old.md"}),
        (["tarifs ete.md"], set()),
        (["boats.csv"], set()),
    ],
)
def test_a_search_stays_within(engine, within, found):
    assert {passage.source for passage in engine.search("gate code", within=within)} == found


@pytest.mark.parametrize(
    ("within", "said"),
    [(["kelsoo/"], "no file or folder.*kelso/"), (["access.md"], "Several"), ([3], "must be a list")],
)
def test_a_wrong_path_is_refused(engine, within, said):
    with pytest.raises(AiguillageError, match=said):
        engine.ask("What is the gate code?", within=within)


@pytest.mark.parametrize("strategy", ["routed", "rag"])
def test_the_model_reads_nothing_else_even_in_a_replay(make_theme, model, strategy):
    engine = ChatEngine(make_theme(FILES), strategy=strategy)
    model.says("9023.", "9023.")
    run = engine.ask("What is the gate code?", within=["perth"])
    for each in (run, engine.replay(run.id)):
        assert [source.source for source in each.sources] == ["perth/access.md"]
        assert each.asked.within == ["documents/perth/"]
    assert "4471" not in model.prompt() and "1111" not in model.prompt()


def test_a_file_named_in_the_question_is_the_only_one_read(engine, model):
    model.says("4471.")
    assert engine.ask("What is the gate code in kelso/access.md?").stop == "answered"
    assert "9023" not in model.prompt() and "1111" not in model.prompt()
    assert [each.source for each in engine.search("gate code, says Kelso old.md")] == ["kelso old.md"]
    with pytest.raises(AiguillageError, match="not among"):
        engine.ask("What is the gate code in kelso old.md?", within=["perth"])


def test_a_table_outside_is_not_read_and_a_sum_still_works(engine):
    assert engine.ask("What is the deposit of the kayak?", within=["boats.csv"]).value == 120
    for within in (["kelso"], ["sales 2024.csv"]):
        run = engine.ask("What is the deposit of the kayak?", within=within)
        assert run.stop != "answered" and "120" not in run.answer
    assert engine.ask("2 + 2", within=["kelso"]).value == 4


def test_one_export_of_several_is_totalled_alone(engine):
    assert engine.ask("What is the total amount?", within=["sales 2024.csv"]).value == 30


def test_an_approved_answer_from_elsewhere_is_not_given(engine, model):
    model.says("4471.", "9023.")
    engine.approve(engine.ask("What is the gate code?", within=["kelso"]).id)
    assert "9023" in engine.ask("What is the gate code?", within=["perth"]).answer


def test_this_document_is_the_one_picked(engine):

    run = engine.ask("Summarise this document", within=["perth"])
    assert run.route.slots["sources"] == ["perth/access.md"]


def test_the_agent_gets_no_other_table_or_tool(make_theme, model):
    def weather() -> str:
        """Give the weather."""
        return "sunny"

    engine = ChatEngine(make_theme(FILES), strategy="classic", tools=[weather])
    calls = {"weather": "{}", "table_tool": '{"table": "boats"}', "stats_tool": '{"values": "boats.deposit"}'}
    model.says(
        *(f"Thought: look.\nAction: {name}\nAction Input: {given}" for name, given in calls.items()), "Answer: No."
    )
    run = engine.ask("Is a kayak wise today?", within=["kelso"])
    assert model.prompt().count("is limited to") == 3 and "sunny" not in model.prompt() and "120" not in run.answer
