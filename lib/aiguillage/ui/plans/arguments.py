"""A step's arguments: one field for each that its tool's schema has, which takes a value or a reference."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from aiguillage.errors import PlanError
from aiguillage.language.numerals import is_number
from aiguillage.language.text import as_json
from aiguillage.messages import msg
from aiguillage.plans.references import split_template
from aiguillage.tools.arguments import fits
from aiguillage.tools.tool import alternatives
from aiguillage.ui.language import number_style, t
from aiguillage.ui.plans.fields import Fields
from aiguillage.ui.plans.outline import Place
from aiguillage.ui.safe_text import escape
from aiguillage.ui.schema_form import read_value
from aiguillage.ui.widgets import row

_REFERENCE = re.compile(r"\{[^\W\d][^{}]*\}")


def argument_fields(fields: Fields, at: Place, schema: dict[str, Any], picks: Sequence[str], *, exact: bool) -> None:
    """With `exact`, the schema is all that the tool accepts."""
    given = fields.get(*at) if isinstance(fields.get(*at), dict) else {}
    described = schema.get("properties", {})
    for name, spec in (described | {name: {} for name in given if name not in described}).items():
        required = name in schema.get("required", ())
        _argument(fields, (*at, name), escape(name) + " *" * required, spec, picks, exact=exact)
        missing = [fault for fault in fields.faults if tuple(fault[0]) == at and f"needs '{name}'" in fault[1]]
        fields.faults = [((*at, name), fault[1]) if fault in missing else fault for fault in fields.faults]
        fields.show_faults(*at, name)
    if schema.get("additionalProperties"):
        _another_key(fields, at, [], picks)


def _argument(
    fields: Fields, at: Place, label: str, spec: dict[str, Any], picks: Sequence[str], *, exact: bool
) -> None:
    forms, value = alternatives(spec) or [{}], fields.get(*at)
    kinds = {form.get("type") for form in forms}
    advice = escape(spec.get("description", "")) or None
    choices = (
        {True: t("yes"), False: t("no")}
        if kinds == {"boolean"}
        else {one: str(one) for one in forms[0].get("enum", ())}
    )
    default = spec.get("default")
    named = choices[default] if isinstance(default, bool) and default in choices else as_text(default)
    usual = t("by default, {value}", value=named) if named else ""
    if isinstance(value, dict) or (kinds == {"object"} and value is None):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f":small[{label}]", help=advice)
            described = forms[0].get("properties", {})
            for key in value or ():
                _argument(fields, (*at, key), escape(key), described.get(key, {}), picks, exact=exact)
            _another_key(fields, at, [key for key in described if key not in (value or ())], picks)
    elif choices and len(forms) == 1:
        names = {"": usual or t("not set")} | choices | {pick: pick for pick in picks}
        fields.choice(label, names, *at, help=advice, accept_new_options=not exact)
    else:
        with row(gap="xsmall", vertical_alignment="bottom", wrap=False):
            change = lambda typed: fields.put(at, read_argument(typed, forms))  # noqa: E731
            widget, height = (st.text_area, {"height": "content"}) if "\n" in as_text(value) else (st.text_input, {})
            fields.bound(
                widget, label, at, as_text(value), change, help=advice, placeholder=usual or _kind(kinds), **height
            )
            fields.picker(at, picks, extends=kinds == {"string"})
    if exact and value is not None and not isinstance(value, dict | list) and not _could_fit(value, spec):
        cure = t("To calculate it, add a calcul_tool step before this one.") if _REFERENCE.search(str(value)) else ""
        refusal = t(
            "The tool cannot take '{value}' here. It wants: {kind}.", value=value, kind=_kind(kinds) + _bounds(forms[0])
        )
        fields.complain(msg("{refusal} {cure}", refusal=refusal, cure=cure))


def _another_key(fields: Fields, at: Place, known: list[str], picks: Sequence[str]) -> None:
    hint, key = t("Add a name…"), fields.key("another", *at) + str(fields.get(*at))
    options: dict[str, Any] = {"placeholder": hint, "label_visibility": "collapsed", "accept_new_options": True}
    if (name := st.selectbox(hint, known, None, key=key, **options)) and fields.get(*at, name) is None:
        _argument(fields, (*at, name), escape(name), {"type": "string"}, picks, exact=False)


def as_text(value: Any) -> str:
    if is_number(value):
        return str(value).replace(".", ",") if number_style() == "fr" else str(value)
    is_plain = isinstance(value, list) and all(
        is_number(one) or (isinstance(one, str) and ";" not in one) for one in value
    )
    if is_plain and len(value) > 1:
        return " ; ".join(map(as_text, value))
    return "" if value is None else value if isinstance(value, str) else as_json(value)


def read_argument(typed: str, forms: list[dict[str, Any]]) -> Any:
    typed, kinds = typed.strip(), {form.get("type") for form in forms}
    if kinds != {"string"} and typed.startswith("["):
        with suppress(ValueError):
            return json.loads(typed)
    if kinds & {"array", None} and ";" in typed:
        items: list[dict[str, Any]] = next(
            (alternatives(form.get("items") or {}) for form in forms if form.get("type") == "array"), [{}]
        )
        return [read_argument(item, items) for item in typed.split(";") if item.strip()]
    return typed if _REFERENCE.search(typed) else read_value(typed, forms)


def _could_fit(value: Any, spec: dict[str, Any]) -> bool:
    try:
        pieces = split_template(value) if isinstance(value, str) else ()
    except PlanError:
        return True  # the plan's own check says why it is no reference
    if all(isinstance(piece, str) for piece in pieces):
        return fits(value, spec)
    takes_a_number = {form.get("type") for form in alternatives(spec)} <= {"number", "integer"}
    with_ones = "".join(piece if isinstance(piece, str) else "1" for piece in pieces)
    return not takes_a_number or fits(with_ones, {"type": "number"})


def _kind(kinds: set[Any]) -> str:
    names = {
        "string": t("text"),
        "number": t("a number"),
        "integer": t("a whole number"),
        "boolean": t("yes or no"),
        "array": t("a list, as in a ; b"),
    }
    return " / ".join(name for kind, name in names.items() if kind in kinds)


def _bounds(form: dict[str, Any]) -> str:
    limits = [f"{sign} {form[key]}" for key, sign in (("minimum", "≥"), ("maximum", "≤")) if key in form]
    said = ", ".join(map(str, form.get("enum", limits)))
    return f" ({said})" if said else ""
