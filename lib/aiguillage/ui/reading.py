"""How a table answer was read: its parts, the form that changes one, and the note that a change suggests."""

from typing import Any

import streamlit as st

from aiguillage.runs.events import Part, Query
from aiguillage.runs.run import Run
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, reported, row


def show_reading(bench: Bench, run: Run, query: Query, key: str, *, may_change: bool) -> None:
    if not (may_change and query.arguments and query.parts and not run.choices):
        if said := [_label(part) for part in query.parts if part.text]:
            st.caption(" · ".join(said))
        return
    opened = st.session_state.setdefault("open_parts", {})
    with row(gap="xsmall", key=f"row_reading_{key}"):
        for part in query.parts:
            is_open = opened.get(run.id) == part.name
            st.button(
                f"**{_label(part)}**" if is_open else _label(part),
                f"part_{key}_{part.name}",
                size="small",
                wrap=True,
                type="secondary" if part.text else "tertiary",
                on_click=opened.__setitem__,
                args=(run.id, None if is_open else part.name),
            )
    if opened.get(run.id):
        with st.container(border=True, gap="xsmall"), reported():
            _form(bench, run, opened[run.id])
    with reported():
        offer_note(bench, run)


def offer_note(bench: Bench, run: Run) -> None:
    if not (run.queries and (run.revises or run.picked)):
        return
    from aiguillage.learning.offered_note import offered_note

    # Kept, since the page is drawn again at each click.
    kept = st.session_state.setdefault("offered_notes", {})
    key = (run.id, bench.theme.stamp("tables", "tables.yaml", "glossary.yaml"))
    if key not in kept:
        kept[key] = offered_note(run, bench.store, bench.theme)
    if not (note := kept[key]):
        return
    with row(gap="xsmall", border=True):
        word = note.words[0]
        if len(note.words) > 1:
            word = st.selectbox(
                t("This word"), note.words, key=f"word_{run.id}", label_visibility="collapsed", width=170
            )
        said = t("“{word}” means {meaning}", word=escape(word), meaning=f"**{escape(note.meaning)}**")
        st.markdown(said, width="stretch")
        if st.button(t("Remember this"), f"note_{run.id}", icon=":material/school:", size="small"):
            note.save(bench.theme, word)
            announce(t("Noted. The next questions will use it."))


def _label(part: Part) -> str:
    return f":gray[{'' if part.text else '+ '}{translate(part.title)}] {escape(part.text)}".strip()


def _form(bench: Bench, run: Run, part: str) -> None:
    from aiguillage.learning.reading_parts import Reading

    reading, key = Reading(run, bench.engine.toolbox), f"{run.id}_{part}"
    form, change = reading.form(part), dict[str, Any]()
    with row(gap="xsmall", vertical_alignment="top"):
        for name, label, names, now in (
            ("column", t("Table") if part == "table" else t("Column"), form.columns, form.now.column),
            ("how", t("How"), {how: translate(said) for how, said in form.hows.items()}, form.now.how),
        ):
            if names:
                at = list(names).index(now) if now in names else None
                change[name] = st.selectbox(label, list(names), at, names.__getitem__, f"{name}_{key}", placeholder="")
        if form.most_values == 1:
            change["value"] = st.text_input(t("Value"), "".join(form.now.values), key=f"value_{key}")
    if form.most_values > 1:
        cells = list(dict.fromkeys([*form.now.values, *reading.suggestions(str(change["column"]))]))
        options: dict[str, Any] = {"key": f"value_{key}_{change['column']}", "placeholder": t("Choose or type a value")}
        kept = list(dict.fromkeys(form.now.values)) if (change["column"] or "") == form.now.column else []
        change["value"] = st.multiselect(t("Value"), cells, kept, accept_new_options=True, select_all=False, **options)
    with row(gap="xsmall"):
        applied = st.button(t("Apply"), f"apply_{key}", type="primary")
        removed = form.removable and st.button(t("Remove"), f"remove_{key}")
        opened = st.session_state["open_parts"]
        st.button(t("Cancel"), f"cancel_{key}", type="tertiary", on_click=opened.pop, args=(run.id, None))
    if applied or removed:
        bench.engine.revise(run.id, part, **({"remove": True} if removed else change))
        del opened[run.id]
        st.rerun()
