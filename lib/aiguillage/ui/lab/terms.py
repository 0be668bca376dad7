"""A form that adds a word to the glossary, and asks before it replaces one."""

import streamlit as st

from aiguillage.learning.vocabulary import present_meaning
from aiguillage.theme import Theme
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape


def may_define(theme: Theme, term: str, label: str, key: str) -> bool:
    """The form's buttons. For a word that has a meaning already, only "Replace it" gives True."""
    asked = st.session_state.setdefault("replacing", {})
    adding, old = st.form_submit_button(label, key=key), present_meaning(theme, term)
    if adding and old:
        asked[key] = old
    if not old or asked.get(key) != old:
        return adding
    st.warning(t("The glossary already has **{entry}**.", entry=escape(old)), icon=":material/swap_horiz:")
    if replacing := st.form_submit_button(t("Replace it"), key=f"replace_{key}", type="primary"):
        del asked[key]
    return replacing
