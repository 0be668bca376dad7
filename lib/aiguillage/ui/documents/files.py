"""The theme's documents, their state, and the dates and passages of one."""

from collections import Counter

import streamlit as st

from aiguillage.documents.base import FileState
from aiguillage.language.text import fold
from aiguillage.theme.config import DocumentConfig
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import forget_reports
from aiguillage.ui.documents.indexing import index_in_background
from aiguillage.ui.language import counted, figure, t, translate
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.sources import citation, original
from aiguillage.ui.widgets import announce, confirmed, empty_state, paged, reported, row, text_table

PASSAGES_A_PAGE = 10
FILES_A_PAGE = 12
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
    shown = paged(listed, FILES_A_PAGE, "files")
    any_problem = any(file.problem for file in shown)
    rows = [
        {
            t("File"): file.source,
            t("State"): _standing_names()[file.standing] if file.standing != "current" else names[file.state],
            t("Passages"): file.passages,
            t("Date"): file.date,
        }
        | ({t("Cause"): translate(file.problem)} if any_problem else {})
        for file in shown
    ]
    with st.container(key="files"):
        text_table(rows)
    return listed


def confirm_removal(name: str) -> bool:
    return confirmed(
        t("Remove"), t("Remove **{name}**? It goes to the removed files.", name=escape(name)), key="remove"
    )


def file_panel(bench: Bench, files: dict[str, FileState]) -> None:
    file = files[st.selectbox(t("File"), list(files), key=f"file~{bench.theme.key}", label_visibility="collapsed")]
    st.caption(escape(file.source))
    with row():
        original(bench.theme, file.source, file.url, "file")
        if confirm_removal(file.source):
            bench.engine.knowledge.remove(file.source)
            forget_reports(bench)
            announce(t("{name} is removed.", name=file.source))
    if file.state in ("failed", "waiting"):
        st.warning(escape(translate(file.problem)) or t("Not indexed yet."))
        return
    _validity(bench, file)
    passages = paged(bench.engine.knowledge.passages(file.source), PASSAGES_A_PAGE, file.source)
    with st.container(height=410, gap="xsmall"):
        for passage in passages:
            st.caption(escape(citation(passage)))
            st.html(passage_html(passage.text))


def _validity(bench: Bench, file: FileState) -> None:
    said = bench.theme.config.documents.get(file.source) or DocumentConfig()
    instead = f" · {t('in force instead:')} {file.replaced_by}" if file.replaced_by else ""
    st.markdown(f"**{escape(file.title)}** :gray[· {_standing_names()[file.standing]}{escape(instead)}]")
    owner = f"{file.source}~{bench.theme.key} {said}"
    with st.form(f"validity_{owner}", border=False), row():
        unknown, hint = t("not stated"), t("As 2026-03-16")
        read = file.date if file.dated else unknown
        date = st.text_input(
            t("In force from"),
            said.date or "",
            placeholder=read,
            help=hint,
            key=f"from_{owner}",
        )
        until = st.text_input(
            t("Until"),
            said.until or "",
            placeholder=file.until or unknown,
            help=hint,
            key=f"until_{owner}",
        )
        archived = st.checkbox(t("Archived"), said.archived, key=f"archived_{owner}")
        if st.form_submit_button(t("Save"), key="validity_save"):
            with reported():
                bench.engine.knowledge.correct(file.source, date=date.strip(), until=until.strip(), archived=archived)
                forget_reports(bench)
                announce(t("Saved in theme.yaml."))


def no_documents() -> None:
    advice = t("Add files, and the assistant answers from them, with sources.")
    empty_state("description", t("No documents yet"), advice)
