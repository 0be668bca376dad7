"""What the theme has been taught: its glossary, and its approved answers and queries."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from aiguillage.lab.cures import withdraw
from aiguillage.learning.vocabulary import undefine
from aiguillage.theme import Theme
from aiguillage.theme.approved import ApprovedAnswer, approved_in
from aiguillage.theme.glossary import GLOSSARY_FILE, glossary_of, parse_glossary
from aiguillage.ui import editor
from aiguillage.ui.bench import Bench
from aiguillage.ui.lab.terms import may_define
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, paged, reported, row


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
    # New keys empty the boxes once a word is added, and not while the form asks or refuses.
    added = st.session_state.setdefault("words_added", 0)
    with st.form("new_term", border=False), reported():
        with row():
            term = st.text_input(t("This word"), key=f"new_word~{added}")
            meaning = st.text_input(t("Means"), key=f"new_meaning~{added}")
        if may_define(bench.theme, term, t("Add"), "add_term"):
            bench.engine.define(term, meaning)
            st.session_state["words_added"] += 1
            announce(t("Added to the glossary."))
    with reported(), st.container(gap=None):
        for term, meant in paged(list(glossary_of(bench.theme).terms.items()), 15, "terms"):
            with row(wrap=False):
                st.markdown(f"**{escape(term)}** → {escape(meant.label)}", width="stretch")
                warning = t("Remove **{term}** from the glossary?", term=escape(term))
                if confirmed(t("Remove"), warning, key=f"undefine_{term}", type="tertiary"):
                    undefine(bench.theme, term)
                    announce(t("{name} is removed.", name=term))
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
        editor.history(draft, partial(_save_glossary, bench.theme))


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
                st.caption(escape(" · ".join([entry.answer, *(citation.source for citation in entry.passages)])))
            else:
                st.code(entry.select or entry.table, "sql", wrap_lines=True)
