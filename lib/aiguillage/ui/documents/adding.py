"""The two ways to add documents: files, and a site."""

import streamlit as st

from aiguillage.documents.limits import MAX_CRAWL_DEPTH
from aiguillage.errors import AiguillageError
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.indexing import index_in_background
from aiguillage.ui.jobs import Job
from aiguillage.ui.language import t
from aiguillage.ui.widgets import row


def upload(bench: Bench, busy: bool) -> None:
    label = t("PDF, Word, PowerPoint, OpenDocument, HTML, text…")
    # A new key empties the box once its files are taken.
    batch = st.session_state.setdefault("upload_batch", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload_{batch}", disabled=busy)
    knowledge = bench.engine.knowledge

    def add(job: Job) -> dict[str, str]:
        refused = {}
        for file in files:
            try:
                knowledge.add_file(file.name, file.getvalue())
            except AiguillageError as error:
                refused[file.name] = str(error)
        return refused

    if files and not busy:
        st.session_state["upload_batch"] += 1
        index_in_background(bench, add)


def add_site(bench: Bench, busy: bool) -> None:
    with st.form("site", border=False), row(vertical_alignment="bottom"):
        url = st.text_input(t("A web page or a site"), placeholder="https://…", key="url").strip()
        advice = t("0 takes this page only; 1 also those that it links to.")
        depth = st.number_input(t("Depth"), 0, MAX_CRAWL_DEPTH, help=advice, key="depth", width=110)
        fetching = st.form_submit_button(t("Fetch"), disabled=busy, key="fetch")
    st.caption(t("Fetching contacts that site from this machine."))
    if fetching and url:
        knowledge = bench.engine.knowledge
        index_in_background(bench, lambda job: knowledge.add_site(url, depth, progress=job.report).problems)
