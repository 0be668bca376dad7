"""The review queue: what went wrong or may have, most frequent first."""

import streamlit as st

from aiguillage.learning.review import ReviewGroup, ReviewItem, dismiss, put_back, review_queue
from aiguillage.ui.bench import Bench
from aiguillage.ui.chat.approval import ask_for_approval
from aiguillage.ui.chat.case_form import save_case
from aiguillage.ui.lab.cures import last_cure, offer_cures, offer_renewal
from aiguillage.ui.language import moment, t
from aiguillage.ui.navigation import trace_link
from aiguillage.ui.reading import offer_note
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, empty_state, paged, reported, row

_GROUPS_A_PAGE, _ITEMS_A_PAGE = 10, 5


def review(bench: Bench) -> None:
    last_cure(bench)
    with st.container():
        _offer_undo(bench)
    with st.spinner():
        groups = review_queue(bench.theme)
    if not groups:
        advice = t(
            "Thumbs down, questions with no answer and doubtful answers gather here, yours and your colleagues'."
        )
        empty_state("inbox", t("Nothing to review"), advice)
    for group in paged(groups, _GROUPS_A_PAGE, "review"):
        with st.container(border=True), reported():
            if group.lead.reason == "withheld":
                st.markdown(f"**{escape(group.question)}**  \n:red-badge[{t('Approved, now withheld')}]")
                offer_renewal(bench, group.lead)
            else:
                _group(bench, group)
    if st.toggle(t("Show what was dismissed or cured"), key="show_dismissed"):
        for group in paged(review_queue(bench.theme, dismissed=True), _GROUPS_A_PAGE, "dismissed"):
            _dismissed(bench, group, t("Put it back"), f"put_back_{group.lead.run_id}")


def _offer_undo(bench: Bench) -> None:
    if group := st.session_state.get(f"dismissed~{bench.theme.key}"):
        _dismissed(bench, group, t("Undo"), "undo_dismissal")


def _dismissed(bench: Bench, group: ReviewGroup, label: str, key: str) -> None:
    with row(border=True, wrap=False):
        facts = escape(" · ".join(filter(None, [t("Dismissed"), f"× {len(group.items)}", group.lead.correction])))
        st.markdown(f"{escape(group.question)}  \n:gray[:small[{facts}]]", width="stretch")
        if st.button(label, key, icon=":material/undo:"):
            put_back(bench.theme, group.run_ids)
            st.session_state.pop(f"dismissed~{bench.theme.key}", None)
            announce(t("It is back in the queue."))


def _group(bench: Bench, group: ReviewGroup) -> None:
    latest = group.lead
    others = [item for item in group.items if item is not latest]
    with row():
        people = escape(", ".join(person or t("you") for person in group.people))
        st.markdown(f"**{escape(latest.question)}**  \n:gray[:small[× {len(group.items)} · {people}]]", width="stretch")
        if st.button(t("Dismiss"), f"dismiss_{latest.run_id}", icon=":material/done:"):
            dismiss(bench.theme, group.run_ids)
            st.session_state[f"dismissed~{bench.theme.key}"] = group
            announce(t("Dismissed. The runs are still in Traces."))
    _item(bench, latest)
    if latest.reason != "needs_approval":
        offer_cures(bench, latest)
    if others:
        differs = any(item.proposed not in ("", latest.proposed) for item in others)
        with st.expander(t("The others like it"), group.has_call or differs, type="compact"):
            for item in paged(others, _ITEMS_A_PAGE, f"alike_{latest.run_id}"):
                st.markdown(f"**{escape(item.question)}**")
                _item(bench, item)
                if item.correction:
                    st.markdown(f":green[{t('Correction:')}] {escape(item.correction)}")


def _item(bench: Bench, item: ReviewItem) -> None:
    badges = {
        "thumbs_down": f":red-badge[{t('Thumbs down')}]",
        "picked": f":blue-badge[{t('Reading changed') if item.is_revision else t('Picked among choices')}]",
        "not_found": f":orange-badge[{t('Not found')}]",
        "doubtful": f":yellow-badge[{t('Doubtful')}]",
        "needs_approval": f":violet-badge[{t('Needs approval')}]",
    }
    opened = st.session_state.setdefault("open_panels", {})
    with st.container(gap="xsmall"):
        with row():
            who = f"{escape(item.person or t('you'))} · {moment(item.started)}"
            st.markdown(f"{badges[item.reason]} :gray[:small[{who}]]", width="stretch")
            trace_link(item.run_id)
            if item.reason != "needs_approval" and st.button(
                t("Save as a case"), f"case_{item.run_id}", type="tertiary"
            ):
                opened[item.run_id] = None if opened.get(item.run_id) == "case" else "case"
        if item.reason != "needs_approval":
            st.text(item.answer)
        if item.reason == "picked":
            st.caption(escape(item.why))
            with reported():
                offer_note(bench, bench.store.get(item.run_id))
        with reported():
            if item.reason == "needs_approval" and (run := bench.store.get(item.run_id)).pending:
                ask_for_approval(bench, run, run.pending)
            elif opened.get(item.run_id) == "case":
                with st.container(border=True):
                    save_case(bench, bench.store.get(item.run_id))
