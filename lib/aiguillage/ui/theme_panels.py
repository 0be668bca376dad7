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
            "with your rights. Until you agree, the theme works without them.",
            "**Exécuter le code de ce thème ?** Il n'a pas été créé ici. Ses outils et commandes s'exécuteraient "
            "sur cette machine avec vos droits. Sans votre accord, le thème fonctionne sans eux.",
        )
        st.warning(question, icon=":material/shield:")
        with st.expander(t("Read what would run", "Lire ce qui serait exécuté"), type="compact"):
            for file, language in (("tools.py", "python"), (CONFIG_FILE, "yaml")):
                if text := theme.read(file):
                    st.caption(escape(theme.find(file)))
                    code(text, language)
        with row():
            if st.button(t("Trust this theme", "Faire confiance à ce thème"), type="primary", key="trust"):
                theme.trust()
                announce(t("Its tools are now available.", "Ses outils sont maintenant disponibles."))
            if not again:
                st.button(t("Not now", "Pas maintenant"), on_click=_declined().add, args=(theme.key,), key="distrust")


def web_search_switch(theme: Theme) -> None:
    bound(
        st.toggle,
        t("Web search (leaves this machine)", "Recherche web (sort de cette machine)"),
        theme.config.web_search.enabled,
        partial(switch_web_search, theme),
        key="web_search",
        help=t(
            "Sends words from your questions to a search engine, Wikipedia or arXiv.",
            "Envoie des mots de vos questions à un moteur de recherche, à Wikipédia ou à arXiv.",
        ),
    )


def edit_settings(theme: Theme) -> None:
    draft, save = editor.open_draft(theme, CONFIG_FILE), partial(theme.save, CONFIG_FILE)
    editor.text_editor(draft)
    with st.container():
        editor.show_verdict(lambda: load_strict(ThemeConfig, draft.text, CONFIG_FILE))
    editor.save_bar(draft, save)
    with st.expander(t("History", "Historique"), icon=":material/history:"):
        editor.history(draft, save)
    st.caption(f"{t('Edits are saved in', 'Les modifications vont dans')} {escape(theme.writable_dir)}")
    warning = t(
        "This removes every plan, prompt, document and setting that you added to this bundled theme or changed in it.",
        "Cela retire les plans, prompts, documents et réglages que vous avez ajoutés ou modifiés dans ce thème fourni.",
    )
    label = t("Reset the theme", "Réinitialiser le thème")
    if theme.bundled and theme.writable_dir.exists() and confirmed(label, warning, key="reset", icon=":material/undo:"):
        theme.reset()
        announce(t("The theme is as it was shipped.", "Le thème est revenu à son état d'origine."))


def new_theme() -> None:
    with st.form("new_theme"):
        st.subheader(t("Create a theme", "Créer un thème"), anchor=False)
        st.caption(t("It starts with the general tools and plans.", "Il démarre avec les outils et plans généraux."))
        name = st.text_input(t("Name", "Nom"), placeholder="bakery", key="theme_name")
        title = st.text_input(t("Title", "Titre"), key="theme_title")
        if st.form_submit_button(t("Create", "Créer"), type="primary", key="create_theme"):
            with reported():
                switch_theme(create_theme(name.strip(), title.strip()).name)
                announce(t("Theme created. Add its documents next.", "Thème créé. Ajoutez maintenant ses documents."))


def open_folder() -> None:
    with st.form("open_folder"):
        st.subheader(t("Open a folder as a theme", "Ouvrir un dossier comme thème"), anchor=False)
        folder = st.text_input(t("Folder", "Dossier"), placeholder="~/projects/my-theme", key="theme_folder")
        if st.form_submit_button(t("Open", "Ouvrir"), key="open_theme"):
            with reported():
                switch_theme(str(load_theme(folder.strip()).folder))
                st.rerun()
