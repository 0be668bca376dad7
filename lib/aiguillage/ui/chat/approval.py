"""A call that waits for the user: approve it, edit its arguments, or refuse it with a reason."""

import streamlit as st

from aiguillage.language.text import as_json, shorten
from aiguillage.runs.events import ApprovalRequested
from aiguillage.runs.run import Run
from aiguillage.tools.edits import edits_in
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.schema_form import argument_fields
from aiguillage.ui.widgets import reported, row


def show_edits(run: Run) -> None:
    for edit in edits_in(run.events).values():
        changes = ", ".join(f"{name} = {shorten(as_json(edit.ran.get(name)), 200)}" for name in edit.changed)
        said = t("You edited the call to {tool}: {changes}", tool=escape(edit.tool), changes=escape(changes))
        st.markdown(f":small[:orange[:material/edit:] {said}]")


def ask_for_approval(bench: Bench, run: Run, call: ApprovalRequested) -> None:
    tool = next((tool for tool in bench.engine.toolbox.all() if tool.name == call.tool), None)
    # Enter must not approve: it may be pressed at the end of a reason for refusing.
    with st.form(f"approval_{call.call_id}", enter_to_submit=False):
        st.markdown(f":orange[:material/front_hand:] **{escape(call.tool)}**")
        if tool:
            leaves = t(" This call leaves the machine.") if tool.leaves_machine else ""
            st.caption(escape(tool.description) + leaves)
        arguments = argument_fields(tool.parameters if tool else {}, f"argument_{call.call_id}", call.arguments)
        label = t("If you refuse, tell the assistant why")
        reason = st.text_input(label, key=f"reason_{run.id}")
        with row():
            approve = st.form_submit_button(t("Approve"), type="primary", key=f"approve_{run.id}")
            refuse = st.form_submit_button(t("Refuse"), key=f"refuse_{run.id}")
        if approve or refuse:
            with reported():
                bench.engine.resume(run.id, approve, arguments, "" if approve else reason, wait=False)
                st.rerun()
