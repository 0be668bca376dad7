"""Reads passages several times over, and gives what the readings state, with how many agree on each thing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.assistant import Assistant
from aiguillage.models.reply_text import split_reading, without_echo
from aiguillage.models.unfinished import as_unfinished
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Passage, Sample
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tracks.documents.agreement import grouped
from aiguillage.tracks.documents.calculation import calculated, left_aside, rallied, unused_quantities
from aiguillage.tracks.documents.conflicts import with_conflicts
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.documents.second_passage import linking_passages
from aiguillage.tracks.doubts import examined
from aiguillage.tracks.long_answers import is_long

SAMPLES = 8
# Where samples are drawn in turn, so many that all agree are enough.
ENOUGH = 3
_LEAST_ODDS, _MOST = 0.7, 0.75
# The words that the prompt asks for, in the language that it was asked to answer in too.
_NOT_FOUND = re.compile(r"NOT FOUND|^\W*(?i:not found|non trouvée?)\W*$|NON TROUV")


def read_passages(
    assistant: Assistant, context: RunContext, passages: Sequence[Passage], question: str, instructions: str = ""
) -> list[Candidate]:
    if not passages:
        return [Candidate("", by_model=True, doubts=[Doubt("absent")])]
    if passages[0].procedure:
        title = f"{passages[0].heading}\n\n" if passages[0].heading else ""
        return [Candidate(title + passages[0].text, sources=passages[:1])]
    candidates = readings(assistant, context, passages, question, instructions)
    return verified(assistant, context, candidates, passages, question)


def verified(
    assistant: Assistant, context: RunContext, candidates: list[Candidate], passages: Sequence[Passage], question: str
) -> list[Candidate]:
    """Adds the doubts that only the likeliest are worth looking for, and the sentences that say otherwise."""
    best, *others = candidates
    linking = [] if best.doubts or best.calculation else linking_passages(best, passages, question, context.language)
    best, explained = _checked(assistant, context, best, question, linking), assistant.wording.explained(question)
    best, *others = with_conflicts([best, *others], passages, explained, context.language)
    return [replace(best, sources=[*best.sources, *linking]), *others]


def _checked(
    assistant: Assistant, context: RunContext, best: Candidate, question: str, linking: Sequence[Passage]
) -> Candidate:
    """Doubts an answer that its sentence alone does not give: samples can all take one that is beside the point."""
    if best.doubts or best.stop != "answered" or best.confidence < 0.5:
        return best
    if best.calculation:
        return best if best.confidence >= _MOST else replace(best, doubts=left_aside(best, question, context.language))
    if is_long(best.text):
        return best
    # What ties two passages is seldom in one sentence of each.
    shown = [it.model_copy(update={"support": ""}) for it in (*best.sources, *linking)] if linking else best.sources
    is_confirmed = Reader.of(assistant, context).odds_of_yes(question, best.text, shown) >= _LEAST_ODDS
    return best if is_confirmed else replace(best, doubts=[Doubt("uncertain")])


def readings(
    assistant: Assistant, context: RunContext, passages: Sequence[Passage], question: str, instructions: str = ""
) -> list[Candidate]:
    """Gives the candidates, the likeliest first. With no passage, the question brings its own figures."""
    explained, language = assistant.wording.explained(question), context.language
    background = [*assistant.wording.background(context.question), instructions]

    def candidate(sample: Sample) -> Candidate:
        reasoning, said = split_reading(sample)
        if _NOT_FOUND.search(said):
            return Candidate("", by_model=True, doubts=[Doubt("absent")])
        read = Candidate(without_echo(said, question), by_model=True, reasoning=reasoning)
        read = calculated(read, explained, passages, assistant.toolbox, context)
        read = examined(context, as_unfinished(context, read) if sample.cut_short and said else read, background)
        return replace(read, doubts=read.doubts or unused_quantities(read, question, language))

    def is_settled(replies: Sequence[str]) -> bool:
        return (
            len(replies) == ENOUGH
            and len(grouped([candidate(Sample(text=it)) for it in replies], question, language)) == 1
        )

    samples = Reader.of(assistant, context).readings(question, passages, instructions, SAMPLES, is_settled)
    candidates = grouped(rallied(list(map(candidate, samples)), question, language), question, language)
    candidates.sort(key=lambda each: bool(each.doubts) and not each.has_doubt("absent"))
    for expression, _ in candidates[0].calculation:
        assistant.toolbox.call(context, CALCULATOR, {"expression": expression})
    return candidates
