"""Fields generated from a tool's JSON schema. The gate checks the values; this only reads them."""

import json
from collections.abc import Mapping
from typing import Any

import streamlit as st

from aiguillage.language.numerals import json_number, parse_number, parse_number_list
from aiguillage.language.text import as_json
from aiguillage.tools.tool import alternatives, type_name
from aiguillage.ui.language import number_style, t
from aiguillage.ui.safe_text import escape


def argument_fields(schema: Mapping[str, Any], key: str, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """One field an argument. One left empty gives None."""
    given = given or {}
    properties = {name: {"type": "object"} for name in given} | schema.get("properties", {})
    values = {}
    for name, spec in properties.items():
        label = escape(name) + (" *" if name in schema.get("required", ()) else "")
        values[name] = _field(label, spec, given.get(name, spec.get("default")), f"{key}_{name}")
    return values


def _field(label: str, spec: dict[str, Any], start: Any, key: str) -> Any:
    forms = alternatives(spec) or [{}]
    shared: dict[str, Any] = {"key": key, "help": escape(spec.get("description", "")) or None}
    choices = [True, False] if forms[0].get("type") == "boolean" else forms[0].get("enum")
    if choices and len(forms) == 1:
        names = {True: t("yes"), False: t("no")} if forms[0].get("type") == "boolean" else {}
        index = choices.index(start) if start in choices else None
        unset = t("not set")
        shared["key"] += f"~{unset}"  # a browser names a choice by its label, which follows the language
        return st.selectbox(label, choices, index, lambda one: names.get(one, str(one)), placeholder=unset, **shared)
    shown = "" if start is None else start if isinstance(start, str) else as_json(start)
    field: Any = st.text_area if "\n" in shown or len(shown) > 100 else st.text_input
    typed = field(label, shown, placeholder=type_name(spec), **shared)
    return start if typed == shown else read_value(typed, forms)


def read_value(typed: str, forms: list[dict[str, Any]]) -> Any:
    """Numbers and lists may be typed as people write them: 1 250,50, or 12 ; 15 ; 14."""
    if not typed.strip():
        return None
    kinds = {form.get("type") for form in forms}
    if kinds == {"string"}:
        return typed
    if kinds & {"number", "integer"} and (number := parse_number(typed, number_style())) is not None:
        return json_number(number)
    try:
        return json.loads(typed)
    except ValueError:
        if "array" not in kinds:
            return typed
    if numbers := parse_number_list(typed, number_style()):
        return [float(number) for number in numbers]
    return typed if "string" in kinds else [item.strip() for item in typed.split(",")]
