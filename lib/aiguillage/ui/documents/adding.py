"""The two ways to add documents: files, and a site."""

import streamlit as st

from aiguillage.documents.limits import MAX_CRAWL_DEPTH
from aiguillage.tables import Tables
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.exports import say_which_change_nothing
from aiguillage.ui.documents.indexing import JOB, index_in_background
from aiguillage.ui.documents.intake import Intake, take_in
from aiguillage.ui.jobs import forget_job
from aiguillage.ui.language import counted, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import row, set_param

_MOST_NAMED = 20


def upload(bench: Bench, busy: bool) -> None:
    label = t("Drop files here. Spreadsheets become tables; the rest, documents.")
    # A new key empties the box once its files are taken.
    batch = st.session_state.setdefault("upload_batch", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload~{bench.theme.key}{batch}", disabled=busy)
    if files and not busy:
        with st.spinner():
            intake = take_in(bench.engine.knowledge, [(file.name, file.getvalue()) for file in files])
            st.session_state["upload_batch"] += 1
            st.session_state[f"intake_{bench.theme.key}"] = intake
        forget_job(bench.theme, JOB)
        parts = {file.partition("/")[0] for file in intake.stored}
        if parts == {"tables"} or ("tables" in parts and Tables(bench.theme).families()):
            set_param("view", "tables")  # where the question on exports is asked
        if "documents" in parts:
            index_in_background(bench)
        st.rerun()


def last_upload(bench: Bench) -> None:
    intake: Intake = st.session_state.get(f"intake_{bench.theme.key}", Intake())
    if intake.refused:
        causes = [f"- **{escape(name)}**: {escape(translate(cause))}" for name, cause in intake.refused.items()]
        title = counted(
            len(causes), "{n} file refused; it replaced nothing", "{n} files refused; they replaced nothing"
        )
        st.error("\n".join(causes), title=title)
    if tables := [file.removeprefix("tables/") for file in intake.stored if file.startswith("tables/")]:
        st.success(t("Added to the tables: {names}", names=_listing(tables)), icon=":material/table:")
        say_which_change_nothing(bench.theme, tables)
    if intake.replaced:
        notice = t("Replaced, and kept under Removed files: {names}", names=_listing(intake.replaced))
        st.info(notice, icon=":material/history:")


def forget_reports(bench: Bench) -> None:
    """Once the files have changed, what was said of them no longer holds."""
    forget_job(bench.theme, JOB)
    st.session_state.pop(f"intake_{bench.theme.key}", None)


def _listing(names: list[str]) -> str:
    return escape(", ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)))


def add_site(bench: Bench, busy: bool) -> None:
    with st.form("site", border=False), row(vertical_alignment="bottom"):
        url = st.text_input(t("A web page or a site"), placeholder="https://…", key="url").strip()
        advice = t("0 takes this page only; 1 also those that it links to.")
        depth = st.number_input(t("Depth"), 0, MAX_CRAWL_DEPTH, help=advice, key="depth", width=110)
        fetching = st.form_submit_button(t("Fetch"), disabled=busy, key="fetch")
    st.caption(t("Fetching contacts that site from this machine."))
    if fetching and url:
        knowledge = bench.engine.knowledge
        forget_reports(bench)
        index_in_background(bench, lambda job: knowledge.add_site(url, depth, progress=job.report).problems)
