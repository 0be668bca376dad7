"""One passage names who is meant, and another tells of them."""

import pytest

from aiguillage import ChatEngine
from aiguillage.runs.events import ModelCalled
from aiguillage.tracks.documents import searching

SUBJECTS = ("laundry", "heating", "garden", "bicycle", "mail", "cellar")
HOUSE = {
    "theme.yaml": "retrieval: {embedder: none}",
    "documents/lift.md": "The lift of the Linden building is serviced each month by Otterburn Engineering.",
    "documents/stairs.md": "The stairs beside the lift of the Linden building are cleaned and serviced on Mondays.",
    "documents/firms.md": "Otterburn Engineering has its workshop in Alnwick.",
    **{f"documents/{it}.md": f"The {it} rules go on the notice board." for it in SUBJECTS},
}
QUESTION = "In which town is the company by which the lift of the Linden building is serviced?"
HALF_WAY = "Asked: the town of Otterburn Engineering.\nAnswer: NOT FOUND"
FOUND = "Asked: the town of Otterburn Engineering.\nAnswer: In Alnwick."


@pytest.fixture
def engine(make_theme, monkeypatch):
    monkeypatch.setattr(searching, "_GOOD_MATCH", -100)
    return ChatEngine(make_theme(HOUSE))


def calls(run, purpose):
    return [call.messages[-1].content for call in run.of_type(ModelCalled) if call.purpose == purpose]


def test_a_name_that_the_reading_came_upon_is_searched_for(engine, model):
    model.says(HALF_WAY, FOUND)
    run = engine.ask(QUESTION)
    first, second = calls(run, "document_answer")
    assert "Alnwick" not in first and "Alnwick" in second and "each month" in second
    assert (run.answer, [it.source for it in run.sources]) == ("In Alnwick.", ["firms.md", "lift.md"])
    assert "each month" in calls(run, "answer_check")[0], "the check sees what ties the firm to the lift"


def test_the_second_reading_has_to_pass_the_check(engine, model):
    model.says(HALF_WAY, FOUND)
    model.confirms_with(0.2)
    assert engine.ask(QUESTION).stop == "not_found"


def test_it_is_no_second_chance_for_the_first_passages(engine, model):
    model.says(HALF_WAY, "Asked: the company.\nAnswer: It is serviced each month.")
    run = engine.ask(QUESTION)
    assert (run.stop, len(calls(run, "document_answer"))) == ("not_found", 2)


@pytest.mark.parametrize("reply", ["Asked: the town.\nAnswer: NOT FOUND", HALF_WAY.replace("Otterburn", "Zenith")])
def test_with_no_name_from_the_passage_there_is_one_reading(engine, model, reply):
    model.says(reply)
    assert len(calls(engine.ask(QUESTION), "document_answer")) == 1


def test_it_stays_within_the_files_chosen(engine, model):
    model.says(HALF_WAY)
    run = engine.ask(QUESTION, within=["lift.md", "stairs.md"])
    assert run.stop == "not_found" and "Alnwick" not in run.model_dump_json()


def test_a_year_agrees_with_a_date_of_that_year(make_theme, model):
    engine = ChatEngine(make_theme({"documents/roof.md": "The roof was rebuilt on 8 June 1951."}))
    model.samples(*("On 8 June 1951.", "In 1951.") * 4)
    assert "1951" in engine.ask("When was the roof rebuilt?").answer
