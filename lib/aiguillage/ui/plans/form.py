"""The form view of a plan. Each field edits the draft's YAML, so the two views never differ."""

from functools import partial
from typing import Any

import streamlit as st

from aiguillage.engine import ChatEngine
from aiguillage.errors import PlanError
from aiguillage.theme.strict_yaml import parse_yaml
from aiguillage.ui.editor import Draft
from aiguillage.ui.language import t, track_names
from aiguillage.ui.plans.fields import Fields, language_names
from aiguillage.ui.plans.picks import Picks
from aiguillage.ui.plans.slot_grid import slot_grid
from aiguillage.ui.plans.steps import condition, step_list
from aiguillage.ui.widgets import row


def plan_form(engine: ChatEngine, name: str, draft: Draft) -> int:
    """Gives the number of faults that it shows."""
    data = parse_yaml(draft.text, draft.file, PlanError) or {}
    if not isinstance(data, dict):
        raise PlanError(t("The form needs well-formed YAML. Fix it in the YAML view."))
    fields, picks = Fields(draft, data, engine.plans.faults(name, data)), Picks(engine, data)
    is_react, elsewhere = fields.get("kind") == "react", st.container()
    _identity(fields)
    with _section(t("Which questions it takes")):
        if not is_react or fields.get("patterns") or fields.get("slots"):
            slot_grid(fields, picks)
            syntax = t("One a line, covering the whole question. `[optional]`, `(this|that)`, `{slot}`.")
            fields.lines(t("Patterns"), "patterns", by_language=True, help=syntax)
        fields.lines(t("Examples, one a line"), "examples")
        fields.lines(t("Keywords, one a line"), "keywords")
    if not is_react or fields.get("steps"):
        with _section(t("Steps")):
            step_list(fields, picks, [other for other in engine.plans.parsed if other != name])
    if is_react:
        with _section(t("How it steers the agent")):
            _steering(fields, picks)
    if not is_react or fields.get("answer"):
        with _section(t("Answer")):
            _answer(fields, picks.before())
    with _section(t("Tests and options")):
        _options(fields)
    with elsewhere:
        if fields.faults:
            st.caption(t("To mend in the YAML view:"))
        fields.show_faults()
    return fields.shown


def _section(title: str) -> Any:
    return st.expander(title, expanded=True).container(gap="xsmall")


def _identity(fields: Fields) -> None:
    fields.text(t("Description"), "description")
    names = track_names()
    kind = fields.get("kind") if fields.get("kind") in list(names) else None
    with row(gap="large", vertical_alignment="bottom"):
        tracks: dict[str, Any] = {"options": list(names), "format_func": names.get, "required": True}
        fields.bound(st.segmented_control, t("Track"), ["kind"], kind, **tracks)
        fields.switch(t("Switched on"), "enabled", usually=True)
    fields.show_faults("kind")


def _steering(fields: Fields, picks: Picks) -> None:
    chosen = list(dict.fromkeys(map(str, fields.get("tools")))) if isinstance(fields.get("tools"), list) else []
    tools = list(dict.fromkeys([*(tool.name for tool in picks.engine.toolbox.all()), *chosen]))
    hint = t("None") if fields.get("tools") == [] else t("All")
    fields.bound(st.multiselect, t("Tools on offer"), ["tools"], chosen, options=tools, placeholder=hint, wrap=True)
    fields.show_faults("tools")
    fields.text(t("Added instructions"), "prompt", picks=picks.before(), long=True)
    fields.text(t("Opening thought"), "thought", picks=picks.before())
    fields.switch(t("Search the documents first"), "retrieve_first")


def _answer(fields: Fields, references: list[str]) -> None:
    answer = fields.get("answer")
    if isinstance(answer, list):
        for index in range(len(answer)):
            with st.container(border=True, gap="xsmall"):
                _wording(fields, ("answer", index), references, is_last=index == len(answer) - 1)
    else:
        # The plan's checks see one answer as a list of one.
        fields.faults = [(("answer", *at[2:]) if at[:2] == ("answer", 0) else at, why) for at, why in fields.faults]
        _wording(fields, ("answer",), references, is_last=True)
    fields.show_faults("answer")

    def add(data: Any) -> None:
        if not isinstance(data["answer"], list):
            data["answer"] = [data["answer"]]
        data["answer"].insert(max(len(data["answer"]) - 1, 0), {"when": references[0]})

    if answer:
        label, change = t("Add an answer with a condition"), partial(fields.change, add)
        st.button(label, fields.key("add_answer"), on_click=change, icon=":material/add:", size="small")


def _wording(fields: Fields, at: tuple[str | int, ...], references: list[str], *, is_last: bool) -> None:
    wording = fields.get(*at)
    if wording is not None and not isinstance(wording, dict):
        fields.text(t("In both languages"), *at, picks=references, long=True)
        return
    if not is_last or {"when", "unless"} & (wording or {}).keys():
        condition(fields, at, references)
    elif len(at) > 1:
        st.caption(t("otherwise"))
    for code, name in language_names().items():
        fields.text(name, *at, code, picks=references, long=True)
    fields.show_faults(*at)
    if not is_last:
        remove = partial(fields.put, at, None)
        st.button(
            t("Remove this answer"),
            fields.key("remove", *at, len(fields.get("answer"))),
            on_click=remove,
            type="tertiary",
        )


def _options(fields: Fields) -> None:
    fields.lines(t("Must match"), "tests", "match")
    fields.lines(t("Must reject"), "tests", "reject")
    with row(gap="xsmall", wrap=False):
        formats = {"": t("A sentence"), "table": t("With a table"), "chart": t("With a chart")}
        fields.choice(t("Form of the answer"), formats, "answer_format")
        fallbacks = {"": t("Stop, and say why"), "react": t("Ask the agent"), "rag": t("Search the documents")}
        fields.choice(t("If a step fails"), fallbacks, "on_error")
    fields.switch(t("Offer it to the agent as a tool"), "as_tool")
    for key in ("answer_format", "on_error"):
        fields.show_faults(key)
