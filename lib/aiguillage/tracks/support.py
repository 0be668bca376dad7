"""Traces each number, date and name of a model's answer to the question, a tool or a cited passage. No model call."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aiguillage.language.dates import DateMention, take_dates
from aiguillage.language.sentences import split_sentences
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.tools.edits import edits_in
from aiguillage.tools.known import leaves, numbers_in, stems
from aiguillage.tools.observations import passages_seen
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tracks.claims import Claim, NameClaim, NumberClaim, claims_in, words_of

_NAME_STEM_LETTERS = 5


class Material:
    def __init__(self, material: Any) -> None:
        text = "\n".join(leaf for leaf in leaves(material) if isinstance(leaf, str))
        digit_runs = map(Decimal, re.findall(r"[0-9]{1,18}", re.sub(r"\d+(?:[.,\s]\d+)+", " ", text)))
        self._numbers = {abs(number) for number in (*numbers_in(material), *digit_runs)}
        self._dates = take_dates(text)[0]
        self._words = {word[:_NAME_STEM_LETTERS] for word in words_of(text)}

    def supports(self, claim: Claim) -> bool:
        if isinstance(claim, DateMention):
            return any(claim.parts <= date.parts for date in self._dates) or self._supports_apart(claim)
        if isinstance(claim, NumberClaim):
            return any(self._supports_number(abs(reading)) for reading in claim.readings)
        return all(word[:_NAME_STEM_LETTERS] in self._words for word in claim.words)

    def _supports_apart(self, claim: DateMention) -> bool:
        """Looks for a date in two parts: a text often gives the year once, and the day and month elsewhere."""
        year = dict(claim.parts).get("year")
        rest = claim.parts - {("year", year)}
        undated = (date for date in self._dates if "year" not in dict(date.parts))
        return year in self._numbers and any(rest <= date.parts for date in undated)

    def _supports_number(self, number: Decimal) -> bool:
        """Looks for a number, or one that rounds to it with two digits kept: 33.3 for 33.333, but not 2 for 1.5."""
        _, digits, exponent = number.as_tuple()
        if number in self._numbers or len(digits) < 2:
            return number in self._numbers
        half_step = Decimal(5).scaleb(min(int(exponent), 0) - 1)
        return any(-half_step <= known - number < half_step for known in self._numbers)


@dataclass(frozen=True)
class _Cited:
    passage: Passage
    material: Material
    overlap: int


@dataclass(frozen=True)
class Support:
    sources: list[Passage]
    unverified: list[str]
    figures: bool
    """The answer has a figure that it did not take from the question or a tool."""
    untraced_figures: bool
    only_read: bool
    """The model had passages or the calculator, and no other tool's result."""
    is_made_up: bool
    """It had something to answer from, and not one of its facts is there."""
    is_unsupported: bool
    """It had nothing to answer from."""


def support_of(context: RunContext, answer: Candidate, background: Sequence[str] = ()) -> Support:
    calls = [call for call in events_of(context.on_this_track, ToolFinished) if call.result is not None]
    results = [call for call in calls if "passages" not in (call.result or {})]
    results += [
        ToolFinished(call_id="", tool=CALCULATOR, arguments={"expression": expression}, result={"value": float(value)})
        for expression, value in answer.calculation
    ]
    passages = passages_seen(context.events)
    typed = [edit.ran for edit in edits_in(context.events).values()]
    asked = Material([context.question, list(background), _conversation(context), typed])
    computed = Material([call.result for call in results])
    claims = claims_in(answer.text, context.language)
    new = [claim for claim in claims if not asked.supports(claim)]
    to_cite = [claim for claim in new if not computed.supports(claim)]
    cited = _cite(context, answer, passages, to_cite, [call.arguments for call in results])
    untraced = [claim for claim in to_cite if not any(source.material.supports(claim) for source in cited)]
    # A model may rightly translate a name, so names count only when the answer has no other fact.
    facts = [claim for claim in new if not isinstance(claim, NameClaim)] or (new if passages else [])
    return Support(
        sources=[source.passage for source in cited],
        unverified=list(dict.fromkeys([*(claim.text for claim in untraced), *answer.unverified])),
        figures=any(isinstance(claim, NumberClaim) for claim in to_cite),
        untraced_figures=bool(answer.unverified) or any(isinstance(claim, NumberClaim) for claim in untraced),
        only_read=bool(passages or results) and all(call.tool == CALCULATOR for call in results),
        is_made_up=bool(facts and (passages or results)) and all(claim in untraced for claim in facts),
        is_unsupported=not (results or cited or (context.history and claims and not new)),
    )


def _conversation(context: RunContext) -> list[str]:
    """Gives the earlier questions and verified answers. What was unverified is not made true by being repeated."""
    trusted = [run.answer for run in context.history if not run.unverified]
    return [*(run.question for run in context.history), *trusted]


def _cite(
    context: RunContext, answer: Candidate, passages: Sequence[Passage], claims: list[Claim], arguments: list[Any]
) -> list[_Cited]:
    """Picks the passage closest to the answer, then each other that gave a fact or a tool's input."""
    asked = Material(context.question)
    inputs = [NumberClaim(str(number), (number,)) for number in numbers_in(arguments)]
    wanted = [*claims, *(claim for claim in inputs if not asked.supports(claim))]
    unique = {(passage.source, passage.text): passage for passage in reversed(passages)}
    # Of two passages that both hold the answer's facts, the one that amends the other comes first.
    candidates = [_with_support(passage, answer, wanted, context.question) for passage in reversed(unique.values())]
    cited: list[_Cited] = []
    for candidate in sorted(candidates, key=lambda candidate: (-candidate.overlap, not candidate.passage.amends)):
        left = [claim for claim in wanted if not candidate.material.supports(claim)]
        if len(left) < len(wanted) or not (cited or arguments):
            cited.append(candidate)
            wanted = left
    return cited


def _with_support(passage: Passage, answer: Candidate, claims: list[Claim], question: str) -> _Cited:
    said, asked, quoted = (
        {stem for stem in stems(text) if len(stem) > 3} for text in (answer.text, question, answer.reasoning)
    )

    def overlap(sentence: str) -> int:
        material, own = Material(sentence), stems(sentence)
        return 4 * sum(map(material.supports, claims)) + 2 * len(own & (said | quoted) - asked) + len(own & asked)

    text = passage.excerpt or passage.text
    best = _supporting(text, claims, overlap, asked)
    material = Material([passage.text, passage.heading, passage.source, passage.title, passage.in_force])
    return _Cited(passage.model_copy(update={"support": best}), material, overlap(best))


def _supporting(text: str, claims: list[Claim], overlap: Callable[[str], int], asked: set[str]) -> str:
    """Picks a sentence with the answer's figure, if any. A name and what is said of it may stand in two sentences."""
    spans = list(split_sentences(text)) or [(0, 0)]
    sentences = [text[start:end] for start, end in spans]
    held = [set(filter(Material(each).supports, claims)) for each in sentences]
    has_figure = [any(isinstance(claim, NumberClaim) for claim in each) for each in held]
    at = max(range(len(spans)), key=lambda at: (has_figure[at], overlap(sentences[at])))
    own, before = (len(stems(sentences[one]) & asked) for one in (at, max(0, at - 1)))
    first = at - 1 if held[at] and not has_figure[at] and before >= own + 2 else at
    last = at + 1 if held[at + 1 :] and held[at + 1] - held[at] else at
    return text[spans[first][0] : spans[last][1]]
