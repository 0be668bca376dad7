import pytest

from aiguillage.answering.decide import decide
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, ToolFinished
from aiguillage.tracks.doubts import examined

LEASE = Passage(
    source="bail.md", text="Mme Kerbrat a signé le 3 mars 2021. Le loyer est de 1 250,50 €. Ouvert le jeudi."
)
OTHER = Passage(source="autre.md", text="Le parking compte 40 places.")


def check(answer, *results, question="Et alors ?", language="fr"):
    events = [ToolFinished(call_id="1", tool="t", arguments={}, result=result) for result in results]
    context = RunContext(question, language, events=events)
    return decide(context, [examined(context, Candidate(answer, by_model=True))])


def found(*passages):
    return {"passages": [passage.model_dump() for passage in passages]}


@pytest.mark.parametrize(
    ("answer", "language", "unverified"),
    [
        ("Le loyer est de 1250,5 euros.", "fr", []),
        ("The rent is €1,250.50, signed on March 3, 2021 by Kerbrat.", "en", []),
        ("It opens on Thursday.", "en", []),
        ("It opens on Friday.", "en", ["Friday"]),
        ("Le loyer est de 1 350 €.", "fr", ["1 350"]),
        ("Le bail a été signé le 3 avril 2021.", "fr", ["3 avril 2021"]),
        ("Le bail a été signé par Jean Dupont.", "fr", ["Jean Dupont"]),
        ("Dupont.", "fr", ["Dupont"]),
        ("1. Payez un loyer.\n2. Signez.", "fr", []),
    ],
)
def test_what_no_cited_passage_holds_is_unverified(answer, language, unverified):
    assert check(answer, found(LEASE), language=language).unverified == unverified


@pytest.mark.parametrize(("answer", "unverified"), [("About 33.33.", []), ("About 33.", []), ("About 33.4.", ["33.4"])])
def test_a_result_may_be_rounded(answer, unverified):
    assert check(answer, {"value": 33.33333}, language="en").unverified == unverified


def test_only_the_supporting_passage_is_cited_with_its_sentence():
    (source,) = check("Le loyer est de 1 250,50 €.", found(OTHER, LEASE)).sources
    assert (source.source, source.support) == ("bail.md", "Le loyer est de 1 250,50 €.")


def test_an_answer_from_the_models_own_knowledge_says_so():
    ending = check("It was painted by Leonardo in 1503.", question="Who painted it?", language="en")
    assert ending.from_model_knowledge and set(ending.unverified) == {"Leonardo", "1503"}


@pytest.mark.parametrize("answer", ["Les documents ne précisent pas ce point.", "I don't know."])
def test_an_admission_is_not_found_and_shows_the_closest_passages(answer):
    ending = check(answer, found(LEASE))
    assert (ending.stop, ending.sources, ending.closest) == ("not_found", [], [LEASE])


@pytest.mark.parametrize(
    "answer",
    [
        "Qui a signé le bail ?",
        "Elle a signé le bail.",
        "",
        "…",
        "le loyer et " * 20,
        "Paul Roy.",
        "Mme Kerbrat, pour 980 €.",
    ],
)
def test_an_echo_a_loop_or_an_invention_is_never_the_answer(answer):
    ending = check(answer, found(LEASE), question="Qui a signé le bail ?")
    assert ending.stop == "not_found" and not any(word in ending.answer for word in ("bail", "loyer", "Roy", "980"))


def test_the_words_of_a_yes_or_no_question_may_answer_it():
    assert check("Il est ouvert le jeudi.", found(LEASE), question="Est-il ouvert le jeudi ?").stop == "answered"
