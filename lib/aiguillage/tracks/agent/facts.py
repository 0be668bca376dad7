"""What a step's lines may draw on: the question, passages and results. Each figure knows where it came from."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from aiguillage.documents.extracts import passages_text, sentences_as_read
from aiguillage.language.numerals import find_numbers, is_number
from aiguillage.language.sentences import sentences_of
from aiguillage.language.text import Language, fold
from aiguillage.runs.events import Passage, RequestedCall
from aiguillage.tools.known import leaves, stems
from aiguillage.tools.observations import observation, passages_in
from aiguillage.tools.tool import Tool
from aiguillage.tracks.agent.sentences import nearest_sentences

TABLE = "table_tool"
MOST_ROWS = 8
MOST_PASSAGES = 4
# What the product adds to a result, to describe it.
_ABOUT_A_RESULT = ("unit", "units", "notes", "chart", "date", "dates", "date_source", "stale", "as_of")
Path = tuple[str | int, ...]


@dataclass(frozen=True, eq=False)
class Result:
    call: RequestedCall
    data: dict[str, Any]
    given: Mapping[str, "Term"] = field(default_factory=dict)
    """How the lines came by its arguments."""

    @property
    def content(self) -> dict[str, Any]:
        """Its own values: not its description, nor an argument that it repeats."""
        hidden = (*_ABOUT_A_RESULT, "text") if "as_of" in self.data or self.call.tool == TABLE else ()
        arguments = self.call.arguments
        return {key: item for key, item in self.data.items() if key not in hidden and arguments.get(key) != item}

    def __str__(self) -> str:
        return written(self.call)


@dataclass(frozen=True)
class Figure:
    """A value and its place: in a result, in a passage's sentence, or else in the question or the theme's prompt."""

    value: Any
    result: Result | None = None
    path: Path = ()
    passage: Passage | None = None
    sentence: str = ""
    span: tuple[int, int] = (0, 0)
    is_ambiguous: bool = False
    """Another place holds the same value."""


@dataclass(frozen=True)
class Term:
    """What a line, or a part of one, comes to."""

    value: Any
    form: str = "{}"
    """Its calculation, with a blank for each figure."""
    figures: tuple[Figure, ...] = ()

    @classmethod
    def of(cls, figure: Figure) -> "Term":
        return cls(figure.value, "{}", (figure,))

    @property
    def lone(self) -> Figure | None:
        return self.figures[0] if self.form == "{}" and self.figures else None


def written(call: RequestedCall) -> str:
    return f"{call.tool}({', '.join(map(_literal, call.arguments.values()))})"


def _literal(value: Any) -> str:
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)


def key_of(call: RequestedCall) -> str:
    return fold(call.tool + "".join(f" {name}={_literal(value)}" for name, value in sorted(call.arguments.items())))


def exact(value: Any) -> Any:
    return Decimal(str(value)) if is_number(value) else value


def values_in(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from values_in(item, (*path, key))
    elif data is not None:
        yield path, exact(data)


@dataclass
class Facts:
    question: str
    language: Language
    tools: Mapping[str, Tool]
    told: Sequence[str] = ()
    """What else the model is told: the theme's own words, and the conversation."""
    passages: list[Passage] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    is_wanted: Callable[[str], bool] = bool
    """Whether a sentence may be shown."""

    def add(self, call: RequestedCall, data: dict[str, Any]) -> None:
        self.results[key_of(call)] = Result(call, data)
        known, found = {(each.text, each.excerpt) for each in self.passages}, passages_in(data)[:MOST_PASSAGES]
        query = call.arguments.get("query", self.question)
        found = found and nearest_sentences(query, self.language, found, self.is_wanted)
        self.passages += [each for each in found if (each.text, each.excerpt) not in known]

    def text(self, results: Sequence[Result]) -> str:
        """Writes results out for the model: passages, rows, then what the tools give, which it reads last."""
        found = {each.text for result in results for each in passages_in(result.data)}
        rows = [line for result in results if result.call.tool == TABLE for line in _rows(result)]
        given = [self._reading(each) for each in results if each.call.tool != TABLE and "passages" not in each.data]
        blocks = [passages_text([each for each in self.passages if each.text in found]), "\n".join(dict.fromkeys(rows))]
        return "\n\n".join(filter(None, [*blocks, "\n".join(["Now:", *given]) if given else ""]))

    def _reading(self, result: Result) -> str:
        content, tool = result.content, self.tools.get(result.call.tool)
        value = _literal(content["value"]) if list(content) == ["value"] else observation(content)
        unit = result.data.get("unit", "") if "as_of" in result.data else ""
        return " ".join(filter(None, [f"{result} = {value}", unit, f"# {tool.description}" if tool else ""]))

    def traced(self, value: Decimal, name: str) -> Figure | None:
        """Finds where a number stands. Of several places, the name that the model gave it tells which."""
        found = [figure for figure in self._figures() if figure.value == value]
        if not found:
            return None
        words = stems(f"{name.replace('_', ' ')} {self.question}")

        def likeness(figure: Figure) -> tuple[bool, bool, int]:
            about = figure.sentence or f"{figure.result} {figure.path}".replace("_", " ")
            return figure.sentence == self.question, figure.result is not None, len(words & stems(about))

        places = {(str(figure.result), figure.path[-1:], figure.sentence, figure.span) for figure in found}
        return replace(max(found, key=likeness), is_ambiguous=len(places) > 1)

    def named(self, name: str) -> Figure | None:
        """Finds the one value of the results that goes by a name."""
        found = [each for each in self._in_results() if each.path and fold(str(each.path[-1])) == fold(name)]
        return found[0] if len({each.value for each in found}) == 1 else None

    def mentions(self, text: str) -> bool:
        material: list[Any] = [self.question, self.told, passages_text(self.passages)]
        material += [
            [each.call.arguments, each.content] for each in self.results.values() if not passages_in(each.data)
        ]
        return bool(stems(text)) and stems(text) <= stems(" ".join(map(str, leaves(material))))

    def _in_results(self) -> Iterator[Figure]:
        for result in (each for each in self.results.values() if "passages" not in each.data):
            yield from (Figure(value, result, path) for path, value in values_in(result.content))

    def _figures(self) -> Iterator[Figure]:
        for figure in self._in_results():
            if isinstance(figure.value, str):  # "12 kg"
                yield from (replace(each, result=figure.result, path=figure.path) for each in self._in(figure.value))
            elif isinstance(figure.value, Decimal):
                yield figure
        for passage in self.passages:
            for sentence in sentences_as_read(passage):
                yield from (replace(figure, passage=passage) for figure in self._in(sentence))
        for text in [self.question, *(sentence for each in self.told for sentence in sentences_of(each))]:
            yield from self._in(text)

    def _in(self, sentence: str) -> Iterator[Figure]:
        for mention in find_numbers(sentence):
            if not sentence[: mention.start][-1:].isalpha():  # the digit of "F2" is no figure
                yield from (Figure(it, sentence=sentence, span=(mention.start, mention.end)) for it in mention.readings)


def _rows(result: Result) -> list[str]:
    rows, table = result.data["rows"], result.call.arguments["table"]
    lines = (", ".join(f"{name}: {cell}" for name, cell in row.items() if cell is not None) for row in rows)
    return [f"[{table}] {line}" for line in lines] if len(rows) <= MOST_ROWS else []
