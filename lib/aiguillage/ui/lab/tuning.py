"""Tuning a prompt within a budget of model calls."""

import streamlit as st

from aiguillage.lab.cases import theme_cases
from aiguillage.lab.tuning import CURRENT, STRATEGY_OF, Tuning, tune_prompt
from aiguillage.theme.prompts import PROMPTS
from aiguillage.ui.bench import Bench, installed_models
from aiguillage.ui.editor import prompt_variants, show_diff
from aiguillage.ui.jobs import Job, forget_job, is_running, job_result, start_job
from aiguillage.ui.lab.compare import no_cases_yet
from aiguillage.ui.lab.report import tally_table
from aiguillage.ui.language import t, translate
from aiguillage.ui.reach import show_reach_in_cases
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, row

_JOB = "tuning"


def tune(bench: Bench) -> None:
    if not theme_cases(bench.theme):
        no_cases_yet()
        return
    method = t(
        "Variants race on half of the cases. The leader is then measured against today's prompt on the other half."
    )
    st.caption(method)
    with st.container(border=True):
        _set_up(bench)
    if tuning := job_result(bench.theme, _JOB, _describe, stoppable=True):
        _verdict(bench, tuning)


def _set_up(bench: Bench) -> None:
    theme, cases = bench.theme, theme_cases(bench.theme)
    with row():
        name = st.selectbox(t("Prompt"), list(PROMPTS), key="tuned_prompt")
        budget = st.number_input(t("Budget, in model calls"), 10, 10_000, 80, 10, key="budget")
    show_reach_in_cases(bench, name, cases, STRATEGY_OF.get(name, "routed"))
    variants = prompt_variants(theme, name)
    label, hint = t("Other versions to try"), t("None")
    candidates = {chosen: variants[chosen] for chosen in st.multiselect(label, list(variants), placeholder=hint)}
    own = st.text_area(t("A variant of your own (optional)"), key=f"code_variant_{name}~{theme.key}")
    candidates |= {t("yours"): own} if own.strip() else {}
    label = t("Also try worked examples from well-rated answers")
    harvest = st.toggle(label, True, key="harvest")
    with row():
        reflect = st.toggle(t("Have a model write new versions, from the misses"), True, key="reflect")
        label, hint = t("The model that writes them"), t("Written by the same model")
        writer = st.selectbox(
            label,
            installed_models(),
            None,
            key="writer",
            placeholder=hint,
            disabled=not reflect,
            label_visibility="collapsed",
        )

    def work(job: Job) -> Tuning:
        return tune_prompt(
            theme,
            name,
            cases,
            budget=budget,
            candidates=candidates,
            harvest=harvest,
            reflect=reflect,
            reflection_model=writer,
            model=bench.model,
            run_theme_code=theme.trusted,
            report=lambda spent: job.report((spent, budget)),
            should_stop=job.stopping.is_set,
        )

    if st.button(t("Tune"), "tune", type="primary", disabled=is_running(theme, _JOB)):
        start_job(theme, _JOB, work)


def _describe(progress: tuple[int, int]) -> tuple[float, str]:
    spent, budget = progress
    return spent / budget, f"{spent} / {budget} {t('model calls')}"


def _verdict(bench: Bench, tuning: Tuning) -> None:
    (st.success if tuning.winner else st.info)(f"**{escape(tuning.prompt)}**. {escape(translate(tuning.summary))}")
    halves = {
        t("While choosing"): tuning.choosing,
        t("Held out"): tuning.held_out,
    }
    for title, tallies in halves.items():
        if tallies:
            st.markdown(f"**{title}**")
            tally_table(tallies)
    if tuning.winner:
        show_diff(tuning.texts[CURRENT], tuning.texts[tuning.winner], t("in use"), tuning.winner)
        if st.button(t("Save it as a new version"), "accept", type="primary"):
            tuning.accept(bench.theme)
            forget_job(bench.theme, _JOB)
            announce(t("The new version is in use."))
