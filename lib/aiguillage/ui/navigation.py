"""The pages, links between them, and the choices that follow the user from one to the next."""

from contextlib import suppress
from typing import Any, NamedTuple

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from aiguillage.ui.language import t
from aiguillage.ui.widgets import set_param

_CARRIED = ("theme", "model", "lang")


class Page(NamedTuple):
    title: str
    icon: str


def pages() -> dict[str, Page]:
    return {
        "chat": Page(t("Chat"), ":material/forum:"),
        "documents": Page(t("Documents"), ":material/description:"),
        "tools": Page(t("Tools"), ":material/handyman:"),
        "prompts": Page(t("Prompts"), ":material/edit_note:"),
        "plans": Page(t("Plans"), ":material/alt_route:"),
        "traces": Page(t("Traces"), ":material/timeline:"),
        "lab": Page(t("Lab"), ":material/science:"),
    }


def recall(name: str) -> str | None:
    return st.query_params.get(name) or st.session_state.get(f"remembered_{name}")


def remember(name: str, value: str | None) -> None:
    st.session_state[f"remembered_{name}"] = value
    set_param(name, value)


def switch_theme(name: str) -> None:
    """What the URL named in the last theme means nothing in the next."""
    for stale in set(st.query_params) - {*_CARRIED, "view"}:
        set_param(stale, None)
    remember("theme", name)


def link(page: str, label: str = "", params: dict[str, str] | None = None, **options: Any) -> None:
    carried = {name: value for name in _CARRIED if (value := recall(name))}
    title, icon = pages()[page]
    # A page's file run on its own has no other page to link to.
    with suppress(StreamlitPageNotFoundError):
        file = "app.py" if page == "chat" else f"pages/{page}.py"
        st.page_link(file, label=label or title, icon=icon, query_params=carried | (params or {}), **options)


def trace_link(run_id: str, label: str = "") -> None:
    link("traces", label or t("Trace"), {"run": run_id})
