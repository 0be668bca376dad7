"""Gives an approved answer. Only a doubt on the question costs a model call, of one word."""

from contextlib import suppress

from aiguillage.assistant import Assistant
from aiguillage.errors import ModelError
from aiguillage.language.text import language_of
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, Route
from aiguillage.theme.approved import Entry
from aiguillage.tracks.documents.reader import Reader

STAGE = "approved"
_CONFIRMED = 0.885


def is_approved(route: Route) -> bool:
    return "approved_for" in route.slots


def is_confirmed(assistant: Assistant, context: RunContext, route: Route) -> bool:
    """Whether the model is sure that the passage gives the approved answer to this question too."""
    sources = [Passage(**passage) for passage in route.slots["sources"]]
    with suppress(ModelError):
        odds = Reader.of(assistant, context).odds_of_yes(
            route.query or context.question, route.slots["answer"], sources
        )
        return odds >= _CONFIRMED
    return False


def approved_answer(context: RunContext, route: Route) -> Candidate:
    """Gives the answer in the owner's own words: a small model's translation would be no approved answer."""
    text, note = route.slots["answer"], context.say("Approved answer.")
    if route.kind != "direct":
        note = context.say("Approved answer to a like question.")
    if language_of(text) not in (None, context.language):
        text, note = context.say("The approved answer is in French: “{answer}”", answer=text), ""
    sources = [Passage(**passage) for passage in route.slots["sources"]]
    return Candidate(text, value=route.slots["value"], sources=sources, note=note)


def naming(entry: Entry) -> dict[str, str]:
    """Gives the slots by which a route names the approval that it follows."""
    return {"approved_for": entry.question} | ({"read_as": entry.read_as} if entry.read_as else {})
