"""A report as a Plotly chart and as CSV."""

from html import escape
from typing import Any

from aiguillage.lab.report import Report
from aiguillage.language.text import Language
from aiguillage.system.spreadsheets import as_csv

_AXES = {
    "en": ("Model seconds a question", "Correct, with its 95 % interval"),
    "fr": ("Secondes de modèle par question", "Réponses justes, avec l'intervalle à 95 %"),
}


def accuracy_against_cost(report: Report, language: Language = "en") -> Any:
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
    cost, accuracy = _AXES[language]
    return figure.update_layout(
        xaxis={"title": cost, "rangemode": "tozero"},
        yaxis={"title": accuracy, "range": [0, 1.05], "tickformat": ".0%"},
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
        }
        for result in report.results
    ]
    return as_csv(rows)
