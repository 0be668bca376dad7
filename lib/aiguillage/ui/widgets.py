"""Small building blocks of every page."""

import hashlib
import logging
import mimetypes
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from typing import Any, NoReturn, TypeVar

import streamlit as st
from streamlit.runtime import Runtime

from aiguillage.errors import AiguillageError
from aiguillage.language.text import as_json, fold, shorten
from aiguillage.system.spreadsheets import as_csv
from aiguillage.ui.language import t, translate
from aiguillage.ui.safe_text import escape

Item = TypeVar("Item")
_MOST_IN_A_LIST = 40
_VIEW = "view"
_held_downloads = cycle(range(8))


@contextmanager
def reported() -> Iterator[None]:
    """Show an error, and go on with the page."""
    try:
        yield
    except AiguillageError as error:
        st.error(escape(translate(error)), icon=":material/error:")
    except Exception as bug:
        logging.getLogger("aiguillage").exception("A part of the page failed")
        with st.expander(t("Aiguillage hit a bug in this part of the page. Your drafts are kept."), icon="⚠️"):
            st.exception(bug)


def announce(message: str) -> NoReturn:
    """Draw the page again after a change, and confirm it."""
    st.session_state["announcement"] = message
    st.rerun()


def bound(widget: Any, label: str, value: Any, change: Callable[[Any], object], *, key: str, **options: Any) -> Any:
    """A widget that mirrors a value kept elsewhere (a file, the store, the URL) and hands each edit to `change`.

    `key` must name the thing that the value belongs to; the theme is implied.
    """
    # A browser keeps sending the last value of a hidden widget, whatever it is told, and that would pass for an edit.
    # It names a choice by its label, so a label that changes would pass for one too.
    # In both cases, the widget is replaced by a new one.
    labels = list(map(options.get("format_func", str), options.get("options", ())))
    editions, showing = st.session_state.setdefault("editions", {}), (st.session_state.get("theme_on_show"), labels)
    edition, drawn_for, drawn = editions.get(key, (0, showing, value))
    edition += drawn_for != showing or st.session_state.get(f"{key}~{edition}", drawn) != value
    editions[key], key = (edition, showing, value), f"{key}~{edition}"

    def on_change() -> None:
        # Streamlit also calls this for an untouched widget that it has dropped and the browser still shows.
        nonlocal value
        if st.session_state[key] != value:
            value = st.session_state[key]
            with reported():
                change(value)

    return widget(label, key=key, on_change=on_change, **options, **_starting_at(widget, value, options))


def choose(widget: Any, label: str, names: Mapping[Any, str], start: Any, *, key: str, **options: Any) -> Any:
    """A selector that remembers what was chosen rather than its label, which a save or the language may change."""
    chosen, owner = st.session_state.setdefault("chosen", {}), (st.session_state.get("theme_on_show"), key)
    value = chosen.get(owner, start)
    value = [one for one in value if one in names] if isinstance(value, list) else value if value in names else start
    keep = partial(chosen.__setitem__, owner)
    bound(widget, label, value, keep, key=key, options=list(names), format_func=names.get, **options)
    return value


def as_typed(key: str) -> Any:
    """What a bound widget holds. In a burst of edits, Streamlit may skip the callback that would hand it over."""
    edition, *_ = st.session_state.get("editions", {}).get(key, (0,))
    return st.session_state.get(f"{key}~{edition}")


def _starting_at(widget: Any, value: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    if widget.__name__ in ("selectbox", "radio"):
        return {"index": None if value is None else list(options["options"]).index(value)}
    return {"default" if widget.__name__ in ("segmented_control", "feedback", "multiselect") else "value": value}


def set_param(name: str, value: str | None) -> None:
    """The URL holds what is on show, so that a link or a reload gives the same page."""
    if not value:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def named_in_url(widget: Any, label: str, name: str, names: Mapping[str, str], **options: Any) -> str:
    """A selector kept in the URL. If that names something else, the page says so and goes no further."""
    given = st.query_params.get(name) or next(iter(names))
    if name != _VIEW:  # another may be first after a save
        set_param(name, given)
    chosen = given if given in names else None
    bound(
        widget, label, chosen, partial(set_param, name), key=name, options=list(names), format_func=names.get, **options
    )
    if chosen is None:
        notice = t("The link names “{name}”, which is not here. Choose from the list.", name=escape(shorten(given, 80)))
        st.warning(notice, icon=":material/link_off:")
        st.stop()
    return given


def sections(labels: Mapping[str, str]) -> str:
    """Like tabs, but only the open one is computed, and a link can name it."""
    return named_in_url(st.segmented_control, t("Section"), _VIEW, labels, required=True, label_visibility="collapsed")


def pick(name: str, label: str, captions: Mapping[str, str]) -> str:
    """The list on the left of a page. Captions are Markdown."""
    if len(captions) > _MOST_IN_A_LIST:
        return named_in_url(st.selectbox, label, name, {one: one for one in captions})
    names, notes = {one: escape(one) for one in captions}, list(captions.values())
    return named_in_url(st.radio, label, name, names, captions=notes, label_visibility="collapsed")


def row(**options: Any) -> Any:
    return st.container(horizontal=True, **{"vertical_alignment": "center", **options})


def empty_state(icon: str, title: str, advice: str) -> None:
    with st.container(border=True, horizontal_alignment="center", gap="xsmall"):
        st.space("small")
        st.markdown(f"#### :gray[:material/{icon}:] {title}", text_alignment="center", anchors=False)
        st.caption(advice, text_alignment="center")
        st.space("small")


def confirmed(label: str, warning: str, *, key: str, icon: str = ":material/delete:", **options: Any) -> bool:
    """A button that asks before it acts. `warning` names the object: the answer holds for those words, and once."""
    answered = st.session_state.setdefault("confirmations", {})
    asked = f"{st.session_state.get('theme_on_show')} {warning} {answered.get(key, 0)}"
    once = f"{key}~{hashlib.sha256(asked.encode()).hexdigest()[:8]}"
    with (
        st.container(key=f"asking_{once}", width="content"),
        st.popover(label, icon=icon, key=f"ask_{once}", **options),
    ):
        st.markdown(warning)
        if not st.button(label, key=once, type="primary"):
            return False
    answered[key] = answered.get(key, 0) + 1
    return True


def paged(items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=f"page_{key}_{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def download_button(label: str, content: Callable[[], str | bytes], name: str, *, key: str, **options: Any) -> None:
    """`content` is called at the click."""
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"

    def held() -> bytes:
        data = made.encode() if isinstance(made := content(), str) else made
        # Streamlit drops such a file after two redraws, and an answer under way makes several a second: hence a 404.
        # It names files by their content, so holding the same one keeps it.
        Runtime.instance().media_file_mgr.add(data, kind, f"download {next(_held_downloads)}", name, True)
        return data

    options.setdefault("icon", ":material/download:")
    st.download_button(label, held, name, kind, key=key, on_click="ignore", **options)


def file_name(words: str, ending: str) -> str:
    stem = "-".join(re.findall(r"\w+", fold(words)))[:80].strip("-")
    return f"{stem or 'export'}.{ending}"


def code(text: str, language: str | None = None) -> None:
    st.code(text, language=language, wrap_lines=True, height=400 if len(text) > 2500 else "content")


def table(rows: Sequence[Mapping[str, Any]], *, download: str = "", name: str = "table", **options: Any) -> None:
    """`download` is a key for the CSV button. The grid's own export is off: it would let formulas through."""
    cells = [{column: as_json(v) if isinstance(v, dict | list) else v for column, v in line.items()} for line in rows]
    st.dataframe(cells, hide_index=True, placeholder="", **options)
    if download:
        sheet = lambda: as_csv(cells).encode("utf-8-sig")  # noqa: E731
        download_button("CSV", sheet, file_name(name, "csv"), key=download, type="tertiary")


def text_table(rows: Sequence[Mapping[str, object]]) -> None:
    """For words, which a grid would cut off: its cells wrap."""
    if rows:
        cells = [{escape(column): escape(cell) for column, cell in line.items()} for line in rows]
        st.table(cells, border="horizontal", hide_index=True)


def chart(figure: Any, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
