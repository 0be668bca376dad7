"""An approved answer or query, for a question that asks the same. Only a doubt costs a model call, of one word."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from aiguillage.agents.assistant import Assistant
from aiguillage.answering.gather import gather_tables, table_embedder
from aiguillage.answering.readings import plan_of, reading_of, slots_of
from aiguillage.answering.table_choice import to_statement, to_tables
from aiguillage.answering.understand import Question
from aiguillage.errors import ModelError, TableError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import language_of, shorten
from aiguillage.messages import msg
from aiguillage.plans.model import QUERY
from aiguillage.routing.router import Router
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Notice, Passage, Route
from aiguillage.runs.run import Run, events_of
from aiguillage.theme.approved import APPROVED_FILE, ApprovedAnswer, ApprovedQuery, approved_in
from aiguillage.theme.glossary import Glossary, glossary_of
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.answering.same_question import Leeway, Likeness
    from aiguillage.models.embedder import Embedder

STAGE = "approved"
_CONFIRMED = 0.885


def is_approved(route: Route) -> bool:
    return "approved_for" in route.slots


def approvals_of(toolbox: Toolbox, context: RunContext) -> "Approvals | None":
    if context.attached or not toolbox.theme.find(APPROVED_FILE):  # it was approved for the theme's files
        return None
    return Approvals(toolbox, context, approved_in(toolbox.theme).entries)


def as_taught(toolbox: Toolbox, context: RunContext, route: Route | None) -> Route | None:
    """A reading of the whole question gives way to what was approved for that reading."""
    approvals = approvals_of(toolbox, context) if route else None
    return (route and approvals and approvals.read_alike(route)) or route


class TaughtRouter(Router):
    def read_whole(self, context: RunContext) -> Route | None:
        return as_taught(self.toolbox, context, super().read_whole(context))

    def last_exchange(self, context: RunContext) -> Run | None:
        """After an approved answer, "and the other one?" goes on from the plan that it stood in for."""
        run = super().last_exchange(context)
        reading = reading_of(run.route) if run and run.route.stage == STAGE else ""
        if not (run and reading) or plan_of(reading) == QUERY:
            return run
        read = {"plan": plan_of(reading), "slots": slots_of(reading), "stage": "pattern"}
        return run.model_copy(update={"route": run.route.model_copy(update=read)})


@dataclass(frozen=True)
class Approvals:
    toolbox: Toolbox
    context: RunContext
    entries: list[ApprovedAnswer | ApprovedQuery]

    @cached_property
    def _glossary(self) -> Glossary:
        return glossary_of(self.toolbox.theme)

    def word_for_word(self) -> Route | None:
        question = Question(self.context.question, self.context.language)
        entry = next((entry for entry in self.entries if entry.is_for(question.text)), None)
        return self._route(entry, question) if entry and self._likeness(entry, question) == "same" else None

    def read_alike(self, read: Route) -> Route | None:
        reading = reading_of(read)
        entry = next((entry for entry in self.entries if reading and entry.read_as == reading), None)
        route = entry and self._route(entry, Question(read.query or self.context.question, self.context.language))
        return route.model_copy(update={"query": read.query}) if route else None

    def in_other_words(self, question: Question) -> Route | None:
        """The documents have been searched for it."""
        if any(entry.is_for(self.context.question) for entry in self.entries):
            return None  # and it was withheld: no other may speak in its place
        if (query := self._read_as_a_query(question)) and (route := self.read_alike(query)):
            return route
        own_language_first = sorted(self.entries, key=lambda entry: language_of(entry.question) != question.language)
        best = {self._likeness(entry, question): entry for entry in reversed(own_language_first)}
        entry = best.get("same") or best.get("perhaps")
        if not (entry and (route := self._route(entry, question))):
            return None
        if "same" not in best:
            reason = msg(
                'It may ask the same as "{asked}", whose answer was approved.', asked=shorten(entry.question, 200)
            )
            route = route.model_copy(update={"kind": "tool", "reason": reason, "score": None})
        return route.model_copy(update={"query": question.text}) if question.follows else route

    def _read_as_a_query(self, question: Question) -> Route | None:
        if not any(plan_of(entry.read_as) == QUERY for entry in self.entries):
            return None
        link = gather_tables(self.toolbox, question.text, question.language)
        in_full = question.text if question.follows else None
        return to_tables(link, 1.0).model_copy(update={"query": in_full}) if link else None

    def _likeness(self, entry: ApprovedAnswer | ApprovedQuery, question: Question) -> "Likeness":
        from aiguillage.answering.same_question import asked, likeness

        glossary, today = self._glossary, date.today()
        old = asked(glossary.replaced(entry.question), entry.approved or today)
        new = asked(glossary.replaced(question.text), today)
        # A query is run again, so it can take another period. An answer cannot.
        moves = isinstance(entry, ApprovedQuery) and len(old.periods) == len(new.periods) == 1
        if old.periods != new.periods and not (moves and self._follows_its_period(entry)):
            return "other"
        if entry.is_for(question.text):
            return "same"
        if isinstance(entry, ApprovedAnswer):
            return likeness(old, new, self._leeway(entry), table_embedder)
        from aiguillage.answering.same_query import asks_for

        return "same" if asks_for(self.toolbox, entry, old, new) else "other"

    def _follows_its_period(self, entry: ApprovedAnswer | ApprovedQuery) -> bool:
        from aiguillage.answering.saved_queries import saved_statement

        with suppress(TableError):
            if isinstance(entry, ApprovedQuery) and entry.select:
                return saved_statement(self.toolbox, entry.select, entry.question, entry.table).period is not None
        return isinstance(entry, ApprovedQuery) and not entry.select

    def _second_embedder(self) -> "Embedder | None":
        """The score was fitted on the default one, and no theme fetches it for this alone."""
        from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder

        chosen = self.toolbox.config.retrieval
        with suppress(ModelError):
            return None if chosen.embedder or chosen.second_embedder else load_embedder(DEFAULT_SECOND_EMBEDDER)
        return None

    def _leeway(self, entry: ApprovedAnswer) -> "Leeway":
        from aiguillage.answering.same_question import Leeway

        found = self.context.evidence.passages if self.context.evidence else []
        # It may say less than the approved question only if it leads to the same passage by itself.
        led_to = [passage for passage in found[:3] for ground in entry.passages if ground.text == passage.text]
        telling = " ".join([*(ground.support for ground in entry.passages), *(one.place for one in led_to)])
        return Leeway(
            said=" ".join([self._glossary.explained(entry.answer), *_on_it_alone(entry)]),
            is_a_figure=any(map(str.isdigit, entry.answer)),
            telling=telling if led_to else None,
            others=" ".join(passage.text for passage in found),
            second=self._second_embedder,
        )

    def _route(self, entry: ApprovedAnswer | ApprovedQuery, question: Question) -> Route | None:
        from aiguillage.answering.grounds import cited, why_stale

        asked = shorten(entry.question, 200)
        if isinstance(entry, ApprovedQuery):
            return self._to_query(
                entry, question, msg('It asks the same as "{asked}", whose query was approved.', asked=asked)
            )
        if why := why_stale(self.toolbox, entry):
            notice = Notice(topic="fallback", text=msg("An approved answer is withheld. {why}", why=why))
            if all(notice.text != earlier.text for earlier in events_of(self.context.events, Notice)):
                self.context.emit(notice)
            return None
        sources = [passage.model_dump(exclude_defaults=True) for passage in cited(self.toolbox.theme, entry)]
        slots = {**_naming(entry), "answer": entry.answer, "value": entry.value, "sources": sources}
        reason = msg('It asks the same as "{asked}", whose answer was approved.', asked=asked)
        return Route(kind="direct", stage=STAGE, reason=reason, score=1.0, slots=slots)

    def _to_query(self, entry: ApprovedQuery, question: Question, reason: str) -> Route | None:
        from aiguillage.answering.saved_queries import saved_statement

        with suppress(TableError):  # the review queue tells of a query that no longer runs
            if entry.select:
                statement = saved_statement(self.toolbox, entry.select, question.text, entry.table, entry.read_as)
                return to_statement(statement, reason).model_copy(update={"slots": _naming(entry)})
            if link := gather_tables(self.toolbox, question.text, question.language, entry.table):
                table = link.view.table.name
                return Route(kind="tool", stage=QUERY, reason=reason, slots={"table": table}, tables=[table])
        return None


def _naming(entry: ApprovedAnswer | ApprovedQuery) -> dict[str, str]:
    return {"approved_for": entry.question} | ({"read_as": entry.read_as} if entry.read_as else {})


def _on_it_alone(entry: ApprovedAnswer) -> list[str]:
    """The supporting sentences whose only figures are the answer's. Any other may speak of a second thing."""
    own = {mention.value for mention in find_numbers(entry.answer, words=False)}
    figures = {it.support: {one.value for one in find_numbers(it.support, words=False)} for it in entry.passages}
    return [sentence for sentence, its in figures.items() if its and its <= own]


def is_confirmed(assistant: Assistant, context: RunContext, route: Route) -> bool:
    """Whether the model is sure that the passage gives the approved answer to this question too."""
    sources = [Passage(**passage) for passage in route.slots["sources"]]
    with suppress(ModelError):
        odds = assistant.reader(context).odds_of_yes(route.query or context.question, route.slots["answer"], sources)
        return odds >= _CONFIRMED
    return False


def approved_answer(context: RunContext, route: Route) -> Candidate:
    """In the owner's own words: a small model's translation would be no approved answer."""
    text, note = route.slots["answer"], context.say("Approved answer.")
    if route.kind != "direct":
        note = context.say("Approved answer to a like question.")
    if language_of(text) not in (None, context.language):
        text, note = context.say("The approved answer is in French: “{answer}”", answer=text), ""
    sources = [Passage(**passage) for passage in route.slots["sources"]]
    return Candidate(text, value=route.slots["value"], sources=sources, note=note)
