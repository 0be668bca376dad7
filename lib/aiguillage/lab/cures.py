"""The review queue's cures: teach, ask the question again, and keep it as a case."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from aiguillage.engine import ChatEngine
from aiguillage.lab.case_queries import computed
from aiguillage.lab.cases import TAUGHT, Case, LabError, review_cases, save_cases, theme_cases
from aiguillage.lab.failures import find_failure
from aiguillage.lab.saved_answers import asked_in, case_from_run
from aiguillage.lab.scoring import Response, score
from aiguillage.language.periods import find_periods
from aiguillage.language.sentence import plain
from aiguillage.language.text import detect_language
from aiguillage.learning.approval import ApprovalError, Lesson, approve_text, question_of, remove_entry, send_to_tables
from aiguillage.learning.correction import correct_route
from aiguillage.learning.review import dismiss, review_queue
from aiguillage.learning.support import find_support
from aiguillage.messages import msg, msg_join
from aiguillage.plans.model import RAG
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run
from aiguillage.theme import Theme
from aiguillage.theme.approved import ApprovedAnswer, ApprovedQuery, approved_in
from aiguillage.tracks.approved.answer import is_approved
from aiguillage.tracks.claims import claims_in
from aiguillage.tracks.support import Material

CATEGORY = "taught"
_MOST_WORDINGS = 10
_NOT_CURED = msg("Asking again does not give the right answer, so the question stays in the queue.")


@dataclass(frozen=True)
class Cure:
    message: str
    run: Run
    """The question, asked again."""
    case: Case | None
    """What the lab now expects of it. None while nobody has vouched for an answer."""
    state: Literal["cured", "not_cured", "unjudged"] = "cured"
    """Unless it is cured, the run stays in the queue."""
    contradiction: str = ""


def cure(
    engine: ChatEngine,
    run_id: str,
    answer: str | None = None,
    source: str = "",
    *,
    query: str | None = None,
    term: str = "",
    meaning: str = "",
) -> Cure:
    """With nothing given: the correction typed with its thumb down, else the other track, else its own answer.

    An empty `answer` sets that correction aside.
    """
    run, rating = engine.get_run(run_id), engine.store.rating(run_id)
    if query is not None and not query.strip():
        raise ApprovalError("The query is empty. Type the right SELECT.")
    if answer is None:
        answer = rating.correction if rating and not rating.good and not query else ""
    answer = answer.strip()
    if term or meaning:
        engine.define(term, meaning)
        return _unproven(engine, run, msg("The glossary now has '{term}'.", term=term), answer)
    is_bad = run.stop != "answered" or bool(rating and not rating.good)
    if not query and (answer or is_bad) and not source and not is_approved(run.route):
        failure = find_failure(engine, run_id, answer)
        if failure.stage == "wrong_track" and failure.table:
            return _unproven(engine, run, send_to_tables(engine.toolbox, run).message, answer)
        if failure.stage == "wrong_track" and not answer:
            return _unproven(engine, run, correct_route(question_of(run), RAG, engine.router).message, answer)
    if is_bad and not (answer or query):
        raise LabError("This answer was not a good one. Give the right answer, the right query, or a term.")
    before = approved_in(engine.theme).entries
    lesson = engine.approve(run_id, answer, source, query=query or "")
    _drop_cases(engine.theme, [old.question for old in before if old not in approved_in(engine.theme).entries])
    asked = Conversations(engine.store, run.theme).original_of(run)
    return _proven(engine, asked, lesson, engine.replay(asked.id))


def renew(engine: ChatEngine, question: str, answer: str = "", source: str = "") -> Cure:
    """Vouch anew for a withheld answer, or give the one that replaces it."""
    old = next((entry for entry in approved_in(engine.theme).answers if entry.is_for(question)), None)
    if old is None:
        raise LabError("No answer is approved for '{question}'. Ask it, and approve that run.", question=question)
    text = answer.strip() or old.answer
    if old.read_as and engine.detect_tool_and_plan(old.question).kind == "direct":  # today's cells cost no call
        lesson = engine.approve(engine.ask(old.question, live=False).id, text, source)
    else:
        support = find_support(engine.theme, old.question, text, source, from_tables=old.from_tables)
        entry = old.model_copy(update={"answer": text, "value": old.value if text == old.answer else None})
        lesson = Lesson(approve_text(engine.toolbox, entry, [support] if support else []))
    again = engine.ask(old.question, live=False)
    return _proven(engine, again, lesson, again)


def withdraw(theme: Theme, question: str) -> None:
    """Remove what was approved for this question, with its case and its plan. The files' histories keep them."""
    asked = [entry.question for entry in approved_in(theme).entries if entry.is_for(question)]
    remove_entry(theme, question)
    _drop_cases(theme, asked)


def _proven(engine: ChatEngine, run: Run, lesson: Lesson, again: Run) -> Cure:
    entry = lesson.entry
    if not _gives(again.route, entry) or again.stop not in ("answered", "not_found"):
        return Cure(
            msg("{message} {not_cured}", message=lesson.message, not_cured=_NOT_CURED),
            again,
            None,
            "not_cured",
            lesson.contradiction,
        )
    case = _case_of(engine, run, again, entry)
    note = _keep(engine, case, entry.question, again)
    dismiss(engine.theme, [run.id, *_answered_too(engine, run.id, entry)])
    return Cure(msg_join(" ", filter(None, [lesson.message, note])), again, case, "cured", lesson.contradiction)


def _unproven(engine: ChatEngine, run: Run, message: str, answer: str) -> Cure:
    """A term or a track may or may not be enough. The right answer, if it is known, tells."""
    again, case = engine.replay(run.id), None
    with suppress(LabError):  # it has no figure or name to check
        case = case_from_run(run, engine.store, correction=answer, category=CATEGORY) if answer else None
    is_right = score(case, Response.of(again)).correct if case else None
    if case:
        _keep(engine, case, question_of(run), again if is_right else None)
    if is_right:
        dismiss(engine.theme, [run.id])
        return Cure(message, again, case)
    if case or again.stop != "answered" or again.answer == run.answer:
        return Cure(msg("{message} {not_cured}", message=message, not_cured=_NOT_CURED), again, case, "not_cured")
    return Cure(message, again, None, "unjudged")


def _gives(route: Route, entry: ApprovedAnswer | ApprovedQuery) -> bool:
    return route.slots.get("approved_for") == entry.question


def _answered_too(engine: ChatEngine, run_id: str, entry: ApprovedAnswer | ApprovedQuery) -> list[str]:
    """The runs of its group whose question now gets what was approved. Another correction is still to be read."""
    items = next((group.items for group in review_queue(engine.theme) if run_id in group.run_ids), [])
    said = entry.answer if isinstance(entry, ApprovedAnswer) else ""
    waiting = [item for item in items if item.reason != "needs_approval" and _agrees(item.proposed, said)]
    questions = list(dict.fromkeys(item.question for item in waiting))[:_MOST_WORDINGS]
    routes = {text: engine.detect_tool_and_plan(text) for text in questions}
    cured = {text for text, route in routes.items() if _gives(route, entry) and route.kind == "direct"}
    return [item.run_id for item in waiting if item.question in cured]


def _agrees(correction: str, answer: str) -> bool:
    claims = claims_in(correction, detect_language(correction))
    return all(map(Material(answer).supports, claims)) if claims else plain(correction) in ("", plain(answer))


def _case_of(engine: ChatEngine, run: Run, again: Run, entry: ApprovedAnswer | ApprovedQuery) -> Case:
    asked = asked_in(run, engine.store)
    if isinstance(entry, ApprovedQuery):
        if run.route.query and len(find_periods(entry.question)) > 1:  # a case's query takes one period
            return Case(category=CATEGORY, **asked, number=again.value, abstains=again.stop == "not_found")
        return Case(category=CATEGORY, question=entry.question, query=entry.select)
    sources = [citation.source for citation in entry.passages[:1]]
    if entry.value is None:
        with suppress(LabError):  # it has no figure or name to check
            case = case_from_run(run, engine.store, correction=entry.answer, category=CATEGORY)
            return case.model_copy(update={"sources": [] if case.abstains else sources})
    return Case(category=CATEGORY, **asked, number=entry.value, abstains=False, sources=sources)


def _keep(engine: ChatEngine, case: Case, question: str, right: Run | None) -> str:
    """Beside the owner's own case of that question, which is never changed. Says so if the `right` run fails it."""
    save_cases(engine.theme, [case.model_copy(update={"id": _case_id(question)})], whole=True)
    for own in theme_cases(engine.theme):
        if right and own.asked == case.asked and not own.id.startswith(TAUGHT):
            with suppress(LabError):  # the lab tells of a query that no longer runs
                if not score(own.given(computed(own, engine.toolbox)), Response.of(right)).correct:
                    return msg("Your case '{name}' expects something else, and is left as it is.", name=own.name)
    return ""


def _drop_cases(theme: Theme, questions: list[str]) -> None:
    if names := {case.id for case in theme_cases(theme)}.intersection(map(_case_id, questions)):
        review_cases(theme, drop=list(names))


def _case_id(question: str) -> str:
    return TAUGHT + hashlib.sha256(plain(question).encode()).hexdigest()[:8]
