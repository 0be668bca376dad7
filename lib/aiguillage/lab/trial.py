"""One case asked of one variant of the assistant."""

import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product, zip_longest

from aiguillage.engine import ChatEngine
from aiguillage.lab.case_queries import computed
from aiguillage.lab.cases import Case, Computed
from aiguillage.lab.scoring import Response
from aiguillage.models.calls import SERVER_FAILED
from aiguillage.runs.conversations import LAB, Conversations
from aiguillage.runs.events import Asked, Event, Frozen, ModelCalled, Notice, Strategy, Track
from aiguillage.runs.run import Cost
from aiguillage.runs.store import RunStore, UnknownRun
from aiguillage.theme import Theme
from aiguillage.theme.prompts import check_prompt, version_of

_OLD_SERVER_FAILURES = re.compile(
    r"Ollama|OpenAI-compatible|^The (model server|server|reply from|call to) "
    r"|not enough memory|is not ready|pas encore prêt"
)


class Variant(Frozen):
    strategy: Strategy = "routed"
    model: str | None = None
    prompts: dict[str, str] = {}
    """Texts that stand in for the theme's, by the prompt's name."""
    prompts_name: str = ""
    """What those texts were called when they were chosen."""

    @property
    def key(self) -> str:
        """The same in every experiment that runs this variant."""
        prompts = (f"{name}@{version_of(text)}" for name, text in sorted(self.prompts.items()))
        return " · ".join(filter(None, [self.strategy, self.model, *prompts]))

    @property
    def label(self) -> str:
        return (
            " · ".join(filter(None, [self.strategy, self.model, self.prompts_name])) if self.prompts_name else self.key
        )

    def check(self) -> None:
        for name, text in self.prompts.items():
            check_prompt(name, text)

    def engine(self, theme: Theme, *, run_theme_code: bool) -> ChatEngine:
        return ChatEngine(theme, self.model, self.strategy, prompts=self.prompts, run_theme_code=run_theme_code)


def every_variant(
    strategies: Sequence[Strategy] = (),
    models: Sequence[str] = (),
    prompts: Sequence[Mapping[str, str]] = (),
    prompt_names: Sequence[str] = (),
) -> list[Variant]:
    """Every combination, a model's variants together so that it loads once. In `prompts`, {} is today's texts."""
    default = Variant()
    named: Sequence[str | None] = models
    versions = list(zip_longest(prompts or [default.prompts], prompt_names))
    return [
        Variant(strategy=strategy, model=model, prompts=dict(texts), prompts_name=name or "")
        for model, strategy, (texts, name) in product(named or [None], strategies or [default.strategy], versions)
    ]


class Outcome(Frozen):
    """All that scoring needs, so that an experiment can be scored again with no model."""

    asked: str
    run_id: str
    started: float
    response: Response
    track: Track
    cost: Cost
    models: list[str]
    calls_spent: int
    """Unlike `cost`, this counts the earlier turns."""
    computed: Computed | None = None
    """Kept, so that scoring again does not judge this answer by later data."""
    server_failed: bool | None = None
    """None in the outcomes of earlier releases, which only their message tells."""

    @property
    def unasked(self) -> bool:
        """The model's server failed, which says nothing of the assistant."""
        if self.server_failed is None:
            return self.broke and bool(_OLD_SERVER_FAILURES.search(self.response.text))
        return self.server_failed

    @property
    def broke(self) -> bool:
        return bool(self.server_failed) or self.response.stop in ("error", "cancelled")


def try_case(engine: ChatEngine, case: Case, group: str, give_up: Callable[[int], bool]) -> Outcome:
    """Each case has a conversation of its own. No tool acts, and chat goes first at the model.

    `give_up` is given the model calls made so far, at each event, and cancels the case before its next call.
    """
    conversation = f"{_prefix(group)}{uuid.uuid4().hex[:8]}"
    run_id, spent, result = "", 0, computed(case, engine.toolbox)

    def watch(event: Event) -> None:
        nonlocal run_id, spent
        run_id = event.run_id if isinstance(event, Asked) else run_id
        spent += isinstance(event, ModelCalled)
        if give_up(spent):
            engine.cancel(run_id)

    for question in [*case.before, case.question]:
        run = engine.ask(question, conversation, live=False, on_event=watch)
        server_failed = run.stop != "answered" and any(one.text == SERVER_FAILED for one in run.of_type(Notice))
        if server_failed or run.stop in ("error", "cancelled"):
            break
    return Outcome(
        asked=case.asked,
        run_id=run.id,
        started=run.started,
        response=Response.of(run),
        track=run.route.kind,
        cost=run.cost,
        models=sorted({call.model for call in run.of_type(ModelCalled)}),
        calls_spent=spent,
        computed=result,
        server_failed=server_failed,
    )


def cancel_trials(store: RunStore, group: str) -> None:
    for run_id, conversation in store.under_way().items():
        if conversation.startswith(_prefix(group)):
            with suppress(UnknownRun):
                store.request_cancel(run_id)


def delete_trials(theme: Theme, group: str) -> None:
    Conversations(RunStore(theme.home), theme.key).delete_trials(prefix=_prefix(group))


def _prefix(group: str) -> str:
    return f"{LAB}{group}-"
