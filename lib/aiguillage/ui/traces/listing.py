"""Runs, searched, filtered and paged."""

from typing import Any

import streamlit as st

from aiguillage.language.text import shorten
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.search import RunFilter, RunSummary, search_runs, themes_with_runs
from aiguillage.ui import widgets
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import counted, duration, model_calls, moment, stop_names, t, track_names
from aiguillage.ui.navigation import link
from aiguillage.ui.run_view import stop_badge, track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, empty_state, row, set_param

PAGE_SIZE = 15


def no_runs_yet() -> None:
    advice = t("Each question leaves a trace: its route, steps and cost.")
    empty_state("timeline", t("No runs yet"), advice)
    link("chat", t("Ask a first question"))


def run_list(bench: Bench) -> None:
    if not themes_with_runs(bench.store):
        no_runs_yet()
        return
    wanted = _filters(bench)
    page_key = f"page_{hash(wanted)}"
    page = search_runs(bench.store, wanted, page=st.session_state.get(page_key, 1), size=PAGE_SIZE)
    if not page.runs:
        advice = t("Widen the filters, or choose another theme.")
        empty_state("search_off", t("No run matches"), advice)
        return
    with st.container(border=True, gap=None):
        for run in page.runs:
            _line(run, with_theme=wanted.theme is None)
    with row():
        st.caption(counted(page.total, "{n} run", "{n} runs"))
        if page.pages > 1:
            st.pagination(page.pages, key=page_key, persist_state="page")
        if wanted.live is None and wanted.theme:
            _delete_trials(bench, wanted.theme)


def _delete_trials(bench: Bench, theme: str) -> None:
    warning = t(
        "Delete every trial of **{theme}** for good: replays, dry runs and the lab's runs? Experiments keep their "
        "figures.",
        theme=escape(theme),
    )
    if confirmed(t("Delete the trials"), warning, key="delete_trials", type="tertiary"):
        Conversations(bench.store, theme).delete_trials()
        announce(t("Trials deleted."))


def run_button(question: str, run_id: str, key: str) -> None:
    with st.container(key=f"row_{key}"):
        label = escape(shorten(question, 200))
        st.button(label, key, on_click=set_param, args=("run", run_id), type="tertiary", wrap=False)


def _filters(bench: Bench) -> RunFilter:
    def choose(label: str, key: str, names: dict[Any, str]) -> Any:
        names = {"": t("All")} | names if "" not in names else names
        return widgets.choose(st.selectbox, label, names, next(iter(names)), key=key) or None

    own = bench.theme.key
    themes = {own: own, "": t("All")} | {theme: theme for theme in themes_with_runs(bench.store)}
    ratings = {"good": t("Good"), "bad": t("Bad"), "unrated": t("Unrated")}
    with row(vertical_alignment="bottom"):
        hint = t("Words, or a run's id")
        text = st.text_input(t("Search"), placeholder=hint, key="search", width=280, persist_state="page")
        return RunFilter(
            text=text,
            theme=choose(t("Theme"), f"theme_filter_{own}", themes),
            track=choose(t("Track"), "track", track_names()),
            stop=choose(t("Outcome"), "outcome", {stop: name for stop, name in stop_names().items() if stop}),
            rating=choose(t("Rating"), "rating", ratings),
            live=None if st.toggle(t("With trials"), key="trials", persist_state="page") else True,
        )


def _line(run: RunSummary, *, with_theme: bool) -> None:
    question, route, cost, when = st.columns([9, 5, 4, 3], vertical_alignment="center")
    with question:
        run_button(run.question, run.id, f"run_{run.id}")
    rating = {True: ":green[:material/thumb_up:]", False: ":red[:material/thumb_down:]", None: ""}[run.good]
    facts = [run.theme if with_theme else "", run.plan or run.strategy, "" if run.live else t("trial")]
    plan = escape(" · ".join(filter(None, facts)))
    # A row cannot tell a trial's limit from its stop before a call.
    ending = stop_badge("cancelled" if run.stop == "limit" and not run.live else run.stop)
    route.markdown(f"{track_badge(run.track)} {ending} {rating} :gray[:small[{plan}]]", wrap=False)
    cost.caption(f"{model_calls(run.model_calls)} · {duration(run.wall_seconds)}", wrap=False)
    when.caption(moment(run.started), text_alignment="right", wrap=False)
