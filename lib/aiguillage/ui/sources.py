"""A passage: where it comes from, its text with the supporting sentence marked, and its original."""

from functools import partial
from pathlib import Path

import streamlit as st

from aiguillage.documents.originals import find_original, has_changed, original_content
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.widgets import download_button, reported, row

_PAGE_PIXELS = 560


def citation(passage: Passage) -> str:
    page = f"p. {passage.page}" if passage.page else ""
    return " · ".join(filter(None, [passage.source, page, "OCR" if passage.ocr else "", passage.heading, passage.date]))


def show_source(theme: Theme | None, passage: Passage, key: str, *, expanded: bool = False) -> None:
    found = find_original(theme, passage.source) if theme and not passage.external else None
    changed = found is not None and has_changed(found[0], passage.digest)
    has_page = found and not changed and passage.page and passage.source.lower().endswith(".pdf")
    with st.expander(
        escape(citation(passage)),
        expanded,
        key=f"source_{key}",
        icon=":material/update:" if changed else ":material/description:",
        type="compact",
        # A page is drawn only once its source is open.
        on_change="rerun" if has_page else "ignore",
    ) as box:
        if changed:
            st.warning(t("This file has changed since this passage was read."), icon=":material/update:")
        st.html(passage_html(passage.text, passage.support))
        if passage.ocr:
            st.caption(t("Read from a picture by OCR: check its figures against the page."))
        if found and has_page and box.open:
            with reported():
                picture = _page(*found, passage.model_dump_json())
                st.image(picture, t("Page {number}", number=passage.page), width=_PAGE_PIXELS)
        if passage.amends:
            st.caption(f"{t('Amends')} {escape(passage.amends)}")
        if passage.replaced_by:
            st.caption(f"{t('The version in force:')} {escape(passage.replaced_by)}")
        for source, text in passage.differing.items():
            st.caption(f"{t('Another version:')} {escape(source)} · {escape(text)}")
        if passage.external:
            _web_page(passage.url, key)
        elif theme:
            original(theme, passage.source, passage.url, key)


@st.cache_data(max_entries=50, show_spinner=False)
def _page(path: Path, attachment: list[str], cited: str) -> bytes:
    """`cited` is the passage as JSON, with its file's digest."""
    from aiguillage.documents.page_picture import page_picture

    passage, content = Passage.model_validate_json(cited), original_content(path, attachment)
    return page_picture(content, passage.page or 1, passage.text, passage.support, ocr=passage.ocr)


def original(theme: Theme, source: str, url: str, key: str) -> None:
    with row():
        if found := find_original(theme, source):
            name = source.rpartition("/")[2]
            download_button(
                t("Open the original"),
                partial(original_content, *found),
                name,
                key=f"original_{key}",
                icon=":material/file_open:",
                size="small",
            )
        else:
            st.caption(t("The file cannot be found now: it was removed, or its folder is out of reach."))
        _web_page(url, key)


def _web_page(url: str, key: str) -> None:
    if url.startswith(("http://", "https://")):
        st.link_button(t("Open the web page"), url, key=f"page_{key}", icon=":material/open_in_new:", size="small")
