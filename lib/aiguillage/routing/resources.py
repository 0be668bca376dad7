"""Whether a question is about one of the theme's tables or own tools, which the document track cannot reach."""

import re
from dataclasses import dataclass
from functools import cached_property

from aiguillage.errors import AiguillageError
from aiguillage.routing.sentence import Sentence, phrases, plain
from aiguillage.routing.words import singular, subject_words
from aiguillage.theme import Theme
from aiguillage.tools.toolbox import Toolbox

_AGGREGATES = phrases(
    """total, totale, somme, moyen, moyenne, maximum, minimum, médiane, tendance, évolution, le plus, la plus, les plus,
    le moins, la moins, les moins, meilleur, meilleure, sum, average, mean, median, trend, most, least, fewest, highest,
    lowest, largest, biggest, smallest, best, worst, cheapest, dearest, heaviest, lightest, longest, shortest"""
)
_COUNTS = phrases("combien de, combien d, nombre de, nombre d, how many, number of, liste, list, quels, quelles, which")
_EXPLANATIONS = phrases("comment, pourquoi, why, how do, how can, how to, how should, how does, how is, how are")
# Words by which a question asks for a column without using its name, the other language's included.
_MEASURES = [
    phrases(group)
    for group in (
        "prix, price, tarif, coût, coûte, coûtent, cost, cher, chère, expensive, cheap, cheaper, cheapest, dearest",
        "poids, weight, pèse, pèsent, weigh, lourd, léger, heavy, heavier, heaviest, lighter, lightest, kilo, kg",
        "stock, quantité, quantity, disponible, available",
        "vente, vendu, vendue, sale, sold",
    )
]
_MOST_ROWS_READ = 20_000


@dataclass(frozen=True)
class _Table:
    name: str
    name_words: set[str]
    column_words: set[str]
    values: set[str]
    """Its text cells, plain and in the singular."""
    telling_words: set[str]
    """The capitalised words that only one cell has: "Aubrac" stands for "vélo Aubrac"."""


class Resources:
    def __init__(self, theme: Theme, toolbox: Toolbox) -> None:
        self.theme = theme
        self.toolbox = toolbox

    def why_table(self, sentence: Sentence) -> str | None:
        """A row alone ("the Aubrac's warranty") or a column alone ("the price of a repair") is no reason."""
        words = _with_synonyms(subject_words(sentence))
        aggregates = any(map(sentence.holds, _AGGREGATES))
        counts = any(map(sentence.holds, _COUNTS))
        dated = bool(re.search(r" (?:19|20)\d\d ", sentence.padded))
        runs = _runs([singular(word) for word in sentence.words])
        for table in self._tables:
            named = bool(table.name_words) and table.name_words <= words
            column = bool((table.column_words - table.name_words) & words)
            measure = any(table.column_words & group and words & group for group in _singular_measures())
            row = bool(table.telling_words & words or table.values & runs)
            periods = dated and any(re.match(r"(?:19|20)\d\d\b", value) for value in table.values)
            if (
                (named and (column or row or aggregates or counts))
                or (column and (row or periods))
                or (measure and aggregates)
            ):
                return f"it is also about the table {table.name}"
        return None

    def why_tool(self, sentence: Sentence) -> str | None:
        if any(map(sentence.holds, _EXPLANATIONS)):
            return None
        words = {_stem(word) for word in subject_words(sentence)}
        has_figures = any(word[-1].isdigit() for word in sentence.words)
        for name, name_words, described in self._tools:
            shared = words & (name_words | described)
            by_name = name_words <= words and (len(name_words) > 1 or len(shared) > 1 or has_figures)
            by_description = len(shared) > 1 and len(shared) >= 0.6 * len(words)
            # "Un devis pour 50 minutes": the tool's first word, with figures to give it.
            with_arguments = has_figures and bool(name_words & words) and len(shared) > 1
            if by_name or by_description or with_arguments:
                return f"it may also need the tool {name}"
        return None

    @cached_property
    def _tables(self) -> list[_Table]:
        if not self.theme.entries("tables"):
            return []
        from aiguillage.knowledge.tables import Tables

        tables, found = Tables(self.theme), []
        for name in tables.names():
            try:
                table = tables.get(name)
            except AiguillageError:
                continue
            cells = {cell for row in table.rows[:_MOST_ROWS_READ] for cell in row.values() if isinstance(cell, str)}
            columns = subject_words(Sentence(" ".join(map(str, table.columns))))
            values = {" ".join(map(singular, plain(cell).split())) for cell in cells}
            telling = {singular(plain(word)) for cell in cells for word in cell.split()[1:] if word[0].isupper()}
            found.append(_Table(name, subject_words(Sentence(name)), columns, values, telling))
        return found

    @cached_property
    def _tools(self) -> list[tuple[str, set[str], set[str]]]:
        """Each tool's name, with the stems of that name and of its description."""
        config = self.toolbox.config
        # An MCP server is not started for a question that the documents answer: its name stands for its tools.
        described = dict.fromkeys(config.mcp, "")
        for tool in self.toolbox.local():
            if tool.origin in ("theme", "service") and tool.enabled and tool.approval != "deny":
                described[tool.name] = f"{tool.description} {' '.join(tool.parameters.get('properties', ()))}"
        stems = [(name, _stems(name) - {"get", "tool"}, _stems(text)) for name, text in described.items()]
        return [entry for entry in stems if entry[1]]


def _singular_measures() -> list[set[str]]:
    return [set(map(singular, group)) for group in _MEASURES]


def _with_synonyms(words: set[str]) -> set[str]:
    return words.union(*(group for group in _singular_measures() if group & words))


def _runs(words: list[str], longest: int = 6) -> set[str]:
    return {" ".join(words[start : start + size]) for size in range(1, longest + 1) for start in range(len(words))}


def _stem(word: str) -> str:
    """Enough to join "réserve" and "réserver", in either language."""
    return word[:6]


def _stems(text: str) -> set[str]:
    return {_stem(word) for word in subject_words(Sentence(text))}
