"""Trying a search, with no model."""

import streamlit as st

from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.files import no_documents
from aiguillage.ui.language import figure, t
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.sources import citation


def search(bench: Bench) -> None:
    knowledge = bench.engine.knowledge
    if not knowledge.has_documents:
        no_documents()
        return
    label = t("A question or a few words")
    query = st.text_input(label, key="query", icon=":material/search:").strip()
    st.caption(t("No model is called. What it would be given is marked."))
    if not query:
        return
    with st.spinner():
        found, sent = knowledge.search(query), {passage.text: passage.excerpt for passage in knowledge.retrieve(query)}
    if not sent:
        st.info(t("The documents do not seem to hold the answer."))
    for passage in found:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{escape(citation(passage))}** :gray-badge[score {figure(passage.score, 2)}]")
            st.html(passage_html(passage.text, sent.get(passage.text, "")))
