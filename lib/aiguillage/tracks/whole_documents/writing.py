"""Sums a document up, or words what changed between two, one part at a time. Code decides what each part is."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from aiguillage.assistant import Assistant
from aiguillage.documents.base import knowledge_base
from aiguillage.documents.changes import Change, changes_between
from aiguillage.documents.chunking import HEADING_SEPARATOR
from aiguillage.documents.index import StoredPassage
from aiguillage.documents.retrieval import as_passage
from aiguillage.documents.versions import Shelf
from aiguillage.errors import DocumentError, ModelError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentences import split_sentences
from aiguillage.language.text import estimate_tokens
from aiguillage.models.calls import Caller
from aiguillage.models.reply_text import without_thinking
from aiguillage.models.transcript import Transcript
from aiguillage.runs.context import Candidate, RunContext, RunStopped
from aiguillage.runs.events import ModelCalled, Notice, Passage
from aiguillage.tracks.claims import NameClaim, claims_in
from aiguillage.tracks.support import Material

Item = TypeVar("Item")
PART_TOKENS = 1000
_REPLY_TOKENS, _INSTRUCTION_TOKENS = 160, 120
# Tokens a second of a small model on two cores, until the conversation has shown the real ones.
_READS, _WRITES = 15.0, 5.0
_MOST_SOURCES = 12
_FROM_TO = re.compile(r"\b(?:from|de) (\D{0,4}\d[^;]{0,25}?) (?:to|à) (\D{0,4}\d[\d\s.,]*)")


@dataclass(frozen=True)
class _Part:
    title: str
    text: str
    source: Passage
    changes: Sequence[Change] = ()


def answer_whole(assistant: Assistant, context: RunContext, slots: dict[str, Any]) -> Candidate:
    say, indexer = context.say, knowledge_base(assistant.theme).searcher.indexer
    if slots.get("agreed") is False:
        return Candidate(say("All right, I will not read it."))
    with indexer.open() as index:
        shelf, sources = Shelf(index, assistant.theme.config.documents), slots.get("sources", [])
        labels = [_label(shelf, source) for source in slots.get("choices") or sources]
        if "choices" in slots:
            one, two = say("Which one?"), say("Which two?")
            asking = say("These documents come closest.")
            listed = "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))
            return Candidate(f"{asking} {one if slots['task'] == 'summary' else two}\n\n{listed}", stop="needs_input")
        texts = [index.passages(index.passage_ids(source)) for source in sources]
        if not all(texts):
            raise DocumentError(
                "{source} is no longer in the theme. Name another document.", source=" or ".join(sources)
            )
        room = min(PART_TOKENS, assistant.toolbox.config.limits.context_tokens // 3)
        if slots["task"] == "summary":
            parts, opening = _sections(shelf, texts[0], room), say("Summary of") + f" {labels[0]}"
        elif len(texts) == 1:
            only = say("I have only one version of it:")
            return Candidate.nothing(f"{only} {labels[0]}.")
        else:
            parts = _differences(context, shelf, changes_between(*texts), room)
            opening = f"{say('Before:')} {labels[0]}\n\n{say('After:')} {labels[1]}"
            if not all(shelf.facts(source).start for source in sources):
                opening += say("\n\nWith no dates, that order is a guess.")
        if any(passage.file.pending == "ocr" for text in texts for passage in text[:1]):
            opening += say("\n\nSome scanned pages are not read yet.")
    if not parts:
        return Candidate(f"{opening}\n\n{say('Their text is the same.')}")
    return _work_through(assistant, context, parts, opening, agreed=bool(slots.get("agreed")))


def _label(shelf: Shelf, source: str) -> str:
    facts = shelf.facts(source)
    return f"{facts.title} ({', '.join(filter(None, [source, facts.start]))})"


def _batches(
    items: Sequence[Item], text: Callable[[Item], str], section: Callable[[Item], str], room: int
) -> Iterator[list[Item]]:
    """Groups items so that each batch fits the room, and ends with a section once it is half full."""
    batch: list[Item] = []
    size = 0
    for item in items:
        own = estimate_tokens(text(item))
        if batch and (size + own > room or (size > room / 2 and section(item) != section(batch[-1]))):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += own
    yield from [batch] if batch else ()


def _sections(shelf: Shelf, passages: Sequence[StoredPassage], room: int) -> list[_Part]:
    def heading(passage: StoredPassage) -> str:
        return passage.chunk.heading.rpartition(HEADING_SEPARATOR)[2]

    parts = []
    for batch in _batches(passages, lambda one: f"{heading(one)} {one.chunk.text}", heading, room):
        lines = [
            f"{heading(one)}\n{one.chunk.text}" if not at or heading(one) != heading(batch[at - 1]) else one.chunk.text
            for at, one in enumerate(batch)
        ]
        title = " … ".join(filter(None, dict.fromkeys([heading(batch[0]), heading(batch[-1])])))
        parts.append(_Part(title, "\n".join(lines).strip(), as_passage(shelf, batch[0])))
    return parts


def _differences(context: RunContext, shelf: Shelf, changes: Sequence[Change], room: int) -> list[_Part]:
    def described(change: Change) -> str:
        say, line = context.say, change.line
        place = " · ".join(filter(None, [line.section if line.section != line.text else "", line.header]))
        if change.before and change.after:
            said = f"{say('Before:')} {change.before.text} → {say('After:')}"
        else:
            said = say("Added:") if change.after else say("Removed:")
        return f"- {f'[{place}] ' if place else ''}{said} {line.text}"

    return [
        _Part("", "\n".join(map(described, batch)), as_passage(shelf, batch[0].line.passage), batch)
        for batch in _batches(changes, described, lambda change: change.line.section, room)
    ]


def _work_through(
    assistant: Assistant, context: RunContext, parts: list[_Part], opening: str, *, agreed: bool
) -> Candidate:
    say, caller, is_diff = context.say, assistant.caller(context), bool(parts[0].changes)
    cost, is_over_limits = _cost(context, caller, parts)
    if is_over_limits and not agreed:
        go_on = say("Shall I go on? (yes or no)")
        return Candidate(f"{opening}\n\n{cost} {go_on}", stop="needs_input")
    if agreed:
        caller.limits = caller.limits.model_copy(
            update={"tokens": math.inf, "seconds": len(parts) * caller.limits.seconds}
        )
    if len(parts) > 1:
        context.emit(Notice(topic="waiting", text=cost))
    worded: list[str] = []
    ending, dropped = Candidate(""), 0
    try:
        for number, part in enumerate(parts, 1):
            step = say("Part {number} of {count}", number=number, count=len(parts))
            context.emit(Notice(topic="waiting", text=f"{step} · {part.title}".strip(" ·")))
            sentences = _worded(assistant, caller, part)
            kept = [sentence for sentence in sentences if _is_borne_out(context, sentence, part)]
            dropped += len(sentences) - len(kept)
            quoted = "" if is_diff else f"« {part.source.text} »"
            worded.append((f"**{part.title}**\n" if part.title and len(parts) > 1 else "") + (" ".join(kept) or quoted))
    except (RunStopped, ModelError) as cause:
        if isinstance(cause, ModelError) and not (worded or is_diff):
            raise
        done = say("Parts worded: {count} of {count2}.", count=len(worded), count2=len(parts))
        stop = cause.stop if isinstance(cause, RunStopped) else "answered" if is_diff else "error"
        ending = Candidate("", stop=stop, note=f"{cause} {done}")
    if dropped:
        left_out = say("Sentences of the model's that the text does not bear out were left out.")
        ending = replace(ending, note=f"{ending.note} {left_out}".strip())
    exact = [say("Word for word:"), "\n".join(part.text for part in parts)] if is_diff else []
    read = [part.source for part in (parts if is_diff else parts[: len(worded)])]
    return replace(ending, text="\n\n".join(filter(None, [opening, *worded, *exact])), sources=read[:_MOST_SOURCES])


def _cost(context: RunContext, caller: Caller, parts: Sequence[_Part]) -> tuple[str, bool]:
    """Gives the cost in words, and whether it is more than the theme lets one question take."""
    read, written = sum(estimate_tokens(part.text) + _INSTRUCTION_TOKENS for part in parts), _REPLY_TOKENS * len(parts)
    calls = [call for run in context.history for call in run.of_type(ModelCalled) if call.output_seconds]
    writes = sum(call.output_tokens for call in calls) / sum(call.output_seconds for call in calls) if calls else 0
    # The count of a prompt includes what the server had cached, so only the speed of writing can be measured.
    seconds = (read / _READS + written / _WRITES) * _WRITES / (writes or _WRITES)
    tokens, minutes = round(read + written, -2), max(1, round(seconds / 60))
    slow = "" if writes else context.say(" on a small processor")
    said = context.say(
        "This takes {count} model calls: about {tokens} tokens, and {minutes} min{slow}.",
        count=len(parts),
        tokens=tokens,
        minutes=minutes,
        slow=slow,
    )
    return said, tokens > caller.limits.tokens or seconds > caller.limits.seconds


def _worded(assistant: Assistant, caller: Caller, part: _Part) -> list[str]:
    name, wording, context = (
        "document_changes" if part.changes else "document_summary",
        assistant.wording,
        caller.context,
    )
    header = wording.prompts.render(name)
    transcript = Transcript(context, header, assistant.wording.closing(context.language), material=part.text)
    messages = transcript.messages(caller.prompt_budget)
    call = caller.call(
        name, messages, versions=wording.versions(name), max_tokens=min(_REPLY_TOKENS, caller.answer_tokens)
    )
    reply = re.sub(r"(?m)^\s*(?:[-*•]|\d[.)])\s", "", without_thinking(call.reply))
    sentences = [reply[start:end] for start, end in split_sentences(reply)]
    return sentences[:-1] if call.cut_short else sentences


def _is_borne_out(context: RunContext, sentence: str, part: _Part) -> bool:
    """Checks that a sentence has only the part's figures and dates, and no change the wrong way round."""
    material = Material([part.text, part.source.title, part.source.in_force])
    if not all(
        material.supports(one) for one in claims_in(sentence, context.language) if not isinstance(one, NameClaim)
    ):
        return False
    pairs = [(_figures(one.before.text), _figures(one.after.text)) for one in part.changes if one.before and one.after]
    for said in _FROM_TO.findall(sentence) if pairs else ():
        start, end = map(_figures, said)
        forwards = any(start & old and end & new for old, new in pairs)
        if not forwards and any(start & (new - old) or end & (old - new) for old, new in pairs):
            return False
    return True


def _figures(text: str) -> set[object]:
    return {reading for mention in find_numbers(text) for reading in mention.readings}
