"""The owner's notes on a table, as a grid with a row for each column."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st
from babel.dates import get_month_names

from aiguillage.errors import TableError
from aiguillage.learning.table_notes import suggested_notes
from aiguillage.tables import Table, Tables
from aiguillage.tables.joins import views_of
from aiguillage.tables.notes.editing import describe, notes_of
from aiguillage.tables.notes.format import ColumnNote, Notes
from aiguillage.tables.notes.suggesting import Suggestion, as_notes
from aiguillage.tables.table import matching_names
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import language, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, row

_MOST_IN_VIEW = 16
Grid = dict[str, dict[str, Any]]
"""By column of the table."""


def table_notes(bench: Bench, table: Table) -> None:
    notes = notes_of(bench.theme, table)
    # The grid keeps its edits by position, so it starts afresh when the notes or the columns change.
    key = hashlib.sha256(ascii((bench.theme.key, table.name, table.columns, notes)).encode()).hexdigest()[:12]
    st.caption(t("The model reads these notes with each question. Explain what a newcomer would not guess."))
    with st.form(f"notes~{key}", border=False, enter_to_submit=False):
        about = st.text_input(t("What it lists, and what one row is"), notes.about, key=f"about~{key}")
        before = _rows(table, notes)
        after = _edit(before, key)
        measures, year_starts = _measures_and_year(bench, table, notes, key)
        offered = suggested_notes(bench.theme, table)
        ticked = _offer(offered, key)
        with row():
            saved = st.form_submit_button(t("Save"), type="primary", key=f"describe~{key}")
            accepted = offered and st.form_submit_button(t("Save, with the ticked suggestions"), key=f"accept~{key}")
    if saved or accepted:
        # Only what was edited is written, and what the owner typed wins over a suggestion.
        given = as_notes(ticked if accepted else [])
        _add_edits(given, before, after, table, notes)
        given |= {"about": about.strip()} if about.strip() != notes.about else {}
        given |= {"year_starts": year_starts} if year_starts != notes.year_starts else {}
        if measures != _written(notes.measures, "\n"):
            given["measures"] = _changes(notes.measures, _pairs(measures.splitlines()))
        describe(bench.theme, table.name, **given)
        announce(t("The notes on {name} are saved.", name=escape(table.name)))


def _rows(table: Table, notes: Notes) -> Grid:
    """A column that is gone keeps its row, so that its notes can be cleared."""

    def own(name: str) -> str:
        return [*matching_names(name, table.schema), name][0]

    described, hidden = {own(name): note for name, note in notes.columns.items()}, list(map(own, notes.hidden))
    usually, rows = {own(name): values for name, values in notes.usually.items()}, {}
    for name in dict.fromkeys([*table.schema, *described, *hidden, *usually]):
        note, column = described.get(name, ColumnNote()), table.schema.get(name)
        rows[name] = {
            "name": name,
            "samples": table.samples(column) if column else t("No longer in the file"),
            "means": note.means,
            "unit": note.unit or (column.unit if column else ""),
            "codes": _written(note.codes, "; "),
            "usually": "; ".join(usually.get(name, ())),
            "hidden": name in table.hidden or name in hidden,
        }
    return rows


def _edit(rows: Grid, key: str) -> Grid:
    text = st.column_config.TextColumn
    columns = {
        "name": text(t("Column"), disabled=True, pinned=True),
        "samples": text(t("Sample values"), disabled=True, width=190),
        "means": text(t("Meaning"), width=170),
        "unit": text(t("Unit"), width=62),
        "codes": text(t("Codes"), help=t("D = debit; C = credit"), width=120),
        "usually": text(t("Usually"), help=t("Only these values count, unless the question says otherwise."), width=90),
        "hidden": st.column_config.CheckboxColumn(t("Hidden"), help=t("The model is not shown it."), width=85),
    }
    frame = pd.DataFrame(rows.values())
    height: Any = "content" if len(rows) <= _MOST_IN_VIEW else 35 * _MOST_IN_VIEW
    edited = st.data_editor(
        frame, column_config=columns, hide_index=True, height=height, key=f"grid~{key}", placeholder=""
    )
    st.caption(t("Write codes as “D = debit; C = credit”. Under Usually, give the values that count by default."))
    return dict(zip(rows, edited.fillna("").to_dict("records"), strict=True))


def _measures_and_year(bench: Bench, table: Table, notes: Notes, key: str) -> tuple[str, int]:
    fields = views_of(tuple(Tables(bench.theme).all()))[table.name].fields
    left, right = st.columns([3, 1])
    label, example = t("Named measures, one a line"), t("margin = sum(income) - sum(cost)")
    measures = left.text_area(label, _written(notes.measures, "\n"), 68, key=f"measures~{key}", placeholder=example)
    left.caption(t("Columns to use: {names}", names=escape(", ".join(fields))))
    months = dict(get_month_names(locale=language()))
    start = right.selectbox(
        t("The financial year starts in"), months, notes.year_starts - 1, months.__getitem__, key=f"year~{key}"
    )
    return measures, start


def _offer(offered: list[Suggestion], key: str) -> list[Suggestion]:
    if not offered:
        return []
    with st.container(border=True, gap="xsmall"):
        sources = escape(", ".join(dict.fromkeys(one.source for one in offered)))
        st.caption(t("Suggestions from {sources}. None is used until you accept it.", sources=sources))
        labels = {one: f"**{escape(one.column or t('The table'))}** · {escape(one.wording)}" for one in offered}
        return [one for one, label in labels.items() if st.checkbox(label, True, key=f"suggested~{key}~{label}")]


def _add_edits(given: dict[str, Any], before: Grid, after: Grid, table: Table, notes: Notes) -> None:
    for name, cells in after.items():
        for part, value in ((part, value) for part, value in cells.items() if value != before[name][part]):
            if part == "hidden":
                given.setdefault("hidden", {})[name] = bool(value)
            elif part == "usually":
                is_one_cell = ";" in value and name in table.schema and value in table.values(table.schema[name])
                values = [value] if is_one_cell else [one.strip() for one in value.split(";") if one.strip()]
                given.setdefault("usually", {})[name] = values
            elif part == "codes":
                known = next((notes.columns[it].codes for it in matching_names(name, notes.columns)), {})
                typed = _pairs(re.split(r";(?=[^;=]*=)|\n", value.strip("; ")))
                given["columns"].setdefault(name, {})[part] = _changes(known, typed)
            else:
                given["columns"].setdefault(name, {})[part] = value.strip()


def _written(pairs: Mapping[str, str], separator: str) -> str:
    return separator.join(f"{name} = {value}" for name, value in pairs.items())


def _pairs(texts: list[str]) -> dict[str, str]:
    parts = [text.partition("=") for text in texts if text.strip()]
    for name, sign, _ in parts:
        if not sign or not name.strip():
            raise TableError("'{text}' needs a name, then =, then what it stands for.", text=f"{name}{sign}".strip())
    return {name.strip(): value.strip() for name, _, value in parts}


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    return {name: after.get(name, "") for name in [*before, *after] if before.get(name) != after.get(name)}
