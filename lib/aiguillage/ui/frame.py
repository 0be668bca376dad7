"""What surrounds every page. A deep link skips app.py, so each page opens with `open_page`, which is idempotent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import streamlit as st

from aiguillage.engine import ChatEngine
from aiguillage.errors import AiguillageError, ThemeError
from aiguillage.lab import readiness
from aiguillage.runs import phoenix
from aiguillage.runs.search import search_runs
from aiguillage.runs.store import RunStore
from aiguillage.settings import OPENING_THEME, home_dir
from aiguillage.system.catalogues import languages
from aiguillage.theme import Theme, list_themes, load_theme
from aiguillage.theme.catalog import GENERAL
from aiguillage.ui.bench import Bench, installed_models
from aiguillage.ui.language import language, t, translate
from aiguillage.ui.navigation import link, pages, recall, remember, switch_theme
from aiguillage.ui.safe_text import escape
from aiguillage.ui.theme_panels import ask_for_trust, awaits_trust, edit_settings, new_theme, theme_badge
from aiguillage.ui.widgets import bound, reported, row

_HERE = Path(__file__).parent
_LOGO = str(_HERE / "logo.svg")


@contextmanager
def open_page(name: str, purpose: str = "") -> Iterator[Bench]:
    """Draws the sidebar and, if the page states its `purpose`, a heading. An error ends the page politely."""
    title = pages()[name].title
    st.set_page_config(f"{title} · Aiguillage", _LOGO, layout="wide")
    st.html(_HERE / "style.css")
    if message := st.session_state.pop("announcement", None):
        st.toast(escape(message), icon=":material/check_circle:")
    with reported():
        theme = _chosen_theme()
        st.session_state["theme_on_show"] = theme.key
        bench = _sidebar(theme)
        # One container whatever it holds, so that the page below keeps its place from one run to the next.
        with st.container(gap="xsmall"):
            if purpose:
                with row():
                    st.title(title, anchor=False, width="content")
                    st.markdown(theme_badge(theme), width="content")
                st.caption(purpose)
            _start(bench)
        yield bench


def _chosen_theme() -> Theme:
    if name := recall("theme") or os.environ.get(OPENING_THEME):
        try:
            theme = load_theme(name)
        except ThemeError as error:
            st.warning(escape(translate(error)), icon=":material/link_off:")
        else:
            remember("theme", name)
            return theme
    latest = search_runs(RunStore(home_dir()), size=1).runs
    name = latest[0].theme if latest and latest[0].theme in list_themes() else GENERAL
    remember("theme", name)
    return load_theme(name)


def _sidebar(theme: Theme) -> Bench:
    with st.sidebar:
        with row(gap="xsmall", wrap=False):
            st.image(_LOGO, width=26)
            st.markdown("**Aiguillage**", width="stretch")
            _language_switch()
        with st.container(gap="xsmall"):
            for page in pages():
                link(page, width="stretch")
        chosen = recall("theme")
        themes = list(dict.fromkeys([*list_themes(), chosen]))
        with row(gap="xsmall", vertical_alignment="bottom", wrap=False):
            bound(st.selectbox, t("Theme"), chosen, switch_theme, key="theme", options=themes)
            new_theme(chosen)
        return Bench(theme, _model_picker())


def _language_switch() -> None:
    remember("lang", recall("lang"))
    bound(
        st.segmented_control,
        t("Language"),
        language(),
        partial(remember, "lang"),
        key="lang",
        options=languages(),
        format_func=str.upper,
        required=True,
        label_visibility="collapsed",
        size="small",
    )


def _model_picker() -> str | None:
    # Only a model that is installed: a link must not be able to start a download.
    names = {"": t("The theme's default")} | {name: name for name in installed_models()}
    chosen = recall("model") if recall("model") in names else ""
    if recall("model") and not chosen:
        st.warning(t("The model {name} is not installed.", name=escape(recall("model"))), icon=":material/link_off:")
    remember("model", chosen)
    label, change = t("Model"), partial(remember, "model")
    return bound(st.selectbox, label, chosen, change, key="model", options=list(names), format_func=names.get) or None


def _start(bench: Bench) -> None:
    try:
        _ = bench.theme.config
    except ThemeError:
        st.subheader(t("This theme's settings need a repair"), anchor=False)
        edit_settings(bench.theme)
        st.stop()
    phoenix.start(bench.store)
    # A head read before the user's choice may lack tools, and would only hold up the first question.
    readiness.prepare(bench.engine, head=not awaits_trust(bench.theme))
    with st.sidebar:
        settled = readiness.model_state(bench.engine).state == "ready"
        st.fragment(_status, run_every=30 if settled else 2)(bench.engine, settled)
    ask_for_trust(bench.theme)


def _status(engine: ChatEngine, was_ready: bool) -> None:
    try:
        model = readiness.model_state(engine)
    except AiguillageError:
        return  # theme.yaml has just been broken; the next full run says so
    if (model.state == "ready") != was_ready:
        st.rerun()
    with st.container(gap="xxsmall"):
        if model.state == "ready":
            st.caption(f":green[:material/check_circle:] {t('Model ready')}", help=escape(translate(model.text)))
            if model.faster:
                offer = t("The built-in engine reads about three times as fast. To move to it, run:")
                st.caption(f":material/bolt: {offer} `{model.faster}`")
        else:
            waiting = t("Preparing the model")
            state = waiting if model.state == "preparing" else t("No model")
            meanwhile = t("Direct answers still work.")
            st.caption(f":orange[:material/pending: **{state}.**] {meanwhile} {escape(translate(model.text))}")
            if model.fraction is not None:
                st.progress(min(max(model.fraction, 0.0), 1.0))
        _phoenix_status(phoenix.status(engine.store))


def _phoenix_status(status: phoenix.Status) -> None:
    if status.state == "up":
        st.caption(f":green[:material/check_circle:] [{t('Open Phoenix')}](<{status.url}>)")
    elif status.state == "starting":
        st.caption(f":material/pending: {t('Phoenix is starting')}")
    elif status.state == "down":
        notice = t("Phoenix is down. Runs are kept and sent later.")
        st.caption(f":orange[:material/cloud_off:] {notice}", help=escape(translate(status.detail)) or None)
