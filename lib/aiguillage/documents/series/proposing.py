"""Has the model name the fields of a series: those worth a table, or those that a question needs."""

import re

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.series.copying import Copyist, head_of
from aiguillage.errors import TableError
from aiguillage.language.text import Language, shorten
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.events import Message
from aiguillage.tables.recipes import fields_in

_SHOWN_CHARACTERS = 1200
_MOST_FIELDS, _MOST_TOKENS = 7, 120
_MAIN_FACTS: dict[Language, str] = {
    "fr": "Quelles colonnes pour un tableau de ces documents ?",
    "en": "Which columns for a table of these documents?",
}


def proposed_fields(copyist: Copyist, source: str, language: Language) -> dict[str, str]:
    """Goes by one document of the series."""
    with knowledge_base(copyist.prompts.theme).searcher.indexer.open() as index:
        opening, text = index.opening(source, _SHOWN_CHARACTERS), index.text(source)
    # A total comes last.
    shown = opening if len(opening) < _SHOWN_CHARACTERS else f"{opening}\n…\n{text[-_SHOWN_CHARACTERS // 3 :]}"
    return _fields(copyist, f"One of the documents:\n{shown}\n\nQuestion: {_MAIN_FACTS[language]}")


def fields_for(copyist: Copyist, kind: str, question: str) -> dict[str, str]:
    return _fields(copyist, f"Documents: {kind}\nQuestion: {shorten(question, 500)}")


def _fields(copyist: Copyist, asked: str) -> dict[str, str]:
    prompts, found = copyist.prompts, dict[str, str]()
    call = copyist.new_caller().call(
        "name_fields",
        [*head_of(prompts, "fields"), Message(role="user", content=asked)],
        versions={name: prompts.version(name) for name in ("fields_header", "fields_examples")},
        max_tokens=_MOST_TOKENS,
    )
    lines = without_thinking(call.reply).splitlines()
    for line in lines[:-1] if call.cut_short else lines:
        name, _, kind = re.sub(r"^\W+|\*", "", line).partition(":")
        try:
            fields_in(more := found | {name.strip(): kind.strip()})
        except TableError:
            continue
        found = more if len(more) <= _MOST_FIELDS else found
    return found
