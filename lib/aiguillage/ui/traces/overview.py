"""Figures over a theme's runs."""

import time
from collections.abc import Sequence

import streamlit as st

from aiguillage.runs.overview import Overview, RecurringQuestion, overview
from aiguillage.ui import charts
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import duration, energy, figure, t
from aiguillage.ui.navigation import link
from aiguillage.ui.traces.listing import no_runs_yet, run_button
from aiguillage.ui.widgets import chart, choose, row

_DAY = 86400


def show_overview(bench: Bench) -> None:
    spans = {0: t("All time"), 30: t("30 days"), 7: t("7 days"), 1: "24 h"}
    days = choose(st.selectbox, t("Period"), spans, 0, key="period", width=220)
    figures = overview(bench.store, bench.theme.key, since=time.time() - days * _DAY if days else 0.0)
    if not figures.runs:
        no_runs_yet()
        return
    _totals(figures)
    _charts(figures)
    expensive, unanswered = st.columns(2, border=True)
    with expensive:
        _questions(t("Most expensive recurring questions"), figures.expensive, "dear")
        if figures.expensive:
            link("lab", t("See which could be plans"), {"view": "suggestions"})
    with unanswered:
        _questions(t("Questions that went unanswered"), figures.unanswered, "missed")


def _totals(figures: Overview) -> None:
    totals = {
        t("Questions"): figure(figures.runs),
        t("On the direct track"): f"{figure(100 * figures.tracks['direct'] / figures.runs)} %",
        t("Model calls"): figure(figures.model_calls),
        t("Model time"): duration(figures.model_seconds),
        t("Model energy"): energy(figures.energy.joules, figures.energy.source),
    }
    for column, (label, value) in zip(st.columns(len(totals)), totals.items(), strict=True):
        column.metric(label, value, border=True)


def _charts(figures: Overview) -> None:
    periods, width = figures.periods, figures.period_seconds
    drawn = {
        t("Share of each track"): charts.track_shares(figures.tracks),
        t("Mean latency"): charts.over_time(periods, "mean_wall_seconds", width, stacked=False),
        t("Model time"): charts.over_time(periods, "model_seconds", width, stacked=True),
    }
    for column, (title, drawing) in zip(st.columns(len(drawn), border=True), drawn.items(), strict=True):
        with column:
            st.markdown(f"**{title}**")
            chart(drawing, title)


def _questions(title: str, questions: Sequence[RecurringQuestion], key: str) -> None:
    st.markdown(f"**{title}**")
    if not questions:
        st.caption(t("None so far."))
    with st.container(gap=None):
        for one in questions:
            with row(wrap=False):
                run_button(one.question, one.run_id, f"{key}_{one.run_id}")
                st.caption(f"× {one.count} · {duration(one.model_seconds)}", width="content")
