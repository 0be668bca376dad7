"""The theme's tables: seeing them, combining their exports, and removing them."""

import streamlit as st

from aiguillage.tables import Tables
from aiguillage.tables.exports import Family, Use, settle
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import forget_reports
from aiguillage.ui.documents.files import confirm_removal
from aiguillage.ui.documents.sheet_layout import sheet_layout
from aiguillage.ui.language import counted, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, empty_state, reported, row, table

_MOST_ROWS = 2000


def tables(bench: Bench) -> None:
    theme, catalog = bench.theme, Tables(bench.theme)
    families = catalog.families()
    for problem in catalog.problems():
        if all(problem != family.warning for family in families):
            st.warning(escape(translate(problem)), icon=":material/warning:")
    for family in families:
        _ask_how_they_combine(bench, family)
    if not (stored := list(theme.files("tables"))):
        advice = t("Add a price list, and a price needs no model call.")
        empty_state("table", t("No tables yet"), advice)
        return
    for one in catalog.all():
        with st.expander(f"**{escape(one.name)}** · {counted(one.size, '{n} row', '{n} rows')}", len(stored) == 1):
            views = {"rows": t("Rows"), "layout": t("How the sheet was read")}
            if (
                one.turned
                or _view(views, "layout" if one.other_readings else "rows", f"{theme.key}~{one.name}") == "rows"
            ):
                table(one.select(one.schema.values(), most=_MOST_ROWS))
            else:
                sheet_layout(theme, one)
    with row(vertical_alignment="bottom"):
        name = st.selectbox(t("File"), stored, key=f"table_file~{theme.key}")
        if confirm_removal(name):
            theme.remove(f"tables/{name}")
            forget_reports(bench)
            announce(t("{name} is removed.", name=name))


def _view(views: dict[str, str], first: str, key: str) -> str | None:
    return st.segmented_control(
        t("Section"),
        views,
        default=first,
        required=True,
        format_func=views.__getitem__,
        label_visibility="collapsed",
        key=f"table_view~{key}",
    )


def _ask_how_they_combine(bench: Bench, family: Family) -> None:
    names = ", ".join(one.name for one in family.tables)
    uses: dict[Use, str] = {
        "newest": t("The newest replaces the others"),
        "all": t("They add up"),
        "separate": t("They are unrelated"),
    }
    key = f"{bench.theme.key}~{names}"
    with st.container(border=True), reported():
        st.warning(t("These files have the same columns: {names}. How do they go together?", names=escape(names)))
        name = st.text_input(t("Name of the table"), family.name, key=f"exports_name~{key}")
        with row():
            chosen = [use for use, label in uses.items() if st.button(label, key=f"exports_{use}~{key}")]
        if chosen:
            settle(bench.theme, family, chosen[0], name)
            announce(t("Saved. Later files with these columns will follow the same rule."))
