"""The theme's tables: seeing and removing them."""

import streamlit as st

from aiguillage.tables import Tables
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import forget_reports
from aiguillage.ui.documents.files import confirm_removal
from aiguillage.ui.language import counted, reword, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, empty_state, row, table

_MOST_ROWS = 2000


def tables(bench: Bench) -> None:
    theme, catalog = bench.theme, Tables(bench.theme)
    for problem in catalog.problems():
        st.warning(escape(reword(problem)), icon=":material/warning:")
    if not (stored := list(theme.files("tables"))):
        advice = t("Add a price list, and a price needs no model call.")
        empty_state("table", t("No tables yet"), advice)
        return
    for one in catalog.all():
        with st.expander(f"**{escape(one.name)}** · {counted(len(one.rows), '{n} row', '{n} rows')}", len(stored) == 1):
            table(one.rows[:_MOST_ROWS])
    with row(vertical_alignment="bottom"):
        name = st.selectbox(t("File"), stored, key=f"table_file~{theme.key}")
        if confirm_removal(name):
            theme.remove(f"tables/{name}")
            forget_reports(bench)
            announce(t("{name} is removed.", name=name))
