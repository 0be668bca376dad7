"""Puts a theme's parts together, and again whenever one of its files changes."""

import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from aiguillage.answering.taught import TaughtRouter
from aiguillage.assistant import Assistant
from aiguillage.plans.as_tools import plan_tools
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.runner import PlanRunner
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Routed
from aiguillage.runs.run import events_of
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts
from aiguillage.tools.own import OwnParts
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.documents.reader import with_summary
from aiguillage.tracks.documents.reading import read_passages

_WATCHED = ("theme.yaml", "tools.py", "plans", "tables", "tables.yaml", "prompts/rag_summary.txt")


@dataclass(frozen=True)
class Parts:
    toolbox: Toolbox
    plans: PlanLibrary
    assistant: Assistant
    router: Router
    runner: PlanRunner

    @classmethod
    def around(cls, plans: PlanLibrary, toolbox: Toolbox, assistant: Assistant) -> Self:
        router = TaughtRouter(toolbox.theme, plans, toolbox, assistant)
        return cls(toolbox, plans, assistant, router, PlanRunner(plans, toolbox, assistant))

    def background(self, context: RunContext) -> list[str]:
        """Gives what an answer may say with no other source: the persona, the glossary's words and its plan's."""
        plan = self.plans.parsed.get(events_of(context.events, Routed)[-1].route.plan or "")
        return [*self.assistant.wording.background(context.question), *([str(plan.answer)] if plan else [])]

    def with_plan(self, name: str, text: str) -> Self:
        return self.around(self.plans.with_plan(name, text), self.toolbox, self.assistant)


class Assembly:
    def __init__(
        self,
        theme: Theme,
        prompts: Prompts,
        model: str | None,
        *,
        run_theme_code: bool,
        wait: bool,
        given: OwnParts | None = None,
    ) -> None:
        self._theme, self._prompts, self._model, self._given = theme, prompts, model, given
        self._run_theme_code, self._wait_for_model = run_theme_code, wait
        self._lock = threading.Lock()
        self._built: tuple[Hashable, Parts] | None = None

    @property
    def model(self) -> str | None:
        """Names the model asked for; None leaves the choice to what the server has."""
        if self._given and self._given.llm is not None:
            return None
        return self._model or os.environ.get("AIGUILLAGE_MODEL", "").strip() or self._theme.config.model

    def on(self, theme: Theme) -> "Assembly":
        """Makes the same choices, on another snapshot of the theme."""
        if theme == self._theme:
            return self
        prompts, code, wait = replace(self._prompts, theme=theme), self._run_theme_code, self._wait_for_model
        return Assembly(theme, prompts, self._model, run_theme_code=code, wait=wait, given=self._given)

    def current(self) -> Parts:
        stamp = (self._theme.stamp(*_WATCHED), self.model)
        with self._lock:
            if self._built is None or self._built[0] != stamp:
                self._built = (stamp, self._build())
            return self._built[1]

    def _build(self) -> Parts:
        theme = self._theme
        toolbox = Toolbox(theme, run_theme_code=self._run_theme_code, given=self._given)
        plans = PlanLibrary(theme, toolbox)
        assistant = Assistant(
            theme, toolbox, self.model, self._prompts, self._wait_for_model, not self._model, read_passages
        )
        toolbox.plan_tools = partial(plan_tools, plans, toolbox, assistant)
        toolbox.extend_search = partial(with_summary, assistant)
        return Parts.around(plans, toolbox, assistant)
