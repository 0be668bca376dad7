"""Documents: add files and sites, see what was indexed, try a search; and the theme's tables."""

import streamlit as st

from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import add_site, upload
from aiguillage.ui.documents.files import file_panel, file_table, index_buttons, no_documents
from aiguillage.ui.documents.indexing import JOB, last_ingest
from aiguillage.ui.documents.search import search
from aiguillage.ui.documents.tables import tables
from aiguillage.ui.frame import open_page
from aiguillage.ui.jobs import is_running
from aiguillage.ui.language import t
from aiguillage.ui.widgets import reported, sections


def documents(bench: Bench) -> None:
    busy = is_running(bench.theme, JOB)
    dropping, fetching = st.columns(2, border=True)
    with dropping:
        upload(bench, busy)
    with fetching:
        add_site(bench, busy)
    with st.container(), reported():
        last_ingest(bench)
    if not (files := bench.engine.knowledge.files()):
        no_documents()
        return
    index_buttons(bench, files, busy)
    listing, panel = st.columns(2, gap="medium")
    with listing:
        listed = file_table(files)
    if listed:
        with panel:
            file_panel(bench, {file.source: file for file in listed})


purpose = t("What the assistant answers from.")
with open_page("documents", purpose) as bench:
    views = {
        "files": t("Files"),
        "search": t("Try a search"),
        "tables": t("Tables"),
    }
    {"files": documents, "search": search, "tables": tables}[sections(views)](bench)
