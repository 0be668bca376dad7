"""Trying a plan before it is saved: how a sentence is routed, a dry run, conflicts with other plans."""

import streamlit as st

from aiguillage.answering.pipeline import routed
from aiguillage.language.text import detect_language
from aiguillage.learning.rehearsal import can_be_rehearsed, rehearse
from aiguillage.routing.check import check_plans
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t, translate
from aiguillage.ui.navigation import trace_link
from aiguillage.ui.run_view import show_run, track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.steps import why
from aiguillage.ui.widgets import code


def try_sentence(bench: Bench, name: str, text: str, example: str) -> None:
    label = t("How would this sentence be routed?")
    sentence = st.text_input(label, placeholder=example, key=f"sentence~{bench.theme.key}/{name}").strip()
    if sentence:
        context = RunContext(sentence, detect_language(sentence, bench.theme.config.language), live=False)
        route = routed(_router_with(bench, name, text), context)
        if route.plan == name:
            verdict = f":green[:material/check_circle: {t('This plan takes it.')}]"
        else:
            verdict = f":orange[:material/call_split: {t('It goes elsewhere:')}] {escape(route.plan)}"
        st.markdown(f"{verdict} {track_badge(route.kind)}")
        code(why(route))
    advice = t("Runs the unsaved text. No tool that acts is run.")
    if st.button(t("Dry run"), "dry_run", advice, icon=":material/play_arrow:"):
        with st.spinner():
            run = bench.engine.dry_run(name, text, sentence or example)
        st.session_state["dry_run_result"] = ((bench.theme.key, name, text, sentence), run)
    tried, run = st.session_state.get("dry_run_result", (None, None))
    if tried == (bench.theme.key, name, text, sentence):
        show_run(bench, run)
        trace_link(run.id)


def show_conflicts(bench: Bench, name: str, text: str) -> None:
    with st.spinner(t("Checking against the other plans…")):
        router = _router_with(bench, name, text)
        plan = router.library.get(name)
        is_run = can_be_rehearsed(router.library, plan)
        conflicts = [*check_plans(router, only=name), *(rehearse(router, plan) if is_run else ())]
    for conflict in conflicts:
        st.warning(escape(translate(conflict)), icon=":material/call_split:")
    if conflicts or not router.library.is_active(name):
        return
    if not plan.tests.match:
        st.caption(t("It conflicts with no other plan. It has no test: add a question under “Must match”."))
    elif is_run:
        st.caption(f":green[:material/check_circle:] {t('Its tests pass, and it conflicts with no other plan.')}")
    else:
        st.caption(t("It takes its test questions, and conflicts with no other plan. To see its answer, use Dry run."))


def _router_with(bench: Bench, name: str, text: str) -> Router:
    router = bench.engine.router
    if name in router.library.parsed and router.library.parsed[name].text == text:
        return router
    return Router(router.theme, router.library.with_plan(name, text), router.toolbox, router.assistant)
