"""Saving an answer as a case, with what it will expect open to editing."""

from typing import Any

import streamlit as st

from aiguillage.lab.cases import EXPECTATIONS, Case, LabError, save_cases, theme_cases, twin_of
from aiguillage.lab.saved_answers import asked_in, expected_of
from aiguillage.language.numerals import parse_number
from aiguillage.language.text import as_json
from aiguillage.runs.run import Run
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import number_style, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce


def save_case(bench: Bench, run: Run) -> None:
    asked, rating = asked_in(run, bench.store), bench.store.rating(run.id)
    existing = twin_of(theme_cases(bench.theme), Case(**asked, abstains=False))
    if existing:
        notice = t(
            "This question already has a case, which expects {keys}", keys=escape(as_json(existing.expectations))
        )
        st.info(notice, icon=":material/science:")
    said = rating.correction if rating else ""
    correction = st.text_input(t("The right answer, if this one is not"), said, key=f"expected_{run.id}~{said}")
    try:
        proposed = expected_of(run, bench.store, correction or "", existing)
    except LabError as error:
        st.caption(escape(translate(error)))
        proposed = existing.expectations if existing else {}
    typed = _fields(proposed, run.id)
    if st.button(t("Update the case") if existing else t("Save the case"), type="primary", key=f"save_case_{run.id}"):
        expected = {key: value for key, value in (proposed | _read(typed)).items() if value is not None}
        if not expected.keys() & set(EXPECTATIONS):
            raise LabError(t("A case must expect something. Give a number, or words that the answer must hold."))
        named: dict[str, Any] = {"id": existing.id} if existing else {"category": "chat"}
        save_cases(bench.theme, [Case(**named, **asked, **expected)], whole=True)
        del st.session_state["open_panels"][run.id]
        announce(t("Case updated in cases.yaml.") if existing else t("Case added to cases.yaml."))


def _fields(proposed: dict[str, Any], run_id: str) -> dict[str, Any]:
    def key(name: str) -> str:
        return f"expects_{name}_{run_id}~{as_json(proposed)}"

    st.markdown(f"**{t('The case will expect')}**")
    number = f"{proposed['number']:.15g}" if "number" in proposed else ""
    shown = number.replace(".", ",") if number_style() == "fr" else number
    typed: dict[str, Any] = {"number": st.text_input(t("This number as the result"), shown, key=key("number"))}
    lists = {
        "contains": t("These words, one a line"),
        "excludes": t("But not these"),
        "sources": t("Citing these files"),
    }
    advice = t("A date, a time or a phone number may be written any way. `a | b` accepts either.")
    for column, (name, label) in zip(st.columns(len(lists)), lists.items(), strict=True):
        lines, hint = "\n".join(proposed.get(name, ())), advice if name == "contains" else None
        typed[name] = column.text_area(label, lines, key=key(name), height="content", help=hint)
    abstains = st.checkbox(t("It must say that it does not know"), bool(proposed.get("abstains")), key=key("abstains"))
    if others := {name: value for name, value in proposed.items() if name not in (*typed, "abstains")}:
        st.caption(t("Also: {keys}", keys=escape(as_json(others))))
    return typed | {"abstains": abstains or (False if proposed.get("abstains") is False else None)}


def _read(typed: dict[str, Any]) -> dict[str, Any]:
    written = typed["number"].strip()
    number = parse_number(written, number_style())
    if written and number is None:
        raise LabError(t("'{text}' is no number. Write one, or leave that box empty.", text=written))
    lists = {
        name: [*filter(None, map(str.strip, typed[name].splitlines()))] for name in ("contains", "excludes", "sources")
    }
    return (
        typed
        | {name: lines or None for name, lines in lists.items()}
        | {"number": None if number is None else float(number)}
    )
