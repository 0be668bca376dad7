"""ChatEngine: the one object that a script, a notebook, the CLI and the pages talk to."""

import math
import queue
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from aiguillage.answering.assembly import Assembly, Parts
from aiguillage.answering.history import History, recalled, turns_of
from aiguillage.answering.limiting import Within, chosen_scope, with_files_named
from aiguillage.answering.pipeline import choose_route, execute, execute_call
from aiguillage.assistant import Assistant
from aiguillage.documents.series.in_step import keep_in_step
from aiguillage.errors import AiguillageError, PromptError, did_you_mean
from aiguillage.language.text import as_json, detect_language, well_formed
from aiguillage.models.transcript import REMEMBERED_TURNS
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import Plan
from aiguillage.routing.router import Router
from aiguillage.runs import phoenix
from aiguillage.runs.context import Journal, RunContext, RunStopped
from aiguillage.runs.conversations import replay_conversation
from aiguillage.runs.events import (
    ApprovalDecided,
    Asked,
    Asker,
    Event,
    Passage,
    Route,
    Routed,
    Strategy,
    ToolFinished,
    Turn,
)
from aiguillage.runs.run import Run, events_of
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.runs.store import RunStore
from aiguillage.settings import MAX_QUESTION_CHARACTERS
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme, load_theme
from aiguillage.theme.prompts import Prompts, check_prompt
from aiguillage.theme.publications import at_snapshot
from aiguillage.tools.arguments import checked_arguments
from aiguillage.tools.edits import with_changes
from aiguillage.tools.gate import call_tool
from aiguillage.tools.own import OwnParts, declared
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from llama_index.core.llms import LLM
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.tools import BaseTool

    from aiguillage.documents.base import KnowledgeBase
    from aiguillage.documents.ingestion import IngestReport, OnProgress
    from aiguillage.documents.series.editing import Files
    from aiguillage.documents.series.report import SeriesReport
    from aiguillage.learning.approval import Lesson
    from aiguillage.learning.vocabulary import Where

STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
Listener = Callable[[Event], None]


class ChatEngine:
    """Routes, runs and records the questions put to one theme. Safe to share between threads.

    Args:
        theme: A theme's name or folder.
        model: An Ollama model, or hf:OWNER/NAME. By default AIGUILLAGE_MODEL, then the theme's.
        strategy: `routed`, or one approach with no router: `guided`, `classic`, `native` or `rag`.
        prompts: Unsaved prompt texts to try in place of the theme's.
        run_theme_code: False leaves out the theme's tools.py, commands and MCP servers.
        wait_for_model: False makes a question say that the model is being fetched, rather than wait for it.
        llm: A LlamaIndex LLM, in place of `model`.
        tools: LlamaIndex tools, tool specs or plain functions, beside the theme's.
        acts: The names of those tools that change something, and so wait for approval.
        retriever: A LlamaIndex retriever, in place of the theme's documents.
    """

    def __init__(
        self,
        theme: str | Path | Theme = "general",
        model: str | None = None,
        strategy: Strategy = "routed",
        *,
        prompts: Mapping[str, str] | None = None,
        run_theme_code: bool = True,
        wait_for_model: bool = True,
        llm: "LLM | None" = None,
        tools: "Sequence[BaseTool | Callable[..., Any]]" = (),
        acts: Sequence[str] = (),
        reads: Sequence[str] = (),
        retriever: "BaseRetriever | None" = None,
    ) -> None:
        if llm is not None and model:
            raise AiguillageError("Both model and llm are given. Keep one of them.")
        given = OwnParts.checked(llm, tools, retriever)
        given = replace(given, tools=declared(given.tools, acts, reads))
        if strategy not in STRATEGIES:
            raise AiguillageError(
                "No strategy is named '{strategy}'. {hint}",
                strategy=strategy,
                hint=did_you_mean(str(strategy), STRATEGIES),
            )
        for name, text in (prompts or {}).items():
            check_prompt(name, text)
        self.theme = theme if isinstance(theme, Theme) else load_theme(theme)
        self.strategy: Strategy = strategy
        self.prompts = Prompts(self.theme, dict(prompts or {}))
        self.store = RunStore(self.theme.home)
        self._assembly = Assembly(
            self.theme, self.prompts, model, run_theme_code=run_theme_code, wait=wait_for_model, given=given
        )
        self._assembly.current()  # a faulty theme.yaml is reported now, not at the first question

    @property
    def toolbox(self) -> Toolbox:
        return self._assembly.current().toolbox

    @property
    def plans(self) -> PlanLibrary:
        return self._assembly.current().plans

    @property
    def router(self) -> Router:
        return self._assembly.current().router

    @property
    def assistant(self) -> Assistant:
        return self._assembly.current().assistant

    @property
    def knowledge(self) -> "KnowledgeBase":
        from aiguillage.documents.base import knowledge_base

        return knowledge_base(self.theme)

    # Asking

    def ask(
        self,
        question: str,
        conversation: str | None = None,
        *,
        within: Within = None,
        history: History | None = None,
        asker: Asker | None = None,
        live: bool = True,
        recorded: Sequence[ToolFinished] = (),
        on_event: Listener | None = None,
    ) -> Run:
        """Answer a question. With `live=False` it is a trial: a tool that acts reuses `recorded`, or stops the run.

        `within` limits it to some files and folders of documents/ and tables/.
        `history` stands in for the conversation's earlier turns: chat messages, (question, answer) pairs or Runs.
        """
        turns = None if history is None else turns_of(history)
        context = replace(self._context(question, conversation, turns, asker, within), live=live, recorded=recorded)
        return self._finish(self._open(context, conversation, on_event, asker=asker, history=turns))

    def stream(self, question: str, conversation: str | None = None, *, within: Within = None) -> Iterator[Event]:
        """The run's events as they happen. Leaving the loop early cancels the run."""
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        context = self._open(self._context(question, conversation, within=within), conversation, events.put)

        def follow() -> Iterator[Event]:
            outcome = self._in_worker(context)
            outcome.add_done_callback(lambda _: events.put(None))
            try:
                yield from iter(events.get, None)
            finally:
                if not outcome.done():
                    self.cancel(_asked(context).run_id)
                outcome.result()

        return follow()

    def start(self, question: str, conversation: str | None = None, *, within: Within = None, live: bool = True) -> str:
        """Answer in a worker thread. Gives the run's id at once; `get_run` shows how far it is."""
        context = self._open(replace(self._context(question, conversation, within=within), live=live), conversation)
        self._in_worker(context)
        return _asked(context).run_id

    def cancel(self, run_id: str) -> None:
        """Stop a run, from any thread or process."""
        self.store.request_cancel(run_id)

    def resume(
        self,
        run_id: str,
        approve: bool = True,
        arguments: Mapping[str, Any] | None = None,
        reason: str = "",
        *,
        choice: int | None = None,
        on_event: Listener | None = None,
        wait: bool = True,
        by: str = "",
    ) -> Run:
        """Decide on the call that a run waits for: approve it, with other `arguments` if wanted, or refuse it.

        With `choice`, take one of its `choices` instead, counted from 0. That makes no model call.
        """
        run = self.get_run(run_id)
        if run.theme != self.theme.key:
            raise AiguillageError(
                "Run {run_id} belongs to the theme '{theme}'. Resume it from that theme.",
                run_id=run_id,
                theme=run.theme,
            )
        if choice is not None:
            return self._pick(run, choice, by, on_event)
        if run.choices:
            raise AiguillageError("Run {id} waits for a choice. Give choice=, from 0.", id=run_id)
        if run.pending is None:
            raise AiguillageError(
                "Run {run_id} is not waiting for approval ({way}).", run_id=run_id, way=run.stop or "under way"
            )
        # It goes on with the plans and prompts that it began with, whatever has been published or edited since.
        parts = self._assembly.on(at_snapshot(self.theme, run.asked.publication)).current()
        chosen, call_id = run.pending.arguments, run.pending.call_id
        if approve:
            tool = parts.toolbox.get(run.pending.tool)
            chosen = checked_arguments(tool, with_changes(tool, chosen, arguments or {}))
        decision = ApprovalDecided(call_id=call_id, approved=approve, arguments=chosen, reason=reason or "", by=by)
        self.store.reopen(run_id, decision)
        events = [*run.events, decision]
        context = self._attach(replace(self._context_of(run), events=events, journal=Journal(events)), run_id, on_event)
        if wait:
            return self._finish(context, parts)
        self._in_worker(context, parts)
        return Run.from_events(events)

    def revise(
        self, run_id: str, part: str, *, asker: Asker | None = None, on_event: Listener | None = None, **change: Any
    ) -> Run:
        """Run a table answer's query again with one of its `parts` changed, as a new run with no model call.

        `change` is any of `column`, `how` and `value`, or `remove=True`.
        """
        from aiguillage.learning.revision import revised_route

        run = self.store.in_full(self.get_run(run_id))
        route = revised_route(run, self.toolbox, part, **change)
        context = self._open(
            replace(self._context_of(run), history=(), live=True), run.conversation, on_event, asker=asker
        )
        context.emit(Routed(route=route))
        return self._finish(context)

    def replay(self, run_id: str, *, wait: bool = True) -> Run:
        """Ask a saved question again, as a trial, with today's prompts and plans."""
        run = self.store.in_full(self.get_run(run_id))
        trial = replace(self._context_of(run), live=False, recorded=run.of_type(ToolFinished))
        context = self._open(trial, replay_conversation(run), history=run.asked.history)
        if wait:
            return self._finish(context)
        self._in_worker(context)
        return self.get_run(_asked(context).run_id)

    def dry_run(self, plan: str, text: str, question: str) -> Run:
        """Try a question, as a trial, with a plan's unsaved text in place."""
        parts = self._assembly.current().with_plan(plan, text)
        return self._finish(self._open(replace(self._context(question, None), live=False), None), parts)

    def run_tool(
        self, tool: Tool, arguments: Mapping[str, Any], *, asker: Asker | None = None, on_event: Listener | None = None
    ) -> Run:
        """One call through the gate, recorded as a run. Its result is the run's `data`."""
        context = replace(self._context(f"{tool.name}({as_json(arguments)})", None), within=EVERYTHING)
        keep_in_step(self.theme)
        execute_call(self._open(context, None, on_event, asker=asker), tool, arguments)
        phoenix.notify(self.store)
        return Run.from_events(context.events)

    # Looking without asking

    def detect_tool_and_plan(self, question: str, conversation: str | None = None) -> Route:
        """The route that a question would take. It runs no tool."""
        return choose_route(self._up_to_date(), self._context(question, conversation), self.strategy)

    def call_tool(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        """Call one tool through the gate. Making the call yourself is your approval of it."""
        toolbox = self._up_to_date().toolbox
        context = RunContext("", toolbox.config.language)
        try:
            return call_tool(context, toolbox.get(name), arguments, approved=True)
        except RunStopped as stopped:
            raise AiguillageError(str(stopped)) from None

    def ingest(self, progress: "OnProgress | None" = None) -> "IngestReport":
        """Bring the index up to date with documents/, and report on each file."""
        return self.knowledge.ingest(progress)

    def search(self, query: str, k: int = 5, *, within: Within = None) -> list[Passage]:
        scope = self._scope(within, query)
        if (retriever := self.toolbox.retriever) is not None:
            from aiguillage.documents.own_retriever import OwnRetriever

            return OwnRetriever(retriever, self.theme).search(query, scope)[: max(k, 0)]
        return self.knowledge.search(query, k, scope)

    def runs(self) -> Iterator[Run]:
        """This theme's saved runs, newest first."""
        return self.store.iter_runs(self.theme.key)

    def get_run(self, run_id: str) -> Run:
        return self.store.get(run_id)

    # Improving

    def get_prompts(self) -> dict[str, str]:
        return self.prompts.all()

    def update_prompts(self, prompts: Mapping[str, Any], note: str = "") -> None:
        """Save new versions, given as text or as PromptTemplates. If one is faulty, none is saved."""
        texts = {name: getattr(prompt, "template", prompt) for name, prompt in prompts.items()}
        for name, text in texts.items():
            if not isinstance(text, str):
                raise PromptError(
                    "The prompt '{name}' must be text or a PromptTemplate, not {kind}.",
                    name=name,
                    kind=type(text).__name__,
                )
            check_prompt(name, text)
        for name, text in texts.items():
            self.prompts.save(name, text, note=note)

    def learn_plan(self, run_id: str, name: str) -> Plan:
        """Turn a good run into a saved plan, or say why it cannot be one."""
        from aiguillage.learning.draft import learn_plan

        return learn_plan(self.store.in_full(self.get_run(run_id)), name, self.router)

    def approve(self, run_id: str, answer: str = "", source: str = "", *, query: str = "") -> "Lesson":
        """Vouch for a run's answer or its query, or give the right `answer`, its `source`, or the right `query`."""
        from aiguillage.learning.approval import approve

        return approve(self.store.in_full(self.get_run(run_id)), self.router, answer=answer, source=source, query=query)

    def define(
        self, term: str, meaning: str = "", *, table: str = "", column: str = "", where: "Where | None" = None
    ) -> None:
        """Add to the glossary: other words for a term, or the column or the filter of a table that it stands for."""
        from aiguillage.learning.vocabulary import define

        define(self.theme, term, meaning, table=table, column=column, where=where)

    def describe(
        self,
        table: str,
        about: str | None = None,
        *,
        columns: Mapping[str, str | Mapping[str, Any] | None] | None = None,
        hidden: Sequence[str] | Mapping[str, bool] | None = None,
        usually: Mapping[str, Any] | None = None,
        measures: Mapping[str, str] | None = None,
        year_starts: int | None = None,
    ) -> None:
        """Add to a table's notes. A column takes its meaning, or `means`, `unit` and `codes`. "" removes a note."""
        from aiguillage.tables.notes.editing import describe

        given = {"columns": columns, "hidden": hidden, "usually": usually, "measures": measures}
        describe(self.theme, table, about=about, year_starts=year_starts, **given)

    def tabulate(
        self,
        name: str,
        files: "Files | None" = None,
        fields: Mapping[str, Any] | None = None,
        *,
        corrections: Mapping[str, Mapping[str, Any]] | None = None,
        left_out: Sequence[str] | Mapping[str, bool] = (),
        again: bool = False,
        progress: "OnProgress | None" = None,
    ) -> "SeriesReport":
        """Make a table with a row for each document, or bring one up to date. Only new or changed files are read.

        A field is `text`, `number`, `date` or `list`, with what it means after a comma; or a mapping of such, for items
        of several parts. With no `fields`, the model proposes them. `corrections` are by file, then by field.
        """
        from aiguillage.tracks.series.making import tabulate

        edits: dict[str, Any] = {"corrections": corrections, "left_out": left_out}
        return tabulate(self.assistant, name, files, fields, again=again, progress=progress, **edits)

    # One run's life: its context, its first event, its execution

    def _context(
        self,
        question: str,
        conversation: str | None,
        turns: Sequence[Turn] | None = None,
        asker: Asker | None = None,
        within: Within = None,
    ) -> RunContext:
        question = _acceptable(question)
        history = self._history(self.theme.key, conversation, turns, asker)
        language = detect_language(question, history[-1].language if history else self.theme.config.language)
        return RunContext(question, language, history, within=self._scope(within, question))

    def _scope(self, within: Within, question: str) -> Scope:
        own = bool(within) and self.toolbox.retriever is not None
        return with_files_named(self.theme, chosen_scope(self.theme, within, has_own_retriever=own), question)

    def _context_of(self, run: Run) -> RunContext:
        history = self._history(run.theme, run.conversation, run.asked.history, run.asker, run.started)
        chosen = Scope(tuple(run.asked.within))
        scope = with_files_named(self.theme, chosen, run.route.query or run.question)
        return RunContext(run.question, run.language, history, run.live, within=scope)

    def _history(
        self,
        theme: str,
        conversation: str | None,
        turns: Sequence[Turn] | None,
        asker: Asker | None,
        before: float = math.inf,
    ) -> list[Run]:
        if turns is not None:
            return recalled(turns, self.router, self.store, asker.person if asker else "", before)
        return self.store.recent(theme, str(conversation), REMEMBERED_TURNS, before=before) if conversation else []

    def _open(
        self, context: RunContext, conversation: str | None, on_event: Listener | None = None, **given: Any
    ) -> RunContext:
        asked = Asked(
            run_id=uuid.uuid4().hex,
            question=context.question,
            theme=self.theme.key,
            conversation=str(conversation or uuid.uuid4().hex),
            language=context.language,
            strategy=self.strategy,
            model=self._assembly.model,
            live=context.live,
            within=list(context.within.chosen),
            publication=self.theme.snapshot.name if self.theme.snapshot else "",
            **given,
        )
        self._attach(context, asked.run_id, on_event).emit(asked)
        return context

    def _attach(self, context: RunContext, run_id: str, on_event: Listener | None) -> RunContext:
        def record(event: Event) -> None:
            self.store.append(run_id, event)
            if on_event:
                on_event(event)

        context.sink, context.is_cancelled = record, lambda: self.store.cancel_requested(run_id)
        return context

    def _pick(self, offer: Run, choice: int, by: str, on_event: Listener | None) -> Run:
        run = self.store.pick(offer.id, choice, by)
        phoenix.notify(self.store)
        if on_event:
            for event in run.events[len(offer.events) :]:
                on_event(event)
        return run

    def _up_to_date(self, parts: Parts | None = None) -> Parts:
        keep_in_step(self.theme)
        return parts or self._assembly.current()

    def _finish(self, context: RunContext, parts: Parts | None = None) -> Run:
        try:
            execute(lambda: self._up_to_date(parts), context, _asked(context).strategy)
        finally:
            phoenix.notify(self.store)
        return Run.from_events(context.events)

    def _in_worker(self, context: RunContext, parts: Parts | None = None) -> Future[Run]:
        return in_thread(lambda: self._finish(context, parts), "question")


def _asked(context: RunContext) -> Asked:
    return events_of(context.events[:1], Asked)[0]


def _acceptable(question: str) -> str:
    if not isinstance(question, str) or not question.strip():
        raise AiguillageError("The question is empty. Type some text.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise AiguillageError(
            "The question has {count} characters; the limit is {max_question_characters}. Put long text in the theme's "
            "documents, and ask about it.",
            count=f"{len(question):,}",
            max_question_characters=f"{MAX_QUESTION_CHARACTERS:,}",
        )
    return well_formed(question).strip()
