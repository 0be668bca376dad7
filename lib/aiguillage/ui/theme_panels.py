"""Panels about a theme as a whole: trusting its code, its settings, creating one."""

from functools import partial

import streamlit as st

from aiguillage.theme import Theme, create_theme, load_theme
from aiguillage.theme.config import ThemeConfig
from aiguillage.theme.folder import CONFIG_FILE
from aiguillage.theme.strict_yaml import load_strict
from aiguillage.tools.services import needs_trust
from aiguillage.tools.web import switch_web_search
from aiguillage.ui import editor
from aiguillage.ui.language import t
from aiguillage.ui.navigation import switch_theme
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, bound, code, confirmed, reported, row


def awaits_trust(theme: Theme, *, again: bool = False) -> bool:
    config = theme.config
    runs_code = theme.find("tools.py") or config.mcp or any(map(needs_trust, config.services.values()))
    return bool(runs_code) and not theme.trusted and (theme.key in _declined()) == again


def _declined() -> set[str]:
    return st.session_state.setdefault("declined_themes", set())


def ask_for_trust(theme: Theme, *, again: bool = False) -> None:
    """Until the user agrees, the engines leave the theme's code out. `again` asks even after a "not now"."""
    if not awaits_trust(theme, again=again):
        return
    with st.container(border=True):
        question = t(
            "**Run this theme's code?** It was not created here. Its tools and commands would run on this machine "
            "with your rights. Until you agree, the theme works without them."
        )
        st.warning(question, icon=":material/shield:")
        with st.expander(t("Read what would run"), type="compact"):
            for file, language in (("tools.py", "python"), (CONFIG_FILE, "yaml")):
                if text := theme.read(file):
                    st.caption(escape(theme.find(file)))
                    code(text, language)
        with row():
            if st.button(t("Trust this theme"), type="primary", key="trust"):
                theme.trust()
                announce(t("Its tools are now available."))
            if not again:
                st.button(t("Not now"), on_click=_declined().add, args=(theme.key,), key="distrust")


def web_search_switch(theme: Theme) -> None:
    bound(
        st.toggle,
        t("Web search (leaves this machine)"),
        theme.config.web_search.enabled,
        partial(switch_web_search, theme),
        key="web_search",
        help=t("Sends words from your questions to a search engine, Wikipedia or arXiv."),
    )


def edit_settings(theme: Theme) -> None:
    draft, save = editor.open_draft(theme, CONFIG_FILE), partial(theme.save, CONFIG_FILE)
    editor.text_editor(draft)
    with st.container():
        editor.show_verdict(lambda: load_strict(ThemeConfig, draft.text, CONFIG_FILE))
    editor.save_bar(draft, save)
    with st.expander(t("History"), icon=":material/history:"):
        editor.history(draft, save)
    st.caption(f"{t('Edits are saved in')} {escape(theme.writable_dir)}")
    if theme.bundled and theme.writable_dir.exists():
        warning = t(
            "Reset **{name}**? Every plan, prompt, document and setting that you added to it or changed in it goes to "
            "the removed files.",
            name=escape(theme.name),
        )
        if confirmed(t("Reset the theme"), warning, key="reset", icon=":material/undo:"):
            theme.reset()
            announce(t("The theme is as it was shipped."))


def theme_badge(theme: Theme) -> str:
    return f":primary-badge[:material/folder: {t('Theme: {name}', name=escape(theme.name))}]"


def new_theme(current: str | None) -> None:
    # Keyed by the theme, so that it is closed and empty once another is open.
    with st.container(key=f"new_theme_in_{current}", width="content"), st.popover(t("New theme"), wrap=False):
        with st.form(f"new_theme_{current}", border=False), reported():
            name = st.text_input(t("Name"), placeholder="bakery", key=f"theme_name~{current}")
            title = st.text_input(t("Title"), key=f"theme_title~{current}")
            st.caption(t("It starts with the general tools and plans."))
            if st.form_submit_button(t("Create"), type="primary", key="create_theme"):
                switch_theme(create_theme(name.strip(), title.strip()).name)
                announce(t("Theme created. Add its documents next."))
        with st.form(f"open_folder_{current}", border=False), reported():
            label, key = t("Or open a folder as a theme"), f"theme_folder~{current}"
            folder = st.text_input(label, placeholder="~/projects/my-theme", key=key)
            if st.form_submit_button(t("Open"), key="open_theme"):
                switch_theme(str(load_theme(folder.strip()).folder))
                st.rerun()
