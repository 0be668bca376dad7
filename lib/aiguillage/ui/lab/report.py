"""An experiment's report."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from aiguillage.lab.cases import theme_cases
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.exports import accuracy_against_cost, results_as_csv
from aiguillage.lab.publish import publish
from aiguillage.lab.report import Report, Result, Saving, Tally, build_report
from aiguillage.language.text import shorten
from aiguillage.runs import phoenix
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import counted, duration, energy, figure, language, t, translate
from aiguillage.ui.navigation import trace_link
from aiguillage.ui.run_view import track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import chart, download_button, file_name, reported, row, table, text_table

_MOST_LISTED = 50


def show_report(bench: Bench, experiment: Experiment, title: str) -> None:
    label = t("Score again with today's cases (no model call)")
    report = build_report(experiment, theme_cases(bench.theme) if st.toggle(label, key="score_again") else ())
    if report.unasked:
        notice = counted(
            report.unasked,
            "{n} case is not judged, since the model's server failed. Resume to ask it again.",
            "{n} cases are not judged, since the model's server failed. Resume to ask them again.",
        )
        st.caption(notice)
    if not report.results:
        return
    tally_table(report.totals)
    if drafted := report.model_labelled:
        st.caption(counted(drafted, "{n} case is model-labelled.", "{n} cases are model-labelled."))
    drawing, savings = st.columns([3, 2], border=True)
    with drawing:
        st.markdown(f"**{t('Accuracy against cost')}**")
        chart(accuracy_against_cost(report, language()).update_layout(height=320), "accuracy")
    with savings:
        _savings(report.savings)
    by_category, changed, wrong = st.tabs(
        [
            t("By category"),
            f"{t('Changed since last time')} ({len(report.changes)})",
            f"{t('Misses')} ({sum(not result.correct for result in report.results)})",
        ]
    )
    with by_category:
        tally_table(report.categories)
    with changed:
        _changes(report)
    with wrong:
        _wrong_answers(report)
    _exports(bench, report, title)


def tally_table(tallies: Sequence[Tally]) -> None:
    text_table([_tally_row(tally) for tally in tallies])


def _tally_row(tally: Tally) -> dict[str, Any]:
    return {
        t("Variant"): tally.variant,
        **({t("Category"): tally.category} if tally.category else {}),
        t("Correct"): f"{tally.correct} / {tally.n}",
        t("95 % interval"): f"{figure(100 * tally.low)}–{figure(100 * tally.high)} %",
        t("Abstained"): tally.abstained,
        t("Wrong"): tally.wrong,
        t("Wrong direct"): tally.wrong_direct,
        t("Errors"): tally.errors,
        t("Calls"): tally.model_calls,
        t("Tokens"): figure(tally.tokens),
        t("Model seconds"): figure(tally.model_seconds, 1),
        t("Energy"): energy(tally.joules, tally.energy_source),
    }


def _savings(savings: Sequence[Saving]) -> None:
    st.markdown(f"**{t('Against the baseline')}**")
    if not savings:
        advice = t("A saving is shown only against a baseline that was really run. Add a second strategy to see one.")
        st.caption(advice)
    for saving in savings:
        versus = t("against {baseline}, on {n} cases", baseline=saving.baseline, n=saving.n)
        st.markdown(
            f"**{escape(saving.variant)}** {escape(versus)}\n"
            f"- {t('Correct answers:')} {saving.more_correct:+}\n"
            f"- {t('Model calls saved:')} {figure(saving.model_calls)}\n"
            f"- {t('Model time saved:')} {duration(saving.model_seconds)}\n"
            f"- {t('Energy saved:')} {energy(saving.joules, saving.energy_source)}"
        )


def _changes(report: Report) -> None:
    if not report.changes:
        st.caption(t("No case changed its verdict or its track."))
    for change in report.changes:
        with st.container(border=True, gap="xsmall"):
            _heading(change.after)
            _result(change.before, t("Trace before"))
            _result(change.after, t("Trace now"))


def _wrong_answers(report: Report) -> None:
    wrong = [result for result in report.results if not result.correct]
    for result in wrong[:_MOST_LISTED]:
        with st.container(border=True, gap="xsmall"):
            _heading(result)
            _result(result, t("Trace"))
            st.caption(escape("; ".join(map(translate, result.faults.values()))))
    if len(wrong) > _MOST_LISTED:
        st.caption(t("The CSV file has the others."))


def _heading(result: Result) -> None:
    st.markdown(f"**{escape(shorten(result.case.question, 300))}** :gray[:small[{escape(result.variant)}]]")


def _result(result: Result, link_label: str) -> None:
    verdict = {
        "right": f":green-badge[{t('correct')}]",
        "abstained": f":orange-badge[{t('abstained')}]",
        "wrong": f":red-badge[{t('wrong')}]",
    }[result.verdict]
    with row(wrap=False):
        answer = escape(shorten(result.outcome.response.text, 240))
        st.markdown(f"{verdict} {track_badge(result.outcome.track)} {answer}", width="stretch")
        trace_link(result.outcome.run_id, link_label)


def _exports(bench: Bench, report: Report, title: str) -> None:
    with row():
        sheet = lambda: results_as_csv(report).encode("utf-8-sig")  # noqa: E731
        download_button("CSV", sheet, file_name(f"{report.theme} {title}", "csv"), key="export")
        is_up = phoenix.status(bench.store).state == "up"
        if st.button(t("Publish to Phoenix"), "publish", disabled=not is_up):
            with reported():
                st.link_button(t("Open it in Phoenix"), publish(report, bench.theme.home))
    with st.expander(t("What was run"), type="compact"):
        st.text(f"{t('Models')}: {', '.join(report.models) or '—'} · commit {report.provenance.commit or '—'}")
        table([{t("File"): name, t("Hash"): mark} for name, mark in report.provenance.files.items()])
