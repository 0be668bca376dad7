"""Whether a question is about one of the theme's own tools, which the document track cannot reach."""

from functools import cached_property
from typing import NamedTuple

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
        return bool(self._tools) or self.toolbox.config.web_search.enabled

    def tools_meant(self, sentence: Sentence) -> list[str]:
        if any(map(sentence.holds, _EXPLANATIONS)):
            return []
        meant = []
        words = _stems(sentence)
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
                meant.append(name)
        return meant

    @cached_property
    def _tools(self) -> list[_ToolWords]:
        own = [tool for tool in self.toolbox.local() if tool.origin in ("theme", "service")]
        tools = [_tool_words(tool) for tool in own if tool.is_on]
        # No MCP server is started for a question that the documents may answer: its name stands for its tools.
        servers = [_ToolWords(name, _stems(Sentence(name)), set(), False) for name in self.toolbox.config.mcp]
        return [entry for entry in (*tools, *servers) if entry.name_words]


def _tool_words(tool: Tool) -> _ToolWords:
    arguments = tool.parameters.get("properties", {})
    required = (arguments.get(name, {}) for name in tool.parameters.get("required", ()))
    needs_figures = any(schema.get("type") in ("number", "integer") for schema in required)
    described = _stems(Sentence(f"{tool.description} {' '.join(arguments)}"))
    return _ToolWords(tool.name, _stems(Sentence(tool.name)) - {"get", "tool"}, described, needs_figures)


def _stems(sentence: Sentence) -> set[str]:
    return set(beginnings(subject_words(sentence), _STEM_LETTERS))
