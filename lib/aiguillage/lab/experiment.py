"""An experiment: cases asked of variants. Each outcome is saved as it comes, so a stopped or killed one resumes."""

import json
import shutil
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout

from aiguillage.errors import AiguillageError, StorageError, did_you_mean, refuse_newer
from aiguillage.lab.cases import Case, LabError, distinct
from aiguillage.lab.provenance import Provenance
from aiguillage.lab.trial import Outcome, Variant, cancel_trials, delete_trials, try_case
from aiguillage.messages import from_json, from_saved, to_saved, with_ids
from aiguillage.runs.events import Frozen
from aiguillage.runs.store import RunStore
from aiguillage.system.files import storing, write_atomically
from aiguillage.theme import Theme

FORMAT = 1
_DESIGN_FILE = "experiment.json"


class Design(Frozen):
    format: int = FORMAT
    created: float
    cases: list[Case]
    variants: list[Variant]
    provenance: Provenance
    name: str = ""


@dataclass(frozen=True)
class Progress:
    state: Literal["running", "stopped", "finished"]
    done: int
    total: int
    error: str = ""
    """Why it stopped, when it was not asked to."""


@dataclass(frozen=True)
class Experiment:
    theme: Theme
    id: str

    @classmethod
    def create(cls, theme: Theme, cases: Sequence[Case], variants: Sequence[Variant] = (), name: str = "") -> Self:
        if not cases:
            raise LabError(
                "There is no case to run. Add a cases.yaml to '{name}', or give a CSV file.", name=theme.name
            )
        unique = list({variant.key: variant for variant in variants or [Variant()]}.values())
        for variant in unique:
            variant.check()
        design = Design(
            created=time.time(),
            cases=distinct(cases, "The list"),
            variants=unique,
            provenance=Provenance.of(theme),
            name=" ".join(name.split()),
        )
        experiment = cls(theme, f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}")
        write_atomically(experiment.folder / _DESIGN_FILE, design.model_dump_json(indent=1))
        return experiment

    @classmethod
    def all(cls, theme: Theme) -> list[Self]:
        """Newest first."""
        files = (theme.state_dir / "lab").glob(f"*/{_DESIGN_FILE}")
        dated = sorted(files, key=lambda file: (file.parent.name.rpartition("-")[0], file.stat().st_mtime_ns))
        return [cls(theme, file.parent.name) for file in reversed(dated)]

    @classmethod
    def load(cls, theme: Theme, experiment_id: str | None = None) -> Self:
        """The latest, when no id is given."""
        known = {experiment.id: experiment for experiment in cls.all(theme)}
        if not known:
            raise LabError("The theme '{name}' has no experiment yet. Run `aiguillage eval` first.", name=theme.name)
        if experiment_id is not None and experiment_id not in known:
            raise LabError(
                "No experiment has the id '{experiment_id}'. {hint}",
                experiment_id=experiment_id,
                hint=did_you_mean(experiment_id, known),
            )
        return known[experiment_id or next(iter(known))]

    @property
    def folder(self) -> Path:
        return self.theme.state_dir / "lab" / self.id

    @cached_property
    def design(self) -> Design:
        file = self.folder / _DESIGN_FILE
        try:
            data = json.loads(file.read_bytes())
            refuse_newer(file, data["format"], FORMAT)
            return Design.model_validate(data)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError(
                "{file} is missing or damaged. Delete this experiment, and run it again.", file=file
            ) from error

    def outcome(self, variant: Variant, case: Case) -> Outcome | None:
        try:
            return Outcome.model_validate(from_json(self._file(variant, case).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def progress(self) -> Progress:
        running = self._is_running()
        outcomes = [self.outcome(variant, case) for variant in self.design.variants for case in self.design.cases]
        done = sum(outcome is not None and not outcome.unasked for outcome in outcomes)
        state: Literal["running", "stopped", "finished"] = "finished" if done == len(outcomes) else "stopped"
        error = self.folder / "error.txt"
        reason = from_saved(error.read_text(encoding="utf-8")) if error.exists() else ""
        reason = reason or next((one.response.text for one in outcomes if one and one.unasked), "")
        return Progress("running" if running else state, done, len(outcomes), reason)

    def run(
        self, report: Callable[[Variant, Case, Outcome], None] | None = None, *, run_theme_code: bool = True
    ) -> None:
        """Ask whatever has no outcome yet, and again what ended in an error."""
        self._work(self._claim(), report, run_theme_code)

    def start(self, *, run_theme_code: bool = True) -> None:
        """Like `run`, in a thread. Follow it with `progress`."""
        lock = self._claim()

        def work() -> None:
            with suppress(AiguillageError):  # `progress` tells it
                self._work(lock, None, run_theme_code)

        threading.Thread(target=work, daemon=True, name=f"lab {self.id}").start()

    def stop(self) -> None:
        """From any thread or process. The case under way is cancelled, and is asked again on resuming."""
        write_atomically(self.folder / "stop", "")
        cancel_trials(RunStore(self.theme.home), self.id)

    def delete(self) -> None:
        if self._is_running():
            raise LabError("Experiment {id} is running. Stop it first.", id=self.id)
        with storing(self.folder):
            shutil.rmtree(self.folder)
        delete_trials(self.theme, self.id)

    def _claim(self) -> FileLock:
        if changed := self.design.provenance.differences(Provenance.of(self.theme)):
            raise LabError(
                "Experiment {id} cannot resume: {names} changed since it began, and its figures would mix two "
                "assistants. Start a new one.",
                id=self.id,
                names=", ".join(changed[:5]),
            )
        lock = self._lock()
        with storing(self.folder):
            try:
                lock.acquire(timeout=0.5)  # `progress` holds it for an instant
            except Timeout:
                raise LabError("Experiment {id} is already running. Wait for it, or stop it.", id=self.id) from None
            for marker in ("stop", "error.txt"):
                (self.folder / marker).unlink(missing_ok=True)
        return lock

    def _work(self, lock: FileLock, report: Callable[[Variant, Case, Outcome], None] | None, run_code: bool) -> None:
        stop = self.folder / "stop"
        try:
            for variant in self.design.variants:
                engine = variant.engine(self.theme, run_theme_code=run_code)
                for case in self.design.cases:
                    if stop.exists():
                        return
                    if (outcome := self.outcome(variant, case)) is None or outcome.broke:
                        outcome = try_case(engine, case, self.id, lambda _: stop.exists())
                        if outcome.response.stop == "cancelled":
                            return
                        write_atomically(self._file(variant, case), json.dumps(with_ids(outcome.model_dump())))
                    if report:
                        report(variant, case, outcome)
        except Exception as error:
            with suppress(StorageError):
                write_atomically(self.folder / "error.txt", to_saved(str(error)))
            raise
        finally:
            lock.release()

    def _file(self, variant: Variant, case: Case) -> Path:
        return self.folder / f"{self.design.variants.index(variant)}-{case.asked}.json"

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "running.lock", thread_local=False)

    def _is_running(self) -> bool:
        with storing(self.folder):
            try:
                with self._lock().acquire(timeout=0.02, poll_interval=0.01):
                    return False
            except Timeout:
                return True
