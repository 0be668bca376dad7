"""Approving an answer or a query, and withdrawing one. Each is an entry of the theme's approved.yaml."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from aiguillage.answering.approved import STAGE as APPROVED
from aiguillage.answering.gather import gather_tables
from aiguillage.answering.grounds import fingerprints, why_stale
from aiguillage.answering.saved_queries import saved_statement
from aiguillage.answering.verify import without_warnings
from aiguillage.errors import AiguillageError, PlanError, TableError, did_you_mean
from aiguillage.learning.queries import approve_query
from aiguillage.learning.support import find_support
from aiguillage.plans.model import QUERY, Plan
from aiguillage.routing.follow_up import STAGE as FOLLOW_UP
from aiguillage.routing.router import Router
from aiguillage.runs.events import Passage, ToolFinished, ToolStarted
from aiguillage.runs.run import Run
from aiguillage.tables import Tables
from aiguillage.tables.results import run_statement
from aiguillage.tables.statement import statement_of
from aiguillage.theme import Theme
from aiguillage.theme.approved import APPROVED_FILE, ApprovedAnswer, ApprovedQuery, Ground, approved_in, parse_approved
from aiguillage.theme.yaml_editing import as_yaml, editable
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tools.toolbox import Toolbox

_OWN_TOOLS = ("rag_search", CALCULATOR, "tva_tool", "table_tool", TABLE_QUERY)


class ApprovalError(AiguillageError):
    """An answer or a query cannot be approved."""


@dataclass(frozen=True)
class Lesson:
    entry: ApprovedAnswer | ApprovedQuery
    plan: Plan | None = None
    """Of a query: the plan that takes other values, if one could be made."""

    @property
    def message(self) -> str:
        if isinstance(self.entry, ApprovedQuery):
            also = f" The plan {self.plan.name} takes other values." if self.plan else ""
            return f"The query is approved.{also}" if self.entry.select else "The question now goes to the tables."
        if self.entry.passages:
            return f"The answer is approved, and tied to its passage in {self.entry.passages[0].source}."
        return "The answer is approved. No passage holds it, so it will cite none."


def approve(run: Run, router: Router, *, answer: str = "", source: str = "", query: str = "") -> Lesson:
    toolbox, question = router.toolbox, question_of(run)
    answer, query = (answer or "").strip(), (query or "").strip()
    if run.theme != toolbox.theme.key:
        raise ApprovalError(f"Run {run.id} belongs to the theme '{run.theme}'. Approve it from that theme.")
    if any(call.acts for call in run.of_type(ToolStarted)) or run.pending:
        raise ApprovalError("This run calls a tool that acts, which a stored answer would skip. Turn it into a plan.")
    if run.route.stage == FOLLOW_UP and not run.route.query:
        raise ApprovalError("This question makes sense only in its conversation. Ask it in full, and approve that run.")
    if query and (answer or source):
        raise ApprovalError("Both a query and an answer are given. Keep one of them.")
    if query:
        return approve_select(toolbox, question, query, run.route.tables[0] if run.route.tables else "")
    if not answer:
        _check_own_answer(run)
        if not source and run.route.stage == QUERY and (select := select_of(run, toolbox)):
            lesson = approve_select(toolbox, question, select, (run.route.tables or [""])[0])
            with suppress(PlanError):  # the query then serves this question, and as an example
                return Lesson(lesson.entry, approve_query(run, router))
            return lesson
    if answer or source:
        text = answer or without_warnings(run.answer)
        passages = list(filter(None, [find_support(toolbox.theme, question, text, source)]))
    else:
        text, passages = _own_words(run), run.sources
    from_tables = bool(run.queries) and not (answer and passages)
    return approve_text(toolbox, question, text, passages, None if answer else run.value, from_tables=from_tables)


def approve_text(
    toolbox: Toolbox,
    question: str,
    answer: str,
    passages: Sequence[Passage],
    value: float | None = None,
    *,
    from_tables: bool = False,
) -> Lesson:
    grounds = tuple(Ground(source=one.source, text=one.text, support=one.support) for one in passages)
    entry = ApprovedAnswer(
        question=question, approved=date.today(), answer=answer, value=value, passages=grounds, from_tables=from_tables
    )
    entry = entry.model_copy(update={"seen": fingerprints(toolbox.theme, entry)})
    if why := why_stale(toolbox, entry):
        raise ApprovalError(f"This answer cannot be approved. {why} Ask the question again.")
    _save(toolbox.theme, question, entry)
    return Lesson(entry)


def approve_select(toolbox: Toolbox, question: str, select: str, table: str = "") -> Lesson:
    statement = saved_statement(toolbox, select, question, table)
    run_statement(statement, "en")
    entry = ApprovedQuery(
        question=question, approved=date.today(), table=statement.view.table.name, select=statement.text
    )
    _save(toolbox.theme, question, entry)
    return Lesson(entry)


def send_to_tables(toolbox: Toolbox, run: Run) -> Lesson:
    question = question_of(run)
    if not (link := gather_tables(toolbox, question, run.language)):
        raise ApprovalError("The theme has no table to query. Add one on the Documents page.")
    _save(
        toolbox.theme,
        question,
        entry := ApprovedQuery(question=question, approved=date.today(), table=link.view.table.name),
    )
    return Lesson(entry)


def withdraw(theme: Theme, question: str) -> None:
    """Remove what was approved for this question. The file's history keeps it."""
    entries = approved_in(theme).entries
    if not any(entry.is_for(question) for entry in entries):
        hint = did_you_mean(question, [entry.question for entry in entries], 3)
        raise ApprovalError(f"Nothing is approved for '{question}'. {hint}")
    _save(theme, question, None)


def question_of(run: Run) -> str:
    return run.route.query or run.question


def select_of(run: Run, toolbox: Toolbox) -> str:
    """The query that gave the run's answer, if its question is enough to run it again."""
    calls = [call for call in run.of_type(ToolFinished) if call.result is not None]
    if not calls or calls[-1].tool != TABLE_QUERY:
        return ""
    with suppress(TableError):
        ran = statement_of(Tables(toolbox.theme), **calls[-1].arguments)
        again = saved_statement(toolbox, ran.text, question_of(run), ran.view.table.name)
        return ran.text if (again.period, again.dated_by) == (ran.period, ran.dated_by) else ""
    return ""


def _check_own_answer(run: Run) -> None:
    if run.stop != "answered":
        raise ApprovalError("This run has no answer to approve. Give the right one.")
    for call in (call for call in run.of_type(ToolFinished) if call.tool not in _OWN_TOOLS):
        raise ApprovalError(f"This answer comes from {call.tool}, which may say otherwise later. Turn it into a plan.")
    if any(passage.external for passage in run.sources):
        raise ApprovalError("This answer cites no file of the theme, so a change could not be noticed. Add that file.")


def _own_words(run: Run) -> str:
    return run.route.slots["answer"] if run.route.stage == APPROVED else without_warnings(run.answer)


def _save(theme: Theme, question: str, entry: ApprovedAnswer | ApprovedQuery | None) -> None:
    """In place of whatever was approved for the question. The file keeps its comments."""
    text = theme.read(APPROVED_FILE)
    known, data = parse_approved(text or ""), editable(text or "") or {"format": 1}
    for key, entries in (("answers", known.answers), ("queries", known.queries)):
        for at in reversed([at for at, old in enumerate(entries) if old.is_for(question)]):
            del data[key][at]
    if entry:
        key = "answers" if isinstance(entry, ApprovedAnswer) else "queries"
        data[key] = data.get(key) or []
        data[key].append(entry.model_dump(mode="json", exclude_defaults=True))
    parse_approved(edited := as_yaml(data))
    theme.save(APPROVED_FILE, edited, note="approved" if entry else "withdrawn", expected=text)
