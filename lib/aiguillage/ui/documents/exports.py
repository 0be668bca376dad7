"""How files with the same columns go together: the question, then the rule."""

import streamlit as st

from aiguillage.language.text import fold
from aiguillage.tables import Tables
from aiguillage.tables.exports import RULES_FILE, Family, Use, layout, parse_rules
from aiguillage.tables.settling import settle
from aiguillage.theme import Theme
from aiguillage.ui.language import t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, reported, row


def ask_how_they_combine(theme: Theme, family: Family) -> None:
    names, uses, name = escape(", ".join(one.name for one in family.tables)), _uses(), ""
    key, headers = f"{theme.key}~{names}", [one.columns for one in family.tables]
    question = t("These files have the same columns: {names}. How do they go together?", names=names)
    if family.rule:
        rule = parse_rules(theme.read(RULES_FILE) or "").exports[family.rule]
        uses, headers = {rule.use: t("Yes"), "separate": t("They are unrelated")}, [rule.columns, *headers]
        question = t("{names}: not counted in {rule}. Is it one of its exports?", names=names, rule=escape(family.rule))
    shared = frozenset.intersection(*map(layout, headers))
    odd = {fold(column): column for header in headers for column in header if layout([column]) - shared}
    if odd and not family.rule:
        question = t("These files have nearly the same columns: {names}. How do they go together?", names=names)
    with st.container(border=True), reported():
        st.warning(question)
        if odd:
            st.caption(t("Columns that are not in all of them: {names}", names=escape(", ".join(odd.values()))))
        if not family.rule:
            name = st.text_input(t("Name of the table"), family.name, key=f"exports_name~{key}")
        with row():
            chosen = [use for use, label in uses.items() if st.button(label, key=f"exports_{use}~{key}")]
        if chosen:
            _settle(theme, family, chosen[0], name)


def show_rule(theme: Theme, family: Family) -> None:
    uses, key = _uses(), f"{theme.key}~{family.name}"
    assert family.use
    with row(), reported():
        st.markdown(t("Its files: **{rule}**", rule=uses[family.use]), width="content")
        with st.popover(t("Change the rule"), type="tertiary", key=f"rule~{key}~{family.use}~{family.rule}"):
            others = [use for use in uses if use != family.use or not family.rule]
            chosen = [use for use in others if st.button(uses[use], key=f"exports_{use}~{key}", width="stretch")]
        if chosen:
            _settle(theme, family, chosen[0])
    files = [(escape(one.parts[0].file), one in family.replaced) for one in family.tables]
    st.caption(" · ".join(t("{name} (older: not used)", name=name) if is_old else name for name, is_old in files))
    if not family.rule:
        st.caption(escape(translate(Tables(theme).get(family.name).combined_unasked)))


def say_which_change_nothing(theme: Theme, files: list[str]) -> None:
    for family in Tables(theme).exports():
        newest = family.tables[-1].parts[0].file
        for older in {one.parts[0].file for one in family.replaced}.intersection(files) - {newest}:
            notice = t(
                "{older} changes nothing: only the newest export counts, and that is {newest}.",
                older=escape(older),
                newest=escape(newest),
            )
            st.info(notice, icon=":material/history:")


def _uses() -> dict[Use, str]:
    return {"newest": t("The newest replaces the others"), "all": t("They add up"), "separate": t("They are unrelated")}


def _settle(theme: Theme, family: Family, use: Use, name: str = "") -> None:
    settle(theme, family, use, name)
    announce(t("Saved. Later files with these columns will follow the same rule."))
