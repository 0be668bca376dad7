"""What the theme has been taught: its glossary, and its approved answers and queries."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from aiguillage.learning.approval import withdraw
from aiguillage.theme import Theme
from aiguillage.theme.approved import ApprovedAnswer, approved_in
from aiguillage.theme.glossary import GLOSSARY_FILE, glossary_of, parse_glossary
from aiguillage.ui import editor
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, paged, reported, row, text_table


def taught(bench: Bench) -> None:
    panels: dict[str, Callable[[Bench], None]] = {
        t("Glossary"): _glossary,
        t("Approved answers and queries"): _approved,
    }
    for column, (title, panel) in zip(st.columns(2, border=True), panels.items(), strict=True):
        with column, reported():
            st.markdown(f"**{title}**")
            panel(bench)


def _glossary(bench: Bench) -> None:
    with st.form("new_term", clear_on_submit=True, border=False), reported(), row(vertical_alignment="bottom"):
        term, meaning = st.text_input(t("This word"), key="new_word"), st.text_input(t("Means"), key="new_meaning")
        if st.form_submit_button(t("Add"), key="add_term"):
            bench.engine.define(term, meaning)
            announce(t("Added to the glossary."))
    with reported():
        terms = glossary_of(bench.theme).terms.items()
        if rows := [
            {t("This word"): term, t("Means"): " · ".join(filter(None, [it.table, it.text]))} for term, it in terms
        ]:
            text_table(paged(rows, 15, "terms"))
    with st.expander(t("Edit glossary.yaml"), icon=":material/edit:"):
        st.caption(t("A word may stand for a column, or for a filter:"))
        st.code(
            "terms:\n  CA: {table: ventes, column: Montant}\n  actif: {table: clients, where: {Statut: Ouvert}}",
            "yaml",
            wrap_lines=True,
        )
        draft = editor.open_draft(bench.theme, GLOSSARY_FILE)
        editor.text_editor(draft)
        editor.save_bar(draft, partial(_save_glossary, bench.theme))


def _save_glossary(theme: Theme, text: str, *, note: str, expected: str | None) -> None:
    parse_glossary(text)
    theme.save(GLOSSARY_FILE, text, note=note, expected=expected)


def _approved(bench: Bench) -> None:
    if not (entries := approved_in(bench.theme).entries):
        st.caption(t("None yet. Approve one from Review, or from Improve under an answer in the chat."))
    for at, entry in enumerate(paged(entries, 8, "approved")):
        with st.container(gap="xsmall"):
            with row(wrap=False):
                st.markdown(escape(entry.question), width="stretch")
                warning = t("Withdraw what is approved for: {question}", question=escape(entry.question))
                if confirmed(t("Withdraw it"), warning, key=f"withdraw_{at}", type="tertiary"):
                    withdraw(bench.theme, entry.question)
                    announce(t("Withdrawn. The documents and tables answer again."))
            if isinstance(entry, ApprovedAnswer):
                st.caption(escape(" · ".join([entry.answer, *(ground.source for ground in entry.passages)])))
            else:
                st.code(entry.select or entry.table, "sql", wrap_lines=True)
