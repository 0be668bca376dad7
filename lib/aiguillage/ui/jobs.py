"""Long work that must outlive the click that began it: an ingest, a crawl, a tuning."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import streamlit as st

from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme
from aiguillage.ui.language import t


class Job:
    def __init__(self, name: str, work: "Callable[[Job], Any]") -> None:
        self.progress: Any = None
        """Whatever the work last reported."""
        self.stopping = threading.Event()
        self.outcome: Future[Any] = in_thread(lambda: work(self), name)

    def report(self, progress: Any) -> None:
        self.progress = progress


# Shared by all browser tabs, so that a reload finds the job again.
_jobs: dict[tuple[Path, str], Job] = {}


def start_job(theme: Theme, name: str, work: Callable[[Job], Any]) -> None:
    if not is_running(theme, name):
        job = _jobs[theme.state_dir, name] = Job(name, work)
        wait([job.outcome], timeout=0.5)  # quick work needs no progress bar
    st.rerun()


def is_running(theme: Theme, name: str) -> bool:
    job = _jobs.get((theme.state_dir, name))
    return job is not None and not job.outcome.done()


def forget_job(theme: Theme, name: str) -> None:
    if not is_running(theme, name):
        _jobs.pop((theme.state_dir, name), None)


def job_result(
    theme: Theme, name: str, describe: Callable[[Any], tuple[float, str]], *, stoppable: bool = False
) -> Any:
    """The last job's result, or its error raised. While it runs: None, and a bar filled in by `describe(progress)`."""
    job = _jobs.get((theme.state_dir, name))
    if job is None:
        return None
    if job.outcome.done():
        return job.outcome.result()
    _progress_bar(job, describe, stoppable)
    return None


@st.fragment(run_every=0.7)
def _progress_bar(job: Job, describe: Callable[[Any], tuple[float, str]], stoppable: bool) -> None:
    if job.outcome.done():
        st.rerun()
    fraction, text = (0.0, t("Starting…")) if job.progress is None else describe(job.progress)
    st.progress(min(fraction, 1.0), text)
    if stoppable:
        st.button(t("Stop"), "stop_job", on_click=job.stopping.set, disabled=job.stopping.is_set())
