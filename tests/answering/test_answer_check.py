import pytest

from aiguillage.agents.answer_check import checked
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Passage, ToolFinished

LEASE = Passage(
    source="bail.md", text="Mme Kerbrat a signé le 3 mars 2021. Le loyer est de 1 250,50 €. Ouvert le jeudi."
)
OTHER = Passage(source="autre.md", text="Le parking compte 40 places.")


def check(answer, *results, question="Et alors ?", language="fr"):
    events = [ToolFinished(call_id="1", tool="t", arguments={}, result=result) for result in results]
    return checked(RunContext(question, language, events=events), Answer(answer, by_model=True))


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
def test_an_admission_is_not_found_and_cites_nothing(answer):
    ending = check(answer, found(LEASE))
    assert (ending.stop, ending.sources) == ("not_found", [])
