"""Turning a run into a plan, with the draft shown for review before anything is saved."""

import re

import streamlit as st

from aiguillage.language.text import fold
from aiguillage.learning.draft import draft_plan
from aiguillage.messages import msg
from aiguillage.runs.run import Run
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import model_calls, t
from aiguillage.ui.navigation import link
from aiguillage.ui.widgets import reported


def review_plan(bench: Bench, run: Run, suggested_name: str = "") -> None:
    if saved := st.session_state.get(f"learned_{run.id}"):
        st.success(t("The plan is saved. Ask again with other values."))
        link("plans", t("Open the plan"), {"plan": saved})
        return
    suggested_name = suggested_name or "_".join(re.findall(r"[a-z]{4,20}", fold(run.question))[:3]) or "learned"
    name = st.text_input(t("Name of the plan"), suggested_name, key=f"plan_name_{run.id}").strip()
    with reported():
        # Drafting replays the run, which may call the model: once is enough.
        drafts = st.session_state.setdefault("plan_drafts", {})
        if run.id not in drafts:
            with st.spinner(t("Drafting and replaying the plan…")):
                drafts[run.id] = draft_plan(run, name, bench.engine.router)
        now, then = model_calls(run.cost.model_calls), model_calls(drafts[run.id].model_calls)
        st.caption(t("This run took {now}; the plan takes {then}.", now=now, then=then))
        label = t("Review the draft")
        text = st.text_area(label, drafts[run.id].text, height=320, key=f"code_learn_{run.id}") or ""
        if st.button(t("Save the plan"), type="primary", key=f"save_plan_{run.id}"):
            bench.engine.plans.save(name, text, note=msg("learned from run {run}", run=run.id), expected=None)
            st.session_state[f"learned_{run.id}"] = name
            st.rerun()
