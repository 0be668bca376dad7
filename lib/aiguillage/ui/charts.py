"""Plotly figures. Plotly reads a little HTML in its labels, so every label from outside is escaped."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from html import escape
from typing import Any, NamedTuple

from aiguillage.language.text import shorten
from aiguillage.runs.events import Chart, ModelCalled, Routed, ToolFinished
from aiguillage.runs.overview import Period
from aiguillage.runs.run import Run
from aiguillage.ui.language import duration, t, track_names

_TEAL, _BLUE, _VIOLET, _RED, _GREY = "#14b8a6", "#3b82f6", "#8b5cf6", "#ef4444", "#94a3b8"
_TRACK_COLOURS = {"direct": "#22c55e", "tool": _BLUE, "react": _VIOLET}
_NOTICEABLE_SECONDS = 0.5


class _Bar(NamedTuple):
    name: str
    colour: str
    end: float
    seconds: float


def series(chart: Chart) -> Any:
    x = [_label(point) if isinstance(point, str) else point for point in chart.x]
    if chart.bars:
        axes = {"xaxis": {"type": "category"}, "yaxis": {"title": _label(chart.title)}}
        return _figure(300).add_bar(x=x, y=chart.y, marker_color=_TEAL).update_layout(axes)
    figure = _figure(300).add_scatter(x=x, y=chart.y, name=_label(chart.title) or t("Values"), line_color=_TEAL)
    figure.update_traces(mode="lines+markers" if len(x) < 200 else "lines")
    if chart.trend:
        dashes = {"color": _GREY, "dash": "dash"}
        figure.add_scatter(x=x, y=chart.trend, name=t("Trend"), mode="lines", line=dashes)
    if flagged := [index for index in chart.flagged if index < min(len(x), len(chart.y))]:
        figure.add_scatter(
            x=[x[index] for index in flagged],
            y=[chart.y[index] for index in flagged],
            name=t("Flagged"),
            mode="markers",
            marker={"color": _RED, "size": 13},
        )
    return figure


def waterfall(run: Run) -> Any:
    bars = list(_bars(run))
    colours = [bar.colour for bar in bars]
    figure = _figure(80 + 32 * len(bars)).add_bar(
        orientation="h",
        y=[_label(bar.name) for bar in bars],
        base=[max(0.0, bar.end - bar.seconds - run.started) for bar in bars],
        x=[bar.seconds for bar in bars],
        text=[duration(bar.seconds) for bar in bars],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="y+text",
        # The outline keeps a millisecond visible beside a minute.
        marker={"color": colours, "line": {"color": colours, "width": 2}},
    )
    axis = {"ticksuffix": " s", "rangemode": "tozero", "showgrid": True}
    return figure.update_layout(xaxis=axis, yaxis={"autorange": "reversed"}, margin={"r": 60})


def scores(by_plan: Mapping[str, float]) -> Any:
    ranked = sorted(by_plan, key=by_plan.__getitem__)
    values = [by_plan[name] for name in ranked]
    return _figure(60 + 28 * len(ranked)).add_bar(
        orientation="h", y=list(map(_label, ranked)), x=values, marker_color=_TEAL, texttemplate="%{x:.2f}"
    )


def track_shares(counts: Mapping[str, int]) -> Any:
    used = [track for track, count in counts.items() if count]
    return _figure(280).add_pie(
        labels=[track_names()[track] for track in used],
        values=[counts[track] for track in used],
        marker_colors=[_TRACK_COLOURS[track] for track in used],
        hole=0.6,
        sort=False,
    )


def over_time(periods: Sequence[Period], measure: str, period_seconds: int, *, stacked: bool) -> Any:
    figure = _figure(280)
    for track, colour in _TRACK_COLOURS.items():
        own = [period for period in periods if period.track == track]
        x, y = [datetime.fromtimestamp(period.start) for period in own], [getattr(period, measure) for period in own]
        shared = {"x": x, "y": y, "name": track_names()[track], "marker_color": colour}
        if stacked:
            figure.add_bar(**shared, width=period_seconds * 800)
        else:
            figure.add_scatter(**shared, mode="lines+markers", marker_size=9)
    starts = [period.start for period in periods] or [0]
    span = [datetime.fromtimestamp(at) for at in (min(starts) - period_seconds, max(starts) + period_seconds)]
    return figure.update_layout(
        barmode="stack", xaxis={"range": span}, yaxis={"ticksuffix": " s", "rangemode": "tozero"}
    )


def _bars(run: Run) -> Iterator[_Bar]:
    timed = (event for event in run.events if isinstance(event, Routed | ModelCalled | ToolFinished))
    for number, event in enumerate(timed, 1):
        if isinstance(event, ModelCalled) and event.waited >= _NOTICEABLE_SECONDS:
            waiting = t("waiting for the model")
            yield _Bar(f"{number}. {waiting}", _GREY, event.at - event.seconds, event.waited)
        name, colour = _span(event)
        yield _Bar(f"{number}. {name}", colour, event.at, event.seconds)


def _span(event: Routed | ModelCalled | ToolFinished) -> tuple[str, str]:
    if isinstance(event, Routed):
        return t("router"), _GREY
    if isinstance(event, ModelCalled):
        return f"{t('model')} · {event.purpose}", _VIOLET
    return event.tool, _RED if event.error else _TEAL


def _label(text: str) -> str:
    return escape(shorten(text, 60), quote=False)


def _figure(height: int) -> Any:
    import plotly.graph_objects as go

    margin = {"l": 0, "r": 10, "t": 10, "b": 0}
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    return go.Figure(layout={"height": height, "margin": margin, "legend": legend, "separators": t(".,")})
