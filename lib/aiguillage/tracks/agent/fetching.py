"""The calls that a question settles by itself: the rows that it names, and readings from tools that only read."""

import re
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from aiguillage.documents.extracts import sentences_as_read
from aiguillage.errors import ToolError
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import is_stop_word, subject_words
from aiguillage.language.text import detect_language
from aiguillage.language.words import singular
from aiguillage.runs.events import RequestedCall
from aiguillage.tools.arguments import checked_arguments
from aiguillage.tools.tool import Tool, alternatives
from aiguillage.tracks.agent.facts import MOST_ROWS, TABLE, Facts
from aiguillage.tracks.tables.linked import table_embedder

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link

_MOST_CALLS = 4
_SAME_MEANING, _CLEAR_LEAD = 0.45, 0.15
_LISTED = re.compile(r"(?:[\w-]+, )*[\w-]+,? (?:or|ou) [\w-]+")


def rows_named(links: Sequence["Link"]) -> list[RequestedCall]:
    """Each name is looked up in the table where it picks out the fewest rows, and best tells them apart."""
    best: dict[frozenset[int], tuple[tuple[int, float], RequestedCall]] = {}
    for link in links:
        table = link.view.table
        for named in (one for one in link.filters if one.required and not one.field.join and not one.may_deny):
            column = named.field.column
            count = sum(table.values(column).get(value, 0) for value in named.values)
            rank = count, -table.variety[column.name] / table.size
            where = {column.name: named.values[0] if len(named.values) == 1 else list(named.values)}
            if count <= MOST_ROWS and (named.at not in best or rank < best[named.at][0]):
                best[named.at] = rank, RequestedCall(tool=TABLE, arguments={"table": table.name, "where": where})
    return [call for _, call in sorted(best.values(), key=lambda pair: pair[0])][:_MOST_CALLS]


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


def _choices(schema: dict[str, Any]) -> list[Any]:
    """Gives an argument's `enum`, or else what its description lists: "east or west"."""
    listed = _LISTED.search(schema.get("description", ""))
    choices = [choice for option in alternatives(schema) for choice in option.get("enum", ())]
    return choices or (re.split(r",? (?:or|ou) |, ", listed[0]) if listed else [])


def _values(facts: Facts, name: str, schema: dict[str, Any]) -> list[Any]:
    """Gives what the question names for an argument, or else what its row or its best sentence does."""
    if not any(option.get("type", "string") == "string" or "enum" in option for option in alternatives(schema)):
        return []
    choices = _choices(schema)
    rows = [each.data["rows"] for each in facts.results.values() if each.call.tool == TABLE]
    cells = [(column, cell) for found in rows if len(found) == 1 for column, cell in found[0].items()]
    if not choices:
        return list(dict.fromkeys(str(cell) for column, cell in cells if _words(column) == _words(name)))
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
    from aiguillage.tables.meanings import meanings_of

    spelt = [str(choice).replace("_", " ") for choice in choices]
    words = [word for word in subject_words(facts.question) if not is_stop_word(word, facts.language)]
    if not words or any(re.search(r"\d", each) for each in spelt) or (embedder := table_embedder()) is None:
        return []
    own = meanings_of(spelt, detect_language(" ".join(spelt)), embedder)
    likeness = (own @ meanings_of(words, facts.language, embedder).T).max(axis=1)
    second, first = sorted([0.0, *likeness])[-2:]
    return [choices[likeness.argmax()]] if first >= max(_SAME_MEANING, second + _CLEAR_LEAD) else []


def _best_sentence(facts: Facts) -> str:
    """The one that ties the question's subject to an argument: "the generator draws from the south tank"."""
    asked = set(_words(" ".join(subject_words(facts.question))).split())
    sentences = [each for passage in facts.passages[:1] for each in [passage.support, *sentences_as_read(passage)]]
    return max(sentences, key=lambda each: len(asked.intersection(_words(each).split())), default="")


def _words(text: str) -> str:
    return f" {' '.join(map(singular, Sentence(text.replace('_', ' ')).words))} "
