"""What one tuning has asked of the model. Each reply is saved as it comes, so the same tuning, begun again, resumes."""

import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aiguillage.engine import ChatEngine
from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.provenance import Provenance
from aiguillage.lab.report import Result
from aiguillage.lab.trial import Outcome, Variant, try_case
from aiguillage.runs.events import Strategy
from aiguillage.system.files import read_text, write_atomically
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts, version_of


@dataclass
class Ledger:
    theme: Theme
    prompt: str
    strategy: Strategy
    model: str | None
    run_theme_code: bool
    report: Callable[[int], None]
    should_stop: Callable[[], bool]
    spent: int = 0
    """With the calls that were made before it was stopped."""
    _known: dict[str, str] = field(default_factory=dict)
    _engines: dict[str, ChatEngine] = field(default_factory=dict)
    _group: str = field(default_factory=lambda: f"tuning-{uuid.uuid4().hex[:8]}")

    @cached_property
    def current(self) -> str:
        return Prompts(self.theme).get(self.prompt)

    def variant(self, text: str) -> Variant:
        return Variant(strategy=self.strategy, model=self.model, prompts={self.prompt: text})

    def engine(self, text: str) -> ChatEngine:
        if text not in self._engines:
            self._engines[text] = self.variant(text).engine(self.theme, run_theme_code=self.run_theme_code)
        return self._engines[text]

    def result(self, text: str, case: Case, budget: int) -> Result | None:
        """None once the budget is spent, or a stop is asked for."""

        def ask() -> tuple[str | None, int]:
            outcome = try_case(self.engine(text), case, self._group, lambda calls: self.is_over(budget - calls))
            stop = outcome.response.stop
            if outcome.unasked or (text == self.current and stop == "error" and not outcome.cost.output_tokens):
                raise LabError("Tuning stopped at '{name}': {text}", name=case.name, text=outcome.response.text)
            return None if stop == "cancelled" else outcome.model_dump_json(), outcome.calls_spent

        saved = self.once(f"{text}\0{case.asked}\0{case.query}", ask, budget)
        return None if saved is None else Result.of(self.variant(text), case, Outcome.model_validate_json(saved))

    def once(self, request: str, ask: Callable[[], tuple[str | None, int]], budget: int) -> str | None:
        """`ask` gives what to keep, or None if it was cut short, and the calls that it made."""
        if request in self._known:
            return self._known[request]
        if self.is_over(budget):
            return None
        file = self._folder / f"{version_of(request)}{version_of(request[::-1])}.txt"
        if file.exists():
            count, _, saved = read_text(file).partition("\n")
            kept: str | None = saved
            calls = int(count)
        else:
            kept, calls = ask()
        self.spent += calls
        if kept is not None:
            write_atomically(file, f"{calls}\n{kept}")
            self._known[request] = kept
        self.report(self.spent)
        return kept

    def is_over(self, budget: int) -> bool:
        return self.spent >= budget or self.should_stop()

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @cached_property
    def _folder(self) -> Path:
        """Another one, as soon as anything that bears on an answer has changed."""
        now = Provenance.of(self.theme)
        basis = (self.prompt, self.strategy, self.model, now.default_model, now.version, now.files)
        return self.theme.state_dir / "tuning" / version_of(ascii(basis))
