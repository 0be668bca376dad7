"""Notes that a read-me or a data dictionary seems to give. They are only offered: the owner takes them or not."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from aiguillage.language.text import fold, shorten
from aiguillage.tables.table import Column, Table, name_words, undated

_MARKER = re.compile(r"^(?:[\s*•◦▪●#>|–-]|\d{1,3}\s?[.)|])+")
_SEPARATOR = re.compile(r"\s*[:=|\t→]\s*|\s+[-–—]\s+|\s{2,}|\s+(?=\()")
_SENTENCE = re.compile(r"(?:[^.!?]|[.!?](?=\S)){20,300}[.!?](?!\S)")
_LINK = r"[\s,/]{0,4}(?:(?:et|ou|and|or)\s)?"
_LONGEST_CODE, _MOST_CODES, _LONGEST_NOTE, _LONGEST_READ_ME = 4, 30, 200, 400


@dataclass(frozen=True)
class Suggestion:
    source: str
    column: str = ""
    """Empty for the table itself."""
    text: str = ""
    codes: tuple[tuple[str, str], ...] = ()

    @property
    def wording(self) -> str:
        return self.text or "; ".join(f"{cell} = {means}" for cell, means in self.codes)


def suggestions(table: Table, documents: Mapping[str, Sequence[str]]) -> list[Suggestion]:
    """`documents` are lines, by source. Nothing is offered for what already has a note."""
    found: dict[tuple[str, bool], Suggestion] = {}
    for source, lines in sorted(documents.items(), key=lambda document: len(document[1])):
        for one in _read(table, source, [_MARKER.sub("", line).strip() for line in lines]):
            column = table.schema.get(one.column)
            if not ((column.codes if one.codes else column.meaning) if column else table.about):
                found.setdefault((one.column, bool(one.codes)), one)
    return list(found.values())


def as_notes(taken: Iterable[Suggestion]) -> dict[str, Any]:
    """As `describe` takes them."""
    notes: dict[str, Any] = {"columns": {}}
    for one in taken:
        if one.column:
            said = {"codes": dict(one.codes)} if one.codes else {"means": one.text}
            notes["columns"].setdefault(one.column, {}).update(said)
        else:
            notes["about"] = one.text
    return notes


def is_named_after(source: str, table: Table) -> bool:
    own, theirs = name_words(undated(table.name)), name_words(PurePosixPath(source).stem)
    return bool(own) and (theirs[: len(own)] == own or theirs[-len(own) :] == own)


def _read(table: Table, source: str, lines: list[str]) -> Iterator[Suggestion]:
    columns = {_key(name): column for name, column in table.schema.items()}
    entries = [_entry(line, columns) for line in lines]
    names = {_key(undated(name)) for name in [table.name, *(PurePosixPath(it.file).stem for it in table.parts)]} - {""}
    heads = (_key(undated(re.sub(r"\.\w{3,4}$", "", head))) for head, _ in entries)
    # A read-me of several tables has a line that names each.
    start = next((at for at, head in enumerate(heads) if head in names), None)
    is_its_own = len(lines) <= _LONGEST_READ_ME and is_named_after(source, table)
    meanings: dict[Column, str] = {}
    for head, rest in entries[start or 0 :]:
        if (column := columns.get(_key(head))) and _explains(rest, table, column):
            meanings.setdefault(column, rest)
    # A letter has "Date:" and "Subject:" too, so one that is not named after the table must explain much of it.
    if len(meanings) < (2 if is_its_own or start is not None else max(3, min(len(columns) / 2, 8))):
        meanings = {}
    if is_its_own or (meanings and start is not None):
        for line, (head, rest) in zip(lines[start or 0 :], entries[start or 0 :], strict=True):
            if columns.get(_key(head)) in meanings:
                break
            said = rest if rest and len(head.split()) < 4 else line
            if (sentence := _SENTENCE.match(said)) and len(sentence[0].split()) > 4:
                yield Suggestion(source, text=sentence[0])
                break
    for column in table.schema.values():
        if column in meanings:
            yield Suggestion(source, column.name, shorten(meanings[column], _LONGEST_NOTE))
        texts = [meanings.get(column, ""), "\n".join(lines) if is_its_own else ""]
        if codes := next(filter(None, (_codes(text, table, column) for text in texts if text)), None):
            yield Suggestion(source, column.name, codes=codes)


def _key(name: str) -> str:
    return "".join(name_words(name))


def _entry(line: str, columns: Container[str]) -> tuple[str, str]:
    """What a line begins with, and what it says of it. Of a table's row: the column named, and the wordiest cell."""
    head, rest = [*_SEPARATOR.split(line, maxsplit=1), ""][:2]
    cells, whole = re.split(r"[|\t]", rest), re.split(r"[|\t]", line)
    if len(whole) > 1 and (name := next((cell for cell in whole if _key(cell) in columns), None)):
        head, cells = name, [cell for cell in whole if cell != name] or [""]
    rest = max(cells, key=lambda cell: (len(cell.split()), len(cell)))
    return head, " ".join(rest.split()).strip(" :=–—-")


def _explains(text: str, table: Table, column: Column) -> bool:
    """A form or an invoice gives a value, not a meaning."""
    if sum(map(str.isalpha, text)) < max(3, len(text) / 2):
        return False
    return not table.has_few_values(column) or fold(text) not in (fold(str(cell)) for cell in table.values(column))


def _codes(text: str, table: Table, column: Column) -> tuple[tuple[str, str], ...]:
    """Written "D = dépense" or "dépense (D)". One alone may be chance."""
    if column.kind == "date" or table.variety[column.name] > _MOST_CODES:
        return ()
    cells = [str(cell) for cell in table.values(column) if len(str(cell)) <= _LONGEST_CODE]
    if len(cells) < 2:
        return ()
    code = "|".join(map(re.escape, cells))
    before = rf"(?<![\w.])(?P<cell>{code})\W?\s?[=:]\s?(?P<means>[^;.()\n]{{2,150}}?)"
    before += rf"(?=[;.()\n]|$|{_LINK}(?<!\w)(?:{code})\W?\s?[=:])"
    after = rf"(?:^|(?<=[.;:)\n])){_LINK}(?P<means>[^.;:()\n]{{2,150}}?)\s?\((?P<cell>{code})\)"
    for form in (before, after):
        if len(found := {it["cell"]: it["means"].strip(" ,") for it in re.finditer(form, text)}) > 1:
            return tuple(found.items())
    return ()
