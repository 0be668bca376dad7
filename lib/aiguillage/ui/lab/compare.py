"""Setting up an experiment, and following it."""

from typing import Any

import streamlit as st

from aiguillage.engine import STRATEGIES
from aiguillage.lab.cases import theme_cases
from aiguillage.lab.experiment import Experiment, Progress
from aiguillage.lab.trial import every_variant
from aiguillage.theme.prompts import PROMPTS
from aiguillage.ui.bench import Bench, installed_models
from aiguillage.ui.editor import prompt_variants
from aiguillage.ui.lab.report import show_report
from aiguillage.ui.language import counted, strategy_names, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, bound, confirmed, empty_state, param, reported, row, set_param


def no_cases_yet() -> None:
    advice = t("A case is a question with what its answer must show. Save one from the chat, or import some.")
    empty_state("science", t("No cases yet"), advice)


def compare(bench: Bench) -> None:
    experiments = {experiment.id: experiment for experiment in Experiment.all(bench.theme)}
    if theme_cases(bench.theme):
        with (
            st.expander(t("New experiment"), not experiments, icon=":material/add:"),
            reported(),
        ):
            _set_up(bench)
    elif not experiments:
        no_cases_yet()
    if experiments:
        _show_experiment(bench, experiments)


def _set_up(bench: Bench) -> None:
    cases, names = theme_cases(bench.theme), strategy_names()
    versions = {
        f"{name} · {label}": {name: text}
        for name in PROMPTS
        for label, text in prompt_variants(bench.theme, name).items()
    }
    left, right = st.columns(2)
    label = t("Strategies")
    strategies: Any = left.multiselect(label, STRATEGIES, ["routed"], names.__getitem__, key="strategies")
    label, hint = t("Categories of cases"), t("All")
    categories = right.multiselect(label, sorted({case.category for case in cases}), placeholder=hint, key="categories")
    hint = t("The one in use")
    models = left.multiselect(t("Models"), installed_models(), placeholder=hint, key="models")
    label, hint = t("Prompt versions, beside today's"), t("None")
    prompts = [
        versions[chosen] for chosen in right.multiselect(label, list(versions), placeholder=hint, key="versions")
    ]
    cases = [case for case in cases if not categories or case.category in categories]
    variants = every_variant(strategies, models or ([bench.model] if bench.model else []), [{}, *prompts])
    with row():
        starting = st.button(t("Start"), "start", type="primary", icon=":material/play_arrow:")
        size = (
            f"{counted(len(cases), '{n} case', '{n} cases')} × {counted(len(variants), '{n} variant', '{n} variants')}."
        )
        st.caption(f"{size} {t('The chat keeps priority over the model.')}")
    if starting:
        experiment = Experiment.create(bench.theme, cases, variants)
        experiment.start(run_theme_code=bench.theme.trusted)
        set_param("experiment", experiment.id)
        st.rerun()


def _show_experiment(bench: Bench, experiments: dict[str, Experiment]) -> None:
    with row(vertical_alignment="bottom"):
        label, chosen = t("Experiment"), param("experiment", list(experiments))
        bound(
            st.selectbox, label, chosen, lambda id_: set_param("experiment", id_), key="experiment", options=experiments
        )
        warning = t("Its figures go for good.")
        if confirmed(t("Delete"), warning, key="delete_experiment"):
            experiments[chosen].delete()
            announce(t("Experiment deleted."))
    experiment = experiments[chosen]
    progress = experiment.progress()
    with st.container():
        if progress.state == "running":
            _follow(experiment, progress.done)
        elif progress.state == "stopped":
            _offer_to_resume(bench, experiment, progress)
    show_report(bench, experiment)


@st.fragment(run_every=1)
def _follow(experiment: Experiment, reported_so_far: int) -> None:
    progress = experiment.progress()
    # The report below is drawn again each time a tenth more is known.
    if progress.state != "running" or progress.done - reported_so_far >= max(1, progress.total / 10):
        st.rerun()
    with row(wrap=False):
        st.progress(progress.done / progress.total, f"{progress.done} / {progress.total}")
        st.button(t("Stop"), "stop_experiment", on_click=experiment.stop, icon=":material/stop_circle:")


def _offer_to_resume(bench: Bench, experiment: Experiment, progress: Progress) -> None:
    stopped = t("Stopped at")
    st.warning(f"{stopped} {progress.done} / {progress.total}. {escape(progress.error)}", icon=":material/pause:")
    if st.button(t("Resume"), "resume", type="primary", icon=":material/play_arrow:"):
        with reported():
            experiment.start(run_theme_code=bench.theme.trusted)
            st.rerun()
