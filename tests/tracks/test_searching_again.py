"""When the first search is weak, the model rewords the question, and the best search is read."""

import pytest

from aiguillage import ChatEngine
from aiguillage.runs.events import ModelCalled, ToolFinished
from aiguillage.tracks.documents import searching

SUBJECTS = ("parking", "laundry", "heating", "garden", "lift", "bicycle", "mail")
HOUSE = {
    "theme.yaml": "retrieval: {embedder: none}",
    "documents/waste.md": "# Waste\n\nBulky furniture is stored in the former drying room.",
    **{f"documents/{it}.md": f"# {it}\n\nThe old {it} rules go on the notice board." for it in SUBJECTS},
}
SOFA = "where does an old sofa go?"
FORMAL = "Français : dépôt des encombrants\nEnglish: storage of bulky furniture"


@pytest.fixture(autouse=True)
def weak_first_search(monkeypatch):
    """Without the reranker, scores are on another scale."""
    monkeypatch.setattr(searching, "_GOOD_MATCH", 100)


def test_the_passages_of_the_better_wording_are_read_for_the_question_as_asked(make_theme, model):
    model.says(FORMAL, "In the former drying room.")
    run = ChatEngine(make_theme(HOUSE)).ask(SOFA)
    assert (run.answer, run.sources[0].source) == ("In the former drying room.", "waste.md")
    assert [call.arguments["query"] for call in run.of_type(ToolFinished)] == ["storage of bulky furniture"]
    assert f"Question: {SOFA}" in model.prompt(1)
    assert model.requests[0]["messages"][:9] == model.requests[1]["messages"][:9]


@pytest.mark.parametrize("reply", ["", "Français : zzz\nEnglish: qqq"])
def test_a_useless_wording_leaves_the_first_search(make_theme, model, reply):
    model.says(reply, "NOT FOUND")
    run = ChatEngine(make_theme(HOUSE)).ask(SOFA)
    assert (run.stop, [call.arguments["query"] for call in run.of_type(ToolFinished)]) == ("not_found", [SOFA])


def test_a_good_first_search_costs_no_rewording(make_theme, model, monkeypatch):
    monkeypatch.setattr(searching, "_GOOD_MATCH", 0)
    model.says("In the former drying room.")
    run = ChatEngine(make_theme(HOUSE)).ask("Where is bulky furniture stored?")
    assert [call.purpose for call in run.of_type(ModelCalled)] == ["document_answer", "answer_check"]


def test_a_wording_stays_within_the_files_chosen(make_theme, model):
    model.says(FORMAL, "NOT FOUND")
    ChatEngine(make_theme(HOUSE)).ask(SOFA, within=["garden.md"])
    assert "drying room" not in model.prompt(1)


def test_a_wording_that_drops_a_name_still_reads_the_document_meant(make_theme, model):
    leases = {
        f"documents/leases/{name}.md": f"# Lease: {name}\n\nTenant: {name}.\n\n## Rent\n\n{said}"
        for name, said in {
            "Aldous": "The monthly rent is 700 euros, and that monthly rent is due on the first.",
            "Brook": "The monthly rent is 910 euros.",
            "Carver": "The monthly rent is 820 euros.",
        }.items()
    }
    model.says("Français : loyer mensuel\nEnglish: monthly rent", "910 euros.")
    ChatEngine(make_theme(HOUSE | leases)).ask("what does Brook cough up for his lease?")
    best_passage = model.prompt(1).rpartition("\n\n[")[2]
    assert "910" in best_passage
