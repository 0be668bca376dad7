"""A sheet as it was understood, and the owner's corrections."""

import pandas as pd
import streamlit as st

from aiguillage.language.text import shorten
from aiguillage.tables import Table
from aiguillage.tables.amendments import amend, corrected, forget, outline
from aiguillage.tables.corrections import Role, whole_row
from aiguillage.tables.outline import MOST_LINES, Shown
from aiguillage.theme import Theme
from aiguillage.ui.language import t
from aiguillage.ui.widgets import announce, choose, reported, row

_LOOKS: dict[Role, str] = {
    "header": "background-color: rgba(28, 131, 225, 0.16)",
    "total": "background-color: rgba(255, 170, 0, 0.18)",
    "balance": "background-color: rgba(255, 170, 0, 0.18)",
    "group": "background-color: rgba(128, 128, 128, 0.14)",
    "left_out": "color: #8a8a8a",
    "unreadable": "background-color: rgba(255, 43, 43, 0.16)",
}
_CHOICES: tuple[Role, ...] = ("data", "total", "header", "left_out")
_MOST_COLUMNS = 40


def sheet_layout(theme: Theme, table: Table) -> None:
    lines, key = outline(table), f"{theme.key}~{table.name}~{table.parts[-1].database.stem}"
    names: dict[Role, str] = {
        "header": t("Header"),
        "data": t("Data"),
        "total": t("Total"),
        "balance": t("Balance"),
        "group": t("Title of a group"),
        "left_out": t("Left out"),
        "unreadable": t("Unreadable"),
    }
    _draw(lines, names)
    if table.size > MOST_LINES:
        st.caption(t("Only the first rows of data are shown."))
    texts = {line.number: f"{line.number} · {shorten(whole_row(line.line), 60)}" for line in lines}
    roles = {role: names[role] for role in _CHOICES}
    with reported():
        with row(vertical_alignment="bottom"):
            unsure = [line.number for line in lines if line.is_unsure]
            chosen = choose(st.multiselect, t("Lines"), texts, unsure, key=f"lines~{key}", placeholder="")
            role = choose(st.selectbox, t("Read them as"), roles, None, key=f"role~{key}", width=200, placeholder="")
            is_saved = st.button(t("Save"), key=f"amend~{key}", type="primary", disabled=not (chosen and role))
        if is_saved and role:
            amend(theme, table, dict.fromkeys(chosen, role))
            announce(t("Saved. Later files with this header will be read the same way."))
        if any(line.may_repeat for line in lines):
            _ask_about_empty_labels(theme, table, key)
        if corrected(theme, table) and st.button(t("Forget my corrections"), key=f"forget~{key}", type="tertiary"):
            forget(theme, table)
            announce(t("The corrections are removed."))


def _draw(lines: list[Shown], names: dict[Role, str]) -> None:
    width = min(max((at + 1 for line in lines for at, cell in enumerate(line.cells) if cell), default=0), _MOST_COLUMNS)
    rows = [
        [str(line.number), names[line.role] + " ?" * line.is_unsure, *(line.cells + [""] * width)[:width]]
        for line in lines
    ]
    frame = pd.DataFrame(rows, columns=[t("Line"), t("Read as"), *(str(at + 1) for at in range(width))])
    looks = frame.style.apply(lambda cells: [_LOOKS.get(lines[cells.name].role, "")] * len(cells), axis=1)
    st.dataframe(looks, hide_index=True)


def _ask_about_empty_labels(theme: Theme, table: Table, key: str) -> None:
    with row():
        st.markdown(t("Does an empty cell of the first columns stand for the label above it?"))
        answers = {True: t("Yes"), False: t("No")}
        for repeats in [it for it, label in answers.items() if st.button(label, key=f"repeat_{it}~{key}")]:
            amend(theme, table, {}, repeats)
            announce(t("Saved. Later files with this header will be read the same way."))
