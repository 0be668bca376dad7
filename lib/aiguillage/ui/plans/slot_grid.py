"""A plan's slots as a grid, one row each."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from aiguillage.plans.model import SlotType
from aiguillage.ui.language import t
from aiguillage.ui.plans import outline
from aiguillage.ui.plans.arguments import as_text
from aiguillage.ui.plans.fields import Fields, lines_of
from aiguillage.ui.plans.picks import Picks
from aiguillage.ui.schema_form import read_value

_WIDTHS = (7, 8, 9, 6, 5, 2)
_JSON_TYPES = {"number": "number", "numbers": "array", "boolean": "boolean", "mapping": "object"}
_HIDDEN: dict[str, Any] = {"label_visibility": "collapsed"}


def slot_grid(fields: Fields, picks: Picks) -> None:
    slots = fields.get("slots") if isinstance(fields.get("slots"), dict) else {}
    st.markdown(f":small[{t('Slots: the values read from the question')}]")
    if slots:
        headings = (t("Name"), t("Type"), t("Description"), t("Default"), t("Optional"), "")
        for column, heading in zip(st.columns(_WIDTHS, gap="xsmall"), headings, strict=True):
            column.caption(heading)
    for index, (name, slot) in enumerate(slots.items()):
        _row(fields, picks, index, name, slot if isinstance(slot, dict) else {"type": slot})
    fields.show_faults("slots")
    add = partial(fields.put, ("slots", fields.fresh_name("value")), "number")
    st.button(t("Add a slot"), fields.key("add_slot"), on_click=add, icon=":material/add:", size="small")


def _row(fields: Fields, picks: Picks, index: int, name: str, slot: dict[str, Any]) -> None:
    def write(**values: Any) -> None:
        def change(data: Any) -> None:
            if not isinstance(data["slots"][name], dict):
                data["slots"][name] = {"type": kind}
            for key, value in values.items():
                outline.put(data, ("slots", name, key), value)

        fields.change(change)

    def cell(widget: Any, label: str, key: str, shown: Any, change: Any, **options: Any) -> None:
        fields.bound(widget, label, ("slots", name, key), shown, change, **options)

    def rename(data: Any, new: str) -> None:
        data["slots"].insert(index, new, data["slots"].pop(name))

    def retype(new: str) -> None:
        write(type=new, **({} if new == "choice" else {"from": None, "values": None}))

    kind, names = str(slot.get("type") or "text"), _type_names()
    forms = [{"type": _JSON_TYPES.get(kind, "string")}]
    columns = st.columns(_WIDTHS, gap="xsmall", vertical_alignment="center")
    with columns[0]:
        fields.name(t("Name of the slot"), ("slots", name, "name"), str(name), rename, **_HIDDEN)
    with columns[1]:
        types = list(dict.fromkeys([*get_args(SlotType), kind]))
        cell(
            st.selectbox,
            t("Type"),
            "type",
            kind,
            retype,
            options=types,
            format_func=lambda one: names.get(one, one),
            **_HIDDEN,
        )
    with columns[2]:
        said = as_text(slot.get("description"))
        label = t("What the slot holds")
        cell(st.text_input, label, "description", said, lambda typed: write(description=typed), **_HIDDEN)
    with columns[3]:
        default = as_text(slot.get("default"))
        cell(
            st.text_input,
            t("Default"),
            "default",
            default,
            lambda typed: write(default=read_value(typed, forms)),
            **_HIDDEN,
        )
    with columns[4]:
        optional = bool(slot.get("optional"))
        cell(st.checkbox, t("Optional"), "optional", optional, lambda on: write(optional=on or None), **_HIDDEN)
    with columns[5]:
        remove = partial(fields.put, ("slots", name), None)
        st.button("✕", fields.key("remove_slot", name), t("Remove this slot"), on_click=remove, type="tertiary")
    fields.show_refusal("slots", name, "name")
    if kind in _JSON_TYPES and isinstance(slot.get("default"), str):
        fields.complain(t("This default is not of the slot's type: {kind}.", kind=names.get(kind, kind)))
    if kind == "choice":
        source, listing = st.columns(2, gap="xsmall")
        with source:
            sources = [f"{table}.{column}" for table, columns in picks.columns.items() for column in columns]
            origins = {"": t("A list of words")} | {one: one for one in sources}
            take = lambda one: write(**{"from": one, "values": None})  # noqa: E731
            fields.choice(t("Its values come from"), origins, "slots", name, "from", change=take)
        if not slot.get("from"):
            with listing:
                label, advice = t("Words, one a line"), t("`word = value` makes a word stand for another value.")
                words, listed = _as_lines(slot.get("values")), lambda typed: write(values=_read_words(typed))
                cell(st.text_area, label, "values", words, listed, height="content", help=advice)
    fields.show_faults("slots", name)


def _type_names() -> dict[str, str]:
    """A type that is not here shows under its own name."""
    return {
        "number": t("Number"),
        "numbers": t("Numbers"),
        "choice": t("Choice"),
        "date": t("Date"),
        "period": t("Period"),
        "text": t("Text"),
        "boolean": t("Yes or no"),
        "mapping": t("Pairs"),
    }


def _as_lines(values: Any) -> str:
    if isinstance(values, dict):
        return "\n".join(f"{word} = {as_text(value)}" for word, value in values.items())
    return "\n".join(map(str, values)) if isinstance(values, list) else as_text(values)


def _read_words(typed: str) -> Any:
    if "=" not in typed:
        return lines_of(typed)
    pairs = ([part.strip() for part in line.partition("=")] for line in lines_of(typed))
    return {word: read_value(value, [{"type": "number"}]) if value else word for word, _, value in pairs}
