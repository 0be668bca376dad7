"""A case from an answer in the chat."""

import re
from collections.abc import Iterator
from typing import Any

from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.facts import states, take_facts
from aiguillage.lab.scoring import Response, score
from aiguillage.lab.stated_number import stated_number
from aiguillage.language.abstention import says_it_does_not_know
from aiguillage.language.numerals import Mention, find_numbers
from aiguillage.language.text import fold
from aiguillage.routing.follow_up import STAGE as FOLLOW_UP
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore
from aiguillage.tools.edits import edits_in

_EARLIER_TURNS = 2
_SHORT_ANSWER_WORDS = 5
_MOST_NAMES = 3
_MOST_FACTS = 6
_THE_ANSWER = ("number", "query", "contains", "excludes", "abstains")
_UNITS = (
    "minute | min",
    "heure | hour | h",
    "jour | day",
    "semaine | week",
    "mois | month",
    "ans | année | year",
)


def case_from_run(run: Run, store: RunStore, *, correction: str = "", category: str = "chat") -> Case:
    """It expects the correction if there is one, given here or with the rating, and otherwise what the run answered."""
    return Case(category=category, **asked_in(run, store), **expected_of(run, store, correction))


def asked_in(run: Run, store: RunStore) -> dict[str, Any]:
    run = store.in_full(run)
    # On the other tracks, a question that was routed without its history stands alone.
    leans_on_history = run.route.kind == "react" or run.route.query or run.route.stage == FOLLOW_UP
    earlier = store.recent(run.theme, run.conversation, _EARLIER_TURNS, before=run.started) if leans_on_history else []
    given = (run.asked.history or [])[-_EARLIER_TURNS:] if leans_on_history else []
    turns = earlier if run.asked.history is None else given
    return {"before": [turn.question for turn in turns], "question": run.question}


def expected_of(run: Run, store: RunStore, correction: str = "", existing: Case | None = None) -> dict[str, Any]:
    """Of an `existing` case, every expectation stays but those that the right answer would fail."""
    rating = store.rating(run.id)
    correction = (correction or (rating.correction if rating else "")).strip()
    is_good = run.stop in ("answered", "not_found") and not (rating and not rating.good) and not edits_in(run.events)
    if not (correction or is_good):
        raise LabError("This answer was not a good one, so a case cannot expect it. Give the right answer first.")
    expected = expected_from(correction, run.question) if correction else _from_answer(run)
    if existing is None:
        return expected
    failed = score(existing, Response(text=correction) if correction else Response.of(run)).faults
    kept = {key: value for key, value in existing.expectations.items() if key not in failed or key not in _THE_ANSWER}
    return expected | kept | _containing([*kept.get("contains", ()), *expected.get("contains", ())])


def expected_from(correction: str, question: str) -> dict[str, Any]:
    """The user wrote it to be checked, so all that it adds to the question is expected."""
    if says_it_does_not_know(correction, question):
        return {"abstains": True}
    facts, rest = _new_facts(correction, question)
    result, asked = _result(rest, question), {mention.value for mention in find_numbers(question)}
    figures = [one for one in find_numbers(rest, words=False) if one.value not in asked]
    names = _names(rest, question)
    if result and (len(figures) < 2 or "=" in rest):
        return {"number": float(result.value)} | _containing([*facts, *_unit_after(result, rest), *names])
    if facts or figures or names:
        return _containing([*facts, *([] if _is_procedure(rest) else [one.text for one in figures]), *names])
    if len(correction.split()) > _SHORT_ANSWER_WORDS:
        raise LabError("This correction has no number or name to check. Give just the words that the answer must hold.")
    return {"contains": [correction.rstrip(".")]}


def _from_answer(run: Run) -> dict[str, Any]:
    if run.stop == "not_found" or says_it_does_not_know(run.answer, run.question):
        return {"abstains": True}
    response = Response.of(run)
    # A long decimal is shown rounded, and the case must pass the answer that it came from.
    choices = ({"number": run.value} if run.value is not None else {}, *_gists(run.answer, run.question))
    sound = (one for one in choices if one and score(Case(question=run.question, **one), response).correct)
    return next(sound, {"abstains": False}) | {"sources": (response.sources or [])[:1]}


def _gists(answer: str, question: str) -> Iterator[dict[str, Any]]:
    """What a reworded answer would keep: its result, or else its dates and codes, or else the names that it brings."""
    facts, rest = _new_facts(answer, question)
    if result := _result(rest, question):
        yield {"number": float(result.value)} | _containing(_unit_after(result, rest))
    yield _containing(facts[:_MOST_FACTS])
    yield _containing(_names(rest, question)[:_MOST_NAMES])


def _new_facts(text: str, question: str) -> tuple[list[str], str]:
    facts, rest = take_facts(text)
    # Alone, "18 heures" would be read as a length of time.
    written = (
        re.sub(r"^(\d\d?)( heures?)?$", r"\1 h", one.text) if "hour" in dict(one.parts) else one.text for one in facts
    )
    return [fact for fact in written if not states(question, fact)], rest


def _result(text: str, question: str) -> Mention | None:
    stated = None if _is_procedure(text) else stated_number(text, question)
    return stated if stated and any(map(str.isdigit, stated.text)) else None


def _is_procedure(text: str) -> bool:
    return len(re.findall(r"(?m)^\s*\d+[.)] ", text)) > 1


def _unit_after(number: Mention, text: str) -> list[str]:
    """3 months is not 3 weeks."""
    following = re.search(rf"{re.escape(number.text)}\s(\w+)", text)
    word = fold(following[1]).removesuffix("s") if following else ""
    return [unit for unit in _UNITS if word in (fold(name).removesuffix("s") for name in unit.split(" | "))]


def _names(text: str, question: str) -> list[str]:
    """A sentence's first word is taken for a name only in "Paul Roy". TTC and VAT are none."""
    words = re.findall(r"(?<=[\w,~] )[^\W\d_][\w-]{2,}", text)
    if len(text.split()) == 2 and text.istitle():
        words = re.findall(r"[^\W\d_][\w-]{2,}", text)
    return [word for word in words if word[0].isupper() and not word.isupper() and fold(word) not in fold(question)]


def _containing(words: list[str]) -> dict[str, Any]:
    return {"contains": list(dict.fromkeys(words))} if words else {}
