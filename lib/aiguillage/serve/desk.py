"""What the three doors share: who may use which theme, its published engine, and the questions under way."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from aiguillage.answering.history import History
from aiguillage.engine import ChatEngine, Listener
from aiguillage.errors import AiguillageError, ThemeError, did_you_mean
from aiguillage.lab import readiness
from aiguillage.lab.release import unchecked_release
from aiguillage.language.text import detect_language
from aiguillage.messages import msg
from aiguillage.runs.context import RunContext, attachments
from aiguillage.runs.events import Asked, Asker, Door, Event, Finished, Notice, Passage
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore, UnknownRun
from aiguillage.serve.accounts import Account, Accounts
from aiguillage.serve.failures import as_told
from aiguillage.serve.limits import Limits, Rates, Refused
from aiguillage.serve.refusals import log
from aiguillage.system.owner_token import is_same_secret, key_for
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme
from aiguillage.theme.publications import Publications

UntilAccounts = Literal["key", "open", "shut"]


@dataclass(frozen=True)
class Visitor:
    name: str
    """Empty for the owner."""
    themes: dict[str, Theme]
    may_approve: bool

    def theme(self, name: str) -> Theme:
        """One that exists and is not theirs is refused in the same words as one that does not."""
        if name not in self.themes:
            hint = did_you_mean(name[:100], self.themes)
            raise Refused(
                msg("You have no theme named '{name}'. {hint}", name=name[:100], hint=hint),
                status=404,
                code="model_not_found",
            )
        return self.themes[name]

    def asker(self, door: Door, on_behalf_of: str = "") -> Asker:
        return Asker(door=door, person=self.name, on_behalf_of=" ".join(on_behalf_of.split())[:100])


class Job:
    """One run, in a thread of its own so that no question waits for a worker. It is made in the event loop."""

    def __init__(self, store: RunStore, asker: Asker, conversation: str, run_id: str = "") -> None:
        self.asker, self.conversation, self.run_id = asker, conversation, run_id
        self.notices: asyncio.Queue[str | None] = asyncio.Queue()
        """What it waits for, then None once it has ended."""
        self.began = asyncio.Event()
        self._store, self._loop, self._cancelled = store, asyncio.get_running_loop(), False

    def start(self, work: Callable[[], Run]) -> None:
        self.outcome = asyncio.wrap_future(in_thread(work, "question"))
        self.outcome.add_done_callback(self._ended)

    async def run(self) -> Run:
        """Giving up on it cancels it."""
        try:
            return await asyncio.shield(self.outcome)
        finally:
            self.cancel()

    def cancel(self) -> None:
        if not (self._cancelled or self.outcome.done()):
            self._cancelled = True
            in_thread(self._request_cancel, "cancel")

    def hear(self, event: Event) -> None:
        """Called in the run's thread."""
        with suppress(RuntimeError):  # the server has stopped
            if isinstance(event, Asked):
                self.run_id = event.run_id
                if self._cancelled:
                    self._request_cancel()
            if isinstance(event, Notice) and event.topic == "waiting":
                self._loop.call_soon_threadsafe(self.notices.put_nowait, event.text)
            if isinstance(event, Finished) and event.stop == "error":
                log.error("Run %s failed: %s", self.run_id, event.answer)
            if not self.began.is_set():
                self._loop.call_soon_threadsafe(self.began.set)

    def _request_cancel(self) -> None:
        with suppress(UnknownRun):
            self._store.request_cancel(self.run_id)

    def _ended(self, outcome: "asyncio.Future[Run]") -> None:
        if not outcome.cancelled():
            outcome.exception()  # nobody may be left to read it
        self.began.set()
        self.notices.put_nowait(None)


class Desk:
    def __init__(self, themes: Sequence[Theme], limits: Limits, *, until_accounts: UntilAccounts = "key") -> None:
        self.themes = {theme.name: theme for theme in themes}
        if len(self.themes) < len({theme.key for theme in themes}):
            raise ThemeError("Two of the themes to serve have the same name. Rename one of the folders.")
        self.limits, self.rates, self._until_accounts = limits, Rates(limits), until_accounts
        self.accounts, self.store = Accounts(themes[0].home), RunStore(themes[0].home)
        self.owner = Visitor("", self.themes, may_approve=True)
        self.jobs: set[Job] = set()
        self.last_seen: dict[str, float] = {}
        self._has_had_accounts = False
        self._admitted: list[str] = []
        self._engines: dict[str, ChatEngine] = {}
        self._admitting, self._building = threading.Lock(), threading.Lock()

    @property
    def is_open(self) -> bool:
        """Whether whoever comes is the owner."""
        return self._until_accounts == "open" and self._has_no_account

    @property
    def first_key(self) -> str:
        """What lets the owner in while there is no account. It does not open the workbench."""
        return key_for("serve", self.store.home) if self._until_accounts == "key" and self._has_no_account else ""

    def is_first_key(self, given: str) -> bool:
        return bool(key := self.first_key) and is_same_secret(given, key)

    @property
    def _has_no_account(self) -> bool:
        """Revoking the last one does not bring this back."""
        self._has_had_accounts = self._has_had_accounts or bool(self.accounts.all())
        return not self._has_had_accounts

    def as_told(self, run: Run) -> Run:
        theme = next(theme for theme in self.themes.values() if theme.key == run.theme)
        return as_told(run, (self._engines.get(theme.key) or self.engine(theme)).toolbox)

    def visitor(self, account: Account) -> Visitor:
        themes = {name: theme for name, theme in self.themes.items() if theme.key in account.themes}
        return Visitor(account.name, themes, account.may_approve)

    def engine(self, theme: Theme) -> ChatEngine:
        """On what is published now. A theme that never was is published as it stands."""
        known = self._engines.get(theme.key)
        if known and known.theme == Publications(theme).published():
            return known
        with self._building:
            if (published := Publications(theme).published()) is None:
                release = unchecked_release(theme)
                release.publish()
                published = release.candidate
            if theme.key not in self._engines or self._engines[theme.key].theme != published:
                self._engines[theme.key] = ChatEngine(published, wait_for_model=False)
            return self._engines[theme.key]

    def prepare(self) -> None:
        """Load what the first questions need: the plans now, the model and the index in the background."""
        for theme in reversed(self.themes.values()):  # the model keeps the heads of the last one
            engine = self.engine(theme)
            _is_direct(engine, "2 + 2")
            readiness.prepare(engine)

    def ask(
        self,
        theme: Theme,
        asker: Asker,
        question: str,
        conversation: str,
        history: History | None = None,
        attached: Sequence[Passage] = (),
        within: Sequence[str] = (),
    ) -> Job:
        recorded = [attachments(attached)] if attached else []

        def work(engine: ChatEngine, hear: Listener) -> Run:
            return engine.ask(
                question, conversation, within=within, history=history, asker=asker, recorded=recorded, on_event=hear
            )

        return self.start(theme, Job(self.store, asker, conversation), work, question)

    def start(self, theme: Theme, job: Job, work: Callable[[ChatEngine, Listener], Run], question: str = "") -> Job:
        person = job.asker.person
        if person:
            self.rates.count_question(person)

        def admitted() -> Run:
            engine = self.engine(theme)
            try:
                self._admit(person)
            except Refused:
                if not _is_direct(engine, question):
                    raise
                return work(engine, job.hear)
            try:
                return work(engine, job.hear)
            finally:
                with self._admitting:
                    self._admitted.remove(person)

        job.start(admitted)
        self.jobs.add(job)
        job.outcome.add_done_callback(lambda _: self.jobs.discard(job))
        return job

    def cancel_the_absent(self) -> None:
        for job in self.jobs:
            silent = time.monotonic() - self.last_seen.get(job.asker.person, 0)
            if job.asker.door == "chat" and silent > self.limits.absence_seconds:
                job.cancel()

    def _admit(self, person: str) -> None:
        with self._admitting:
            if person and self._admitted.count(person) >= self.limits.each_at_once:
                raise Refused(
                    msg(
                        "You have {each_at_once} questions under way, which is the limit. Wait for an answer.",
                        each_at_once=self.limits.each_at_once,
                    ),
                    status=429,
                    code="too_many_questions",
                )
            if len(self._admitted) >= self.limits.all_at_once:
                raise Refused(msg("The queue for the model is full. Ask again later."), status=503, code="queue_full")
            self._admitted.append(person)


def _is_direct(engine: ChatEngine, question: str) -> bool:
    with suppress(AiguillageError):
        language = detect_language(question, engine.toolbox.config.language)
        route = engine.router.read_whole(RunContext(question, language)) if question else None
        return route is not None and route.kind == "direct"
    return False
