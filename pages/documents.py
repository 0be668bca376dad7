"""Documents: bring files and sites, see the documents and tables, try a search, restore a file."""

import streamlit as st

from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import add_site, last_upload, upload
from aiguillage.ui.documents.files import file_panel, file_table, index_buttons, no_documents
from aiguillage.ui.documents.indexing import JOB, last_ingest
from aiguillage.ui.documents.linking import link_folders
from aiguillage.ui.documents.search import search
from aiguillage.ui.documents.series import series, series_hint
from aiguillage.ui.documents.tables import tables
from aiguillage.ui.frame import open_page
from aiguillage.ui.jobs import is_running
from aiguillage.ui.language import t
from aiguillage.ui.removed_files import removed_files
from aiguillage.ui.widgets import reported, sections


def bring_files(bench: Bench) -> None:
    busy = is_running(bench.theme, JOB)
    dropping, fetching = st.columns(2, border=True)
    with dropping, reported():
        upload(bench, busy)
    with fetching:
        add_site(bench, busy)
        link_folders(bench, busy)
    with st.container(), reported():
        last_upload(bench)
        last_ingest(bench)


def documents(bench: Bench) -> None:
    if not (files := bench.engine.knowledge.files()):
        no_documents()
        return
    index_buttons(bench, files, is_running(bench.theme, JOB))
    with st.container(), reported():
        series_hint(bench, files)
    listing, panel = st.columns([6, 5], gap="medium")
    with listing:
        listed = file_table(files)
    if listed:
        with panel:
            file_panel(bench, {file.source: file for file in listed})


def removed(bench: Bench) -> None:
    removed_files(bench, ("documents/", "tables/"))


purpose = t("What the assistant answers from.")
with open_page("documents", purpose) as bench:
    bring_files(bench)
    views = {"files": t("Documents"), "tables": t("Tables"), "series": t("Series")}
    views |= {"search": t("Try a search"), "removed": t("Removed files")}
    panels = {"files": documents, "tables": tables, "series": series, "search": search, "removed": removed}
    panels[sections(views)](bench)
