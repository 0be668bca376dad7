"""Publishing a theme, once its cases have been asked of the draft and of what colleagues get today."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from aiguillage.engine import ChatEngine
from aiguillage.errors import ThemeError
from aiguillage.lab.cases import Case, LabError, theme_cases
from aiguillage.lab.provenance import Provenance
from aiguillage.lab.report import Result
from aiguillage.lab.trial import Outcome, Variant, try_case
from aiguillage.language.text import as_json
from aiguillage.messages import msg_join
from aiguillage.system.files import write_atomically
from aiguillage.theme import Theme
from aiguillage.theme.prompts import PROMPTS
from aiguillage.theme.publications import Publication, Publications, changed_files
from aiguillage.tools.permissions import carry_over


@dataclass(frozen=True)
class Compared:
    before: Result | None
    """None when nothing is published yet."""
    after: Result

    @property
    def verdict(self) -> str:
        """broken, fixed, rerouted, or empty if nothing changed."""
        if self.before is None:
            return ""
        if self.before.correct != self.after.correct:
            return "fixed" if self.after.correct else "broken"
        return "rerouted" if self.before.outcome.track != self.after.outcome.track else ""


@dataclass(frozen=True)
class Release:
    """The draft as it was when it was prepared: what is tried is what is published, whatever is edited meanwhile."""

    candidate: Theme
    published: Theme | None
    files: list[str]
    """Those that differ from the published ones."""
    cases: Sequence[Compared] = ()

    @property
    def changes(self) -> list[Compared]:
        return sorted((case for case in self.cases if case.verdict), key=lambda case: case.verdict)

    @property
    def right_before(self) -> int:
        return sum(bool(case.before and case.before.correct) for case in self.cases)

    @property
    def right_after(self) -> int:
        return sum(case.after.correct for case in self.cases)

    def with_cases(
        self,
        report: Callable[[int, int], None] = lambda done, total: None,
        should_stop: Callable[[], bool] = lambda: False,
        *,
        run_theme_code: bool = True,
    ) -> "Release":
        """Ask the theme's cases of both versions, as trials. Each answer is kept, so stopping loses none."""
        cases, sides = theme_cases(self.candidate), [side for side in (self.published, self.candidate) if side]
        results: list[Result] = []
        for side in sides:
            for result in _results(ChatEngine(side, run_theme_code=run_theme_code), cases, should_stop):
                results.append(result)
                report(len(results), len(cases) * len(sides))
        before = results[: len(cases)] if self.published else [None] * len(cases)
        return replace(self, cases=list(map(Compared, before, results[len(results) - len(cases) :])))

    def publish(self, note: str = "") -> Publication:
        carry_over(self.candidate)
        return Publications(self.candidate.draft).add(self.candidate, " ".join(note.split()))


def prepare_release(theme: Theme, *, run_theme_code: bool = True) -> Release:
    """Refuses a draft whose settings, prompts or plans do not load."""
    release = unchecked_release(theme)
    engine = ChatEngine(release.candidate, run_theme_code=run_theme_code)
    for name in PROMPTS:
        engine.prompts.get(name)
    if faults := engine.plans.problems:
        raise ThemeError(
            "The draft cannot be published until this is repaired: {names}", names=msg_join(" ", faults.values())
        )
    return release


def unchecked_release(theme: Theme) -> Release:
    publications = Publications(theme.draft)
    _ = theme.draft.config
    candidate, published = publications.snapshot(), publications.published()
    if candidate != published:
        carry_over(candidate)
    return Release(candidate, published, changed_files(published, candidate) if published else [])


def _results(engine: ChatEngine, cases: Sequence[Case], should_stop: Callable[[], bool]) -> Iterator[Result]:
    assert engine.theme.snapshot is not None
    # An answer holds while the documents, tables, tools, model and day are the same.
    setting = [Provenance.of(engine.theme).model_dump(exclude={"theme_commit"}), engine.theme.config, date.today()]
    folder = engine.theme.snapshot / "outcomes" / hashlib.sha256(as_json(setting).encode()).hexdigest()[:16]
    for case in cases:
        file, outcome = folder / f"{case.asked}.json", None
        with suppress(OSError, ValueError):
            outcome = Outcome.model_validate_json(file.read_bytes())
        if outcome is None or outcome.broke:
            outcome = try_case(engine, case, "publish", lambda _: should_stop())
            if outcome.unasked or outcome.response.stop == "cancelled":
                raise LabError(
                    "The cases were not all asked, and nothing is published. {text}", text=outcome.response.text
                )
            write_atomically(file, outcome.model_dump_json())
        yield Result.of(Variant(), case, outcome)
