"""A sample's arithmetic, done again by the calculator, with where each of its figures came from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from aiguillage.documents.extracts import passages_text, sentences_as_read
from aiguillage.errors import ToolError
from aiguillage.language.dates import YEAR, take_dates
from aiguillage.language.numerals import Mention, find_numbers, json_number
from aiguillage.language.sentences import sentences_of
from aiguillage.language.terms import terms_of, words_of
from aiguillage.language.text import CELL_BREAK, Language
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Input, Passage
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.documents.working import Working, forms_of, given_in

# The unit that follows a quantity, as in "18 m²".
_UNIT = re.compile(r"\s?([^\W\d_][\w²³]*)")
# What comes before the unit of a rate: a word, a slash, or the edge of a cell that holds the unit.
_PER = r"(?:[/|]\s?|\b(?:par|per|a|an|each|le|la|du|de l)[\s'’]|\bl['’])"


def calculated(
    sample: Candidate, question: str, passages: Sequence[Passage], toolbox: Toolbox, context: RunContext
) -> Candidate:
    """Gives the sample with the calculator's figures in place of the model's, and the calculation beneath."""
    # Only the steps of the answer that is given belong in the run.
    aside, language = RunContext(question, context.language, live=False), context.language

    def compute(expression: str) -> Decimal:
        return Decimal(str(toolbox.call(aside, CALCULATOR, {"expression": expression})["value"]))

    working = Working(given_in(question, passages_text(passages)), language, compute)
    try:
        for sentence in sentences_of(sample.reasoning):
            working.follow(sentence)
        text, value = working.conclusion(sample.text)
    except ToolError:  # its figures then trace to nothing
        return sample
    if value is None:
        return replace(sample, text=text)
    operands = {number: shown for shown, number in working.operands}
    inputs = [
        _origin(shown, number, question, passages, sample.reasoning, language) for number, shown in operands.items()
    ]
    return replace(
        sample,
        text=text,
        value=json_number(value),
        note=f"{context.say('Calculation:')} {working.describe()}",
        unverified=working.unsourced,
        calculation=working.steps,
        inputs=[each for each in inputs if each],
    )


def unused_quantities(candidate: Candidate, question: str, language: Language) -> list[Doubt]:
    """Doubts a figure that rests on a rate, and leaves out the question's quantity for that rate."""
    supports = [source.support for source in candidate.sources]
    for quantity in _quantities(question, language) if given_in(candidate.text) else ():
        unit = _UNIT.match(question, quantity.end)
        if unit and _accounted_for(candidate).isdisjoint(quantity.readings):
            rate = rf"{_PER}{re.escape(unit[1].removesuffix('s'))}s?(?!\w)"
            is_given = re.search(rf"\d\D{{0,12}}?{rate}", question)
            is_asked_for = re.search(rate, question) and not is_given
            if is_given or (not is_asked_for and any(re.search(rf"\d.*{rate}|{rate}.*\d", each) for each in supports)):
                return [Doubt("unused_quantity", quantity.text)]
    return []


def rallied(samples: Sequence[Candidate], question: str, language: Language) -> list[Candidate]:
    """Gives a sound calculation the vote of each sample that reaches its result with a step left unwritten."""

    def result(sample: Candidate) -> Decimal | None:
        stated = [Decimal(str(sample.value))] if sample.value is not None else []
        if sample.has_doubt("unused_quantity"):
            stated = stated or [*(given_in(sample.text) - given_in(question))]
            stated = [each * find_numbers(sample.doubts[0].detail, language)[0].value for each in stated]
        return round(stated[0], 2) if len(stated) == 1 else None

    sound = {result(each): each for each in samples if each.value is not None and not each.doubts}
    return [
        sound.get(result(it), it) if it.has_doubt("untraced_figure") or it.has_doubt("unused_quantity") else it
        for it in samples
    ]


def left_aside(candidate: Candidate, question: str, language: Language) -> list[Doubt]:
    """Doubts a calculation that has no use for a quantity of the question, which its sentences do not have either."""
    used = _accounted_for(candidate)
    aside = [it for it in _quantities(question, language) if candidate.calculation and used.isdisjoint(it.readings)]
    return [Doubt("unused_quantity", it.text) for it in aside[:1]]


def _accounted_for(candidate: Candidate) -> set[Decimal]:
    """The figures of its calculation and of its sentences."""
    used = {form for number in given_in(*(step for step, _ in candidate.calculation)) for form in forms_of(number)}
    return used | given_in(*(source.support for source in candidate.sources))


def _quantities(question: str, language: Language) -> list[Mention]:
    dated = " ".join([*(each.text for each in take_dates(question)[0]), *YEAR.findall(question)])
    return [each for each in find_numbers(question, language) if each.value != 1 and each.text not in words_of(dated)]


def _origin(
    shown: str, number: Decimal, question: str, passages: Sequence[Passage], reasoning: str, language: Language
) -> Input | None:
    """Finds the sentence or the cell that holds a figure. None for a constant that converts a unit."""
    places = [(Input(figure=shown, text=question), question)]
    for passage in passages:
        for sentence in sentences_as_read(passage):
            label, *cells = sentence.split(CELL_BREAK)
            for cell in [label, *cells]:
                text = sentence if cell == label else f"{label}{CELL_BREAK}{cell}"
                places.append((Input(figure=shown, text=text, source=passage.source, page=passage.page), cell))
    quoted = set(terms_of(f"{reasoning} {question}", language))
    for wanted in ({number}, forms_of(number)):
        if holding := [place for place, text in places if wanted & given_in(text)]:
            return max(
                holding, key=lambda place: (not place.source, len(quoted.intersection(terms_of(place.text, language))))
            )
    return None
