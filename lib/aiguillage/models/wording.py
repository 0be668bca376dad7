"""A theme's prompts, filled in for one run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from aiguillage.language.text import Language, fold
from aiguillage.runs.events import Message
from aiguillage.theme.glossary import glossary_of
from aiguillage.theme.prompts import Prompts, fill, turns

# Said in the language itself: a small model follows that where it ignores "in French".
ANSWER_IN: dict[Language, str] = {"fr": "Réponds en français.", "en": "Answer in English."}
_DAY = re.compile(
    r"\b(\w+day|tomorrow|tonight|week|month|aujourd|demain|hier|semaine|mois|(lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|jan|fe[bv]|mar[cs]|a[pv]ril|ma[iy]\b|jui?[nl]|aug|aout|sept|oct|nov|dec|\d\d?/\d)"
)


@dataclass(frozen=True)
class Wording:
    prompts: Prompts
    persona: str
    tool_lines: Callable[[], dict[str, str]]
    """Gives the line that presents each tool on offer, by its name."""

    def header(self, name: str = "react_header") -> str:
        """Fills the header in, with the same bytes for every question of a theme, whatever tools a step is offered."""
        template, persona = self.prompts.get(name), self.persona.strip()
        if "{context}" not in template:
            template = "{context}\n" + template
        tools = self.tool_lines()
        return fill(
            template,
            context=persona,
            tool_desc="\n".join(tools.values()),
            tool_names=", ".join(tools),
        ).strip()

    def examples(self, header: str = "react_header") -> list[Message]:
        """Gives the examples as turns: a small model imitates those, where it recites any written into the header."""
        return turns(self.prompts.get("examples")) if header == "react_header" else []

    def explained(self, question: str) -> str:
        """Puts the glossary's meaning beside each term of the question. The other entries are never sent."""
        return glossary_of(self.prompts.theme).explained(question)

    def background(self, question: str) -> list[str]:
        """Gives what an answer may say with no other source: the persona, and the glossary's words."""
        theme = self.prompts.theme
        return [self.persona, theme.title, *(each.text for each in glossary_of(theme).used_in(question))]

    def versions(self, *names: str) -> dict[str, str]:
        used = [*names, *(["examples"] if "react_header" in names else [])]
        return {name: self.prompts.version(name) for name in used}

    @staticmethod
    def mentions_a_day(question: str) -> bool:
        return bool(_DAY.search(fold(question)))
