"""The one place that decides: the answer, a choice put to the user, or `not_found`."""

from collections.abc import Sequence

from aiguillage.answering.warnings import warnings_for
from aiguillage.language.text import shorten
from aiguillage.runs.context import MILD, Candidate, Doubt, DoubtKind, RunContext
from aiguillage.runs.events import Choice, Finished, Passage
from aiguillage.theme.config import Caution
from aiguillage.tools.observations import passages_seen
from aiguillage.tools.services import with_dates

# benchmarks/confidence.py gives the curve on which these were chosen.
LEAST_CONFIDENCE: dict[Caution, float] = {"low": 0.5, "normal": 0.75, "high": 0.875}
# Under this, an answer that is given comes with a warning.
SURE = 0.875
_TOLERATED: dict[Caution, set[DoubtKind]] = {
    "low": {*MILD, "untraced_figure", "outdated", "uncertain"},
    "normal": {*MILD},
    "high": set(),
}
# What one sample alone says is no reading to offer.
_LEAST_FOR_A_CHOICE = 0.25
_CLEAR_LEAD = 0.25
_MOST_CHOICES = _CLOSEST_SHOWN = 3
_LABEL_CHARACTERS = 240


def decide(context: RunContext, candidates: Sequence[Candidate], caution: Caution = "normal") -> Finished:
    """Gives the run's last event. The candidates come likeliest first."""
    sound = [candidate for candidate in candidates if not _fault(candidate, caution)]
    is_absent = sum(each.confidence for each in candidates if each.has_doubt("absent")) > 0.5
    if sound and not is_absent:
        # A query's reading says exactly what it computes, so that even a rare one can be recognised as the one meant.
        offered = _told_apart(context, [it for it in sound if it.confidence >= _LEAST_FOR_A_CHOICE or it.queries])
        least = LEAST_CONFIDENCE["low" if sound[0].queries else caution]
        if sound[0].confidence >= LEAST_CONFIDENCE[caution] or (caution != "high" and _leads(sound[0], candidates)):
            return _answer(context, sound[0])
        if len(offered) > 1 and sum(each.confidence for each in sound) >= least:
            return _question(context, offered)
    likeliest = max(candidates, key=lambda candidate: candidate.confidence)
    return _not_found(context, likeliest, _fault(likeliest, caution) or Doubt("uncertain"))


def closest_passages(context: RunContext) -> list[Passage]:
    return list({passage.text: passage for passage in passages_seen(context.events)}.values())[:_CLOSEST_SHOWN]


def _leads(best: Candidate, candidates: Sequence[Candidate]) -> bool:
    """Calculations that go astray scatter, so that half of the samples on one result says much. Queries do not."""
    others = (each for each in candidates if each is not best)
    rivals = (each for each in others if each.has_doubt("absent") or not _fault(each, "normal"))
    lead = best.confidence - max((each.confidence for each in rivals), default=0)
    has_enough = best.confidence > 0.5 if best.is_live else best.confidence >= 0.5
    return bool(best.calculation) and has_enough and lead >= _CLEAR_LEAD


def _fault(candidate: Candidate, caution: Caution) -> Doubt | None:
    is_unproven = caution == "high" and (candidate.unverified or candidate.from_model_knowledge)
    doubts = (doubt for doubt in candidate.doubts if doubt.kind not in _TOLERATED[caution])
    return next(doubts, Doubt("uncertain") if is_unproven else None)


def _answer(context: RunContext, candidate: Candidate) -> Finished:
    is_unsure = candidate.confidence < SURE or candidate.has_doubt("uncertain")
    warnings = warnings_for(context, candidate.sources, is_unsure) if candidate.by_model or is_unsure else ""
    text = "\n\n".join(filter(None, [candidate.text, candidate.note, _reservations(context, candidate), warnings]))
    # A plan's template may quote what it retrieved.
    quoted = [each for each in passages_seen(context.events) if (each.excerpt or each.text)[:60] in candidate.text]
    return Finished(
        stop=candidate.stop,
        answer=text if candidate.is_live or candidate.stop != "answered" else with_dates(text, context.on_this_track),
        value=candidate.value,
        data=candidate.data,
        displays=list(candidate.displays),
        sources=list(candidate.sources or ([] if candidate.by_model else quoted)),
        inputs=list(candidate.inputs),
        unverified=list(candidate.unverified),
        from_model_knowledge=candidate.from_model_knowledge,
        confidence=candidate.agreement,
    )


def _reservations(context: RunContext, candidate: Candidate) -> str:
    said = (_reason(context, doubt) for doubt in candidate.doubts if doubt.kind in MILD)
    return " ".join(dict.fromkeys(said))


def _told_apart(context: RunContext, candidates: Sequence[Candidate]) -> list[Choice]:
    """Gives a choice for each candidate that rests on something else than the others do."""
    choices: dict[str, Choice] = {}
    for candidate in (each for each in candidates if each.stop == "answered" and not each.unverified):
        source = candidate.sources[0] if candidate.sources else None
        where = ", ".join(filter(None, [source.place, source.source])) if source else ""
        reading = candidate.queries[-1].reading if candidate.queries and not candidate.by_model else ""
        note = candidate.note.partition("\n")[0] if candidate.is_live else candidate.note
        basis = reading or note or (f"« {shorten(source.support, _LABEL_CHARACTERS)} »" if source else "")
        if label := " · ".join(filter(None, [where, basis])):
            answer = "\n\n".join(
                filter(None, [candidate.text, candidate.note, warnings_for(context, candidate.sources, False)])
            )
            found = {"sources": list(candidate.sources), "inputs": list(candidate.inputs), "queries": candidate.queries}
            choices.setdefault(
                label, Choice.model_validate({"label": label, "answer": answer, "value": candidate.value, **found})
            )
    return list(choices.values())[:_MOST_CHOICES]


def _question(context: RunContext, choices: list[Choice]) -> Finished:
    ask = context.say("Several answers are possible. Which one applies?")
    lines = (f"{number}. {choice.summary} ({choice.label})" for number, choice in enumerate(choices, 1))
    return Finished(stop="needs_input", answer="\n".join([ask, "", *lines]), choices=choices)


def _not_found(context: RunContext, candidate: Candidate, doubt: Doubt) -> Finished:
    opening = context.say("I did not find the answer")
    if candidate.by_model and (context.evidence or passages_seen(context.events)):
        opening += context.say(" in the documents")
    elif candidate.queries and doubt.kind != "absent":
        opening += context.say(" in the tables")
    said = doubt.detail if doubt.kind == "absent" and doubt.detail else f"{opening}. {_reason(context, doubt)}".strip()
    is_cut = candidate.stop == "limit"
    return Finished(
        stop="limit" if is_cut else "not_found",
        answer="\n\n".join(filter(None, [said, candidate.note if is_cut or doubt.kind == "absent" else ""])),
        displays=list(candidate.displays) if doubt.kind == "absent" else [],
        closest=closest_passages(context) if candidate.by_model else [],
        unverified=[] if doubt.kind == "absent" else list(candidate.unverified),
        confidence=candidate.agreement if doubt.kind == "uncertain" else None,
    )


def _reason(context: RunContext, doubt: Doubt) -> str:
    say = context.say
    match doubt.kind:
        case "absent":
            return ""
        case "unusable":
            return say("The model gave no usable reply.")
        case "made_up" | "untraced_figure":
            return say("The model put forward a figure or a name that nothing supports.")
        case "outdated":
            return say("The model relied on a figure that a later text amends.")
        case "unused_quantity":
            return say("I could not use {detail}.", detail=doubt.detail)
        case "unmatched" | "partial":
            return doubt.detail
        case "left_out" | "unread_word":
            return say("I could not use {detail}.", detail=f"« {doubt.detail} »")
        case "unasked":
            return say("The query has a condition that the question does not give: {detail}.", detail=doubt.detail)
        case "wrong_kind":
            return say("The query gives something else than what is asked.")
        case "loose_match":
            return say("Check this guess: {detail}.", detail=doubt.detail)
        case "uncertain":
            return say("What the model offered is too uncertain.")
