"""Giving the draft to colleagues, once its cases are compared, and going back."""

import streamlit as st

from aiguillage.lab.cases import theme_cases
from aiguillage.lab.release import Release, prepare_release
from aiguillage.lab.report import Result
from aiguillage.theme import Theme
from aiguillage.theme.publications import Publications, changed_files
from aiguillage.ui.bench import Bench
from aiguillage.ui.editor import show_diff
from aiguillage.ui.jobs import Job, forget_job, is_running, job_result, start_job
from aiguillage.ui.language import moment, t, track_names
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, paged, reported, row, text_table

_JOB = "publishing"


def publishing(bench: Bench) -> None:
    publications = Publications(bench.theme)
    st.caption(
        t(
            "`aiguillage serve` gives colleagues the published prompts, plans and settings. These pages work on your "
            "draft. Documents, tables and tools.py are the same for both."
        )
    )
    with st.container(border=True), reported():
        _draft(bench.theme, publications.published())
    _versions(publications)


def _draft(theme: Theme, published: Theme | None) -> None:
    files = changed_files(published, theme) if published else []
    if published and not files:
        st.markdown(f":green[:material/check:] {t('The draft is the same as what is published.')}")
        return
    st.markdown(f"**{t('Not published yet') if published else t('Nothing is published yet')}**")
    for name in files:
        with st.expander(escape(name), type="compact"):
            show_diff((published and published.read(name)) or "", theme.read(name) or "", t("published"), t("draft"))
    release = None
    with reported():
        release = job_result(theme, _JOB, _describe, stoppable=True)
    if release and (release.published != published or changed_files(release.candidate, theme)):
        release = None  # its figures are those of another draft
    if release:
        _cases(release)
    _buttons(theme, release)


def _buttons(theme: Theme, release: Release | None) -> None:
    def work(job: Job) -> Release:
        prepared = prepare_release(theme, run_theme_code=theme.trusted)
        return prepared.with_cases(lambda *done: job.report(done), job.stopping.is_set, run_theme_code=theme.trusted)

    is_due = release is None and bool(theme_cases(theme))
    with row(vertical_alignment="bottom"):
        note = st.text_input(t("What changes (optional)"), key=f"release_note~{theme.key}")
        if is_due and st.button(
            t("Compare the cases"), "compare_cases", type="primary", disabled=is_running(theme, _JOB)
        ):
            start_job(theme, _JOB, work)
        label = t("Publish without the cases") if is_due else t("Publish")
        if st.button(label, "publish", type="secondary" if is_due else "primary"):
            added = (release or prepare_release(theme, run_theme_code=theme.trusted)).publish(note or "")
            forget_job(theme, _JOB)
            announce(t("Version {number} is served from the next question.", number=added.number))


def _describe(progress: tuple[int, int]) -> tuple[float, str]:
    done, total = progress
    return done / total, f"{done} / {total}"


def _cases(release: Release) -> None:
    right = t("Right cases: {right} of {count}", right=release.right_after, count=len(release.cases))
    before = t("{right} in the published version", right=release.right_before) if release.published else ""
    has_broken = any(case.verdict == "broken" for case in release.cases)
    (st.warning if has_broken else st.info)(" · ".join(filter(None, [right, before])))
    verdicts = {"broken": t("Now wrong"), "fixed": t("Now right"), "rerouted": t("Another track")}
    rows = [
        {
            t("Change"): verdicts[case.verdict],
            t("Question"): case.after.case.question,
            t("Published"): _said(case.before),
            t("Draft"): _said(case.after),
        }
        for case in release.changes
    ]
    text_table(rows)


def _said(result: Result | None) -> str:
    return f"{track_names()[result.outcome.track]} · {result.outcome.response.text}" if result else ""


def _versions(publications: Publications) -> None:
    current = publications.current()
    for one in paged(publications.all()[::-1], 10, "versions"):
        with row():
            name = t("Version {number}", number=one.number)
            served = f":green-badge[{t('served')}]" if one == current else ""
            facts = " · ".join(filter(None, [moment(one.at), escape(one.note)]))
            st.markdown(f"**{name}** {served} :gray[:small[{facts}]]", width="stretch")
            warning = t("Give colleagues version {number}? Your draft stays as it is.", number=one.number)
            key = f"serve_{one.number}"
            if one != current and confirmed(t("Serve this one"), warning, key=key, icon=":material/history:"):
                publications.roll_back(one.number)
                announce(t("Version {number} is served from the next question.", number=one.number))
