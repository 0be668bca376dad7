"""The steps of the plan form."""

from functools import partial
from typing import Any

import streamlit as st

from aiguillage.errors import PlanError
from aiguillage.plans.slots import Slots
from aiguillage.ui.language import t
from aiguillage.ui.plans import outline
from aiguillage.ui.plans.arguments import argument_fields, as_text
from aiguillage.ui.plans.fields import Fields
from aiguillage.ui.plans.outline import Place
from aiguillage.ui.plans.picks import Picks
from aiguillage.ui.safe_text import escape
from aiguillage.ui.schema_form import read_value
from aiguillage.ui.widgets import row

_CONDITIONS = ("when", "equals", "unless", "for_each", "may_fail")
_ON_THE_FORM = ("id", "tool", "plan", "with", "prompt", "passages", *_CONDITIONS)


def step_list(fields: Fields, picks: Picks, plans: list[str]) -> None:
    steps = fields.get("steps") if isinstance(fields.get("steps"), list) else []
    for index, step in enumerate(steps):
        with st.container(border=True, gap="xsmall"):
            _step(fields, picks, index, step if isinstance(step, dict) else {}, plans)
    fields.show_faults("steps")

    def add(kind: str, start: str, data: Any) -> None:
        data["steps"] = data["steps"] if steps else []
        data["steps"].append({"id": fields.fresh_name("step"), kind: start})

    kinds = {
        "tool": (t("Call a tool"), next(iter(picks.tools))),
        "prompt": (t("Ask the model"), "{question}"),
        "plan": (t("Run a plan"), plans[0] if plans else "rag"),
    }
    with row():
        for kind, (label, start) in kinds.items():
            change = partial(fields.change, partial(add, kind, start))
            st.button(label, fields.key("add", kind), on_click=change, icon=":material/add:", size="small")


def condition(fields: Fields, at: Place, references: list[str]) -> None:
    names = {"": "—"} | {reference: reference for reference in references}
    with row(gap="xsmall", wrap=False):
        fields.choice(t("Only if"), names, *at, "when", accept_new_options=True)
        equal = lambda typed: fields.put((*at, "equals"), read_value(typed, [{"type": "number"}]))  # noqa: E731
        shown = as_text(fields.get(*at, "equals"))
        fields.bound(st.text_input, t("equals"), (*at, "equals"), shown, equal, placeholder=t("has a value"))
        fields.choice(t("Unless"), names, *at, "unless", accept_new_options=True)
    for key in ("when", "equals", "unless"):
        fields.show_faults(*at, key)


def _step(fields: Fields, picks: Picks, index: int, step: dict[str, Any], plans: list[str]) -> None:
    at, earlier = ("steps", index), picks.before(index)
    references = ["{item}", *earlier] if step.get("for_each") else earlier
    with row(gap="xsmall", vertical_alignment="bottom", wrap=False):
        store = lambda data, new: outline.put(data, (*at, "id"), new)  # noqa: E731
        fields.name(t("Name of the step"), (*at, "id"), as_text(step.get("id")), store)
        for kind, label, callees in (("tool", t("Tool"), list(picks.tools)), ("plan", t("Plan"), plans)):
            if kind in step:
                fields.choice(label, {name: name for name in callees}, *at, kind)
        move_up = partial(fields.change, lambda data: data["steps"].insert(index - 1, data["steps"].pop(index)))
        st.button("↑", fields.key("raise", index), t("Move up"), on_click=move_up, type="tertiary", disabled=not index)
        remove = partial(fields.put, at, None)
        st.button(
            "✕",
            fields.key("remove_step", index, str(step.get("id"))),
            t("Remove this step"),
            on_click=remove,
            type="tertiary",
        )
    fields.show_refusal(*at, "id")
    for key in ("id", "tool", "plan"):
        fields.show_faults(*at, key)
    if "tool" in step or "plan" in step:
        tool = picks.tools.get(str(step.get("tool")))
        if tool:
            st.caption(escape(tool.description))
        schema = tool.parameters if tool else _slots_as_schema(picks, str(step.get("plan")))
        argument_fields(fields, (*at, "with"), schema, references, exact=tool is not None and tool.origin != "tables")
    else:
        fields.text(t("Prompt"), *at, "prompt", picks=references, long=True)
        found = {"": "—"} | {one: one for one in earlier if one.endswith(".passages}")}
        if len(found) > 1 or "passages" in step:
            fields.choice(t("Answer from these passages"), found, *at, "passages")
    with st.expander(t("Condition and repetition"), any(key in step for key in _CONDITIONS), type="compact"):
        condition(fields, at, earlier)
        lists = {"": "—"} | {one: one for one in earlier}
        fields.choice(t("Repeat for each `{item}` of"), lists, *at, "for_each", accept_new_options=True)
        if "for_each" in step or "may_fail" in step:
            fields.switch(t("Leave out the items that fail"), *at, "may_fail")
    fields.show_faults(*at)
    if others := [str(key) for key in step if key not in _ON_THE_FORM]:
        st.caption(f"{t('Also, in the YAML view:')} {escape(', '.join(others))}")


def _slots_as_schema(picks: Picks, name: str) -> dict[str, Any]:
    """For a plan that is faulty, or a tool whose server is down: any argument."""
    try:
        slots = Slots(picks.engine.plans.get(name), picks.engine.plans)
    except PlanError:
        return {"additionalProperties": True}
    asked = {} if slots.plan.kind == "direct" else {"question": {"type": "string"}}
    properties = {slot: slots.schema(slot) for slot in slots.plan.slots}
    return {"properties": properties | asked, "required": [] if asked else slots.missing({})}
