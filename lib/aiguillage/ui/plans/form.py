"""The form view of a plan. Each field edits the draft's YAML, so the two views never differ."""

from dataclasses import dataclass
from functools import partial
from itertools import count
from textwrap import dedent
from typing import Any

import streamlit as st

from aiguillage.theme.yaml_editing import as_yaml
from aiguillage.ui.editor import Draft
from aiguillage.ui.language import t, track_names
from aiguillage.ui.plans import outline
from aiguillage.ui.plans.outline import Place
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import bound, row

_LANGUAGES = {"fr": "français", "en": "English"}


@dataclass(frozen=True)
class _Fields:
    draft: Draft
    data: Any

    def get(self, *place: str | int) -> Any:
        return outline.get(self.data, place)

    def put(self, place: Place, value: Any) -> None:
        self.draft.edit(outline.put(self.draft.text, place, value))

    def key(self, place: Place, prefix: str = "plan") -> str:
        return "_".join([prefix, *map(str, place)])

    def text(self, label: str, *place: str | int, widget: Any = None, **options: Any) -> None:
        shown = "" if self.get(*place) is None else str(self.get(*place))
        bound(widget or st.text_input, label, shown, partial(self.put, place), key=self.key(place), **options)

    def paragraph(self, label: str, *place: str | int) -> None:
        self.text(label, *place, widget=st.text_area, height="content")

    def choice(self, label: str, choices: list[str], *place: str | int) -> None:
        chosen = str(self.get(*place))
        options = list(dict.fromkeys([*choices, chosen]))
        bound(st.selectbox, label, chosen, partial(self.put, place), key=self.key(place), options=options)

    def lines(self, label: str, *place: str | int, by_language: bool = False, **options: Any) -> None:
        """One sentence a line: in one box, or in one for each language if the file groups them so."""
        value = self.get(*place)
        if isinstance(value, dict) or (by_language and value is None):
            for code, name in _LANGUAGES.items():
                self.lines(f"{label} · {name}", *place, code, **options)
            return

        def change(typed: str) -> None:
            self.put(place, [line.strip() for line in typed.splitlines() if line.strip()])

        shown = "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")
        bound(st.text_area, label, shown, change, key=self.key(place), height="content", **options)

    def yaml(self, label: str, *place: str | int, example: str = "") -> None:
        def change(typed: str) -> None:
            self.put(place, outline.read(typed))

        value = self.get(*place)
        shown = dedent(as_yaml(value)).strip() if isinstance(value, dict | list) else str(value or "")
        bound(st.text_area, label, shown, change, key=self.key(place, "code"), height="content", placeholder=example)


def plan_form(draft: Draft, tools: list[str], plans: list[str]) -> None:
    fields = _Fields(draft, outline.read(draft.text))
    if not isinstance(fields.data, dict):
        st.info(t("The form needs well-formed YAML. Fix it in the YAML view."))
        return
    _identity(fields)
    with st.expander(t("Which questions it takes"), expanded=True):
        _recognition(fields)
    if fields.get("kind") == "react":
        with st.expander(t("How it steers the agent"), expanded=True):
            fields.lines(t("Tools on offer, one a line"), "tools")
            fields.paragraph(t("Added instructions"), "prompt")
            fields.text(t("Opening thought"), "thought")
    if fields.get("kind") != "react" or fields.get("steps"):
        with st.expander(t("Steps"), expanded=True):
            _steps(fields, tools, plans)
    if fields.get("kind") != "react" or fields.get("answer"):
        with st.expander(t("Answer"), expanded=True):
            _answer(fields)
    with st.expander("Tests"):
        fields.lines(t("Must match"), "tests", "match")
        fields.lines(t("Must reject"), "tests", "reject")


def _identity(fields: _Fields) -> None:
    fields.text("Description", "description")
    names = track_names()
    kind = fields.get("kind") if fields.get("kind") in list(names) else None
    with row(gap="large", vertical_alignment="bottom"):
        tracks = {"options": list(names), "format_func": names.get, "required": True}
        bound(st.segmented_control, t("Track"), kind, partial(fields.put, ["kind"]), key="plan_kind", **tracks)
        on = fields.get("enabled") is not False
        label = t("Switched on")
        bound(st.toggle, label, on, lambda now: fields.put(["enabled"], None if now else False), key="plan_enabled")


def _recognition(fields: _Fields) -> None:
    syntax = t("One a line, covering the whole question. `[optional]`, `(this|that)`, `{slot}`.")
    if fields.get("kind") != "react" or fields.get("patterns") or fields.get("slots"):
        fields.lines(t("Patterns"), "patterns", by_language=True, help=syntax)
        label = t("Slots: the values read from the question")
        fields.yaml(label, "slots", example="amount: number")
    fields.lines(t("Examples, one a line"), "examples")
    fields.lines(t("Keywords, one a line"), "keywords")


def _steps(fields: _Fields, tools: list[str], plans: list[str]) -> None:
    steps = fields.get("steps") or []
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        fields.yaml(t("Steps"), "steps")
        return
    for index, step in enumerate(steps):
        with st.container(border=True, gap="xsmall"):
            _step(fields, index, step, {"tool": tools, "plan": plans})
    taken = [step.get("id") for step in steps]
    fresh = next(name for number in count(len(steps) + 1) if (name := f"step{number}") not in taken)
    kinds = {
        "tool": (t("Tool"), tools[0]),
        "prompt": (t("Model"), "{question}"),
        "plan": ("Plan", plans[0] if plans else "rag"),
    }
    with row():
        for kind, (label, start) in kinds.items():
            add = partial(fields.put, ["steps"], [*steps, {"id": fresh, kind: start}])
            st.button(label, f"add_step_{kind}", on_click=add, icon=":material/add:", size="small")


def _step(fields: _Fields, index: int, step: dict[str, Any], callees: dict[str, list[str]]) -> None:
    at = ("steps", index)
    with row(vertical_alignment="bottom", wrap=False):
        fields.text(t("Name"), *at, "id")
        for kind, label in (("tool", t("Tool")), ("plan", "Plan")):
            if kind in step:
                fields.choice(label, callees[kind], *at, kind)
        remove = partial(fields.put, at, None)
        st.button(t("Remove"), f"remove_step_{index}", on_click=remove, type="tertiary")
    if "tool" in step or "plan" in step:
        fields.yaml("Arguments", *at, "with", example='amount: "{amount}"')
    else:
        fields.paragraph("Prompt", *at, "prompt")
    if others := [str(key) for key in step if key not in ("id", "tool", "plan", "with", "prompt")]:
        st.caption(f"{t('Also, in the YAML view:')} {escape(', '.join(others))}")


def _answer(fields: _Fields) -> None:
    answer = fields.get("answer")
    places: list[Place] = [("answer", at) for at in range(len(answer))] if isinstance(answer, list) else [("answer",)]
    for place in places:
        wording = fields.get(*place)
        if wording is not None and not isinstance(wording, dict):
            fields.paragraph(t("In both languages"), *place)
            continue
        if len(places) > 1:
            condition = " ".join(
                f"{key} {test}" for key, test in (wording or {}).items() if key in ("when", "equals", "unless")
            )
            st.caption(escape(condition) or t("otherwise"))
        for code, name in _LANGUAGES.items():
            fields.paragraph(name.capitalize(), *place, code)
