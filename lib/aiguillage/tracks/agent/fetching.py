"""The readings that a question settles by itself, from tools that only read."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from aiguillage.documents.extracts import sentences_as_read
from aiguillage.errors import ToolError
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import is_stop_word, subject_words
from aiguillage.language.words import singular
from aiguillage.runs.events import RequestedCall
from aiguillage.tools.arguments import checked_arguments
from aiguillage.tools.tool import Tool, alternatives
from aiguillage.tracks.agent.facts import TABLE, Facts
from aiguillage.tracks.tables.linked import table_embedder

_MOST_CALLS = 4
_SAME_MEANING, _SAME_NAME, _CLEAR_LEAD = 0.45, 0.5, 0.15
_LISTED = re.compile(r"(?:[\w-]+, )*[\w-]+,? (?:or|ou) [\w-]+")


def readings_settled(facts: Facts, tools: Sequence[Tool]) -> list[RequestedCall]:
    calls = []
    for tool in (tool for tool in tools if tool.is_harmless):
        required, described = tool.parameters.get("required", ()), tool.parameters.get("properties", {})
        values = {name: _values(facts, name, schema) for name, schema in described.items()}
        settled = {name: found for name, found in values.items() if found or name in required}
        for chosen in list(product(*settled.values()))[:_MOST_CALLS]:
            try:
                arguments = checked_arguments(tool, dict(zip(settled, chosen, strict=True)))
            except ToolError:
                continue
            calls.append(RequestedCall(tool=tool.name, arguments=arguments))
    return calls


def names_a_choice(tool: Tool, question: str) -> bool:
    return any(_named(_choices(schema), question) for schema in tool.parameters.get("properties", {}).values())


def takes_one_of(tool: Tool, columns: Sequence[str]) -> bool:
    """Tells whether a row with these columns gives all that the tool needs."""
    described = tool.parameters.get("properties", {})
    needed = {name: described.get(name, {}) for name in tool.parameters.get("required", ())}
    return bool(needed) and all(
        _is_text(it) and not _choices(it) and _column_for(name, columns) for name, it in needed.items()
    )


def _is_text(schema: dict[str, Any]) -> bool:
    return any(option.get("type", "string") == "string" or "enum" in option for option in alternatives(schema))


def _column_for(argument: str, columns: Sequence[str]) -> str | None:
    """Finds the column that bears an argument's name, in either language."""
    same = next((column for column in columns if _words(column) == _words(argument)), None)
    return same or _translated(tuple(columns), (argument,), _SAME_NAME)


def _choices(schema: dict[str, Any]) -> list[Any]:
    """Gives an argument's `enum`, or else what its description lists: "east or west"."""
    listed = _LISTED.search(schema.get("description", ""))
    choices = [choice for option in alternatives(schema) for choice in option.get("enum", ())]
    return choices or (re.split(r",? (?:or|ou) |, ", listed[0]) if listed else [])


def _values(facts: Facts, name: str, schema: dict[str, Any]) -> list[Any]:
    """Gives what the question names for an argument, or else what its row or its best sentence does."""
    if not _is_text(schema):
        return []
    choices = _choices(schema)
    rows = [each.data["rows"] for each in facts.results.values() if each.call.tool == TABLE]
    cells = [(column, cell) for found in rows if len(found) == 1 for column, cell in found[0].items()]
    if not choices:
        wanted = _column_for(name, list(dict.fromkeys(column for column, cell in cells if isinstance(cell, str))))
        return list(dict.fromkeys(str(cell) for column, cell in cells if _words(column) == _words(wanted or name)))
    tied = _named(choices, _best_sentence(facts))
    return (
        _named(choices, facts.question)
        or _meant(choices, facts)
        or _named(choices, " ; ".join(str(cell) for _, cell in cells))
        or (tied if len(tied) == 1 else [])
    )


def _named(choices: Sequence[Any], text: str) -> list[Any]:
    said = _words(text)
    return [choice for choice in choices if _words(str(choice)).strip() and _words(str(choice)) in said]


def _meant(choices: Sequence[Any], facts: Facts) -> list[Any]:
    """Finds the choice that a word of the question translates."""
    words = [word for word in subject_words(facts.question) if not is_stop_word(word, facts.language)]
    has_codes = any(re.search(r"\d", str(choice)) for choice in choices)
    meant = None if has_codes else _translated(tuple(map(str, choices)), tuple(words), _SAME_MEANING)
    return [choice for choice in choices if str(choice) == meant]


@lru_cache(maxsize=256)
def _translated(choices: tuple[str, ...], words: tuple[str, ...], least: float) -> str | None:
    """Gives the choice that one of the words means. A few names do not tell their language, so both are tried."""
    from aiguillage.tables.meanings import meanings_of

    if not (choices and words) or (embedder := table_embedder()) is None:
        return None
    own, said = (
        [meanings_of([it.replace("_", " ") for it in texts], language, embedder) for language in ("fr", "en")]
        for texts in (choices, words)
    )
    likeness = [max((one[at] @ other.T).max() for one, other in product(own, said)) for at in range(len(choices))]
    second, first = sorted([0.0, *likeness])[-2:]
    return choices[likeness.index(first)] if first >= max(least, second + _CLEAR_LEAD) else None


def _best_sentence(facts: Facts) -> str:
    """The one that ties the question's subject to an argument: "the generator draws from the south tank"."""
    asked = set(_words(" ".join(subject_words(facts.question))).split())
    sentences = [each for passage in facts.passages[:1] for each in sentences_as_read(passage)]
    return max(sentences, key=lambda each: len(asked.intersection(_words(each).split())), default="")


def _words(text: str) -> str:
    return f" {' '.join(map(singular, Sentence(text.replace('_', ' ')).words))} "
