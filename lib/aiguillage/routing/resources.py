"""How well each of the theme's own tools fits a question: by its words, and by their meaning."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from aiguillage.errors import ModelError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence, phrases
from aiguillage.language.words import beginnings, subject_words
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

_STEM_LETTERS = 6
_EXPLANATIONS = phrases("comment, pourquoi, why, how do, how can, how to, how should, how does, how is, how are")


class _ToolWords(NamedTuple):
    name: str
    name_words: set[str]
    described: set[str]
    needs_figures: bool


class Resources:
    def __init__(self, theme: Theme, toolbox: Toolbox) -> None:
        self.theme = theme
        self.toolbox = toolbox

    @property
    def has_own_tools(self) -> bool:
        return bool(self.toolbox.own()) or self.toolbox.config.web_search.enabled

    def tools_meant(self, sentence: Sentence) -> list[str]:
        if any(map(sentence.holds, _EXPLANATIONS)):
            return []
        meant = []
        words = _stems(sentence)
        has_figures = bool(find_numbers(sentence.text))
        for name, name_words, described, needs_figures in map(_tool_words, self.toolbox.own().values()):
            if not name_words or (needs_figures and not has_figures):
                continue
            shared = words & (name_words | described)
            by_name = name_words <= words and (len(name_words) > 1 or len(shared) > 1 or has_figures or not described)
            by_description = len(shared) > 1 and len(shared) >= 0.6 * len(words)
            # "Un devis pour 50 minutes": the tool's first word, with figures to give it.
            with_arguments = has_figures and bool(name_words & words) and len(shared) > 1
            if by_name or by_description or with_arguments:
                meant.append(name)
        return meant

    def tools_with_a_word_of(self, sentence: Sentence) -> set[str]:
        """Gives those that alone are described with one of its words. An embedder makes little of a trade's terms."""
        tools = list(map(_tool_words, self.toolbox.own().values()))
        holders = ([it.name for it in tools if word in it.name_words | it.described] for word in _stems(sentence))
        return {names[0] for names in holders if len(names) == 1}

    def fits(self, question: str) -> dict[str, float]:
        """By tool, how alike it is to the question."""
        from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder

        tools, scores = self.toolbox.own(), []
        described = tuple(map(_described, tools.values()))
        with suppress(ModelError):  # words alone then point to a tool
            for embedder in map(load_embedder, (None, DEFAULT_SECOND_EMBEDDER)):
                scores += list(embedder.embed([question]) @ _vectors(embedder, described).T)
        return {name: sum(float(each[at]) for each in scores) / (len(scores) or 1) for at, name in enumerate(tools)}


def _described(tool: Tool) -> str:
    choices = [str(it) for schema in tool.parameters.get("properties", {}).values() for it in schema.get("enum", ())]
    return " ".join([f"{tool.name.replace('_', ' ')}: {tool.description}", *choices[:12]])


@lru_cache(maxsize=16)
def _vectors(embedder: Any, texts: tuple[str, ...]) -> Any:
    return embedder.embed(texts)


def _tool_words(tool: Tool) -> _ToolWords:
    arguments = tool.parameters.get("properties", {})
    required = (arguments.get(name, {}) for name in tool.parameters.get("required", ()))
    needs_figures = any(schema.get("type") in ("number", "integer") for schema in required)
    described = _stems(Sentence(f"{tool.description} {' '.join(arguments)}"))
    return _ToolWords(tool.name, _stems(Sentence(tool.name)) - {"get", "tool"}, described, needs_figures)


def _stems(sentence: Sentence) -> set[str]:
    return set(beginnings(subject_words(sentence), _STEM_LETTERS))
