"""Traces: find a run, see what it did and cost, compare or replay it; figures over all runs."""

import streamlit as st

from aiguillage.ui.frame import open_page
from aiguillage.ui.language import t
from aiguillage.ui.traces.detail import show_trace
from aiguillage.ui.traces.listing import run_list
from aiguillage.ui.traces.overview import show_overview
from aiguillage.ui.widgets import sections

purpose = t("What happened for each question, and what it cost.")
with open_page("traces", purpose) as bench:
    if run_id := st.query_params.get("run"):
        show_trace(bench, run_id)
    elif sections({"runs": t("Runs"), "overview": t("Overview")}) == "runs":
        run_list(bench)
    else:
        show_overview(bench)
