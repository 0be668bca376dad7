"""A passage: where it comes from, its text with the supporting sentence marked, and its original."""

import mimetypes
from functools import partial

import streamlit as st

from aiguillage.documents.originals import find_original, original_content
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.widgets import row


def citation(passage: Passage) -> str:
    page = f"p. {passage.page}" if passage.page else ""
    return " · ".join(filter(None, [passage.source, page, passage.heading, passage.date]))


def show_source(theme: Theme | None, passage: Passage, key: str, *, expanded: bool = False) -> None:
    with st.expander(escape(citation(passage)), expanded, icon=":material/description:", type="compact"):
        st.html(passage_html(passage.text, passage.support))
        if passage.amends:
            st.caption(f"{t('Amends')} {escape(passage.amends)}")
        for source, text in passage.differing.items():
            st.caption(f"{t('Another version:')} {escape(source)} · {escape(text)}")
        if theme:
            original(theme, passage.source, passage.url, key)


def original(theme: Theme, source: str, url: str, key: str) -> None:
    with row():
        if found := find_original(theme, source):
            name = source.rpartition("/")[2]
            st.download_button(
                t("Open the original"),
                partial(original_content, *found),
                name,
                mimetypes.guess_type(name)[0],
                key=f"original_{key}",
                icon=":material/file_open:",
                on_click="ignore",
                size="small",
            )
        else:
            st.caption(t("The file cannot be found now: it was removed, or its folder is out of reach."))
        if url.startswith(("http://", "https://")):
            label = t("Open the web page")
            st.link_button(label, url, key=f"page_{key}", icon=":material/open_in_new:", size="small")
