"""The prompts that the product sends: their placeholders, their current text, and saving a new version."""

import difflib
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from aiguillage.errors import PromptError, did_you_mean
from aiguillage.messages import msg
from aiguillage.runs.events import Message
from aiguillage.theme.folder import UNCHECKED, Theme

# Only {a_plain_name} is a placeholder, so JSON examples need no escaping.
_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True)
class PromptSpec:
    purpose: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


_HEADER_EXTRAS = ("tool_names", "context")
PROMPTS = {
    "react_header": PromptSpec(
        msg("Drives the guided loop, and opens a plan's prompts."), ("tool_desc",), (*_HEADER_EXTRAS, "step_format")
    ),
    "lines_format": PromptSpec(msg("In react_header, says how to write a step as lines, for the theme's own tools.")),
    "lines_examples": PromptSpec(msg("Worked examples of such lines, written like those of examples.")),
    "lines_question": PromptSpec(msg("Asks for the lines."), ("question",), ("tools", "language")),
    "json_format": PromptSpec(msg("In react_header, says how to write a step in JSON, for the other tools.")),
    "examples": PromptSpec(msg("Worked examples after react_header, as turns that start with User: or Assistant:.")),
    "classic_header": PromptSpec(
        msg("Drives the Thought / Action / Observation loop."), ("tool_desc",), _HEADER_EXTRAS
    ),
    "native_header": PromptSpec(msg("Opens the model's own tool calling."), (), ("context",)),
    "next_step": PromptSpec(msg("Asks the guided loop for a step.")),
    "final_answer": PromptSpec(msg("Asks the guided loop for its answer."), ("language", "question")),
    "reading_header": PromptSpec(msg("Opens the reading of passages or of a word problem."), (), ("context", "today")),
    "reading_examples": PromptSpec(msg("Worked examples after reading_header, written like those of examples.")),
    "answer_check": PromptSpec("Asks whether a text gives an answer: Yes or No.", ("passages", "question", "answer")),
    "follow_up": PromptSpec(msg("Asks for a follow-up in full."), ("earlier", "question"), ("answer", "language")),
    "search_words": PromptSpec(msg("Asks for a question in a document's words, to search again."), ("question",)),
    "search_examples": PromptSpec(msg("Worked examples before search_words, written like those of examples.")),
    "document_answer": PromptSpec(msg("Asks for an answer from passages."), ("passages", "question"), ("language",)),
    "table_choice": PromptSpec(msg("Asks which table holds the answer."), ("tables", "question"), ("hints",)),
    "query_header": PromptSpec(msg("Opens the writing of a query on a table.")),
    "query_examples": PromptSpec(msg("Worked examples after query_header, written like those of examples.")),
    "query_question": PromptSpec(msg("Asks for the query."), ("table", "question"), ("hints",)),
    "row_check": PromptSpec(msg("Asks whether a table's rows are what is counted: Yes or No."), ("table", "words")),
    "cell_choice": PromptSpec(msg("Asks which cell a word stands for."), ("cells", "words"), ("column", "question")),
    "cell_examples": PromptSpec(msg("Worked examples before cell_choice, written like those of examples.")),
    "document_summary": PromptSpec(msg("Opens the summary of one part of a document.")),
    "document_changes": PromptSpec(msg("Opens the wording of what changed between two documents.")),
    "tool_header": PromptSpec(msg("Opens the choice between the theme's files and its tools.")),
    "tool_examples": PromptSpec(msg("Worked examples after tool_header, written like those of examples.")),
    "tool_choice": PromptSpec(msg("Asks which tool a question needs, if any."), ("tools", "question"), ("files",)),
    "copy_header": PromptSpec(msg("Opens the copying of a document's fields into a table.")),
    "copy_examples": PromptSpec(msg("Worked examples after copy_header, written like those of examples.")),
    "fields_header": PromptSpec(msg("Opens the choice of the fields to copy from a series of documents.")),
    "fields_examples": PromptSpec(msg("Worked examples after fields_header, written like those of examples.")),
    "deadline_check": PromptSpec(msg("Asks whether a date that was copied is a deadline: Yes or No."), ("words",)),
    "item_check": PromptSpec(msg("Asks whether an item belongs in a list: Yes or No."), ("item", "wanted")),
    "route_choice": PromptSpec(msg("Asks which plan fits, when router.model_choice is on."), ("plans", "question")),
    "rag_summary": PromptSpec(msg("When not empty, rag_search summarises with it."), ("passages",), ("question",)),
}
_MAY_BE_EMPTY = ("rag_summary", *(name for name in PROMPTS if name.endswith("examples")))
_OTHER_ENDINGS = (".md", "")
_MISSPELT = 0.85
_TURN = re.compile(r"^(User|Assistant) ?: ?", re.MULTILINE)


def fill(template: str, **values: str) -> str:
    """Replace the known placeholders in one pass, so that braces in the values stay text."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def check_prompt(name: str, text: str) -> None:
    spec = _spec(name)
    if name in _MAY_BE_EMPTY and not text.strip():
        return
    if name.endswith("examples"):
        turns(text)
    used, known = set(_PLACEHOLDER.findall(text)), spec.required + spec.optional
    for missing in (placeholder for placeholder in spec.required if placeholder not in used):
        unknown = ", ".join(f"{{{word}}}" for word in sorted(used.difference(known)))
        hint = msg(" It has {unknown}, which would be sent as typed.", unknown=unknown) if unknown else ""
        raise PromptError(
            "The prompt '{name}' needs the placeholder {{missing}}. Add it.{hint}",
            name=name,
            missing=missing,
            hint=hint,
        )


def turns(text: str) -> list[Message]:
    """The messages of a prompt of examples."""
    opening, *parts = _TURN.split(text)
    speakers, said = parts[::2], parts[1::2]
    if opening.strip() or speakers != ["User", "Assistant"] * (len(speakers) // 2):
        raise PromptError("Examples must be pairs of turns that start with 'User:', then 'Assistant:'.")
    return [Message(role=speaker.lower(), content=words.strip()) for speaker, words in zip(speakers, said, strict=True)]


def prompt_file(name: str) -> str:
    _spec(name)
    return f"prompts/{name}.txt"


@dataclass(frozen=True)
class Prompts:
    theme: Theme
    overrides: Mapping[str, str] = field(default_factory=dict)
    """Unsaved texts to try in place of the theme's."""

    def get(self, name: str) -> str:
        text = self.overrides[name] if name in self.overrides else self.theme.read(self.file(name)) or ""
        check_prompt(name, text)
        return text

    def file(self, name: str) -> str:
        """The file that holds a prompt: .txt, unless the theme's author chose .md or no ending."""
        standard = prompt_file(name)
        others = (standard.removesuffix(".txt") + ending for ending in _OTHER_ENDINGS)
        return next((other for other in others if self.theme.find(other)), standard)

    def all(self) -> dict[str, str]:
        return {name: self.overrides.get(name, self.theme.read(self.file(name)) or "") for name in PROMPTS}

    def unread_files(self) -> list[str]:
        """A warning for each file of prompts/ that is named after no prompt."""
        unread, read = [], {f"prompts/{name}{ending}" for name in PROMPTS for ending in (".txt", *_OTHER_ENDINGS)}
        for file in (f"prompts/{name}" for name in self.theme.files("prompts")):
            if file not in read:
                near = difflib.get_close_matches(PurePosixPath(file).stem.lower(), PROMPTS, 1, _MISSPELT)
                unread.append(
                    msg(
                        "{file} has no effect: the prompt {name} is read from {other}. Move it there.",
                        file=file,
                        name=near[0],
                        other=self.file(near[0]),
                    )
                    if near
                    else msg(
                        "{file} has no effect: no prompt has that name, or it is no longer sent. Delete the file.",
                        file=file,
                    )
                )
        return unread

    def render(self, name: str, **values: str) -> str:
        return fill(self.get(name), **values).strip()

    def version(self, name: str) -> str:
        return version_of(self.get(name))

    def save(self, name: str, text: str, *, note: str = "", expected: str | None = UNCHECKED) -> None:
        check_prompt(name, text)
        self.theme.save(self.file(name), text, note=note, expected=expected)


def version_of(text: str) -> str:
    """A short fingerprint, by which a run names the prompts that it used."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _spec(name: str) -> PromptSpec:
    if name not in PROMPTS:
        raise PromptError("No prompt is named '{name}'. {hint}", name=name, hint=did_you_mean(name, PROMPTS))
    return PROMPTS[name]
