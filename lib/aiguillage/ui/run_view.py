"""The one renderer of a run, live or saved."""

import time

import streamlit as st

from aiguillage.runs.answer_text import answer_markdown
from aiguillage.runs.events import ApprovalRequested, Chart, Notice
from aiguillage.runs.run import Run
from aiguillage.runs.store import UnknownRun
from aiguillage.tools.observations import passages_seen
from aiguillage.ui import charts
from aiguillage.ui.bench import Bench
from aiguillage.ui.choices import offer_choices, show_inputs
from aiguillage.ui.language import counted, duration, energy, model_calls, stop_names, t, track_names, translate
from aiguillage.ui.queries import show_query
from aiguillage.ui.reading import show_reading
from aiguillage.ui.safe_text import answer_html, escape, passage_html
from aiguillage.ui.sources import citation, show_source
from aiguillage.ui.steps import activity, timeline_html
from aiguillage.ui.widgets import chart, reported, row, table

POLL_SECONDS = 0.4
_TRACK_COLOURS = {"direct": "green", "tool": "blue", "react": "violet"}


def show_run(bench: Bench, run: Run, place: str = "", *, may_pick: bool = False) -> None:
    """`place` tells two drawings of one run apart. A run under way keeps itself up to date."""
    if run.stop is None:
        _follow(bench, run.id, place)
    else:
        _draw(bench, run, f"{place}{run.id}", may_pick)


def side_by_side(bench: Bench, runs: dict[str, str], place: str) -> None:
    """`runs` gives each run's id by its heading."""
    for index, (column, (heading, run_id)) in enumerate(
        zip(st.columns(len(runs), border=True), runs.items(), strict=True)
    ):
        with column, reported():
            st.markdown(f"**{escape(heading)}**")
            show_run(bench, bench.store.get(run_id), f"{place}{index}")


def track_badge(track: str | None) -> str:
    return f":{_TRACK_COLOURS[track]}-badge[{track_names()[track]}]" if track else ""


def stop_badge(stop: str | None) -> str:
    """Nothing for a run that simply answered."""
    return "" if stop == "answered" else f":{'red' if stop == 'error' else 'orange'}-badge[{stop_names()[stop]}]"


def ending_badge(run: Run) -> str:
    if not run.live and run.stop == "limit" and run.of_type(ApprovalRequested):
        return f":violet-badge[{t('Stopped before a call')}]"
    return stop_badge(run.stop)


def cost_line(run: Run) -> str:
    cost = run.cost
    figures = [
        escape(run.route.plan or (run.strategy if run.strategy != "routed" else "")),
        model_calls(cost.model_calls),
        counted(cost.prompt_tokens + cost.output_tokens, "{n} token", "{n} tokens"),
        duration(cost.wall_seconds),
        energy(cost.joules, cost.energy_source) if cost.model_calls else "",
    ]
    return f"{track_badge(run.route.kind)} {ending_badge(run)} :gray[:small[{' · '.join(filter(None, figures))}]]"


@st.fragment(run_every=POLL_SECONDS)
def _follow(bench: Bench, run_id: str, place: str) -> None:
    try:
        run = bench.store.get(run_id)
    except UnknownRun:  # its conversation was deleted meanwhile
        st.rerun()
    if run.stop is not None:
        st.rerun()
    _draw(bench, run, f"{place}{run.id}")


def _draw(bench: Bench, run: Run, key: str, may_pick: bool = False) -> None:
    with st.container(gap="xsmall"):
        if run.stop is None:
            _under_way(bench, run, key)
            return
        _read_as(run)
        if run.stop == "error":
            st.error(escape(translate(run.answer)), icon=":material/error:")
        elif run.choices and may_pick:
            offer_choices(bench, run)
        elif run.choices:
            st.text(run.answer)
        else:
            st.html(
                answer_html(translate(run.answer) if run.stop == "cancelled" else answer_markdown(run), run.unverified)
            )
        show_inputs(run)
        _displays(run, key)
        _doubts(run)
        theme = bench.theme if run.theme == bench.theme.key else None
        for index, query in enumerate(run.queries):
            show_reading(bench, run, query, f"{key}_query_{index}", may_change=may_pick and query is run.queries[-1])
            show_query(theme, query, f"{key}_query_{index}")
        for index, passage in enumerate(run.sources):
            show_source(theme, passage, f"{key}_{index}", expanded=index == 0 and bool(passage.support))
        if run.closest:
            st.caption(t("The closest passages"))
        for index, passage in enumerate(run.closest):
            show_source(theme, passage, f"{key}_closest_{index}", expanded=index == 0)
        st.markdown(cost_line(run))
        with st.expander(t("Why this route, and the steps"), type="compact"):
            st.html(timeline_html(run))


def _under_way(bench: Bench, run: Run, key: str) -> None:
    st.html(timeline_html(run))
    for passage in passages_seen(run.events)[:1]:
        st.caption(f"{t('The best passage so far:')} {escape(citation(passage))}")
        st.html(passage_html(passage.excerpt or passage.text, passage.support))
    with row():
        elapsed = f":gray[:small[· {int(time.time() - run.started)} s]]"
        st.markdown(f":shimmer[{escape(activity(run))}] {elapsed}", width="stretch")
        if st.button(t("Stop"), icon=":material/stop_circle:", key=f"stop_{key}", size="small"):
            bench.store.request_cancel(run.id)


def _read_as(run: Run) -> None:
    if run.route.query and run.route.kind != "direct":
        st.caption(f"{t('Read as:')} {escape(run.route.query)}")


def _displays(run: Run, key: str) -> None:
    for index, display in enumerate(run.displays):
        if isinstance(display, Chart):
            chart(charts.series(display), f"chart_{key}_{index}")
        elif display.rows:
            table(display.rows, download=f"csv_{key}_{index}", name=run.question)


def _doubts(run: Run) -> None:
    for remote in (notice for notice in run.of_type(Notice) if notice.topic == "remote"):
        st.warning(escape(translate(remote.text)), icon=":material/cloud_upload:")
    if run.from_model_knowledge:
        notice = t("From the model's own knowledge: no document or tool supports this answer.")
        st.warning(notice, icon=":material/psychology:")
    if run.unverified and run.stop != "not_found":
        notice = t("**Unverified**, found in neither the question, a tool's result nor a cited passage:")
        st.warning(f"{notice} {escape(' · '.join(run.unverified))}", icon=":material/help:")
