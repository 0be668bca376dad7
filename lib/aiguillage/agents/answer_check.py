"""Traces each number, date and name of a model's answer to the question, a tool or a cited passage. No model call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aiguillage.agents.abstention import says_it_does_not_know
from aiguillage.agents.claims import Claim, DateClaim, NameClaim, NumberClaim, claims_in, take_dates, words_of
from aiguillage.agents.document_answer import made_up, never_mentioned
from aiguillage.agents.grounding import leaves, numbers_in, stems
from aiguillage.agents.observations import passages_in, passages_seen
from aiguillage.language.questions import asks_who
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Finished, Passage, ToolFinished
from aiguillage.runs.run import events_of

_NAME_STEM_LETTERS = 5


class Evidence:
    def __init__(self, material: Any) -> None:
        text = "\n".join(leaf for leaf in leaves(material) if isinstance(leaf, str))
        digit_runs = map(Decimal, re.findall(r"[0-9]{1,18}", re.sub(r"\d+(?:[.,\s]\d+)+", " ", text)))
        self._numbers = {abs(number) for number in (*numbers_in(material), *digit_runs)}
        self._dates = take_dates(text)[0]
        self._words = {word[:_NAME_STEM_LETTERS] for word in words_of(text)}

    def supports(self, claim: Claim) -> bool:
        if isinstance(claim, DateClaim):
            return any(claim.parts <= date.parts for date in self._dates) or self._supports_apart(claim)
        if isinstance(claim, NumberClaim):
            return any(self._supports_number(abs(reading)) for reading in claim.readings)
        return all(word[:_NAME_STEM_LETTERS] in self._words for word in claim.words)

    def _supports_apart(self, claim: DateClaim) -> bool:
        """A text often gives the year once, and the day and month elsewhere."""
        year = dict(claim.parts).get("year")
        rest = claim.parts - {("year", year)}
        undated = (date for date in self._dates if "year" not in dict(date.parts))
        return year in self._numbers and any(rest <= date.parts for date in undated)

    def _supports_number(self, number: Decimal) -> bool:
        """Equal, or a rounding that keeps two digits: 33.3 for 33.333, but not 2 for 1.5."""
        _, digits, exponent = number.as_tuple()
        if number in self._numbers or len(digits) < 2:
            return number in self._numbers
        half_step = Decimal(5).scaleb(min(int(exponent), 0) - 1)
        return any(-half_step <= known - number < half_step for known in self._numbers)


@dataclass(frozen=True)
class _Cited:
    passage: Passage
    evidence: Evidence
    overlap: int


def checked(context: RunContext, answer: Answer, background: Sequence[str] = ()) -> Finished:
    """The run's last event. `background` is what else the model was told, such as its persona."""
    found: dict[str, Any] = {"sources": list(answer.sources)}
    stop, text = answer.stop, answer.text
    if answer.by_model:
        calls = [call for call in events_of(context.events, ToolFinished) if call.result is not None]
        results = [call for call in calls if "passages" not in (call.result or {})]
        passages = passages_seen(context.events)
        given = Evidence([context.question, list(background), _conversation(context), [c.result for c in results]])
        claims = claims_in(text, context.language)
        open_claims = [claim for claim in claims if not given.supports(claim)]
        no_figure = not any(isinstance(claim, NumberClaim) for claim in open_claims)
        if stop == "answered" and no_figure and says_it_does_not_know(text, context.question):
            stop = "not_found"
        else:
            cited = _cite(context, text, passages, open_claims, [call.arguments for call in results])
            unsupported = [c.text for c in open_claims if not any(source.evidence.supports(c) for source in cited)]
            from_conversation = bool(context.history and claims and not open_claims)
            found = {
                "sources": [source.passage for source in cited],
                "unverified": list(dict.fromkeys(unsupported)),
                "from_model_knowledge": not (results or cited or from_conversation),
            }
            only_read = bool(passages or results) and all((call.result or {}).get("rows") == [] for call in results)
            if only_read and (instead := _withdrawal(context, text, open_claims, unsupported, passages)):
                stop, text, found["sources"] = "not_found" if stop == "answered" else stop, instead.text, []
    elif not answer.sources and stop == "answered":
        # A plan's template may quote what it retrieved.
        seen = (p for call in events_of(context.events, ToolFinished) for p in passages_in(call.result))
        found["sources"] = [passage for passage in seen if (passage.excerpt or passage.text)[:60] in text]
    return Finished(
        stop=stop,
        answer="\n\n".join(filter(None, [text, answer.note])),
        value=answer.value,
        data=answer.data,
        displays=list(answer.displays),
        **found,
    )


def _withdrawal(
    context: RunContext, text: str, claims: list[Claim], unsupported: list[str], passages: Sequence[Passage]
) -> Answer | None:
    """What to say in place of an answer that the passages cannot have given."""
    figures = {claim.text for claim in claims if isinstance(claim, NumberClaim)}
    # Asked for anything but a person, a model may rightly translate or complete a name.
    wants_a_name = asks_who(context.question) and passages
    names = {claim.text for claim in claims if isinstance(claim, NameClaim) and wants_a_name}
    if (facts := figures or names) and facts <= set(unsupported):
        return made_up(context, text)
    return never_mentioned(context, passages[0]) if names and passages[0].unknown else None


def _conversation(context: RunContext) -> list[str]:
    """What was unverified in an earlier answer does not become true by being repeated."""
    trusted = [run.answer for run in context.history if not run.unverified]
    return [*(run.question for run in context.history), *trusted]


def _cite(
    context: RunContext, answer: str, passages: Sequence[Passage], claims: list[Claim], arguments: list[Any]
) -> list[_Cited]:
    """The passage closest to the answer, then each other that gave a fact or a tool's input."""
    asked = Evidence(context.question)
    inputs = [NumberClaim(str(number), (number,)) for number in numbers_in(arguments)]
    wanted = [*claims, *(claim for claim in inputs if not asked.supports(claim))]
    unique = {(passage.source, passage.text): passage for passage in reversed(passages)}
    candidates = [_with_support(passage, answer, wanted, context.question) for passage in reversed(unique.values())]
    cited: list[_Cited] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.overlap):
        left = [claim for claim in wanted if not candidate.evidence.supports(claim)]
        if len(left) < len(wanted) or not (cited or arguments):
            cited.append(candidate)
            wanted = left
    return cited


def _with_support(passage: Passage, answer: str, claims: list[Claim], question: str) -> _Cited:
    said, asked = ({stem for stem in stems(text) if len(stem) > 3} for text in (answer, question))

    def overlap(sentence: str) -> int:
        evidence, own = Evidence(sentence), stems(sentence)
        return 4 * sum(map(evidence.supports, claims)) + 2 * len(own & (said - asked)) + len(own & asked)

    lines = (passage.excerpt or passage.text).splitlines()
    sentences = [sentence for line in lines for sentence in re.split(r"(?<=[.!?])\s+(?=[A-ZÀ-Þ])", line) if sentence]
    best = max(sentences, key=overlap, default="")
    evidence = Evidence([passage.text, passage.heading, passage.source])
    return _Cited(passage.model_copy(update={"support": best}), evidence, overlap(best))
