"""Every model call of a run goes through here: set-up, the queue, limits, cancelling and the record."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from aiguillage.errors import ModelError, ModelUnavailable, PromptTooLongError
from aiguillage.messages import msg
from aiguillage.models.chat import complete, load
from aiguillage.models.choice import Labels, choose
from aiguillage.models.energy import EnergyMeter
from aiguillage.models.exchange import Completion, Request
from aiguillage.models.habits import habits_of
from aiguillage.models.loading import wait_for_loading
from aiguillage.models.ollama_server import is_managed
from aiguillage.models.own_llm import own_endpoint
from aiguillage.models.pace import Pace
from aiguillage.models.prefixes import Prefixes
from aiguillage.models.provision import Endpoint, find_model, share_on_cards
from aiguillage.models.queue import give_up_place, model_turn
from aiguillage.models.setup import start_setup
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.runs.events import Asked, Message, ModelCalled, ModelWorking, Notice, Sample, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.system.redaction import redact
from aiguillage.system.threads import in_thread
from aiguillage.theme.config import Limits

SERVER_FAILED = msg("The model server gave no reply.")
COPYING = "copy_fields"
"""The purpose of the calls that read a series. Their number is weighed beforehand, so a run's limits leave them out."""
# Time enough to start an installed Ollama, even for a caller that does not wait for downloads.
_BRIEF_WAIT_SECONDS = 8
_PROGRESS_EVERY_SECONDS = 5
_WORTH_TELLING_SECONDS = 1
_SAMPLING_TEMPERATURE = 0.7


@dataclass
class Caller:
    """One run's access to one model."""

    context: RunContext
    limits: Limits
    model: str | None
    wait_for_model: bool = True
    llm: Any = None
    """The user's own LlamaIndex LLM, in place of `model`."""
    reserved: str = ""
    """How the head begins that is to stay cached beside any other."""
    _endpoint: Endpoint | None = None
    _waited: float = 0.0

    @property
    def endpoint(self) -> Endpoint:
        if self._endpoint is None:
            began = time.perf_counter()
            with self._noting_failure():
                self._endpoint = self._find()
            self._waited += time.perf_counter() - began
        return self._endpoint

    @property
    def context_tokens(self) -> int:
        return self.endpoint.context_within(self.limits.context_tokens)

    @property
    def answer_tokens(self) -> int:
        return min(self.limits.answer_tokens, self.context_tokens // 4)

    @property
    def prompt_budget(self) -> int:
        return self.context_tokens - self.answer_tokens

    def call(
        self,
        purpose: str,
        messages: Sequence[Message],
        *,
        versions: Mapping[str, str],
        **options: Any,
    ) -> ModelCalled:
        """Makes one call, or hands back the reply that a paused run had. `options` are those of a Request."""
        if earlier := self.context.journal.take_reply(purpose):
            return earlier
        request = self.request(messages, **options)
        self._say_if_remote()
        while True:
            event, reply, again = self._attempt(purpose, request, versions)
            if again is None:
                break
            request = again
        if request.thinking_tokens and event.cut_short and reply.thought and not (reply.said.strip() or reply.calls):
            raise self._lost_in_thought()
        return event

    def sample(
        self, purpose: str, messages: Sequence[Message], most: int, *, versions: Mapping[str, str], **options: Any
    ) -> list[Sample]:
        """Draws up to `most` replies to one prompt, as one call. The same `seed` draws the same again."""
        options = {"samples": most, "temperature": _SAMPLING_TEMPERATURE, **options}
        call = self.call(purpose, messages, versions=versions, **options)
        return call.samples or [Sample(text=call.reply, cut_short=call.cut_short)]

    def choose(
        self,
        purpose: str,
        messages: Sequence[Message],
        labels: Labels,
        *,
        versions: Mapping[str, str],
        opening: str = "",
    ) -> dict[str, float]:
        """Gives the probability that the model replies with each label."""
        habits = habits_of(self.endpoint.url, self.endpoint.model)
        # The user's own LLM cannot be asked for odds.
        habits.gives_odds &= self.endpoint.llm is None and not self.endpoint.always_thinks
        return choose(partial(self.call, purpose, messages, versions=versions), habits, labels, opening)

    def request(self, messages: Sequence[Message], **options: Any) -> Request:
        clean = [message.model_copy(update={"content": redact(message.content)}) for message in messages]
        has_two_places = self.endpoint.server == "builtin" or (is_managed(self.endpoint.url) and self.llm is None)
        plain = Request(
            clean, self.answer_tokens, self.context_tokens, reserved=self.reserved if has_two_places else ""
        )
        return habits_of(self.endpoint.url, self.endpoint.model).fitted(self.endpoint, replace(plain, **options))

    def _attempt(
        self, purpose: str, request: Request, versions: Mapping[str, str]
    ) -> tuple[ModelCalled, Completion, Request | None]:
        """Gives the record, the reply, and what to ask in its place if thinking spoilt it."""
        endpoint, seconds_left, queued, again = self.endpoint, self._check_limits(), time.perf_counter(), None
        if endpoint.llm is None:
            wait_for_loading(self.context.raise_if_cancelled, self._say_loading)
        with self._turn(endpoint.url):
            pace, prefixes, told = Pace.of(endpoint), Prefixes(endpoint), set()
            load(endpoint, request, self.context.raise_if_cancelled, self._say_loading)
            meter = EnergyMeter(local=endpoint.is_local, share_on_cards=partial(share_on_cards, endpoint))
            began, reply, unread = time.perf_counter(), Completion(), prefixes.new_tokens(request)
            prefixes.record(request)

            def watch() -> None:
                self.context.raise_if_cancelled()
                if (spent := time.perf_counter() - began - reply.waited) > seconds_left:
                    raise self._out_of_time()
                if spent > _WORTH_TELLING_SECONDS and (is_writing := bool(reply.output_tokens)) not in told:
                    told.add(is_writing)
                    self.context.emit(_working(pace, purpose, unread, reply, spent))

            try:
                with self._noting_failure():
                    complete(endpoint, request, reply, watch)
                pace.record(endpoint, purpose, unread, reply)
                again = habits_of(endpoint.url, endpoint.model).after_reply(endpoint, request, reply)
            finally:
                waited, self._waited = self._waited + began - queued + reply.waited, 0.0
                joules, energy_source = meter.read(reply.prompt_seconds + reply.output_seconds)
                event = ModelCalled(
                    # Under another name, so that a resumed run is handed the reply that was kept.
                    purpose=f"{purpose} (asked again)" if again else purpose,
                    model=endpoint.model,
                    messages=list(request.messages),
                    reply=reply.text,
                    calls=reply.calls,
                    samples=reply.samples,
                    reply_schema=request.schema,
                    prompt_versions=dict(versions),
                    cut_short=reply.finish_reason in (None, "length"),
                    first_token=reply.first_token,
                    prompt_tokens=reply.prompt_tokens,
                    output_tokens=reply.output_tokens,
                    prompt_seconds=reply.prompt_seconds,
                    output_seconds=reply.output_seconds,
                    seconds=max(0.0, time.perf_counter() - began - reply.waited),
                    waited=waited,
                    joules=joules,
                    energy_source=energy_source,
                )
                self.context.emit(event)
        return event, reply, again

    def _find(self) -> Endpoint:
        return own_endpoint(self.llm) if self.llm is not None else self._look_for_model() or self._set_up()

    def _look_for_model(self) -> Endpoint | None:
        """Looks for the model in a thread, so that a question which waits for a busy server can be stopped."""
        found, began, told = in_thread(partial(find_model, self.model), "model search"), time.monotonic(), False
        while not wait([found], timeout=0.1).done:
            self.context.raise_if_cancelled()
            if not told and (told := time.monotonic() - began > _PROGRESS_EVERY_SECONDS):
                self.context.emit(Notice(topic="waiting", text=msg("The model server is busy: waiting for it.")))
        return found.result()

    def _say_loading(self) -> None:
        self.context.emit(ModelWorking(stage="loading"))

    def _say_if_remote(self) -> None:
        model, host = self.endpoint.model, self.endpoint.remote_host
        if host and not any(notice.topic == "remote" for notice in events_of(self.context.events, Notice)):
            self.context.emit(
                Notice(
                    topic="remote",
                    text=msg("{model} is a cloud model: whole prompts go to {host}.", model=model, host=host),
                )
            )

    def _lost_in_thought(self) -> RunStopped:
        return self.context.at_limit(
            self.context.say(
                "the model thought until it ran out of tokens. Raise limits.answer_tokens and limits.context_tokens in "
                "theme.yaml, or choose a model whose thinking can be switched off"
            )
        )

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """Records that the server failed, and not the assistant. A prompt too long is our fault."""
        try:
            yield
        except ModelError as error:
            if not isinstance(error, PromptTooLongError):
                self.context.emit(Notice(topic="problem", text=SERVER_FAILED))
            raise

    def _check_limits(self) -> float:
        """Stops the run at a limit, or else gives the seconds that it has left."""
        self.context.raise_if_cancelled()
        calls = [call for call in events_of(self.context.events, ModelCalled) if call.purpose != COPYING]
        # Samples drawn in turn each count the prompt again, though the server has it cached.
        read = sum(min(call.prompt_tokens, self.limits.context_tokens) for call in calls)
        if read + sum(call.output_tokens for call in calls) >= self.limits.tokens:
            most = self.limits.tokens
            reason = self.context.say("the limit of {most} tokens was hit", most=most)
            raise self.context.at_limit(f"{reason} (limits.tokens)")
        in_tools = sum(call.seconds for call in events_of(self.context.events, ToolFinished) if call.counted)
        seconds_left = self.limits.seconds - in_tools - sum(call.seconds for call in calls)
        if seconds_left <= 0:
            raise self._out_of_time()
        return seconds_left

    def _out_of_time(self) -> RunStopped:
        most = f"{self.limits.seconds:g} s"
        reason = self.context.say("the time limit of {most} was hit", most=most)
        return self.context.at_limit(f"{reason} (limits.seconds)")

    def _turn(self, url: str) -> AbstractContextManager[None]:
        context = self.context
        asked = next(iter(events_of(context.events[:1], Asked)), None)
        run_id = asked.run_id if asked and context.live else ""
        context.at_end.callback(give_up_place, url, run_id)
        person = asked.asker.name if asked and asked.asker else ""
        watch = context.raise_if_cancelled
        return model_turn(url, urgent=context.live, while_waiting=watch, person=person, run=run_id, on_place=self._tell)

    def _tell(self, place: int) -> None:
        text = self.context.say("The model is busy: waiting for it, number {place} in line.", place=place)
        self.context.emit(Notice(topic="waiting", text=text, place=place))

    def _set_up(self) -> Endpoint:
        setup, began = start_setup(self.model), time.monotonic()
        told, told_at = "", 0.0
        while not setup.done.wait(0.2):
            self.context.raise_if_cancelled()
            if not self.wait_for_model and time.monotonic() - began > _BRIEF_WAIT_SECONDS:
                raise ModelUnavailable(
                    self.context.say(
                        "This question needs the model, which is not ready ({describe}). Ask again then.",
                        describe=setup.describe(),
                    )
                )
            if setup.describe() != told and time.monotonic() - told_at > _PROGRESS_EVERY_SECONDS:
                told, told_at = setup.describe(), time.monotonic()
                self.context.emit(Notice(topic="waiting", text=told))
        if setup.error or not (endpoint := find_model(self.model)):
            raise ModelUnavailable(setup.error or msg("The model could not be set up. Run `aiguillage doctor`."))
        return endpoint


def _working(pace: Pace, purpose: str, unread: int, reply: Completion, spent: float) -> ModelWorking:
    if reply.output_tokens:
        usual = pace.writing_seconds.get(purpose)
        return ModelWorking(stage="writing", seconds_left=usual and max(0.0, usual - reply.output_seconds))
    usual = pace.to_read_and_write(purpose, unread)
    return ModelWorking(stage="reading", seconds_left=usual and max(0.0, usual - spent))
