"""Series of documents: choosing the fields of one, trying them, and having it read in the background."""

import streamlit as st

from aiguillage.answering.limiting import choices_of
from aiguillage.documents.base import FileState
from aiguillage.documents.series import editing
from aiguillage.documents.series.finding import Noticed, not_tabulated
from aiguillage.documents.series.in_step import recipes_of
from aiguillage.documents.series.report import SeriesReport
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.system.spreadsheets import as_csv, as_xlsx
from aiguillage.tables.recipes import ANY_FIELD, as_pairs, from_pairs
from aiguillage.tables.table import FILE
from aiguillage.theme import Theme
from aiguillage.tracks.series.making import as_given, propose_fields, tabulate, try_out
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.indexing import describe_progress
from aiguillage.ui.documents.series_cells import cells
from aiguillage.ui.jobs import is_running, job_result, start_job
from aiguillage.ui.language import counted, number_style, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import (
    announce,
    choose,
    confirmed,
    download_button,
    file_name,
    reported,
    row,
    set_param,
    table,
)

JOB = "tabulate"


def series_hint(bench: Bench, files: list[FileState]) -> None:
    if all(file.state != "waiting" for file in files):
        for one in _noticed(bench.theme)[:1]:
            with row():
                st.caption(
                    t("{count} documents look like a series: {name}.", count=len(one.sources), name=escape(one.name)),
                    width="content",
                )
                st.button(
                    t("Make it a table"),
                    "to_series",
                    type="tertiary",
                    icon=":material/table:",
                    on_click=set_param,
                    args=("view", "series"),
                )


def _noticed(theme: Theme) -> list[Noticed]:
    return _noticed_at(theme, (str(theme.state_dir), hash(theme.stamp("documents", "tables.yaml", "theme.yaml"))))


@st.cache_data(max_entries=8, ttl=60, show_spinner=False)
def _noticed_at(_theme: Theme, state: tuple[str, int]) -> list[Noticed]:
    return not_tabulated(_theme)


def series(bench: Bench) -> None:
    theme = bench.theme
    with st.container(), reported():
        job_result(theme, JOB, describe_progress, stoppable=True)
    made, noticed = recipes_of(theme), {one.name: one for one in _noticed(theme)}
    offered = {
        name: t("{name}: {count} documents, no table yet", name=name, count=len(it.sources))
        for name, it in noticed.items()
    }
    names = offered | {name: name for name in made} | {"": t("Another series…")}
    chosen = choose(st.selectbox, t("Series"), names, next(iter([*made, *names])), key="series", width=420)
    with reported():
        if chosen in made:
            _table(bench, editing.saved(theme, chosen))
        else:
            st.caption(t("A table with a row for each document gives totals, counts and lists over all of them."))
            _form(bench, chosen, noticed[chosen].files if chosen else [], {})


def _table(bench: Bench, series: Tabulation) -> None:
    report, name = SeriesReport.of(series), series.name
    with row():
        read, to_check = len(report.rows) - len(report.unread), sum(map(len, report.flagged.values()))
        status = t("Files read: {count} of {total}.", count=read, total=len(report.rows))
        st.markdown(f"{status} {counted(to_check, '{n} cell to check.', '{n} cells to check.')}")
        if series.unread and not is_running(bench.theme, JOB):
            label = t("Read the others: about {minutes} min", minutes=series.minutes_left)
            if st.button(label, "read_series", type="primary", icon=":material/play_arrow:"):
                _start(bench, name)
        download_button("XLSX", lambda: as_xlsx(report.tables), file_name(name, "xlsx"), key="series_xlsx")
        download_button(
            "CSV", lambda: as_csv(report.rows).encode("utf-8-sig"), file_name(name, "csv"), key="series_csv"
        )
        if confirmed(
            t("Remove"), t("Remove the table {name}? Its documents stay.", name=escape(name)), key="remove_series"
        ):
            editing.remove(bench.theme, name)
            announce(t("{name} is removed.", name=escape(name)))
    for note in report.notes:
        st.caption(escape(translate(note)))
    if series.rows:
        cells(series)
    with st.expander(t("Files and fields"), key=f"series_form~{name}"), reported():
        _form(bench, name, list(series.recipe.files), series.recipe.fields, is_saved=True)


def _form(bench: Bench, start: str, files: list[str], fields: dict, *, is_saved: bool = False) -> None:
    theme, assistant, key = bench.theme, bench.engine.assistant, f"{bench.theme.key}~{start}"
    left, right = st.columns([1, 2])
    name = left.text_input(t("Name of the table"), start, key=f"series_name~{key}", disabled=is_saved)
    folders = [
        it.removeprefix("documents/") for it in choices_of(theme) if it.startswith("documents/") and it[-1] == "/"
    ]
    options = list(dict.fromkeys([*files, *filter(None, folders)]))
    files = right.multiselect(
        t("Folders, or a pattern such as INV-*"),
        options,
        files,
        key=f"series_files~{key}",
        accept_new_options=True,
        placeholder="",
    )
    box, asking = f"series_fields~{key}", st.container()
    st.caption(
        t(
            "Each is a text, a number, a date or a list. Say what it means after a comma. "
            "“lines.amount: number” is a part of something that repeats."
        )
    )
    with row():
        is_proposed = st.button(t("Propose fields"), "propose_fields", icon=":material/lightbulb:", disabled=not files)
        is_tried = st.button(t("Try on three files"), "try_series", icon=":material/science:", disabled=not files)
    st.session_state.setdefault(box, _written(fields))
    with reported():
        if is_proposed:
            with st.spinner(t("The model is reading…")):
                st.session_state[box] = _written(
                    propose_fields(assistant, as_given(assistant, name, files, ANY_FIELD), number_style())
                )
    example = t("supplier: text\ndate: date\ntotal: number, with VAT")
    typed = asking.text_area(t("Fields, one a line"), key=box, placeholder=example, height=170)
    fields = from_pairs(line.partition(":")[::2] for line in typed.splitlines() if line.strip())
    trials, asked = st.session_state.setdefault("series_trials", {}), (name, files, typed)
    if is_tried:
        with st.spinner(t("The model is reading…")):
            trials[key] = asked, try_out(assistant, as_given(assistant, name, files, fields))[1]
    if key in trials and trials[key][0] == asked:
        _trial(bench, editing.drafted(theme, name, files, fields), trials[key][1])


def _trial(bench: Bench, series: Tabulation, tried: list[str]) -> None:
    report = SeriesReport.of(series)
    for rows in report.tables.values():
        table([row for row in rows if row[FILE] in tried])
    for source, name, why in ((it, *cell) for it in tried for cell in report.flagged.get(it, {}).items()):
        st.caption(escape(f"{source} · {name} · {translate(why)}"))
    with row():
        if st.button(
            t("Start"),
            "start_series",
            type="primary",
            icon=":material/play_arrow:",
            disabled=is_running(bench.theme, JOB),
        ):
            editing.save(series)
            st.session_state["series_trials"].clear()
            st.session_state.get("chosen", {})[st.session_state.get("theme_on_show"), "series"] = series.name
            _start(bench, series.name)
        st.caption(
            counted(
                len(series.unread),
                "{n} file is left: about {minutes} min.",
                "{n} files are left: about {minutes} min.",
                minutes=series.minutes_left,
            )
        )


def _start(bench: Bench, name: str) -> None:
    assistant = bench.engine.assistant
    start_job(
        bench.theme, JOB, lambda job: tabulate(assistant, name, progress=job.report, is_stopped=job.stopping.is_set)
    )


def _written(fields: dict) -> str:
    return "\n".join(f"{name}: {kind}" for name, kind in as_pairs(fields))
