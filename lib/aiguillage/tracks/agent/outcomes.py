"""What the samples of a step come to, as candidates: each with its calculation, its sources and its share of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import mode

from aiguillage.language.numerals import format_number, json_number
from aiguillage.language.question_forms import read_form
from aiguillage.language.terms import words_of
from aiguillage.language.words import QUESTION_WORDS
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Input, Passage
from aiguillage.tools.known import stems
from aiguillage.tools.services import date_line
from aiguillage.tracks.agent.facts import TABLE, Figure, Result, Term, values_in
from aiguillage.tracks.agent.lines import Untraced, Waits, Worked, expression_of
from aiguillage.tracks.doubts import has_unheeded_amendment

_SIGN = re.compile(r"\s?(°[CF]?|[%€£$])")
_YES_OR_NO = {"yes": True, "oui": True, "no": False, "non": False}


def figures_of(sample: Worked) -> list[Figure]:
    """Lists all that an answer rests on, down to the arguments of its calls."""

    def under(terms: Iterable[Term]) -> Iterator[Figure]:
        for figure in (figure for term in terms for figure in term.figures):
            yield from under(figure.result.given.values() if figure.result else ())
            yield figure

    return list(under([*sample.verdicts, *filter(None, [sample.answer])]))


def uses_a_tool(sample: Worked) -> bool:
    return any(figure.result and _is_a_tools(figure.result) for figure in figures_of(sample))


def _is_a_tools(result: Result) -> bool:
    return result.call.tool != TABLE and "passages" not in result.data


def figures_compared(sample: Worked) -> frozenset[str]:
    """Gives those that a yes or a no rests on."""
    return frozenset(str(it.value) for it in figures_of(sample) if isinstance(outcome_of(sample), bool))


def is_a_reading(sample: Worked) -> bool:
    """Tells whether the answer is one figure as it was given, with nothing worked out."""
    return bool(sample.answer and sample.answer.lone) and len(figures_of(sample)) == 1


def is_stated(sample: Worked) -> bool:
    """Tells whether the answer is one figure of a passage."""
    return is_a_reading(sample) and isinstance(outcome_of(sample), Decimal) and bool(figures_of(sample)[0].passage)


def outcome_of(sample: Worked) -> Decimal | bool | str | None:
    """None if only the model can put it into words."""
    value = sample.answer.value if sample.answer else None
    if isinstance(value, dict) and len(numbers := [it for _, it in values_in(value)]) == 1:
        value = numbers[0]
    if isinstance(value, str) and sample.verdicts:
        return _YES_OR_NO.get(value.lower().strip(" .!"), value)
    return value if isinstance(value, Decimal | bool) else None


def voted(context: RunContext, samples: Sequence[Worked]) -> list[tuple[Candidate, Worked]]:
    """Gives a candidate for each outcome, the likeliest first, with a sample that reaches it."""
    groups: dict[object, list[tuple[Candidate, Worked]]] = {}
    for sample in samples:
        candidate, outcome = _candidate(context, sample, any(map(uses_a_tool, samples))), outcome_of(sample)
        stated = round(float(outcome), 2 if abs(outcome) >= 1 else 6) if isinstance(outcome, Decimal) else str(outcome)
        key = (candidate.doubts[0].kind, candidate.is_live) if candidate.doubts else stated
        groups.setdefault(key, []).append((candidate, sample))
    best = [(_with_the_usual_unit(group), votes) for group, votes in map(_counted, groups.values())]
    best.sort(key=lambda one: (bool(one[0][0].doubts), -one[1]))
    return [(replace(candidate, agreement=count / len(samples)), sample) for (candidate, sample), count in best]


def _counted(group: list[tuple[Candidate, Worked]]) -> tuple[list[tuple[Candidate, Worked]], float]:
    """Half of the faulty comparisons give the same yes or no, so one on other figures is half a vote."""
    compared = [frozenset() if candidate.doubts else figures_compared(sample) for candidate, sample in group]
    alike = [pair for pair, figures in zip(group, compared, strict=True) if figures == mode(compared)]
    return alike, (len(alike) + len(group)) / 2


def _with_the_usual_unit(group: list[tuple[Candidate, Worked]]) -> tuple[Candidate, Worked]:
    """A unit that the question uses counts double, since it is in the right language."""
    units, asked = Counter(sample.unit for _, sample in group if sample.unit), stems(group[0][1].facts.question)
    return max(group, key=lambda pair: units[pair[1].unit] * (1 + bool(stems(pair[1].unit) & asked)))


def _candidate(context: RunContext, sample: Worked, needs_a_tool: bool) -> Candidate:
    outcome, figures, language = outcome_of(sample), figures_of(sample), context.language
    sources = [it.passage.model_copy(update={"support": it.sentence}) for it in figures if it.passage]
    if doubt := _doubt(sample, needs_a_tool, sources):
        is_live = doubt.kind != "absent" and (isinstance(sample.halt, Waits) or any(map(_is_a_tools, sample.used)))
        return Candidate("", by_model=True, is_examined=True, doubts=[doubt], is_live=is_live)
    assert sample.answer
    if is_stated(sample):
        written = _SIGN.match(figures[0].sentence, figures[0].span[1])
        stated = f"{_shown(outcome, language)} {sample.unit or (written[1] if written else '')}".strip()
        return Candidate(stated, sources=sources, by_model=True, is_examined=True, reasoning=sample.text)

    def shown(figure: Figure) -> str:
        return _shown(figure.value, language)

    results = [(it.result, it) for it in figures if it.result and _is_a_tools(it.result)]
    steps = [f"{result} = {shown(it)}" for result, it in results if any(term.figures for term in result.given.values())]
    steps += [expression_of(verdict, shown) for verdict in sample.verdicts]
    is_computed = isinstance(outcome, Decimal) and not sample.answer.lone
    steps += [f"{expression_of(sample.answer, shown)} = {_shown(outcome, language)}"] if is_computed else []
    working = " ; ".join(dict.fromkeys(steps)).replace("*", "×")
    text = _shown(outcome, language)
    if isinstance(outcome, bool):
        text = context.say("Yes.") if outcome else context.say("No.")
    elif isinstance(outcome, Decimal):
        text = f"{text} {sample.unit}".strip()
    if is_a_reading(sample):
        text = context.say("{call} gives {value}", call=figures[0].result, value=text)
    dates = dict.fromkeys(date_line(str(result), result.data) for result, _ in results)
    is_a_sum = isinstance(outcome, Decimal) and not is_a_reading(sample)
    return Candidate(
        text,
        value=json_number(outcome) if isinstance(outcome, Decimal) else None,
        sources=list({each.text: each for each in sources}.values()),
        by_model=True,
        is_examined=True,
        note="\n\n".join(filter(None, [working and f"{context.say('Calculation:')} {working}", *dates])),
        reasoning=sample.text,
        calculation=[(expression_of(sample.answer), outcome)] if is_a_sum and isinstance(outcome, Decimal) else [],
        inputs=list(dict.fromkeys(_input(context, figure, sample.facts.question) for figure in figures)),
        is_live=True,
    )


def _doubt(sample: Worked, needs_a_tool: bool, sources: Sequence[Passage]) -> Doubt | None:
    outcome, figures, facts = outcome_of(sample), figures_of(sample), sample.facts
    if sample.halt:
        return Doubt("made_up" if isinstance(sample.halt, Untraced) else "unusable")
    if needs_a_tool and not uses_a_tool(sample):
        return Doubt("absent")
    has_a_result = any(figure.result for figure in figures) and (uses_a_tool(sample) or not is_a_reading(sample))
    if outcome is None or not (has_a_result or is_stated(sample)):
        return Doubt("absent")
    is_open = not (
        QUESTION_WORDS.isdisjoint(words_of(facts.question)) or read_form(facts.question, facts.language).is_closed
    )
    if isinstance(outcome, bool) and is_open:
        return Doubt("absent")
    is_signed = any(isinstance(figure.value, Decimal) and figure.value < 0 for figure in figures)
    if isinstance(outcome, Decimal) and outcome < 0 and not is_signed:  # most often a subtraction the wrong way
        return Doubt("uncertain")
    if isinstance(outcome, str) and not facts.mentions(outcome):
        return Doubt("made_up")
    is_outdated = any(has_unheeded_amendment(each, sources, facts.passages, facts.language) for each in sources)
    return Doubt("outdated") if is_outdated else None


def _input(context: RunContext, figure: Figure, question: str) -> Input:
    shown, result = _shown(figure.value, context.language), figure.result
    if figure.passage:
        return Input(figure=shown, text=figure.sentence, source=figure.passage.source, page=figure.passage.page)
    if result is None:
        source = "" if figure.sentence == question else context.say("the prompt or the conversation")
        return Input(figure=shown, text=figure.sentence, source=source)
    name = str(figure.path[-1]) if figure.path and figure.path[-1] != "value" else ""
    if result.call.tool == TABLE:
        row = result.data["rows"][figure.path[1]]
        return Input(figure=shown, text=f"{next(iter(row.values()))} | {name}", source=result.call.arguments["table"])
    return Input(figure=shown, text=name, source=" · ".join(filter(None, [str(result), result.data.get("as_of")])))


def _shown(value: object, language: str) -> str:
    if not isinstance(value, Decimal):
        return str(value)
    return format_number(round(value, 2 if abs(value) >= 10 else 4) if abs(value) < 10**15 else value, language)
