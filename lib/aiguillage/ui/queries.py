"""What an answer read in the tables: the rows, the SQL and the original files."""

from datetime import date

import streamlit as st

from aiguillage.runs.events import Query
from aiguillage.theme import Theme
from aiguillage.ui.language import figure, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import code, download_button, row, table


def show_query(theme: Theme | None, query: Query, key: str) -> None:
    title = ", ".join(f"{file} · {day}" for file, day in query.files.items())
    with st.expander(escape(title), icon=":material/table:", type="compact"):
        if query.rows:
            if query.matched != len(query.rows):
                st.caption(t("The first {count} rows", count=figure(len(query.rows))))
            table(query.rows, download=f"rows_{key}", name=query.reading or title)
        code(query.sql, "sql")
        for file in query.files:
            if theme and (change := _change_since(theme, query, file)):
                st.warning(change, icon=":material/history:")
        with row():
            for index, file in enumerate(query.files):
                if theme and (path := theme.find(f"tables/{file}")):
                    label = t("Open the original") if len(query.files) == 1 else escape(path.name)
                    options = {"icon": ":material/file_open:", "size": "small"}
                    download_button(label, path.read_bytes, path.name, key=f"original_{key}_{index}", **options)


def _change_since(theme: Theme, query: Query, file: str) -> str:
    if not (path := theme.find(f"tables/{file}")):
        return t("{name} has been removed since this answer.", name=escape(file))
    saved = path.stat().st_mtime
    day = date.fromtimestamp(saved).isoformat()
    if day == query.files[file] and abs(query.saved.get(file, saved) - saved) < 0.001:
        return ""
    return t("{name} has changed since this answer. You would open the one saved on {day}.", name=escape(file), day=day)
