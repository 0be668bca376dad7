"""The files and folders to which the next questions of a conversation are limited."""

import streamlit as st

from aiguillage.answering.limiting import choices_of
from aiguillage.runs.conversations import Conversations
from aiguillage.theme import Theme
from aiguillage.ui.language import t


def picked(theme: Theme, conversation: str) -> list[str]:
    return st.session_state.get(_key(theme, conversation), [])


def file_picker(theme: Theme, conversations: Conversations, conversation: str) -> None:
    """Draws the picker, which opens on the choice made for the conversation's last question."""
    if choices := choices_of(theme):
        last = [path for run in conversations.runs(conversation, 1) for path in run.asked.within]
        kept = st.session_state.get(key := _key(theme, conversation), last)
        st.session_state[key] = kept
        # A file that is gone stays picked, so that the next question is refused rather than widened unasked.
        options = list(dict.fromkeys([*choices, *kept]))
        st.multiselect(t("Limit to"), options, key=key, format_func=_shortened, placeholder=t("All the files"))


def _key(theme: Theme, conversation: str) -> str:
    return f"within~{theme.key}~{conversation}"


def _shortened(path: str) -> str:
    return path.removeprefix("documents/") or path
