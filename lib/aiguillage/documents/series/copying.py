"""Has the model copy the fields of one document: from all of it, or in a long one from where each field is found."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.chunking import HEADING_SEPARATOR
from aiguillage.documents.index import StoredPassage
from aiguillage.documents.retrieval import reranked
from aiguillage.documents.series.cells import Cell, Extract, Items, agreed, agreed_items, has_a
from aiguillage.documents.versions import Shelf
from aiguillage.language.text import estimate_tokens
from aiguillage.models.calls import COPYING, Caller
from aiguillage.models.choice import YES_OR_NO
from aiguillage.models.queue import has_live_questions
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.events import Message, Sample
from aiguillage.tables.recipes import Field
from aiguillage.tables.table import name_words
from aiguillage.theme.prompts import Prompts, turns

Copied = dict[Field, Cell | Items]
SAMPLES = 4
# Where samples are drawn in turn, so many that are the same are enough.
_ENOUGH = 2
ROOM = 1100
"""The most tokens of a document in one call."""
_LEAST_ROOM = 300
_PASSAGES_A_FIELD = 3
_TOKENS_A_VALUE, _TOKENS_A_LIST = 48, 500
_POLL_SECONDS = 0.3
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


@dataclass(frozen=True)
class Copyist:
    prompts: Prompts
    new_caller: Callable[[], Caller]

    def copy(self, caller: Caller, source: str, fields: Sequence[Field], told: str = "", hidden: str = "") -> Copied:
        """`told` is a hint that follows the document. `hidden` is a value not to be shown, since it is known wrong."""
        with knowledge_base(self.prompts.theme).searcher.indexer.open() as index:
            passages = index.passages(index.passage_ids(source))
        if not passages:  # it was removed meanwhile
            return {}
        head = sum(estimate_tokens(message.content) for message in head_of(self.prompts, "copy"))
        room = max(_LEAST_ROOM, min(ROOM, caller.prompt_budget - head - estimate_tokens(_form(fields))))
        copied: Copied = {}
        for group, places in self._where(passages, [it for it in fields if not it.parts], room):
            extract = replace(_extract(passages, places), hidden=hidden)
            for field, cell in self._cells(caller, extract, group, told).items():
                # A sample that goes astray on one line spoils those after it.
                is_spoilt = cell.flag == "disputed" and len(group) > 1
                alone = self.copy(caller, source, [field], told, hidden).get(field) if is_spoilt else None
                copied[field] = alone if alone and not alone.flag else self._no_deadline(caller, extract, field, cell)
        for field in (it for it in fields if it.parts):
            found = [self._items(caller, _extract(passages, places), field) for places in _windows(passages, room)]
            flagged = next((it for it in found if it.flag), Items())
            copied[field] = replace(flagged, rows=[row for it in found for row in it.rows])
        return copied

    def _no_deadline(self, caller: Caller, extract: Extract, field: Field, cell: Cell) -> Cell:
        """A field that is only called "date" is the document's own. A model may take the day that it falls due."""
        is_own_date = (field.name.lower(), field.kind, field.means) == ("date", "date", "")
        if not (is_own_date and (later := extract.as_a_later_date(cell))):
            return cell
        name, (lead, date) = "deadline_check", later
        asked = [Message(role="user", content=self.prompts.render(name, words=f"{lead}{date}"))]
        odds = caller.choose(name, asked, YES_OR_NO, versions={name: self.prompts.version(name)})["Yes"]
        return self._cells(caller, replace(extract, hidden=date), [field], "")[field] if odds > 0.5 else cell

    def _where(
        self, passages: list[StoredPassage], fields: list[Field], room: int
    ) -> Iterator[tuple[list[Field], set[int]]]:
        """Gives the fields of each call, with their passages. The opening names the parties, so each call has it."""
        if len(windows := _windows(passages, room)) == 1:
            yield from [(fields, windows[0])] if fields else ()
            return
        group, places = list[Field](), set(opening := _windows(passages, room // 4)[0])
        for field in fields:
            own = set(opening)
            for at in self._search(passages, field):
                own |= {at} if len(own) == len(opening) or _size(passages, own | {at}) <= room else set()
            if group and _size(passages, places | own) > room:
                yield group, places
                group, places = [], set()
            group, places = [*group, field], places | own
        yield from [(group, places)] if group else ()

    def _search(self, passages: list[StoredPassage], field: Field) -> list[int]:
        searcher = knowledge_base(self.prompts.theme).searcher
        places = {one.id: at for at, one in enumerate(passages) if has_a(field, one.chunk.text)}
        with searcher.indexer.open() as index:
            asked = f"{_label(field)} {field.means}".strip()
            hits = searcher.best_in(index, asked, list(places)) if places else []
            ranked = [one.hit for one in reranked(Shelf(index, {}), asked, hits, None)]
        # A word or two in the other language is found by its meaning alone, where its spelling misleads.
        by_meaning = sorted(ranked, key=lambda hit: -(hit.closeness or 0))
        best = dict.fromkeys(places[hit.passage.id] for pair in zip(ranked, by_meaning, strict=True) for hit in pair)
        return list(best)[:_PASSAGES_A_FIELD]

    def _cells(self, caller: Caller, extract: Extract, fields: list[Field], told: str) -> dict[Field, Cell]:
        opening, tokens = f"{_label(fields[0])}:", _TOKENS_A_VALUE * len(fields)
        samples = self._ask(caller, extract, f"{told}\n\n{_form(fields)}".strip(), opening, tokens)
        replies = [_values(_lines(sample), fields) for sample in samples]
        found = {field: [extract.find(field, it[field]) for it in replies if field in it] for field in fields}
        # A sample that skips a line says nothing against the others.
        return {field: agreed(it) if len(it) >= _ENOUGH else Cell(flag="disputed") for field, it in found.items()}

    def _items(self, caller: Caller, extract: Extract, field: Field) -> Items:
        def item(line: str) -> dict[str, Cell]:
            values = line.split("|") if len(field.parts) > 1 else [line]
            if len(values) != len(field.parts):
                return {part.name: Cell(flag="disputed", offered=line) for part in field.parts}
            return {part.name: extract.find(part, value) for part, value in zip(field.parts, values, strict=True)}

        columns = " | ".join(f"{_label(it)} ({_kind(it)})" for it in field.parts)
        asked = f"List: {field.means or _label(field)}" + (f"\nColumns: {columns}" if len(field.parts) > 1 else "")
        samples = self._ask(caller, extract, asked, "", _TOKENS_A_LIST)
        listed = ([item(line) for line in _lines(sample)] for sample in samples)
        found = agreed_items([[it for it in items if any(c.flag != "absent" for c in it.values())] for items in listed])
        return replace(found, flag="disputed") if 2 * sum(it.cut_short for it in samples) >= len(samples) else found

    def _ask(self, caller: Caller, extract: Extract, asked: str, opening: str, tokens: int) -> list[Sample]:
        while not caller.context.live and has_live_questions(caller.endpoint.url):
            caller.context.raise_if_cancelled()
            time.sleep(_POLL_SECONDS)
        return caller.sample(
            COPYING,
            [*head_of(self.prompts, "copy"), Message(role="user", content=f"Document:\n{extract.text}\n\n{asked}")],
            SAMPLES,
            versions={name: self.prompts.version(name) for name in ("copy_header", "copy_examples")},
            max_tokens=min(tokens, caller.context_tokens // 4),
            opening=opening,
            settled=lambda replies: len(replies) == _ENOUGH and len(set(replies)) == 1,
        )


def head_of(prompts: Prompts, name: str) -> list[Message]:
    return [Message(role="system", content=prompts.render(f"{name}_header")), *turns(prompts.get(f"{name}_examples"))]


def _label(field: Field) -> str:
    return field.name.replace("_", " ")


def _kind(field: Field) -> str:
    return ", ".join(filter(None, [field.kind, field.means]))


def _form(fields: Sequence[Field]) -> str:
    return "\n".join(["Fields:", *(f"- {_label(field)} ({_kind(field)})" for field in fields)])


def _lines(sample: Sample) -> list[str]:
    lines = [_BULLET.sub("", line).strip() for line in without_thinking(sample.text).splitlines() if line.strip()]
    return lines[:-1] if sample.cut_short else lines


def _values(lines: list[str], fields: list[Field]) -> dict[Field, str]:
    """Reads "name: value" lines. A model may respell a name, so in a full reply their order is enough."""
    pairs = [line.partition(":")[::2] for line in lines if ":" in line]
    named = {name_words(name.partition("(")[0]): value for name, value in reversed(pairs)}
    found = {field: named[key] for field in fields if (key := name_words(field.name.partition("(")[0])) in named}
    in_order = dict(zip(fields, (value for _, value in pairs), strict=True)) if len(pairs) == len(fields) else {}
    return in_order if in_order and found.items() <= in_order.items() else found


def _extract(passages: Sequence[StoredPassage], places: set[int]) -> Extract:
    texts, above = {}, list[str]()
    for at in sorted(places):
        headings = passages[at].chunk.heading.split(HEADING_SEPARATOR)
        texts[at] = "\n".join([*(one for one in headings if one and one not in above), passages[at].chunk.text])
        above = headings
    return Extract(texts, max(passages, key=lambda one: len(one.chunk.text)).language)


def _size(passages: Sequence[StoredPassage], places: set[int]) -> int:
    return estimate_tokens(_extract(passages, places).text)


def _windows(passages: Sequence[StoredPassage], room: int) -> list[set[int]]:
    windows, size = [set[int]()], 0
    for at, one in enumerate(passages):
        own = estimate_tokens(f"{one.chunk.heading.rpartition(HEADING_SEPARATOR)[2]} {one.chunk.text}")
        if windows[-1] and size + own > room:
            windows.append(set())
            size = 0
        windows[-1].add(at)
        size += own
    return windows
