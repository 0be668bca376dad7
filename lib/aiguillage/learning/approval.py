"""Approving an answer or a query, and withdrawing one. Each is an entry of the theme's approved.yaml."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from aiguillage.answering.warnings import without_warnings
from aiguillage.errors import AiguillageError, PlanError, TableError, did_you_mean
from aiguillage.learning.contradictions import contradiction
from aiguillage.learning.draft import approve_query
from aiguillage.learning.queries import own_query
from aiguillage.learning.support import find_support
from aiguillage.messages import msg
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import QUERY, Plan
from aiguillage.routing.follow_up import STAGE as FOLLOW_UP
from aiguillage.routing.router import Router
from aiguillage.runs.events import Finished, Passage, ToolFinished, ToolStarted
from aiguillage.runs.run import Run
from aiguillage.tables import Tables
from aiguillage.tables.results import run_statement
from aiguillage.tables.statement import statement_of
from aiguillage.theme import Theme
from aiguillage.theme.approved import (
    APPROVED_FILE,
    ApprovedAnswer,
    ApprovedQuery,
    Citation,
    Entry,
    approved_in,
    parse_approved,
)
from aiguillage.theme.updating import updating
from aiguillage.theme.yaml_editing import as_yaml, editable
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.answer import STAGE as APPROVED
from aiguillage.tracks.approved.read_as import reading_of
from aiguillage.tracks.approved.staleness import fingerprints, why_stale
from aiguillage.tracks.tables.linked import best_link
from aiguillage.tracks.tables.saved_queries import saved_statement

AnEntry = TypeVar("AnEntry", bound=Entry)
_LIVE = ("service", "mcp", "web")
_STEADY = ("general", "documents", "tables", "plan")


class ApprovalError(AiguillageError):
    """An answer or a query cannot be approved."""


@dataclass(frozen=True)
class Lesson:
    entry: ApprovedAnswer | ApprovedQuery
    plan: Plan | None = None
    """Of a query: the plan that takes other values, if one could be made."""
    contradiction: str = ""
    """Of a corrected answer: the cells that say otherwise."""

    @property
    def message(self) -> str:
        if isinstance(self.entry, ApprovedQuery):
            also = msg(" The plan {name} takes other values.", name=self.plan.name) if self.plan else ""
            return (
                msg("The query is approved.{also}", also=also)
                if self.entry.select
                else msg("The question now goes to the tables.")
            )
        if self.entry.passages:
            said = msg(
                "The answer is approved, and tied to its passage in {source}.", source=self.entry.passages[0].source
            )
        elif self.entry.from_tables:
            said = msg("The answer is approved until the tables change.")
        else:
            said = msg("The answer is approved. No passage holds it, so it will cite none.")
        cure = msg("Other questions still get what the table says: correct the file, or the query.")
        return (
            msg("{said} {contradiction} {cure}", said=said, contradiction=self.contradiction, cure=cure)
            if self.contradiction
            else said
        )


def approve(run: Run, router: Router, *, answer: str = "", source: str = "", query: str = "") -> Lesson:
    toolbox, question, reading = router.toolbox, question_of(run), reading_of(run.route)
    answer = (answer or "").strip()
    if run.theme != toolbox.theme.key:
        raise ApprovalError(
            "Run {id} belongs to the theme '{theme}'. Approve it from that theme.", id=run.id, theme=run.theme
        )
    if any(call.acts for call in run.of_type(ToolStarted)) or run.pending:
        raise ApprovalError("This run calls a tool that acts, which a stored answer would skip. Turn it into a plan.")
    if run.route.stage == FOLLOW_UP and not run.route.query:
        raise ApprovalError("This question makes sense only in its conversation. Ask it in full, and approve that run.")
    if query and (answer or source):
        raise ApprovalError("Both a query and an answer are given. Keep one of them.")
    if query:
        entry = _checked_query(toolbox, question, query, (run.route.tables or [""])[0], reading)
        return Lesson(_save(toolbox.theme, entry))
    refuse_if_live(run, router)
    if not answer:
        _check_own_answer(run, router)
        if not source and run.route.stage == QUERY and (select := select_of(run, toolbox)):
            return _approve_own_query(run, router, select)
    from_tables = is_from_tables(run, toolbox.theme)
    if answer or source:
        text = answer or without_warnings(run.answer)
        passages = list(filter(None, [find_support(toolbox.theme, question, text, source, from_tables=from_tables)]))
    else:
        text, passages = _own_words(run), run.sources
    if not passages:
        _refuse_tools(_tools_of(run, router, lambda origin: origin not in _STEADY))
    at_odds = contradiction(run, answer) if answer and run.stop == "answered" else ""
    entry_of_text = ApprovedAnswer(
        question=question,
        read_as=reading,
        answer=text,
        value=None if answer else run.value,
        from_tables=from_tables and (bool(at_odds) or not (answer and passages)),
    )
    return Lesson(approve_text(toolbox, entry_of_text, passages), contradiction=at_odds)


def refuse_if_live(run: Run, router: Router) -> None:
    """Even a correction of a live reading would soon be untrue."""
    _refuse_tools(_tools_of(run, router, lambda origin: origin in _LIVE))


def approve_text(toolbox: Toolbox, entry: ApprovedAnswer, passages: Sequence[Passage]) -> ApprovedAnswer:
    citations = tuple(Citation(source=one.source, text=one.text, support=one.support) for one in passages)
    entry = entry.model_copy(update={"approved": date.today(), "passages": citations})
    entry = entry.model_copy(update={"seen": fingerprints(toolbox.theme, entry)})
    if why := why_stale(toolbox, entry):
        raise ApprovalError("This answer cannot be approved. {why} Ask the question again.", why=why)
    return _save(toolbox.theme, entry)


def send_to_tables(toolbox: Toolbox, run: Run) -> Lesson:
    question = question_of(run)
    if not (link := best_link(toolbox, question, run.language)):
        raise ApprovalError("The theme has no table to query. Add one on the Documents page.")
    entry = ApprovedQuery(
        question=question, approved=date.today(), read_as=reading_of(run.route), table=link.view.table.name
    )
    return Lesson(_save(toolbox.theme, entry))


def remove_entry(theme: Theme, question: str) -> None:
    entries = approved_in(theme).entries
    if not any(entry.is_for(question) for entry in entries):
        hint = did_you_mean(question, [entry.question for entry in entries], 3)
        raise ApprovalError("Nothing is approved for '{question}'. {hint}", question=question, hint=hint)
    _replace(theme, lambda old: old.is_for(question), None)


def is_from_tables(run: Run, theme: Theme) -> bool:
    """An approved answer still comes from where the one that it replaced did."""
    given = (entry for entry in approved_in(theme).answers if entry.question == run.route.slots.get("approved_for"))
    return any(ending.queries for ending in run.of_type(Finished)) or any(entry.from_tables for entry in given)


def question_of(run: Run) -> str:
    return run.route.query or run.question


def select_of(run: Run, toolbox: Toolbox) -> str:
    """The query that gave the run's answer, if its question is enough to run it again."""
    if not (arguments := own_query(run)):
        return ""
    with suppress(TableError):
        ran = statement_of(Tables(toolbox.theme), **arguments)
        again = saved_statement(toolbox, ran.text, question_of(run), ran.view.table.name, reading_of(run.route))
        return ran.text if (again.period, again.dated_by) == (ran.period, ran.dated_by) else ""
    return ""


def _checked_query(toolbox: Toolbox, question: str, select: str, table: str, reading: str) -> ApprovedQuery:
    if not select.strip():
        raise ApprovalError("The query is empty. Type the right SELECT.")
    statement = saved_statement(toolbox, select.strip(), question, table, reading)
    run_statement(statement, "en")
    table, select = statement.view.table.name, statement.text
    return ApprovedQuery(question=question, approved=date.today(), read_as=reading, table=table, select=select)


def _approve_own_query(run: Run, router: Router, select: str) -> Lesson:
    theme, toolbox = router.theme, router.toolbox
    entry = _checked_query(toolbox, question_of(run), select, own_query(run)["table"], reading_of(run.route))
    _save(theme, entry)
    with suppress(PlanError):  # the query then serves this question, and as an example
        plan = approve_query(run, Router(theme, PlanLibrary(theme, toolbox), toolbox, router.assistant))
        return Lesson(_save(theme, entry.model_copy(update={"plan": plan.name})), plan)
    return Lesson(entry)


def _tools_of(run: Run, router: Router, is_wanted: Callable[[str], bool]) -> list[str]:
    """By their origin: those that it called, and those that its plan calls. One that is gone may have been live."""
    plan = router.library.parsed.get(run.route.plan or "")
    names = [*(call.tool for call in run.of_type(ToolFinished)), *(plan.step_tools if plan else ())]

    def origin(name: str) -> str:
        if tool := router.toolbox.find_local(name):
            return tool.origin
        return "plan" if name in router.library.parsed else "mcp"

    return [name for name in names if is_wanted(origin(name))]


def _refuse_tools(names: list[str]) -> None:
    for name in names:
        raise ApprovalError(
            "This answer comes from {name}, which may say otherwise later, so it cannot be kept as text. Correct that "
            "tool, the plan or the route.",
            name=name,
        )


def _check_own_answer(run: Run, router: Router) -> None:
    if run.stop != "answered":
        raise ApprovalError("This run has no answer to approve. Give the right one.")
    _refuse_tools(_tools_of(run, router, lambda origin: origin not in _STEADY))
    if any(passage.external for passage in run.sources):
        raise ApprovalError("This answer cites no file of the theme, so a change could not be noticed. Add that file.")


def _own_words(run: Run) -> str:
    return run.route.slots["answer"] if run.route.stage == APPROVED else without_warnings(run.answer)


def _save(theme: Theme, entry: AnEntry) -> AnEntry:
    """In place of whatever was approved for its question, or for one that is read alike."""
    _replace(theme, lambda old: old.is_for(entry.question) or bool(old.read_as and old.read_as == entry.read_as), entry)
    return entry


def _replace(theme: Theme, is_replaced: Callable[[Entry], bool], entry: Entry | None) -> None:
    """The file keeps its comments, and its history the old entries. A plan made from one goes to the bin."""
    with updating(theme, APPROVED_FILE) as text:
        known, data = parse_approved(text or ""), editable(text or "") or {"format": 1}
        for key, entries in (("answers", known.answers), ("queries", known.queries)):
            for at in reversed([at for at, old in enumerate(entries) if is_replaced(old)]):
                del data[key][at]
        if entry:
            key = "answers" if isinstance(entry, ApprovedAnswer) else "queries"
            data[key] = data.get(key) or []
            data[key].append(entry.model_dump(mode="json", exclude_defaults=True))
        parse_approved(edited := as_yaml(data))
        theme.save(APPROVED_FILE, edited, note="approved" if entry else "withdrawn", expected=text)
    for old in known.queries:
        if old.plan and is_replaced(old) and theme.find(f"plans/{old.plan}.yaml"):
            theme.remove(f"plans/{old.plan}.yaml")
