"""The theme's tables: seeing, describing and removing them."""

import streamlit as st

from aiguillage.documents.series.in_step import keep_in_step
from aiguillage.tables import Table, Tables
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import forget_reports
from aiguillage.ui.documents.exports import ask_how_they_combine, show_rule
from aiguillage.ui.documents.files import confirm_removal
from aiguillage.ui.documents.sheet_layout import sheet_layout
from aiguillage.ui.documents.table_notes import table_notes
from aiguillage.ui.language import counted, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, choose, empty_state, reported, row, table

_MOST_ROWS = 2000


def tables(bench: Bench) -> None:
    theme, catalog = bench.theme, Tables(bench.theme)
    keep_in_step(theme)
    asked = {family.warning for family in catalog.families()}
    for problem in [*catalog.problems(), *catalog.stale_notes()]:
        if problem not in asked:
            st.warning(escape(translate(problem)), icon=":material/warning:")
    for family in catalog.families():
        ask_how_they_combine(theme, family)
    if not (files := theme.files("tables")):
        advice = t("Add a price list, and a price needs no model call.")
        empty_state("table", t("No tables yet"), advice)
        return
    for one in catalog.all():
        with st.expander(
            f"**{escape(one.name)}** · {counted(one.size, '{n} row', '{n} rows')}",
            len(files) == 1,
            key=f"table~{theme.key}~{one.name}",
        ):
            for family in catalog.exports():
                if one.name == (family.tables[0].name if family.use == "separate" else family.name):
                    show_rule(theme, family)
            with reported():
                _contents(bench, one)
    if not (stored := [name for name, path in files.items() if not path.is_relative_to(theme.made_tables)]):
        return
    with row(vertical_alignment="bottom"):
        name = st.selectbox(t("File"), stored, key=f"table_file~{theme.key}")
        if confirm_removal(name):
            theme.remove(f"tables/{name}")
            forget_reports(bench)
            announce(t("{name} is removed.", name=name))


def _contents(bench: Bench, one: Table) -> None:
    views = {"rows": t("Rows"), "notes": t("What it means")}
    views |= {} if one.turned or one.gaps is not None else {"layout": t("How the sheet was read")}
    # The view stays once the doubt that opened it is settled.
    first = "layout" if one.other_readings and not one.turned else "rows"
    first = st.session_state.setdefault(f"first_view~{bench.theme.key}~{one.name}", first)
    options = {"required": True, "label_visibility": "collapsed"}
    view = choose(st.segmented_control, t("Section"), views, first, key=f"table_view~{one.name}", **options)
    if view == "rows":
        table(one.select(one.schema.values(), most=_MOST_ROWS))
    elif view == "notes":
        table_notes(bench, one)
    else:
        sheet_layout(bench.theme, one)
