"""Where a reviewed run failed, and the cure that fits."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from aiguillage.lab.cures import Cure, cure, renew, withdraw
from aiguillage.lab.failures import Failure, find_failure
from aiguillage.language.text import shorten
from aiguillage.learning.approval import ApprovalError, question_of, refuse_if_live, select_of
from aiguillage.learning.review import ReviewItem
from aiguillage.runs.events import Passage
from aiguillage.runs.run import Run
from aiguillage.theme.approved import approved_in
from aiguillage.tracks.approved.answer import is_approved
from aiguillage.ui.bench import Bench
from aiguillage.ui.lab.terms import may_define
from aiguillage.ui.language import model_calls, t, translate
from aiguillage.ui.navigation import link, trace_link
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, reported, row

_LAST = "last_cure"


def last_cure(bench: Bench) -> None:
    """What was just taught, and the question asked again."""
    key = f"{_LAST}~{bench.theme.key}"
    if not (cured := st.session_state.get(key)):
        return
    with st.container(border=True, gap="xsmall"), reported():
        _report(cured)
        with row():
            again = f"{t('Asked again')} · {model_calls(cured.run.cost.model_calls)}"
            st.markdown(f"**{escape(cured.run.question)}**  \n:gray[:small[{again}]]", width="stretch")
            trace_link(cured.run.id)
            st.button(t("Close"), "close_cure", on_click=st.session_state.pop, args=(key,), type="tertiary")
        st.text(cured.run.answer)
        if cured.state == "unjudged" and st.button(t("Approve this answer"), "approve_again"):
            _apply(bench, lambda: cure(bench.engine, cured.run.id))


def offer_cures(bench: Bench, item: ReviewItem) -> None:
    run, key = bench.store.get(item.run_id), item.run_id
    place = st.container(gap="xsmall")
    answer = st.text_input(t("The right answer"), item.correction, key=f"right_{key}~{item.correction}").strip()
    failure = _failure(bench, run, answer)
    is_live = _says_it_is_live(bench, run, place)
    has_failed = not is_live and (answer or item.reason != "picked")
    if has_failed:
        with place:
            _explain(failure, is_sure=bool(answer))
    is_astray = failure.stage == "wrong_track" and not is_approved(run.route) and not run.picked
    may_be_right = item.reason in ("doubtful", "picked") and not is_live
    to_tables, to_documents = (is_astray and bool(it) for it in (failure.table, not answer))
    with row(gap="xsmall"):
        if failure.stage == "wrong_query":
            _query_form(bench, run)
        if to_tables or to_documents or (answer and not is_live):
            label = t("Send it to the tables") if to_tables else t("Send it to the documents")
            label = label if to_tables or to_documents else t("Approve the right answer")
            if st.button(label, f"cure_{key}", type="secondary" if failure.stage == "wrong_query" else "primary"):
                _apply(bench, lambda: cure(bench.engine, key, answer))
        elif may_be_right and st.button(t("Approve this answer"), f"cure_{key}", type="primary"):
            _apply(bench, lambda: cure(bench.engine, key, ""))
        _term_form(bench, run, failure, answer)
        if failure.stage == "no_passage" and has_failed:
            link("documents", t("Add a document"))


def offer_renewal(bench: Bench, item: ReviewItem) -> None:
    key = f"{item.question}~{item.answer}"
    from_tables = any(one.from_tables for one in approved_in(bench.theme).answers if one.question == item.question)
    st.caption(escape(translate(item.why)))
    if item.is_query:
        st.code(item.answer, "sql", wrap_lines=True)
    elif not from_tables and (passage := _best_today(bench, item.question)):
        with st.expander(t("What the documents say now"), True, type="compact"):
            st.text(f"{passage.source}\n{passage.text}")
    answer = "" if item.is_query else st.text_area(t("The right answer"), item.answer, "content", key=f"renewed_{key}")
    with row(gap="xsmall"):
        if not item.is_query and st.button(t("Approve it again"), f"renew_{key}", type="primary"):
            if not answer.strip():
                raise ApprovalError(t("The answer is empty. Type the right one, or withdraw it."))
            _apply(bench, lambda: renew(bench.engine, item.question, answer))
        if st.button(t("Withdraw it"), f"withdraw_{key}"):
            withdraw(bench.theme, item.question)
            announce(t("Withdrawn. The documents and tables answer again."))


def approve_in_chat(bench: Bench, run: Run) -> None:
    rating, key = bench.store.rating(run.id), f"approved_{run.id}"
    if key in st.session_state:
        _report(st.session_state[key])
        return
    if _says_it_is_live(bench, run, st):
        return
    st.caption(t("The same question will get it with no model call, for as long as its passage stands."))
    if run.revises:
        st.caption(escape(t("It will be the answer to: {question}", question=question_of(run))))
    said = rating.correction if rating else ""
    answer = st.text_input(t("The right answer, if this one is not"), said, key=f"approved_text_{run.id}~{said}")
    if st.button(t("Approve"), f"vouch_{run.id}", type="primary"):
        with st.spinner():
            st.session_state[key] = cure(bench.engine, run.id, answer)
        st.rerun()


def _report(cured: Cure) -> None:
    saved = t("It is saved as a case.") if cured.case else ""
    show = {"cured": st.warning if cured.contradiction else st.success, "not_cured": st.error, "unjudged": st.info}
    show[cured.state](f"{escape(translate(cured.message))}  \n{saved}")


def _says_it_is_live(bench: Bench, run: Run, place: Any) -> bool:
    try:
        refuse_if_live(run, bench.engine.router)
    except ApprovalError as refusal:
        place.info(escape(translate(refusal)), icon=":material/sensors:")
        return True
    return False


def _failure(bench: Bench, run: Run, answer: str) -> Failure:
    """Kept, since it may take a search, and the page is drawn again at each click."""
    kept = st.session_state.setdefault("failures", {})
    key = (run.id, answer, bench.theme.stamp("documents", "tables", "glossary.yaml"))
    if key not in kept:
        kept[key] = find_failure(bench.engine, run.id, answer)
    return kept[key]


def _best_today(bench: Bench, question: str) -> Passage | None:
    kept, key = st.session_state.setdefault("best_passages", {}), (question, bench.theme.stamp("documents"))
    if key not in kept:
        kept[key] = next(iter(bench.engine.search(question, 1)), None)
    return kept[key]


def _explain(failure: Failure, *, is_sure: bool) -> None:
    stages = {
        "no_passage": t("No such passage"),
        "not_sent": t("Found but not sent"),
        "misread": t("Sent but misread"),
        "wrong_track": t("Wrong track"),
        "wrong_query": t("Wrong query"),
    }
    passage = failure.passage
    about = f"{passage.source} · {shorten(passage.support or passage.text, 200)}" if passage else failure.table
    guess = "" if is_sure else t("A guess, until the right answer is given.")
    detail = escape(" ".join(" · ".join(filter(None, [about, guess])).split()))
    st.markdown(f":blue-badge[{stages[failure.stage]}] {f':gray[:small[{detail}]]' if detail else ''}")


def _query_form(bench: Bench, run: Run) -> None:
    with (
        st.popover(t("Correct the query"), type="primary"),
        st.form(f"query_{run.id}", border=False, width=560),
        reported(),
    ):
        label = t("The right query. The question's period is applied to it.")
        query = st.text_area(label, select_of(run, bench.engine.toolbox), key=f"code_query_{run.id}")
        if st.form_submit_button(t("Approve the query"), key=f"approve_query_{run.id}"):
            _apply(bench, lambda: cure(bench.engine, run.id, query=query))


def _term_form(bench: Bench, run: Run, failure: Failure, answer: str) -> None:
    with st.popover(t("Define a word")), st.form(f"term_{run.id}", border=False), reported():
        label, hint = t("This word"), t("Type a word")
        words = failure.unknown_words
        term = st.selectbox(label, words, key=f"term_of_{run.id}", placeholder=hint, accept_new_options=True)
        meaning = st.text_input(t("Means"), key=f"meaning_{run.id}")
        if may_define(bench.theme, term or "", t("Add it to the glossary"), f"define_{run.id}"):
            if not term:
                raise ApprovalError(t("Choose or type the word to define."))
            _apply(bench, lambda: cure(bench.engine, run.id, answer, term=term, meaning=meaning))


def _apply(bench: Bench, work: Callable[[], Cure]) -> None:
    with st.spinner(t("Asking again…")):
        st.session_state[f"{_LAST}~{bench.theme.key}"] = work()
    st.rerun()
