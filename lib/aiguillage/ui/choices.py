"""The choices that a run offers, as buttons, and the figures behind a calculated answer."""

import streamlit as st

from aiguillage.runs.run import Run
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import reported


def offer_choices(bench: Bench, run: Run) -> None:
    st.text(run.lead_in)
    with st.container(key=f"row_choices_{run.id}", gap="xsmall"), reported():
        for index, choice in enumerate(run.choices):
            label = f"**{index + 1}\\. {escape(choice.summary)}**  \n:gray[:small[{escape(choice.label)}]]"
            if st.button(label, f"choice_{run.id}_{index}", width="stretch"):
                bench.engine.resume(run.id, choice=index)
                st.rerun()


def show_inputs(run: Run) -> None:
    lines = [f"**{escape(given.figure)}** · {escape(given.origin(t('from the question')))}" for given in run.inputs]
    if lines:
        st.caption("  \n".join(lines))
