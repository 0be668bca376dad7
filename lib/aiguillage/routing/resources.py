"""Whether a question is about one of the theme's tables or own tools, which the document track cannot reach."""

import re
from functools import cached_property
from typing import NamedTuple

from aiguillage.knowledge.tables import Table, Tables
from aiguillage.numerals import find_numbers
from aiguillage.routing.sentence import Sentence, phrases
from aiguillage.routing.table_rows import row_index
from aiguillage.routing.table_wording import QUALIFIERS, column_words, meaning, words_of
from aiguillage.routing.words import FUNCTION_WORDS, subject_words
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

_SUPERLATIVES = phrases(
    """le plus, la plus, les plus, le moins, la moins, les moins, most, least, fewest, highest, lowest, largest,
    biggest, smallest, cheapest, dearest, heaviest, lightest, longest, shortest"""
)
_AGGREGATES = _SUPERLATIVES | phrases(
    """total, totale, somme, moyen, moyenne, maximum, minimum, médiane, tendance, évolution, meilleur, meilleure, sum,
    average, mean, median, trend, best, worst, combien de, combien d, nombre de, nombre d, how many, number of, liste,
    list, quels, quelles, which, aberrant, aberrants, aberrante, aberrantes, inhabituel, outlier, outliers, unusual"""
)
_EXPLANATIONS = phrases("comment, pourquoi, why, how do, how can, how to, how should, how does, how is, how are")
# The verbs and adjectives by which a question asks for a column without naming it.
_IMPLIED_COLUMNS = {
    word: column
    for column, words in {
        "price": "coûte, coûtent, cher, chère, chers, expensive, cheap, cheaper, cheapest, dearer, dearest",
        "weight": "pèse, pèsent, weigh, lourd, lourde, léger, légère, heavy, heavier, heaviest, lighter, lightest",
        "sale": "vendu, vendus, vendue, vendues, sold",
    }.items()
    for word in phrases(words)
}
_LONGEST_NAME = 8


class _ToolWords(NamedTuple):
    name: str
    name_words: set[str]
    described: set[str]
    needs_figures: bool


class Resources:
    def __init__(self, theme: Theme, toolbox: Toolbox) -> None:
        self.theme = theme
        self.toolbox = toolbox

    def why_table(self, sentence: Sentence) -> str | None:
        table = next((table for table in Tables(self.theme).all() if _is_about(sentence, table)), None)
        return f"it is also about the table {table.name}" if table else None

    def why_tool(self, sentence: Sentence) -> str | None:
        if any(map(sentence.holds, _EXPLANATIONS)):
            return None
        words = {_stem(word) for word in subject_words(sentence)}
        has_figures = bool(find_numbers(sentence.text))
        for name, name_words, described, needs_figures in self._tools:
            if needs_figures and not has_figures:
                continue
            shared = words & (name_words | described)
            by_name = name_words <= words and (len(name_words) > 1 or len(shared) > 1 or has_figures or not described)
            by_description = len(shared) > 1 and len(shared) >= 0.6 * len(words)
            # "Un devis pour 50 minutes": the tool's first word, with figures to give it.
            with_arguments = has_figures and bool(name_words & words) and len(shared) > 1
            if by_name or by_description or with_arguments:
                return f"it may also need the tool {name}"
        return None

    @cached_property
    def _tools(self) -> list[_ToolWords]:
        own = [tool for tool in self.toolbox.local() if tool.origin in ("theme", "service")]
        tools = [_tool_words(tool) for tool in own if tool.enabled and tool.approval != "deny"]
        # No MCP server is started for a question that the documents may answer: its name stands for its tools.
        servers = [_ToolWords(name, _stems(name), set(), False) for name in self.toolbox.config.mcp]
        return [entry for entry in (*tools, *servers) if entry.name_words]


def _tool_words(tool: Tool) -> _ToolWords:
    arguments = tool.parameters.get("properties", {})
    required = (arguments.get(name, {}) for name in tool.parameters.get("required", ()))
    needs_figures = any(schema.get("type") in ("number", "integer") for schema in required)
    described = _stems(f"{tool.description} {' '.join(arguments)}")
    return _ToolWords(tool.name, _stems(tool.name) - {"get", "tool"}, described, needs_figures)


def _is_about(sentence: Sentence, table: Table) -> bool:
    """A row alone ("the Aubrac's warranty") or a column alone ("the price of a repair") is not enough."""
    words, index = words_of(sentence.text), row_index(table)
    meant = {*map(meaning, words), *(_IMPLIED_COLUMNS.get(word) for word in sentence.words)}
    name = _meanings(table.name)
    named = bool(name) and name <= meant
    columns = [column for column in table.schema.values() if _meanings(column.name) & meant - name]
    runs = {words[start : start + size] for size in range(1, _LONGEST_NAME + 1) for start in range(len(words))}
    keys = {key for run in runs if not FUNCTION_WORDS.issuperset(run) for key in index.keys.get(run, ())}
    if named:
        return bool(columns or keys) or any(map(sentence.holds, _AGGREGATES))
    row = any(key.column in index.distinctive and key.column not in columns for key in keys)
    period = any(word in index.dates or f"{word}-01" in index.dates for word in re.findall(r"\d{4}", sentence.text))
    measured = any(column.role == "measure" for column in columns)
    return (bool(columns) and row) or (measured and (period or any(map(sentence.holds, _SUPERLATIVES))))


def _meanings(name: str) -> set[str]:
    return {meaning(word) for word in column_words(name) if word not in QUALIFIERS}


def _stem(word: str) -> str:
    """Enough to join "réserve" and "réserver", in either language."""
    return word[:6]


def _stems(text: str) -> set[str]:
    return {_stem(word) for word in subject_words(Sentence(text))}
