"""Small building blocks of every page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from aiguillage.errors import AiguillageError
from aiguillage.language.text import as_json
from aiguillage.system.spreadsheets import as_csv
from aiguillage.ui.language import reword, t
from aiguillage.ui.safe_text import escape

_MOST_IN_A_LIST = 40


@contextmanager
def reported() -> Iterator[None]:
    """Show an error meant for a person, and go on with the page."""
    try:
        yield
    except AiguillageError as error:
        st.error(escape(reword(error)), icon=":material/error:")


def announce(message: str) -> NoReturn:
    """Draw the page again after a change, and confirm it."""
    st.session_state["announcement"] = message
    st.rerun()


def bound(widget: Any, label: str, value: Any, change: Callable[[Any], object], *, key: str, **options: Any) -> Any:
    """A widget that mirrors a value kept elsewhere (a file, the store, the URL) and hands each edit to `change`."""
    # On another page the key keeps its value, but the browser draws a new widget, at its default until told.
    page, drawn_on = st.session_state.get("page_on_show"), st.session_state.setdefault("drawn_on", {})
    if key not in st.session_state or st.session_state[key] != value or drawn_on.get(key) != page:
        st.session_state[key], drawn_on[key] = value, page

    def on_change() -> None:
        # Streamlit also calls this for an untouched widget that it has dropped and the browser still shows.
        nonlocal value
        if st.session_state[key] != value:
            value = st.session_state[key]
            with reported():
                change(value)

    return widget(label, key=key, on_change=on_change, **options)


def set_param(name: str, value: str | None) -> None:
    """The URL holds what is on show, so that a link or a reload gives the same page."""
    if not value:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def param(name: str, choices: Sequence[str]) -> str:
    """The URL's choice, or else the first."""
    return st.query_params[name] if st.query_params.get(name) in choices else choices[0]


def sections(labels: Mapping[str, str], name: str = "view") -> str:
    """Like tabs, but only the open one is computed, and a link can name it."""
    return bound(
        st.segmented_control,
        t("Section"),
        param(name, list(labels)),
        partial(set_param, name),
        key=name,
        options=list(labels),
        format_func=labels.get,
        required=True,
        label_visibility="collapsed",
    )


def pick(name: str, label: str, captions: Mapping[str, str]) -> str:
    """The list on the left of a page. Captions are Markdown."""
    choose = partial(bound, label=label, value=param(name, list(captions)), change=partial(set_param, name), key=name)
    if len(captions) > _MOST_IN_A_LIST:
        return choose(st.selectbox, options=list(captions))
    notes = list(captions.values())
    return choose(st.radio, options=list(captions), captions=notes, format_func=escape, label_visibility="collapsed")


def row(**options: Any) -> Any:
    return st.container(horizontal=True, **{"vertical_alignment": "center", **options})


def empty_state(icon: str, title: str, advice: str) -> None:
    with st.container(border=True, horizontal_alignment="center", gap="xsmall"):
        st.space("small")
        st.markdown(f"#### :gray[:material/{icon}:] {title}", text_alignment="center", anchors=False)
        st.caption(advice, text_alignment="center")
        st.space("small")


def confirmed(label: str, warning: str, *, key: str, icon: str = ":material/delete:") -> bool:
    """A button that asks before it acts."""
    with st.popover(label, icon=icon, key=f"ask_{key}"):
        st.markdown(warning)
        return st.button(label, key=key, type="primary")


def code(text: str, language: str | None = None) -> None:
    st.code(text, language=language, wrap_lines=True, height=400 if len(text) > 2500 else "content")


def table(rows: Sequence[Mapping[str, Any]], *, download: str = "", **options: Any) -> None:
    """`download` is a key for the CSV button. The grid's own export is off: it would let formulas through."""
    cells = [{name: as_json(v) if isinstance(v, dict | list) else v for name, v in line.items()} for line in rows]
    st.dataframe(cells, hide_index=True, placeholder="", **options)
    if download:
        st.download_button(
            "CSV",
            lambda: as_csv(cells).encode("utf-8-sig"),
            "table.csv",
            "text/csv",
            key=download,
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )


def chart(figure: Any, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
