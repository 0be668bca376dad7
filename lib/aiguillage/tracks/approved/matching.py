"""Finds the approved answer or query that a question asks for, and the route to it. No model call."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from aiguillage.errors import ModelError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import language_of, shorten
from aiguillage.messages import msg
from aiguillage.plans.model import QUERY
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Notice, Route
from aiguillage.runs.run import events_of
from aiguillage.theme.approved import ApprovedAnswer, ApprovedQuery
from aiguillage.theme.glossary import Glossary, glossary_of
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.answer import STAGE, naming
from aiguillage.tracks.approved.read_as import plan_of, reading_of
from aiguillage.tracks.question import Question

if TYPE_CHECKING:
    from aiguillage.models.embedder import Embedder
    from aiguillage.tracks.approved.same_question import Asked, Leeway, Likeness


class Queries(Protocol):
    """What only the tables can tell about an approved query."""

    def read(self, question: Question) -> Route | None:
        """Gives the route that the question would take to the tables, with no approval."""

    def asks_for(self, entry: ApprovedQuery, old: "Asked", new: "Asked") -> bool:
        """Tells whether the new question names the same things as the old, periods aside."""

    def follows_its_period(self, entry: ApprovedQuery) -> bool:
        """Tells whether the query takes its period from the question."""

    def route(self, entry: ApprovedQuery, question: Question, reason: str) -> Route | None:
        """Gives the route that runs the query for this question, if it still runs."""


@dataclass(frozen=True)
class Approvals:
    toolbox: Toolbox
    context: RunContext
    entries: list[ApprovedAnswer | ApprovedQuery]
    queries: Queries
    embedder: Callable[[], "Embedder | None"]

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
        """Routes a question that asks what an approved one does. The documents must have been searched for it."""
        if any(entry.is_for(self.context.question) for entry in self.entries):
            return None  # and it was withheld: no other may speak in its place
        has_queries = any(plan_of(entry.read_as) == QUERY for entry in self.entries)
        if has_queries and (query := self.queries.read(question)) and (route := self.read_alike(query)):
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

    def _likeness(self, entry: ApprovedAnswer | ApprovedQuery, question: Question) -> "Likeness":
        from aiguillage.tracks.approved.same_question import asked, likeness

        glossary, today = self._glossary, date.today()
        old = asked(glossary.replaced(entry.question), entry.approved or today)
        new = asked(glossary.replaced(question.text), today)
        # A query is run again, so it can take another period. An answer cannot.
        if old.periods != new.periods and not (
            isinstance(entry, ApprovedQuery)
            and len(old.periods) == len(new.periods) == 1
            and self.queries.follows_its_period(entry)
        ):
            return "other"
        if entry.is_for(question.text):
            return "same"
        if isinstance(entry, ApprovedAnswer):
            return likeness(old, new, self._leeway(entry), self.embedder)
        return "same" if self.queries.asks_for(entry, old, new) else "other"

    def _second_embedder(self) -> "Embedder | None":
        """Loads the default second embedder, on which the score was fitted. No theme fetches it for this alone."""
        from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder

        chosen = self.toolbox.config.retrieval
        with suppress(ModelError):
            return None if chosen.embedder or chosen.second_embedder else load_embedder(DEFAULT_SECOND_EMBEDDER)
        return None

    def _leeway(self, entry: ApprovedAnswer) -> "Leeway":
        from aiguillage.tracks.approved.same_question import Leeway

        found = self.context.evidence.passages if self.context.evidence else []
        # It may say less than the approved question only if it leads to the same passage by itself.
        led_to = [passage for passage in found[:3] for citation in entry.passages if citation.text == passage.text]
        telling = " ".join([*(citation.support for citation in entry.passages), *(one.place for one in led_to)])
        return Leeway(
            said=" ".join([self._glossary.explained(entry.answer), *_on_it_alone(entry)]),
            is_a_figure=any(map(str.isdigit, entry.answer)),
            telling=telling if led_to else None,
            others=" ".join(passage.text for passage in found),
            second=self._second_embedder,
        )

    def _route(self, entry: ApprovedAnswer | ApprovedQuery, question: Question) -> Route | None:
        from aiguillage.tracks.approved.staleness import cited, why_stale

        asked = shorten(entry.question, 200)
        if isinstance(entry, ApprovedQuery):
            return self.queries.route(
                entry, question, msg('It asks the same as "{asked}", whose query was approved.', asked=asked)
            )
        if why := why_stale(self.toolbox, entry):
            notice = Notice(topic="fallback", text=msg("An approved answer is withheld. {why}", why=why))
            if all(notice.text != earlier.text for earlier in events_of(self.context.events, Notice)):
                self.context.emit(notice)
            return None
        sources = [passage.model_dump(exclude_defaults=True) for passage in cited(self.toolbox.theme, entry)]
        slots = {**naming(entry), "answer": entry.answer, "value": entry.value, "sources": sources}
        reason = msg('It asks the same as "{asked}", whose answer was approved.', asked=asked)
        return Route(kind="direct", stage=STAGE, reason=reason, score=1.0, slots=slots)


def _on_it_alone(entry: ApprovedAnswer) -> list[str]:
    """Gives the supporting sentences whose only figures are the answer's. Any other may speak of a second thing."""
    own = {mention.value for mention in find_numbers(entry.answer, words=False)}
    figures = {it.support: {one.value for one in find_numbers(it.support, words=False)} for it in entry.passages}
    return [sentence for sentence, its in figures.items() if its and its <= own]
