"""The theme's documents, their state, and the dates and passages of one."""

from collections import Counter

import streamlit as st

from aiguillage.documents.base import FileState
from aiguillage.language.text import fold
from aiguillage.theme.config import DocumentConfig
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.indexing import JOB, index_in_background
from aiguillage.ui.jobs import forget_job
from aiguillage.ui.language import counted, figure, t
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.sources import citation, original
from aiguillage.ui.widgets import announce, confirmed, empty_state, reported, row, table

PASSAGES_A_PAGE = 10
MOST_LISTED = 2000


def _state_names() -> dict[str, str]:
    return {
        "failed": t("Failed"),
        "waiting": t("Waiting"),
        "keywords_only": t("Keywords only"),
        "ready": t("Ready"),
    }


def _standing_names() -> dict[str, str]:
    return {
        "current": t("In force"),
        "superseded": t("Replaced"),
        "upcoming": t("Not yet in force"),
        "expired": t("Expired"),
        "archived": t("Archived"),
    }


def index_buttons(bench: Bench, files: list[FileState], busy: bool) -> None:
    states = Counter(file.state for file in files)
    passages = counted(sum(file.passages for file in files), "{n} passage", "{n} passages")
    by_state = " · ".join(f"{_state_names()[state]} {figure(count)}" for state, count in states.items())
    with row():
        st.markdown(
            f"**{counted(len(files), '{n} file', '{n} files')}** :gray[· {passages} · {by_state}]", width="stretch"
        )
        if st.button(t("Update the index"), "update", icon=":material/sync:", disabled=busy):
            index_in_background(bench)
        if st.button(t("Rebuild"), "rebuild", icon=":material/build:", disabled=busy):
            index_in_background(bench, rebuild=True)


def file_table(files: list[FileState]) -> list[FileState]:
    """Gives the files that it lists, faulty ones first."""
    hint = t("Filter by name")
    wanted = fold(st.text_input(hint, placeholder=hint, label_visibility="collapsed", key="filter"))
    names = _state_names()
    listed = sorted((file for file in files if wanted in fold(file.source)), key=lambda file: file.state != "failed")
    listed = listed[:MOST_LISTED]
    any_problem = any(file.problem for file in listed)
    rows = [
        {
            t("File"): file.source,
            t("State"): _standing_names()[file.standing] if file.standing != "current" else names[file.state],
            "Passages": file.passages,
            "Date": file.date,
        }
        | ({"Cause": file.problem} if any_problem else {})
        for file in listed
    ]
    table(rows, height=min(len(rows), 14) * 33 + 36)
    return listed


def file_panel(bench: Bench, files: dict[str, FileState]) -> None:
    file = files[st.selectbox(t("File"), list(files), key="file", label_visibility="collapsed")]
    with row():
        original(bench.theme, file.source, file.url, "file")
        if confirmed(t("Remove"), t("The file leaves the theme."), key="remove"):
            bench.engine.knowledge.remove(file.source)
            forget_job(bench.theme, JOB)
            announce(t("Document removed."))
    if file.state in ("failed", "waiting"):
        st.warning(escape(file.problem) or t("Not indexed yet."))
        return
    _validity(bench, file)
    passages = bench.engine.knowledge.passages(file.source)
    pages = -(-len(passages) // PASSAGES_A_PAGE)
    page = st.pagination(pages, key=f"page_{file.source}") if pages > 1 else 1
    with st.container(height=410, gap="xsmall"):
        for passage in passages[(page - 1) * PASSAGES_A_PAGE : page * PASSAGES_A_PAGE]:
            st.caption(escape(citation(passage)))
            st.html(passage_html(passage.text))


def _validity(bench: Bench, file: FileState) -> None:
    said = bench.theme.config.documents.get(file.source) or DocumentConfig()
    instead = f" · {t('in force instead:')} {file.replaced_by}" if file.replaced_by else ""
    st.markdown(f"**{escape(file.title)}** :gray[· {_standing_names()[file.standing]}{escape(instead)}]")
    with st.form(f"validity_{file.source}", border=False), row():
        unknown, hint = t("not stated"), t("As 2026-03-16")
        read = file.date if file.dated else unknown
        date = st.text_input(
            t("In force from"),
            said.date or "",
            placeholder=read,
            help=hint,
            key=f"from_{file.source}",
        )
        until = st.text_input(
            t("Until"),
            said.until or "",
            placeholder=file.until or unknown,
            help=hint,
            key=f"until_{file.source}",
        )
        archived = st.checkbox(t("Archived"), said.archived, key=f"archived_{file.source}")
        if st.form_submit_button(t("Save"), key="validity_save"):
            with reported():
                bench.engine.knowledge.correct(file.source, date=date.strip(), until=until.strip(), archived=archived)
                forget_job(bench.theme, JOB)
                announce(t("Saved in theme.yaml."))


def no_documents() -> None:
    advice = t("Add files, and the assistant answers from them, with sources.")
    empty_state("description", t("No documents yet"), advice)
