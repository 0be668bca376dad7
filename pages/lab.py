"""Lab: compare strategies, models and prompts on cases; tune a prompt; find questions worth a plan; review; publish."""

from functools import partial

import streamlit as st

from aiguillage.lab.case_files import uploaded_cases
from aiguillage.lab.cases import CASES_FILE, parse_cases, save_cases, theme_cases
from aiguillage.language.text import as_json
from aiguillage.learning.suggestions import suggest_plans
from aiguillage.theme import Theme
from aiguillage.ui import editor
from aiguillage.ui.bench import Bench
from aiguillage.ui.frame import open_page
from aiguillage.ui.lab.compare import compare, no_cases_yet
from aiguillage.ui.lab.drafts import drafts
from aiguillage.ui.lab.publishing import publishing
from aiguillage.ui.lab.review import review
from aiguillage.ui.lab.taught import taught
from aiguillage.ui.lab.tuning import tune
from aiguillage.ui.language import counted, duration, model_calls, t
from aiguillage.ui.learn import review_plan
from aiguillage.ui.navigation import trace_link
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, empty_state, paged, reported, row, sections, text_table


def case_table(theme: Theme) -> None:
    rows = [
        {
            t("Category"): case.category,
            t("Question"): " → ".join([*case.before, case.question]),
            t("Expects"): as_json(case.expectations),
        }
        for case in theme_cases(theme)
    ]
    if rows:
        text_table(paged(rows, 20, "cases"))
    else:
        no_cases_yet()


def import_cases(theme: Theme) -> None:
    with st.form("import_cases", clear_on_submit=True), reported():
        label = t("Import cases: YAML, or a CSV or workbook with columns such as question, number, contains")
        file = st.file_uploader(label, key=f"case_file~{theme.key}")
        if st.form_submit_button(t("Import"), key="import") and file:
            imported = uploaded_cases(file.name, file.getvalue())
            known = save_cases(theme, imported)
            updated = counted(
                known, "{n} was there, and kept its other keys.", "{n} were there, and kept their other keys."
            )
            announce(
                f"{counted(len(imported), '{n} case imported.', '{n} cases imported.')} {updated if known else ''}"
            )


def save_case_file(theme: Theme, text: str, *, note: str, expected: str | None) -> None:
    parse_cases(text, CASES_FILE)
    theme.save(CASES_FILE, text, note=note, expected=expected)


def cases(bench: Bench) -> None:
    drafts(bench)
    with st.container(), reported():
        case_table(bench.theme)
    import_cases(bench.theme)
    with st.expander(t("Edit cases.yaml"), icon=":material/edit:"):
        draft = editor.open_draft(bench.theme, CASES_FILE)
        editor.text_editor(draft)
        editor.save_bar(draft, partial(save_case_file, bench.theme))
        editor.history(draft, partial(save_case_file, bench.theme))


def suggestions(bench: Bench) -> None:
    with st.spinner():
        found = suggest_plans(bench.engine.runs(), bench.engine.router)
    if not found:
        advice = t(
            "When the model answers the same kind of question twice with the same tools, it is offered here as a plan."
        )
        empty_state("lightbulb", t("Nothing to suggest yet"), advice)
    for one in found:
        with st.container(border=True):
            with row():
                spent = f"× {one.count} · {model_calls(one.model_calls)} · {duration(one.model_seconds)}"
                gain = duration(one.saved_seconds)
                saved = t("a plan would have saved about {gain}", gain=gain)
                st.markdown(f"**{escape(one.question)}**  \n:gray[:small[{spent} · {saved}]]", width="stretch")
                trace_link(one.run_id)
                if st.button(t("Draft a plan"), f"draft_{one.run_id}"):
                    st.session_state["drafting"] = one.run_id
            if st.session_state.get("drafting") == one.run_id:
                review_plan(bench, bench.store.get(one.run_id), one.name)


purpose = t("Measure the assistant on your cases, then make it cheaper.")
with open_page("lab", purpose) as bench:
    views = {
        "compare": t("Compare"),
        "cases": t("Cases"),
        "tuning": t("Tune a prompt"),
        "suggestions": t("Plan suggestions"),
        "review": t("Review"),
        "taught": t("Taught"),
        "publish": t("Publishing"),
    }
    panels = dict(zip(views, (compare, cases, tune, suggestions, review, taught, publishing), strict=True))
    panels[sections(views)](bench)
