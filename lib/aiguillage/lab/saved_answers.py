"""A case from an answer in the chat."""

import re
from typing import Any

from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.scoring import Response, score
from aiguillage.lab.stated_number import stated_number
from aiguillage.language.abstention import says_it_does_not_know
from aiguillage.language.text import fold
from aiguillage.routing.follow_up import STAGE as FOLLOW_UP
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore

_EARLIER_TURNS = 2
_SHORT_ANSWER_WORDS = 5
_MOST_NAMES = 3


def case_from_run(run: Run, store: RunStore, *, correction: str = "", category: str = "chat") -> Case:
    """It expects the correction if there is one, given here or with the rating, and otherwise what the run answered."""
    rating = store.rating(run.id)
    correction = (correction or (rating.correction if rating else "")).strip()
    if not correction and (run.stop not in ("answered", "not_found") or (rating and not rating.good)):
        raise LabError("This answer was not a good one, so a case cannot expect it. Give the right answer first.")
    expected = _from_correction(correction, run.question) if correction else _from_answer(run)
    # On the other tracks, a question that was routed without its history stands alone.
    leans_on_history = run.route.kind == "react" or run.route.query or run.route.stage == FOLLOW_UP
    earlier = store.recent(run.theme, run.conversation, _EARLIER_TURNS, before=run.started) if leans_on_history else []
    return Case(category=category, before=[turn.question for turn in earlier], question=run.question, **expected)


def _from_correction(correction: str, question: str) -> dict[str, Any]:
    if says_it_does_not_know(correction, question):
        return {"abstains": True}
    if facts := _facts(correction, question):
        return facts
    if len(correction.split()) > _SHORT_ANSWER_WORDS:
        raise LabError("This correction has no number or name to check. Give just the words that the answer must hold.")
    return {"contains": [correction.rstrip(".")]}


def _from_answer(run: Run) -> dict[str, Any]:
    if run.stop == "not_found" or says_it_does_not_know(run.answer, run.question):
        return {"abstains": True}
    response = Response.of(run)
    facts = _facts(run.answer, run.question) if run.value is None else {"number": run.value}
    # A long decimal is shown rounded, and the case must pass the answer that it came from.
    if facts and not score(Case(question=run.question, **facts), response).correct:
        facts = _facts(run.answer, run.question)
    return (facts or {"abstains": False}) | {"sources": (response.sources or [])[:1]}


def _facts(text: str, question: str) -> dict[str, Any]:
    """What a reworded answer would keep: its result, or else the names that it brings."""
    is_procedure = len(re.findall(r"(?m)^\s*\d+[.)] ", text)) > 1
    stated = None if is_procedure else stated_number(text, question)
    if stated and any(map(str.isdigit, stated.text)):
        return {"number": float(stated.value)}
    inside_sentences = re.findall(r"(?<=[\w,] )[^\W\d_][\w-]{2,}", text)
    names = [word for word in inside_sentences if word[0].isupper() and fold(word) not in fold(question)]
    return {"contains": list(dict.fromkeys(names))[:_MOST_NAMES]} if names else {}
