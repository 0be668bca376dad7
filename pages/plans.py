"""Plans: edit one as a form or as YAML, see its steps, try it, and check it against the others."""

from functools import partial

import streamlit as st

from aiguillage.errors import PlanError
from aiguillage.learning.patterns import with_patterns
from aiguillage.plans.library import PlanLibrary
from aiguillage.theme.yaml_editing import as_yaml
from aiguillage.ui import editor
from aiguillage.ui.bench import Bench
from aiguillage.ui.frame import open_page
from aiguillage.ui.language import counted, t, translate
from aiguillage.ui.plans import outline
from aiguillage.ui.plans.diagram import flowchart
from aiguillage.ui.plans.form import plan_form
from aiguillage.ui.plans.trials import show_conflicts, try_sentence
from aiguillage.ui.removed_files import removed_files
from aiguillage.ui.run_view import track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import (
    announce,
    code,
    confirmed,
    empty_state,
    named_in_url,
    reported,
    row,
    sections,
    set_param,
)


def plan_labels(bench: Bench) -> dict[str, str]:
    """Every plan, the theme's own before those that it inherits."""
    library = bench.engine.plans

    def rank(name: str) -> tuple[bool, bool, str]:
        path = bench.theme.find(library.file(name))
        own = path is not None and any(
            layer in path.parents for layer in (bench.theme.folder, bench.theme.writable_dir)
        )
        return not own, name not in library.plans, name

    def label(name: str) -> str:
        if name in library.problems:
            return f"{name} — {t('FAULTY')}"
        state = f" ({t('off')})" if name in library.inactive else ""
        return f"{name}{state} — {library.parsed[name].description}"

    return {name: label(name) for name in sorted({*library.parsed, *library.problems}, key=rank)}


def create(library: PlanLibrary, name: str, text: str, note: str) -> None:
    library.save(name, text, note=note, expected=None)
    set_param("plan", name)
    announce(t("The plan {name} is created.", name=name))


def new_plan(library: PlanLibrary) -> None:
    with st.popover(t("New"), icon=":material/add:"), st.form("new_plan", border=False), reported():
        name = st.text_input(t("Name"), placeholder="opening_hours", key="new_name").strip()
        example = st.text_input(t("A question that it should take"), key="new_example")
        if st.form_submit_button(t("Create"), type="primary", key="create"):
            text = as_yaml({"description": name, "kind": "react", "examples": [example] if example else []})
            create(library, name, text, "created")


def duplicate(library: PlanLibrary, name: str, draft: editor.Draft) -> None:
    label = t("Duplicate")
    with st.popover(label, icon=":material/content_copy:"), st.form("duplicate_plan", border=False), reported():
        copy = st.text_input(t("Name of the copy"), f"{name}_2", key=f"copy_of_{name}").strip()
        st.caption(t("It starts switched off, so the two do not compete."))
        if st.form_submit_button(label, type="primary", key="duplicate"):
            library.check(name, draft.text)
            create(
                library, copy, outline.changed(draft.text, lambda data: data.update(enabled=False)), f"copy of {name}"
            )


def delete(name: str, draft: editor.Draft) -> None:
    warning = t("Delete the plan **{name}**? It goes to the removed plans.", name=escape(name))
    if confirmed(t("Delete"), warning, key="delete_plan"):
        draft.discard()
        draft.theme.remove(draft.file)
        draft.reload()
        set_param("plan", None)
        announce(t("{name} is removed.", name=name))


def toolbar(bench: Bench, labels: dict[str, str]) -> tuple[str, editor.Draft]:
    library = bench.engine.plans
    with row(vertical_alignment="bottom"):
        name = named_in_url(st.selectbox, f"{t('Plan')} ({len(labels)})", "plan", labels)
        draft = editor.open_draft(bench.theme, library.file(name))
        new_plan(library)
        duplicate(library, name, draft)
        delete(name, draft)
    with st.container():
        if others := [other for other in library.problems if other != name]:
            st.warning(f"{t('Faulty plans:')} {escape(', '.join(others))}", icon=":material/warning:")
    return name, draft


def edit(bench: Bench, name: str, draft: editor.Draft) -> None:
    library, faults = bench.engine.plans, 0
    view = sections({"form": t("Form"), "yaml": "YAML", "history": t("History"), "removed": t("Removed plans")})
    with st.container(gap="xsmall", key="plan_form"), reported():
        if view == "form":
            faults = plan_form(bench.engine, name, draft)
        elif view == "yaml":
            editor.text_editor(draft, height=400)
            library.check(name, draft.text)
        elif view == "history":
            editor.history(draft, partial(library.save, name))
        else:
            removed_files(bench, ("plans/",))
    to_mend = counted(faults, "{n} thing to mend, in red above", "{n} things to mend, in red above") if faults else ""
    editor.save_bar(draft, partial(save, library, name), to_mend)


def save(library: PlanLibrary, name: str, text: str, *, note: str, expected: str | None) -> None:
    library.save(name, with_patterns(library, name, text), note=note, expected=expected)


def inspect(bench: Bench, name: str, draft: editor.Draft) -> None:
    library = bench.engine.plans
    try:
        plan = library.check(name, draft.text)
    except PlanError:
        empty_state("construction", t("Not ready to try"), t("Once the plan is sound, you can try it here."))
        return
    with st.container():
        if name in library.inactive and not draft.changed:
            st.info(escape(translate(library.inactive[name])), icon=":material/toggle_off:")
    text, conflicts = with_patterns(library, name, draft.text), st.container()
    with st.container(border=True), reported():
        try_sentence(bench, name, text, next(iter([*plan.tests.match, *plan.examples]), ""))
    with st.container(border=True):
        st.markdown(f"**{t('Steps')}** {track_badge(plan.kind)}")
        st.mermaid_chart(flowchart(plan), alt=plan.description)
    with conflicts, reported():  # last, since it is the slowest
        if text != draft.text:
            made = [pattern for patterns in library.check(name, text).patterns.values() for pattern in patterns]
            st.info(t("A direct plan answers only through a pattern. Save adds this, made from its question:"))
            code("\n".join(made))
        show_conflicts(bench, name, text)


purpose = t("Recipes that answer a kind of question with few model calls, or none.")
with open_page("plans", purpose) as bench:
    if labels := plan_labels(bench):
        name, draft = toolbar(bench, labels)
        editing, inspecting = st.columns([7, 4], gap="medium")
        with editing:
            edit(bench, name, draft)
        with inspecting, reported():
            inspect(bench, name, draft)
    else:
        advice = t("Every question goes to the agent.")
        empty_state("alt_route", t("No plans"), advice)
        new_plan(bench.engine.plans)
        removed_files(bench, ("plans/",))
