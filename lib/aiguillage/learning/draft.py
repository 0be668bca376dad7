"""Turning a run into a plan: draft it, replay it, check it against the other plans, and save it if accepted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.errors import AiguillageError, PlanError
from aiguillage.language.question_forms import polarity_of
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import subject_words
from aiguillage.learning.calls import SEARCH, CannotLearn, fresh_name
from aiguillage.learning.generalise import Draft, generalise
from aiguillage.messages import msg, msg_join
from aiguillage.plans.format import Plan
from aiguillage.plans.model import QUERY, TOOLS
from aiguillage.plans.runner import PlanRunner
from aiguillage.routing.check import check_plans
from aiguillage.routing.router import Router
from aiguillage.runs.context import Candidate, Journal, RunContext, RunStopped
from aiguillage.runs.events import Passage, ToolFinished
from aiguillage.runs.run import Run, events_of
from aiguillage.tools.edits import edits_in
from aiguillage.tools.table_tool import TABLE_QUERY

__all__ = ["CannotLearn", "Draft", "approve_query", "draft_plan", "learn_plan"]


def learn_plan(run: Run, name: str, router: Router) -> Plan:
    """Draft a plan and save it."""
    draft = draft_plan(run, name, router)
    return router.library.save(name, draft.text, note=msg("learned from run {run}", run=run.id), expected=None)


def approve_query(run: Run, router: Router) -> Plan:
    if run.route.stage != QUERY:
        raise CannotLearn(msg("it is not a query on the tables. For another kind of run, use learn_plan."))
    words = [word for word in subject_words(run.question) if word.isascii() and word.isalpha()]
    return learn_plan(run, fresh_name("_".join(words[:3]) or QUERY, {*router.library.parsed}), router)


def draft_plan(run: Run, name: str, router: Router) -> Draft:
    """A plan that has answered the run's question as the run did, or CannotLearn with the reason. Nothing is saved."""
    router.library.check_new_name(name)
    if run.theme != router.theme.key:
        raise CannotLearn(msg("it belongs to the theme {theme}. Open that theme to learn from it.", theme=run.theme))
    if edits_in(run.events):
        raise CannotLearn(
            msg("one of its calls was edited, so it did not do what its question asks. Ask again as meant.")
        )
    draft = generalise(run, name, router.library)
    try:
        _try(draft, run, router)
    except CannotLearn:
        # The question may name a row in words that no slot can read. Its numbers can still vary.
        narrower = generalise(run, name, router.library, names_vary=False)
        if narrower == draft:
            raise
        _try(narrower, run, router)
        return narrower
    return draft


def _try(draft: Draft, run: Run, router: Router) -> None:
    try:
        library = router.library.with_plan(draft.name, draft.text)
    except PlanError as error:
        raise CannotLearn(msg("its draft is faulty ({error})", error=error)) from error
    trial = Router(router.theme, library, router.toolbox, router.assistant)
    _replay(draft, run, trial)
    if conflicts := check_plans(trial, only=draft.name):
        raise CannotLearn(msg("it would conflict with other plans. {names}", names=msg_join(" ", conflicts[:3])))


def _replay(draft: Draft, run: Run, router: Router) -> None:
    """The tools give their recorded results, so nothing acts and a live value that has moved since does no harm."""
    recorded = [call for call in run.of_type(ToolFinished) if call.result is not None]
    context = RunContext(run.question, run.language, live=False, recorded=recorded, journal=Journal(recorded))
    route = router.reader.by_pattern(Sentence(run.question), run.language)
    if route is None:
        raise CannotLearn(msg("no pattern could be made that reads its question. Write the plan by hand."))
    if route.plan != draft.name:
        raise CannotLearn(msg("another plan would conflict with it. {reason}", reason=route.reason))
    library, assistant = router.library, router.assistant
    stand_in = _WordsOfTheRun(assistant.theme, assistant.toolbox, assistant.model, assistant.prompts, said=run.answer)
    try:
        answer = PlanRunner(library, router.toolbox, stand_in).call(context, draft.name, route.slots)
    except (AiguillageError, RunStopped) as error:
        raise CannotLearn(msg("its replay failed. {error}", error=error)) from error
    if answer.stop != "answered":
        raise CannotLearn(msg("its replay ended with no answer ({stop}).", stop=answer.stop))
    if run.route.stage == TOOLS and run.inputs:  # its plan reads and computes in steps of its own
        verdicts = {polarity_of(answer.text), polarity_of(run.answer)}
        if len(verdicts) > 1 or not math.isclose(answer.value or 0, run.value or 0):
            raise CannotLearn(msg("on replay, it gave another answer: {answer}", answer=answer.text))
        return
    # A call that is not in the journal has other arguments than the run's. It must at least give the same result.
    for call in events_of(context.events, ToolFinished):
        if call.tool == TABLE_QUERY and call.result and call.result["query"]["sql"] in (it.sql for it in run.queries):
            continue  # a picked query was not among the run's calls
        if not any(call.tool == before.tool and _essence(call) == _essence(before) for before in recorded):
            raise CannotLearn(
                msg(
                    "on replay, {tool} was given {arguments} and did not give the run's result.",
                    tool=call.tool,
                    arguments=call.arguments,
                )
            )


def _essence(call: ToolFinished) -> Any:
    result = call.result or {}
    if call.tool == SEARCH:
        return [passage["text"] for passage in result.get("passages", [])[:1]]
    return {key: value for key, value in result.items() if key not in ("notes", "text")}


@dataclass(frozen=True)
class _WordsOfTheRun(Assistant):
    """Wording the answer again would cost a call and prove nothing. Reading a number is still put to the model."""

    said: str = ""

    def write(self, context: RunContext, prompt: str, **options: Any) -> str:
        return self.said

    def answer_from_passages(self, context: RunContext, passages: Sequence[Passage], **options: Any) -> Candidate:
        return Candidate(self.said, by_model=True) if passages else Candidate.nothing(by_model=True)
