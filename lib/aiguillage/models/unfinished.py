"""A reply that ran out of tokens is never passed on as a finished one."""

from dataclasses import replace

from aiguillage.models.reply_text import without_broken_end
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import ModelCalled
from aiguillage.runs.run import events_of


def stopped_if_cut(context: RunContext, answer: Candidate) -> Candidate:
    """Marks the answer as unfinished if the run's latest call, which gave it, was cut short."""
    calls = events_of(context.events, ModelCalled)
    if not (answer.by_model and answer.text and answer.stop == "answered" and calls and calls[-1].cut_short):
        return answer
    return as_unfinished(context, answer)


def as_unfinished(context: RunContext, answer: Candidate) -> Candidate:
    cut = context.say("the answer is unfinished, as it ran out of tokens (limits.answer_tokens)")
    note = "\n\n".join(filter(None, [answer.note, str(context.at_limit(cut))]))
    return replace(answer, text=without_broken_end(answer.text), stop="limit", note=note, value=None)
