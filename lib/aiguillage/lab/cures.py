"""The review queue's cures: teach, ask the question again, and keep it as a case."""

from contextlib import suppress
from dataclasses import dataclass

from aiguillage.answering.approved import is_approved
from aiguillage.engine import ChatEngine
from aiguillage.lab.cases import Case, LabError, save_cases
from aiguillage.lab.failures import find_failure
from aiguillage.lab.saved_answers import asked_in, case_from_run
from aiguillage.lab.scoring import Response, score
from aiguillage.learning.approval import approve_text, question_of, send_to_tables
from aiguillage.learning.correction import correct_route
from aiguillage.learning.review import dismiss, review_queue
from aiguillage.learning.support import find_support
from aiguillage.plans.model import RAG
from aiguillage.runs.run import Run
from aiguillage.theme.approved import ApprovedAnswer, ApprovedQuery, approved_in

CATEGORY = "taught"
_MOST_WORDINGS = 10


@dataclass(frozen=True)
class Cure:
    message: str
    run: Run
    """The question, asked again."""
    case: Case | None
    """None while nobody has vouched for an answer. The run then stays in the queue."""


def cure(
    engine: ChatEngine,
    run_id: str,
    answer: str = "",
    source: str = "",
    *,
    query: str = "",
    term: str = "",
    meaning: str = "",
) -> Cure:
    """With nothing given: the correction typed with its thumb down, else the other track, else its own answer."""
    run, rating = engine.get_run(run_id), engine.store.rating(run_id)
    if term or meaning:
        engine.define(term, meaning)
        return _unproven(
            engine, run, f"The glossary now has '{term}'.", answer or (rating.correction if rating else "")
        )
    if not (answer or query) and rating and not rating.good:
        answer = rating.correction.strip()
    is_bad = run.stop != "answered" or bool(rating and not rating.good)
    if not query and (answer or is_bad) and not source:
        failure = find_failure(engine, run_id, answer)
        if failure.stage == "wrong_track" and failure.table:
            return _unproven(engine, run, send_to_tables(engine.toolbox, run).message, answer)
        if failure.stage == "wrong_track" and not answer:
            return _unproven(engine, run, correct_route(question_of(run), RAG, engine.router).message, answer)
    if is_bad and not (answer or query):
        raise LabError("This answer was not a good one. Give the right answer, the right query, or a term.")
    lesson = engine.approve(run_id, answer, source, query=query)
    again = engine.replay(run_id)
    if isinstance(lesson.entry, ApprovedQuery):
        case = Case(category=CATEGORY, question=lesson.entry.question, query=lesson.entry.select)
    else:
        case = _case_of(engine, run, lesson.entry)
    save_cases(engine.theme, [case], whole=True)
    dismiss(engine.theme, [run_id, *_answered_too(engine, run_id)])
    return Cure(lesson.message, again, case)


def renew(engine: ChatEngine, question: str, answer: str = "", source: str = "") -> Cure:
    """Vouch anew for a withheld answer, or give the one that replaces it."""
    old = next((entry for entry in approved_in(engine.theme).answers if entry.is_for(question)), None)
    if old is None:
        raise LabError(f"No answer is approved for '{question}'. Ask it, and approve that run.")
    text = answer.strip() or old.answer
    passages = list(filter(None, [find_support(engine.theme, old.question, text, source)]))
    value = old.value if text == old.answer else None
    lesson = approve_text(engine.toolbox, old.question, text, passages, value, from_tables=old.from_tables)
    again = engine.ask(old.question, live=False)
    assert isinstance(lesson.entry, ApprovedAnswer)
    save_cases(engine.theme, [case := _case_of(engine, again, lesson.entry)], whole=True)
    return Cure(lesson.message, again, case)


def _answered_too(engine: ChatEngine, run_id: str) -> list[str]:
    """The runs of its group whose question now gets what was approved."""
    items = next((group.items for group in review_queue(engine.theme) if run_id in group.run_ids), [])
    waiting = [item for item in items if item.run_id and item.reason != "needs_approval"]
    questions = list(dict.fromkeys(item.question for item in waiting))[:_MOST_WORDINGS]
    cured = {
        text for text in questions if is_approved(route := engine.detect_tool_and_plan(text)) and route.kind == "direct"
    }
    return [item.run_id for item in waiting if item.question in cured]


def _case_of(engine: ChatEngine, run: Run, entry: ApprovedAnswer) -> Case:
    sources = [ground.source for ground in entry.passages[:1]]
    if entry.value is None:
        with suppress(LabError):  # it has no figure or name to check
            case = case_from_run(run, engine.store, correction=entry.answer, category=CATEGORY)
            return case.model_copy(update={"sources": [] if case.abstains else sources})
    asked = asked_in(run, engine.store)
    return Case(category=CATEGORY, **asked, number=entry.value, abstains=False, sources=sources)


def _unproven(engine: ChatEngine, run: Run, message: str, answer: str) -> Cure:
    """A term or a track may or may not be enough. The right answer, if it is known, tells."""
    again = engine.replay(run.id)
    with suppress(LabError):
        if answer:
            case = case_from_run(run, engine.store, correction=answer, category=CATEGORY)
            save_cases(engine.theme, [case], whole=True)
            if score(case, Response.of(again)).correct:
                dismiss(engine.theme, [run.id])
            return Cure(message, again, case)
    return Cure(message, again, None)
