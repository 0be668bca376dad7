"""What can be done with an answer: rate it, ask it another way, correct its route, keep it as a case or a plan."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from aiguillage.errors import AiguillageError
from aiguillage.learning.approval import question_of
from aiguillage.learning.correction import correct_route
from aiguillage.runs import phoenix
from aiguillage.runs.ratings import tap_thumb
from aiguillage.runs.run import Run
from aiguillage.ui.bench import Bench, installed_models
from aiguillage.ui.chat.case_form import save_case
from aiguillage.ui.lab.cures import approve_in_chat
from aiguillage.ui.language import strategy_names, t, translate
from aiguillage.ui.learn import review_plan
from aiguillage.ui.navigation import trace_link
from aiguillage.ui.run_view import side_by_side
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import bound, choose, reported, row

Panel = Callable[[Bench, Run], None]


def show_actions(bench: Bench, run: Run) -> None:
    panels = _panels(run)
    titles = {name: title for name, (title, _) in panels.items()}
    opened = st.session_state.setdefault("open_panels", {})
    rating = bench.store.rating(run.id)
    with row(gap="xsmall"):
        thumb = None if rating is None else int(rating.good)
        bound(st.feedback, "thumbs", thumb, partial(_tap, bench, run), key=f"rating_{run.id}")
        trace_link(run.id)
        label, key = t("Improve"), f"menu_{run.id}"
        if chosen := st.menu_button(label, list(titles), key=key, format_func=titles.__getitem__, type="tertiary"):
            opened[run.id] = chosen
    if rating and not rating.good:
        label = t("What is the right answer?")
        bound(st.text_input, label, rating.correction, partial(_correct, bench, run), key=f"correction_{run.id}")
        if rating.correction:
            st.caption(f":green[:material/check:] {t('Correction saved')}")
    if opened.get(run.id) in panels:
        title, panel = panels[opened[run.id]]
        with st.container(border=True), reported():
            with row():
                st.markdown(f"**{title}**", width="stretch")
                st.button(t("Close"), f"close_{run.id}", on_click=opened.pop, args=(run.id,), type="tertiary")
            panel(bench, run)


def _panels(run: Run) -> dict[str, tuple[str, Panel]]:
    panels: dict[str, tuple[str, Panel]] = {
        "again": (t("Ask again another way"), _ask_again),
        "route": (t("Correct the route"), _correct_route),
        "case": (t("Save as a case for the lab"), save_case),
    }
    if run.stop in ("answered", "not_found"):
        panels["approve"] = (t("Approve or correct the answer"), approve_in_chat)
    if run.stop == "answered" and (run.route.kind != "direct" or run.revises) and (run.queries or not run.picked):
        panels["plan"] = (t("Turn this run into a plan"), review_plan)
    return panels


def _tap(bench: Bench, run: Run, thumb: int | None) -> None:
    try:
        tap_thumb(bench.store, run.id, None if thumb is None else bool(thumb))
    except AiguillageError as refusal:  # a callback's error would be drawn at the top of the page, out of sight
        st.toast(escape(translate(refusal)), icon=":material/edit_note:")
    phoenix.notify(bench.store)


def _correct(bench: Bench, run: Run, correction: str) -> None:
    bench.store.rate(run.id, False, correction)
    phoenix.notify(bench.store)


def _ask_again(bench: Bench, run: Run) -> None:
    trials = st.session_state.setdefault("second_tries", {})
    with row(vertical_alignment="bottom"):
        strategy = choose(st.selectbox, t("Strategy"), strategy_names(), "guided", key=f"strategy_{run.id}")
        same = t("the same")
        model = st.selectbox(t("Model"), installed_models(), None, key=f"model_{run.id}", placeholder=same)
        if st.button(t("Ask"), type="primary", key=f"again_{run.id}"):
            trial = bench.engine_for(strategy, model or bench.model).replay(run.id, wait=False)
            trials[run.id] = (" · ".join(filter(None, [strategy, model])), trial.id)
    if run.id in trials:
        heading, trial_id = trials[run.id]
        side_by_side(bench, {t("First answer"): run.id, heading: trial_id}, "again")


def _correct_route(bench: Bench, run: Run) -> None:
    plans = {name: f"{name}: {plan.description}" for name, plan in bench.engine.plans.plans.items()}
    label = t("Which plan should take this question?")
    hint = t("Choose a plan")
    plan = choose(st.selectbox, label, plans, None, key=f"right_plan_{run.id}", placeholder=hint)
    if st.button(t("Add it to that plan's examples"), f"correct_{run.id}") and plan:
        correction = correct_route(question_of(run), plan, bench.engine.router)
        if correction.effective:
            st.success(escape(t("This question now goes to {plan}.", plan=plan)))
        else:
            st.warning(escape(translate(correction.message)))
