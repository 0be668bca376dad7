"""An ingest in the background: its progress, then its report."""

from collections.abc import Callable

import streamlit as st

from aiguillage.documents.backlog import Backlog
from aiguillage.documents.ingestion import IngestReport, Progress
from aiguillage.ui.bench import Bench
from aiguillage.ui.jobs import Job, job_result, start_job
from aiguillage.ui.language import counted, figure, t, translate
from aiguillage.ui.safe_text import escape

JOB = "ingest"


def index_in_background(
    bench: Bench, add: Callable[[Job], dict[str, str]] = lambda job: {}, *, rebuild: bool = False
) -> None:
    """`add` stores new documents first, and gives the cause for each one that it could not."""
    knowledge = bench.engine.knowledge

    def work(job: Job) -> IngestReport:
        refused = add(job)
        report = (knowledge.rebuild if rebuild else knowledge.ingest)(job.report)
        report.problems |= refused
        return report

    start_job(bench.theme, JOB, work)


def describe_progress(progress: Progress) -> tuple[float, str]:
    stage = {
        "copying": t("Copying"),
        "fetching": t("Fetching"),
        "reading": t("Reading"),
        "recognising": t("Reading scanned pages"),
        "embedding": t("Indexing meaning"),
        "tabulating": t("Filling in the table"),
    }[progress.stage]
    return progress.done / max(progress.total, 1), f"{stage} {progress.done} / {progress.total} {escape(progress.name)}"


@st.fragment(run_every=1)
def _backlog_bar(backlog: Backlog) -> None:
    if not backlog.is_running:
        st.rerun()
    if progress := backlog.progress:
        st.progress(*describe_progress(progress))


def last_ingest(bench: Bench) -> None:
    """Also the reading that a question left to the background."""
    if (backlog := bench.engine.knowledge.searcher.indexer.backlog).is_running:
        _backlog_bar(backlog)
    if report := job_result(bench.theme, JOB, describe_progress):
        added, updated, passages = len(report.added), len(report.updated), figure(report.passages)
        summary = t(
            "Index up to date: {added} added, {updated} updated, {passages} passages in all.",
            added=added,
            updated=updated,
            passages=passages,
        )
        if not report.problems:
            st.success(summary, icon=":material/check_circle:")
        else:
            st.info(t("Other files: {added} added, {updated} updated.", added=added, updated=updated))
            causes = [
                f"- **{escape(name)}**: {escape(translate(cause))}"
                for name, cause in list(report.problems.items())[:20]
            ]
            st.warning("\n".join(causes), title=counted(len(report.problems), "{n} not indexed", "{n} not indexed"))
        for versions in report.versions[:20]:
            st.info(escape(translate(versions)), icon=":material/history:")
        for problem in filter(None, [report.embedder_problem, report.reranker_problem]):
            st.warning(escape(translate(problem)))
