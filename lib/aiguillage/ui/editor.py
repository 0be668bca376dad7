"""Editing one file of a theme: an unsaved draft that survives page changes, conflicts, and history."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts
from aiguillage.ui.language import moment, t
from aiguillage.ui.widgets import announce, bound, code, reported, row

Save = Callable[..., object]
"""Called as save(text, note=..., expected=...)."""


@dataclass
class Draft:
    theme: Theme
    file: str
    base: str | None
    """The file when editing began; None if there was none. A save is refused if the file has changed since."""
    text: str

    @property
    def key(self) -> str:
        return f"{self.theme.key}_{self.file}"

    @property
    def changed(self) -> bool:
        return self.text != (self.base or "")

    def edit(self, text: str) -> None:
        self.text = text

    def reload(self) -> None:
        self.base = self.theme.read(self.file)
        self.text = self.base or ""

    def prefer_mine(self) -> None:
        self.base = self.theme.read(self.file)


def open_draft(theme: Theme, file: str) -> Draft:
    draft = st.session_state.setdefault("drafts", {}).setdefault((theme.key, file), Draft(theme, file, None, ""))
    if not draft.changed or draft.text == theme.read(file):
        draft.reload()
    return draft


def prompt_variants(theme: Theme, name: str) -> dict[str, str]:
    """The texts of a prompt other than the one in use, by label: the unsaved draft, then earlier versions."""
    draft = open_draft(theme, Prompts(theme).file(name))
    kept = {f"v{one.number} {one.note}".strip(): one.text for one in reversed(theme.versions(draft.file))}
    texts = {t("my draft"): draft.text} | kept
    return {label: text for label, text in texts.items() if text != (theme.read(draft.file) or "")}


def text_editor(draft: Draft, height: int = 380) -> None:
    key = f"code_{draft.key}"
    # As code rather than escaped: a screen reader is given the label as it is written.
    bound(st.text_area, f"`{draft.file.replace('`', '')}`", draft.text, draft.edit, key=key, height=height)


def show_verdict(check: Callable[[], object]) -> bool:
    """Whether the draft is sound; if not, why."""
    with reported():
        check()
        return True
    return False


def save_bar(draft: Draft, save: Save) -> None:
    # Never disabled: a browser sends an edit only when the field loses focus, which may be this very click.
    with row():
        hint = t("What changed (optional)")
        note = st.text_input("Note", placeholder=hint, label_visibility="collapsed", key=f"note_{hash(draft.base)}")
        saving = st.button(t("Save"), type="primary", icon=":material/save:", key="save")
        st.button(t("Discard"), on_click=draft.reload, disabled=not draft.changed, key="discard")
    with st.container():
        if saving:
            _save(draft, save, draft.text, note)
        if draft.theme.read(draft.file) != draft.base:
            _conflict(draft)
        elif draft.changed:
            st.caption(f":orange[:material/edit:] {t('Not saved yet')}")


def history(draft: Draft, save: Save) -> None:
    versions = {version.number: version for version in reversed(draft.theme.versions(draft.file))}
    if not versions:
        st.caption(t("No earlier version yet. Each save keeps one."))
        return
    labels = {number: f"v{number} · {moment(kept.saved)} · {kept.note or '—'}" for number, kept in versions.items()}
    key = f"version_{draft.key}_{len(labels)}"
    version = versions[st.selectbox("Version", list(labels), min(1, len(labels) - 1), labels.__getitem__, key=key)]
    if version.text == draft.base:
        st.caption(t("This is the text in use."))
        return
    show_diff(version.text, draft.base or "", f"v{version.number}", t("in use"))
    if st.button(t("Restore this version"), icon=":material/history:", key="restore"):
        _save(draft, save, version.text, f"restored v{version.number}")


def show_diff(old: str, new: str, old_name: str, new_name: str) -> None:
    code("\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), old_name, new_name, lineterm="")), "diff")


def _save(draft: Draft, save: Save, text: str, note: str) -> None:
    with reported():
        save(text, note=note, expected=draft.base)
        draft.reload()
        announce(t("Saved. It applies from the next question."))


def _conflict(draft: Draft) -> None:
    notice = t(
        "This file was changed in another tab or editor while you were editing. Choose which text to go on with."
    )
    st.warning(notice, icon=":material/difference:")
    show_diff(draft.theme.read(draft.file) or "", draft.text, t("on disk"), t("mine"))
    with row():
        st.button(t("Load the other text"), on_click=draft.reload, key="take_theirs")
        st.button(t("Keep mine"), on_click=draft.prefer_mine, key="keep_mine")
