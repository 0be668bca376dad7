"""The theme's tables: adding, seeing and removing them."""

from pathlib import PurePath

import streamlit as st

from aiguillage.tables import Tables
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import counted, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, empty_state, row, table

_MOST_ROWS = 2000


def tables(bench: Bench) -> None:
    theme, catalog = bench.theme, Tables(bench.theme)
    label = t("CSV files and workbooks, to be queried cell by cell")
    batch = st.session_state.setdefault("upload_batch", 0)
    if files := st.file_uploader(label, accept_multiple_files=True, key=f"tables_{batch}"):
        for file in files:
            theme.add_file(f"tables/{PurePath(file.name).name}", file.getvalue())
        st.session_state["upload_batch"] += 1
        st.rerun()
    for problem in catalog.problems():
        st.warning(escape(problem), icon=":material/warning:")
    if not (stored := list(theme.files("tables"))):
        advice = t("Add a price list, and a price needs no model call.")
        empty_state("table", t("No tables yet"), advice)
        return
    for one in catalog.all():
        with st.expander(f"**{escape(one.name)}** · {counted(len(one.rows), '{n} row', '{n} rows')}", len(stored) == 1):
            table(one.rows[:_MOST_ROWS])
    with row(vertical_alignment="bottom"):
        name = st.selectbox(t("File"), stored, key="table_file", width=360)
        if confirmed(t("Remove"), t("The file leaves the theme."), key="remove"):
            theme.remove(f"tables/{name}")
            announce(t("Table removed."))
