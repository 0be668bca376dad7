"""A report as a Plotly chart and as CSV."""

from html import escape
from typing import Any

from aiguillage.lab.report import Report
from aiguillage.system.catalogues import SOURCE_LANGUAGE, catalogue
from aiguillage.system.spreadsheets import as_csv


def accuracy_against_cost(report: Report, language: str = SOURCE_LANGUAGE) -> Any:
    """A Plotly figure with one point a variant; the best corner is top left."""
    import plotly.graph_objects as go

    figure = go.Figure()
    for total in report.totals:
        figure.add_scatter(
            x=[total.model_seconds / total.n],
            y=[total.accuracy],
            error_y={"array": [total.high - total.accuracy], "arrayminus": [total.accuracy - total.low]},
            name=escape(total.variant),
            mode="markers",
            marker={"size": 14},
            hovertemplate=f"{total.correct}/{total.n}, %{{x:.2f}} s",
        )
    t = catalogue(language).text
    return figure.update_layout(
        xaxis={"title": t("Model seconds a question"), "rangemode": "tozero"},
        yaxis={"title": t("Correct, with its 95 % interval"), "range": [0, 1.05], "tickformat": ".0%"},
        showlegend=True,
        margin={"t": 20},
    )


def results_as_csv(report: Report) -> str:
    """One row a result."""
    rows = [
        {
            "variant": result.variant,
            "id": result.name,
            "category": result.case.category,
            "question": result.case.question,
            "answer": result.outcome.response.text,
            "correct": result.correct,
            "faults": "; ".join(result.faults.values()),
            "track": result.outcome.track,
            "stop": result.outcome.response.stop,
            **result.outcome.cost.model_dump(),
            "run_id": result.outcome.run_id,
            "verdict": result.verdict,
        }
        for result in report.results
    ]
    return as_csv(rows)
