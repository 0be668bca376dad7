"""What of a run is given to whoever asked: the answer, its sources and its warnings. Never its steps or prompts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from aiguillage.language.text import as_json, markdown_table, shorten
from aiguillage.runs.answer_text import answer_markdown
from aiguillage.runs.conversations import citation, literal
from aiguillage.runs.events import Choice, Input, Notice, Passage, Table
from aiguillage.runs.run import Run
from aiguillage.system.catalogues import catalogue

MOST_ROWS = 100
WarningKind = Literal["unverified", "model_knowledge", "not_found", "error", "needs_approval", "remote"]
# A client that draws Markdown would fetch it, and its address may carry what a document holds.
_IMAGE = re.compile(r"(?<=!)(?=\[)|(?<=<)(?=[a-zA-Z][^<>]*\b(?:src|srcset|data|poster|style|href)\s*=)", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    """A line of the text that cites a source or gives a warning."""

    kind: WarningKind | Literal["source", "table"]
    title: str
    start: int
    end: int
    source: int | None = None
    """Its place among the run's sources."""


@dataclass
class Reply:
    text: str
    marks: list[Mark] = field(default_factory=list)

    def add(self, kind: Any, title: str, line: str, source: int | None = None) -> None:
        self.marks.append(Mark(kind, title, len(self.text) + 2, len(self.text) + 2 + len(line), source))
        self.text += f"\n\n{line}"


def warnings_of(run: Run, t: Callable[..., str]) -> Iterator[tuple[WarningKind, str]]:
    if run.unverified and run.stop != "not_found":
        yield "unverified", t("Unverified, since no source supports it: {parts}", parts=" · ".join(run.unverified))
    if run.from_model_knowledge:
        yield "model_knowledge", t("From the model's own knowledge: no document or tool supports this answer.")
    if any(notice.topic == "remote" for notice in run.of_type(Notice)):
        yield "remote", t("This question was sent to a cloud model.")


def reply_of(run: Run) -> Reply:
    """As Markdown, in the question's language."""
    t = catalogue(run.language).text
    reply = Reply(_IMAGE.sub("\u2060", answer_markdown(run)))
    if run.stop == "not_found":
        reply.marks.append(Mark("not_found", t("Not found"), 0, len(reply.text)))
    if run.stop == "error":
        reply.marks.append(Mark("error", t("No answer"), 0, len(reply.text)))
        reply.text += f"\n\n**{t('The closest passages')}**" if run.closest else ""
        for passage in run.closest:
            reply.text += f"\n\n{_one_line(citation(passage))}\n> {_one_line(passage.excerpt or passage.text, 2000)}"
    for table in (shown for shown in run.displays if isinstance(shown, Table) and shown.rows):
        reply.text += f"\n\n{_markdown_table(table.rows[:MOST_ROWS])}"
        if len(table.rows) > MOST_ROWS:
            reply.text += "\n\n" + t("The first {count} rows", count=MOST_ROWS)
    if run.choices:
        reply.text += f"\n\n{t('Reply with its number.')}"
    if run.inputs:
        reply.text += "\n\n" + "\n".join(f"- {_input_line(given, t)}" for given in run.inputs)
    for kind, warning in warnings_of(run, t):
        reply.add(kind, warning, f"⚠ {literal(warning)}")
    if run.pending:
        waiting = t("Nothing was done. The owner can approve this call in the workbench.")
        reply.add("needs_approval", t("Needs approval"), waiting)
    for index, passage in enumerate(run.sources):
        quoted = f"\n> {_one_line(passage.support)}" if passage.support else ""
        reply.add("source", citation(passage), f"{t('Source:')} {_one_line(citation(passage))}{quoted}", index)
    for file, day in {file: day for query in run.queries for file, day in query.files.items()}.items():
        reply.add("table", f"{file} · {day}", f"{t('Source:')} {_one_line(file)} · {day}")
    return reply


def facts_of(run: Run) -> dict[str, Any]:
    """The same, for a program."""
    return {
        "run_id": run.id,
        "stop": run.stop,
        "track": run.route.kind,
        "answer": run.answer,
        "value": run.value,
        "data": run.data,
        "sources": list(map(passage_facts, run.sources)),
        "inputs": [given.model_dump() for given in run.inputs],
        "choices": list(map(_choice_facts, run.choices)),
        "closest": list(map(passage_facts, run.closest)),
        "tables": sorted({file for query in run.queries for file in query.files}),
        "unverified": run.unverified,
        "from_model_knowledge": run.from_model_knowledge,
        "confidence": run.confidence,
    }


def passage_facts(passage: Passage) -> dict[str, Any]:
    return passage.model_dump(include={"source", "heading", "page", "date", "url", "text", "support", "score"})


def _choice_facts(choice: Choice) -> dict[str, Any]:
    return choice.model_dump() | {"sources": list(map(passage_facts, choice.sources))}


def _input_line(given: Input, t: Callable[..., str]) -> str:
    return f"**{_one_line(given.figure)}** · {_one_line(given.origin(t('from the question')), 2000)}"


def cell_text(value: Any) -> str:
    return "" if value is None else as_json(value) if isinstance(value, dict | list) else str(value)


def _markdown_table(rows: list[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = ([_one_line(cell_text(row.get(name))) for name in columns] for row in rows)
    return markdown_table([_one_line(name) for name in columns], cells)


def _one_line(text: str, most: int = 500) -> str:
    return literal(shorten(" ".join(text.split()), most))
