"""Editing one file of a theme: an unsaved draft that survives page changes, conflicts, and history."""

import difflib
import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from aiguillage.messages import msg
from aiguillage.system.files import write_atomically
from aiguillage.theme import Theme
from aiguillage.theme.folder import UNSAVED_DRAFT
from aiguillage.theme.merging import merged
from aiguillage.theme.prompts import Prompts
from aiguillage.ui.language import moment, t, translate
from aiguillage.ui.widgets import announce, bound, choose, code, reported, row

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

    @property
    def copy(self) -> Path:
        """Where the text waits on disk, in case the tab is closed."""
        return self.theme.state_dir / "drafts" / self.file

    def edit(self, text: str) -> None:
        # The draft of a tab that was closed is not written over.
        if (left := self.left_unsaved()) not in (None, self.text, text, self.base):
            self.theme.keep_draft(self.file, left or "")
        elif not self._is_in_history(self.text):
            self._origin(self.text).unlink(missing_ok=True)
        self.text = text
        write_atomically(self._origin(text), self.base or "")
        write_atomically(self.copy, text)

    def resume(self, text: str) -> None:
        """Go on with an earlier draft, beside what has been saved since it began. If they clash, it is a conflict."""
        began_from = _read(self._origin(text))
        self._set_aside()
        self.base = self.theme.read(self.file) if began_from is None else began_from
        self.edit(text)
        self.keep_both()

    def with_theirs(self) -> str | None:
        return merged(self.base or "", self.text, self.theme.read(self.file) or "")

    def keep_both(self) -> None:
        if (text := self.with_theirs()) is not None:
            self.base = self.theme.read(self.file)
            self.edit(text)

    def prefer_mine(self) -> None:
        self.base = self.theme.read(self.file)
        self.edit(self.text)

    def discard(self) -> None:
        self._set_aside()
        self.reload()

    def reload(self) -> None:
        if self.left_unsaved() == self.text:
            self.copy.unlink(missing_ok=True)
            if not self._is_in_history(self.text):
                self._origin(self.text).unlink(missing_ok=True)
        self.base = self.theme.read(self.file)
        self.text = self.base or ""

    def left_unsaved(self) -> str | None:
        return _read(self.copy)

    def _origin(self, text: str) -> Path:
        """Where the file that an unsaved text was made from is kept."""
        return self.copy.with_name(f".{self.copy.name}.{hashlib.sha256(text.encode()).hexdigest()[:16]}")

    def _is_in_history(self, text: str) -> bool:
        return any((one.note, one.text) == (UNSAVED_DRAFT, text) for one in self.theme.versions(self.file))

    def _set_aside(self) -> None:
        if self.changed:
            self.theme.keep_draft(self.file, self.text)
            st.session_state["announcement"] = t("Your draft is kept in the history.")


def _read(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_bytes().decode()
    return None


def open_draft(theme: Theme, file: str) -> Draft:
    drafts = st.session_state.setdefault("drafts", {})
    draft = drafts.setdefault((theme.key, file), Draft(theme, file, None, ""))
    if not draft.changed or draft.text == theme.read(file):
        draft.reload()
    return draft


def prompt_variants(theme: Theme, name: str) -> dict[str, str]:
    """The texts of a prompt other than the one in use, by label: the unsaved draft, then earlier versions."""
    draft = open_draft(theme, Prompts(theme).file(name))
    kept = {f"v{one.number} {translate(one.note)}".strip(): one.text for one in reversed(theme.versions(draft.file))}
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


def save_bar(draft: Draft, save: Save, faults: str = "") -> None:
    """It stays in view while the container that it ends is. `faults` says what keeps the draft from being saved."""
    with st.container(key="save_bar", gap="xsmall"):
        with st.container(gap="xsmall", key="faults_of_the_draft"):
            if is_in_conflict := draft.theme.read(draft.file) != draft.base:
                _conflict(draft)
            elif not draft.changed and (left := draft.left_unsaved()) not in (None, draft.text):
                _offer_left_draft(draft, left or "")
        # Never disabled: a browser sends an edit only when the field loses focus, which may be this very click.
        with row():
            hint, key = t("What changed (optional)"), f"note_{draft.key}_{hash(draft.base)}"
            note = st.text_input(t("Note"), placeholder=hint, label_visibility="collapsed", key=key)
            saving = st.button(t("Save"), type="primary", icon=":material/save:", key=f"save~{draft.key}")
            st.button(t("Discard"), on_click=draft.discard, disabled=not draft.changed, key=f"discard~{draft.key}")
        if saving and not (faults or is_in_conflict):
            _save(draft, save, draft.text, note)
        state = f":orange[:material/edit: {t('Not saved yet')}]" if draft.changed else ""
        if state or faults:
            st.caption(f"{state} :red[:material/error: {faults}]" if faults else state)


def history(draft: Draft, save: Save) -> None:
    versions = {version.number: version for version in reversed(draft.theme.versions(draft.file))}
    if not versions:
        st.caption(t("No earlier version yet. Each save keeps one."))
        return
    labels = {n: f"v{n} · {moment(kept.saved)} · {translate(kept.note) or '—'}" for n, kept in versions.items()}
    first = next((number for number, kept in versions.items() if kept.text != draft.base), max(versions))
    key = f"version_{draft.key}_{len(labels)}"
    version = versions[choose(st.selectbox, t("Version"), labels, first, key=key)]
    if version.text == draft.base:
        st.caption(t("This is the text in use."))
        return
    show_diff(version.text, draft.base or "", f"v{version.number}", t("in use"))
    with row():
        # A draft is only resumed: it may lack what another tab saved meanwhile.
        was_saved = version.note != UNSAVED_DRAFT
        restoring = was_saved and st.button(t("Restore this version"), icon=":material/history:", key="restore")
        st.button(t("Open it as a draft"), "reopen", on_click=draft.resume, args=(version.text,))
    if restoring:
        _save(draft, save, version.text, msg("restored v{number}", number=version.number))


def show_diff(old: str, new: str, old_name: str, new_name: str) -> None:
    code("\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), old_name, new_name, lineterm="")), "diff")


def _save(draft: Draft, save: Save, text: str, note: str) -> None:
    with reported():
        save(text, note=note, expected=draft.base)
        saved = t("Saved. It applies from the next question.")
        if draft.changed and text != draft.text:
            draft.discard()
            announce(f"{saved} {t('Your draft is kept in the history.')}")
        draft.reload()
        announce(saved)


def _offer_left_draft(draft: Draft, text: str) -> None:
    def set_aside() -> None:
        draft.text = text
        draft.discard()

    st.info(t("A draft of this file was left unsaved in another tab, or before a reload."), icon=":material/draft:")
    with row():
        st.button(t("Go on with it"), "take_left", on_click=draft.resume, args=(text,))
        st.button(t("Put it in the history"), "shelve_left", on_click=set_aside)


def _conflict(draft: Draft) -> None:
    notice = t(
        "This file was changed in another tab or editor while you were editing. Choose which text to go on with."
    )
    st.warning(notice, icon=":material/difference:")
    with row(gap="xsmall"):
        if draft.with_theirs() is not None:
            st.button(t("Keep both changes"), on_click=draft.keep_both, key="keep_both", type="primary")
        st.button(t("Load the other text"), on_click=draft.discard, key="take_theirs")
        st.button(t("Keep mine"), on_click=draft.prefer_mine, key="keep_mine")
        with st.popover(t("See the difference"), type="tertiary"):
            show_diff(draft.theme.read(draft.file) or "", draft.text, t("on disk"), t("mine"))
