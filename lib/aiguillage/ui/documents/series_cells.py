"""The cells of a series: each opens on its place in its document, and can be corrected."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from aiguillage.documents.series import editing
from aiguillage.documents.series.as_tables import flagged_in, optional_fields
from aiguillage.documents.series.cells import Cell, Items
from aiguillage.documents.series.report import why_flagged
from aiguillage.documents.series.tabulation import Row, Tabulation
from aiguillage.documents.series.typing_in import as_written
from aiguillage.tables.recipes import Field
from aiguillage.tables.table import FILE
from aiguillage.ui.language import counted, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.sources import original, show_source
from aiguillage.ui.widgets import announce, row

_TO_CHECK, _UNREAD, _LEFT_OUT = "⚠", "…", "left|out"


def cells(series: Tabulation) -> None:
    optional, fields = optional_fields(series), series.recipe.wanted
    flagged = {one.source: flagged_in(one, optional) for one in series.rows}
    with row():
        is_edited = st.toggle(t("Correct in the grid"), key=f"series_grid~{series.name}")
        only = st.toggle(t("Only the rows to check"), key=f"series_only~{series.name}")
    rows = [it for it in series.rows if not only or (it.counts and (flagged[it.source] or it.problem))]
    grid = [{FILE: it.source} | {field.name: _shown(it, field, flagged[it.source]) for field in fields} for it in rows]
    # A grid keeps its edits and its selection by position, so it starts afresh when its rows change.
    key = _digest(series.theme.key, series.name, [it.source for it in rows], series.recipe.model_dump())
    if is_edited and rows:
        _editor(series, rows, grid, key)
        return
    listing, panel = st.columns([3, 2], gap="medium")
    picked = listing.dataframe(
        grid, hide_index=True, key=f"cells~{key}", on_select="rerun", selection_mode="single-cell"
    )
    listing.caption(t("Click a cell to see it in its document. ⚠ is to be checked, and … is not read yet."))
    places = [(rows[at], name) for at, name in picked.selection.cells]
    places += [
        (it, field.name) for it in rows if it.counts for field in flagged[it.source] or fields[: bool(it.problem)]
    ]
    for one, name in places[:1]:
        with panel.container(border=True):
            _cell(series, one, next((field for field in fields if field.name == name), fields[0]))


def _shown(one: Row, field: Field, flagged: list[Field]) -> str:
    found = one.cells.get(field)
    if found is None or field in flagged:
        return "" if not one.counts else _TO_CHECK if found or one.problem else _UNREAD
    return counted(len(found.rows), "{n} item", "{n} items") if isinstance(found, Items) else str(as_written(found))


def _editor(series: Tabulation, rows: list[Row], grid: list[dict[str, Any]], key: str) -> None:
    before = [line | {_LEFT_OUT: one.is_left_out} for one, line in zip(rows, grid, strict=True)]
    fixed = [FILE, *(field.name for field in series.recipe.wanted if field.parts)]
    with st.form(f"series_edits~{key}", border=False, enter_to_submit=False):
        columns = {_LEFT_OUT: st.column_config.CheckboxColumn(t("Left out"))}
        edited = st.data_editor(
            pd.DataFrame(before),
            hide_index=True,
            disabled=fixed,
            column_config=columns,
            key=f"grid~{key}",
            placeholder="",
        )
        st.caption(t("Empty a cell to say that the document has no such value. Corrections outlive a new reading."))
        if not st.form_submit_button(t("Save"), type="primary", key=f"save_grid~{key}"):
            return
    after = zip(before, edited.fillna("").to_dict("records"), strict=True)
    changes = {str(old[FILE]): {name: it for name, it in new.items() if it != old[name]} for old, new in after}
    left_out = {source: bool(own.pop(_LEFT_OUT)) for source, own in changes.items() if _LEFT_OUT in own}
    editing.correct(series.theme, series.name, {source: own for source, own in changes.items() if own})
    editing.leave_out(series.theme, series.name, left_out)
    announce(t("The corrections are saved."))


def _cell(series: Tabulation, one: Row, field: Field) -> None:
    found = one.cells.get(field) or (Items() if field.parts else Cell())
    key = _digest(series.theme.key, series.name, one.source, field, found)
    st.markdown(f"**{escape(field.name)}** · {escape(one.source)}")
    if why := one.problem or (why_flagged(found) if found.flag else ""):
        st.warning(escape(translate(why)))
    with st.form(f"cell~{key}", border=False):
        if isinstance(found, Items):
            items = [{name: str(as_written(cell)) for name, cell in item.items()} for item in found.rows]
            frame = pd.DataFrame(items, columns=[part.name for part in field.parts], dtype=str)
            typed = (
                st.data_editor(frame, num_rows="dynamic", hide_index=True, key=f"items~{key}")
                .fillna("")
                .to_dict("records")
            )
        else:
            typed = st.text_input(t("Value"), str(as_written(found)), key=f"cell_value~{key}")
        with row():
            is_saved = st.form_submit_button(t("Save"), type="primary", key=f"save_cell~{key}")
            is_undone = found.corrected and st.form_submit_button(t("Undo my correction"), key=f"undo_cell~{key}")
    if is_saved or is_undone:
        editing.correct(series.theme, series.name, {one.source: {field.name: None if is_undone else typed}})
        announce(t("The corrections are saved."))
    placed = [cell for item in found.rows for cell in item.values()] if isinstance(found, Items) else [found]
    if place := series.place_of(one, placed[0] if placed else Cell()):
        show_source(series.theme, place, f"cell_{key}", expanded=True)
    else:
        original(series.theme, one.source, "", key)


def _digest(*state: object) -> str:
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:12]
