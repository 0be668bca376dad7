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
    instructions: str = ""

    def header(
        self, name: str = "react_header", tools: dict[str, str] | None = None, step_format: str = "json_format"
    ) -> str:
        """Fills the header in, with the same bytes for every question of a theme, whatever tools a step is offered."""
        template, persona = self.prompts.get(name), self.persona.strip()
        if "{context}" not in template:
            template = "{context}\n" + template
        if "{step_format}" not in template and step_format != "json_format":  # which a schema enforces
            template += "\n{step_format}"
        tools = self.tool_lines() if tools is None else tools
        return fill(
            template,
            context=persona,
            tool_desc="\n".join(tools.values()),
            tool_names=", ".join(tools),
            step_format=self.prompts.render(step_format),
        ).strip()

    def closing(self, language: Language, more: str = "") -> str:
        """Gives the last words of a request for an answer. A small model forgets what its header asks."""
        return " ".join(filter(None, [self.instructions, more, ANSWER_IN[language]]))

    def answer_request(self, question: str, language: Language) -> str:
        return self.prompts.render("final_answer", question=question, language=self.closing(language))

    def examples(self, header: str = "react_header") -> list[Message]:
        """Gives the examples as turns: a small model imitates those, where it recites any written into the header."""
        return turns(self.prompts.get("examples")) if header == "react_header" else []

    def explained(self, question: str) -> str:
        """Puts the glossary's meaning beside each term of the question. The other entries are never sent."""
        return glossary_of(self.prompts.theme).explained(question)

    def background(self, question: str) -> list[str]:
        """Gives what an answer may say with no other source: the persona, and the glossary's words."""
        theme = self.prompts.theme
        return [
            self.persona,
            self.instructions,
            theme.title,
            *(each.text for each in glossary_of(theme).used_in(question)),
        ]

    def versions(self, *names: str) -> dict[str, str]:
        used = [
            *names,
            *(["json_format", "examples"] if "react_header" in names and "lines_format" not in names else []),
        ]
        return {name: self.prompts.version(name) for name in used}

    @staticmethod
    def mentions_a_day(question: str) -> bool:
        return bool(_DAY.search(fold(question)))
