"""Setting up an experiment, and following it."""

from contextlib import suppress

import streamlit as st

from aiguillage.errors import StorageError
from aiguillage.lab.cases import Case, theme_cases
from aiguillage.lab.experiment import Experiment, Progress
from aiguillage.lab.trial import every_variant
from aiguillage.language.text import shorten
from aiguillage.theme.prompts import PROMPTS
from aiguillage.ui.bench import Bench, installed_models
from aiguillage.ui.editor import prompt_variants
from aiguillage.ui.lab.report import show_report
from aiguillage.ui.language import counted, moment, strategy_names, t, translate
from aiguillage.ui.reach import show_reach_in_cases
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import (
    announce,
    choose,
    confirmed,
    empty_state,
    named_in_url,
    reported,
    row,
    set_param,
)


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
            _set_up(bench, len(experiments))
    elif not experiments:
        no_cases_yet()
    if experiments:
        _show_experiment(bench, experiments)


def _set_up(bench: Bench, made: int) -> None:
    versions = {
        f"{name} · {label}": {name: text}
        for name in PROMPTS
        for label, text in prompt_variants(bench.theme, name).items()
    }
    left, right = st.columns(2)
    strategies = choose(left.multiselect, t("Strategies"), strategy_names(), ["routed"], key="strategies")
    models = left.multiselect(t("Models"), installed_models(), placeholder=t("The one in use"), key="models")
    label, key = t("Prompt versions, beside today's"), f"versions~{bench.theme.key}"
    chosen = left.multiselect(label, list(versions), placeholder=t("None"), key=key, wrap=True)
    with right:
        cases = _chosen_cases(bench)
        name = st.text_input(t("Name (optional)"), key=f"experiment_name~{bench.theme.key}{made}")
    for prompt in dict.fromkeys(name for label in chosen for name in versions[label]):
        show_reach_in_cases(bench, prompt, cases, next(iter(strategies), "routed"))
    models = models or ([bench.model] if bench.model else [])
    variants = every_variant(strategies, models, [{}, *map(versions.__getitem__, chosen)], ["", *chosen])
    with row():
        starting = st.button(t("Start"), "start", type="primary", icon=":material/play_arrow:")
        size = f"{_size(len(cases))} × {counted(len(variants), '{n} variant', '{n} variants')}."
        st.caption(f"{size} {t('The chat keeps priority over the model.')}")
    if starting:
        experiment = Experiment.create(bench.theme, cases, variants, name)
        experiment.start(run_theme_code=bench.theme.trusted)
        set_param("experiment", experiment.id)
        st.rerun()


def _chosen_cases(bench: Bench) -> list[Case]:
    cases = theme_cases(bench.theme)
    every_category, key = sorted({case.category for case in cases}), f"categories~{bench.theme.key}"
    categories = st.multiselect(t("Categories of cases"), every_category, key=key, placeholder=t("All"))
    cases = [case for case in cases if not categories or case.category in categories]
    labels = {
        case.name: " · ".join(filter(None, [" → ".join([*case.before, case.question]), case.id])) for case in cases
    }
    key = f"chosen_cases~{bench.theme.key}"
    chosen = choose(st.multiselect, t("Only these cases"), labels, [], key=key, placeholder=t("All"), wrap=True)
    return [case for case in cases if not chosen or case.name in chosen]


def _size(cases: int) -> str:
    return counted(cases, "{n} case", "{n} cases")


def _titles(experiments: dict[str, Experiment]) -> dict[str, str]:
    """Numbered, since two may be begun in one minute."""
    titles = {}
    for number, (key, experiment) in zip(range(len(experiments), 0, -1), experiments.items(), strict=True):
        titles[key] = key
        with suppress(StorageError):
            design = experiment.design
            what = design.name or ", ".join(variant.label for variant in design.variants)
            titles[key] = f"{number}. {shorten(what, 80)} · {_size(len(design.cases))} · {moment(design.created)}"
    return titles


def _show_experiment(bench: Bench, experiments: dict[str, Experiment]) -> None:
    titles = _titles(experiments)
    with row(vertical_alignment="bottom"):
        chosen = named_in_url(st.selectbox, t("Experiment"), "experiment", titles)
        warning = t("Delete **{name}**? Its figures and its traces go for good.", name=escape(titles[chosen]))
        if confirmed(t("Delete"), warning, key="delete_experiment"):
            experiments[chosen].delete()
            set_param("experiment", None)
            announce(t("Experiment deleted."))
    experiment = experiments[chosen]
    progress = experiment.progress()
    with st.container():
        if progress.state == "running":
            _follow(experiment, progress.done)
        elif progress.state == "stopped":
            _offer_to_resume(bench, experiment, progress)
    show_report(bench, experiment, titles[chosen])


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
    st.warning(
        f"{stopped} {progress.done} / {progress.total}. {escape(translate(progress.error))}", icon=":material/pause:"
    )
    if st.button(t("Resume"), "resume", type="primary", icon=":material/play_arrow:"):
        with reported():
            experiment.start(run_theme_code=bench.theme.trusted)
            st.rerun()
