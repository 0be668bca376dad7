"""Drafting cases, and reviewing the drafts."""

import streamlit as st

from aiguillage.lab.cases import Case, review_cases, theme_cases
from aiguillage.lab.drafting import draft_cases
from aiguillage.language.text import as_json
from aiguillage.ui.bench import Bench
from aiguillage.ui.jobs import Job, is_running, job_result, start_job
from aiguillage.ui.language import counted, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import paged, reported, row

_JOB = "drafting"


def drafts(bench: Bench) -> None:
    theme, engine = bench.theme, bench.engine
    with row(vertical_alignment="bottom"):
        number = st.number_input(t("How many"), 1, 200, 12, key="drafts_wanted", width=160)

        def work(job: Job) -> list[Case]:
            return draft_cases(
                engine, number, report=lambda n: job.report((n, number)), should_stop=job.stopping.is_set
            )

        if st.button(t("Draft cases"), "draft_cases", icon=":material/edit_note:", disabled=is_running(theme, _JOB)):
            start_job(theme, _JOB, work)
        st.caption(t("From the documents and the tables, with some that have no answer."), width="stretch")
    with reported():
        drafted = job_result(theme, _JOB, lambda done: (done[0] / done[1], f"{done[0]} / {done[1]}"), stoppable=True)
        if drafted is not None:
            st.caption(counted(len(drafted), "{n} case drafted.", "{n} cases drafted."))
        for case in paged([case for case in theme_cases(theme) if case.model_labelled], 5, "drafts"):
            _draft(bench, case)


def _draft(bench: Bench, case: Case) -> None:
    with row(border=True):
        expected = f":violet-badge[{t('Model-labelled')}] :gray[:small[{escape(as_json(case.expectations))}]]"
        st.markdown(f"**{escape(case.question)}**  \n{expected}", width="stretch")
        keep, drop = (
            st.button(t("Keep"), f"keep_{case.name}"),
            st.button(t("Delete"), f"drop_{case.name}", type="tertiary"),
        )
        if keep or drop:
            review_cases(bench.theme, keep=[case.name] * keep, drop=[case.name] * drop)
            st.rerun()
