"""Has the model name the fields of a series: those worth a table, or those that a question needs."""

import re

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.series.cells import has_a_date_or_an_amount
from aiguillage.documents.series.copying import Copyist, head_of
from aiguillage.errors import TableError
from aiguillage.language.periods import find_periods
from aiguillage.language.terms import words_of
from aiguillage.language.text import Language, shorten
from aiguillage.models.reply_text import without_thinking
from aiguillage.models.wording import ANSWER_IN
from aiguillage.runs.events import Message
from aiguillage.tables.recipes import fields_in

_SHOWN_CHARACTERS, _LINES = 900, 5
_MOST_FIELDS, _MOST_TOKENS = 8, 120
_MAIN_FACTS: dict[Language, str] = {
    "fr": "Quelles sont les 5 colonnes les plus utiles pour les suivre : qui, quand, combien ?",
    "en": "Which 5 columns are most useful to keep track of them: who, when, how much?",
}


def proposed_fields(copyist: Copyist, kind: str, source: str, language: Language) -> dict[str, str]:
    """Goes by one document of the series; of a long one, by its opening and its lines with a date or an amount."""
    with knowledge_base(copyist.prompts.theme).searcher.indexer.open() as index:
        shown, chunks = index.opening(source, _SHOWN_CHARACTERS), index.chunks(source)
    if len(shown) == _SHOWN_CHARACTERS:
        lines = [shorten(line, 200) for chunk in chunks for line in chunk.sentences if has_a_date_or_an_amount(line)]
        shown = "\n".join([shown[: _SHOWN_CHARACTERS // 3], "…", *dict.fromkeys(lines[:_LINES] + lines[-_LINES:])])
    return _fields(copyist, f"Documents: {kind}\nOne of them:\n{shown}\n\nQuestion: {_MAIN_FACTS[language]}")


def fields_for(copyist: Copyist, kind: str, question: str, language: Language, names: str = "") -> dict[str, str]:
    """`names` are those of the question, after which a model may name a column. A period needs a date."""
    asked = f"Documents: {kind}\nQuestion: {shorten(question, 500)}\n{ANSWER_IN[language]}"
    named = _fields(copyist, asked).items()
    fields = {"company" if names and set(words_of(it)) <= set(words_of(names)) else it: said for it, said in named}
    lacks_a_date = fields and find_periods(question) and all(field.kind != "date" for field in fields_in(fields))
    return fields | {"date": "date"} if lacks_a_date else fields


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
