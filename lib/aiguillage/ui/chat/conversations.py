"""The list of conversations, and what can be done to the open one."""

import uuid
from datetime import date
from functools import partial

import streamlit as st

from aiguillage.runs.conversations import Conversation, Conversations
from aiguillage.theme import Theme
from aiguillage.ui.language import counted, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.theme_panels import theme_badge
from aiguillage.ui.widgets import announce, bound, confirmed, download_button, file_name, row, set_param

_LISTED = 15


def current_conversation(conversations: Conversations) -> str:
    """The URL's, or the one last open in this theme, or a new one."""
    opened = st.session_state.setdefault("open_conversations", {})
    conversation = st.query_params.get("conversation") or opened.get(conversations.theme_key) or uuid.uuid4().hex
    opened[conversations.theme_key] = conversation
    set_param("conversation", conversation)
    return conversation


def conversation_list(conversations: Conversations, current: str) -> None:
    st.button(t("New chat"), "new_chat", on_click=_open, icon=":material/add:", width="stretch")
    limit = st.session_state.get("conversations_listed", _LISTED)
    latest = conversations.latest(limit + 1)
    with st.container(gap=None, key="row_conversations"):
        for one in latest[:limit]:
            label = f":primary[**{escape(one.title)}**]" if one.id == current else escape(one.title)
            st.button(label, f"open_{one.id}", on_click=_open, args=(one.id,), type="tertiary", wrap=False)
        if len(latest) > limit and st.button(t(":gray[Show more]"), "more", type="tertiary"):
            st.session_state["conversations_listed"] = limit * 2
            st.rerun()


def conversation_header(theme: Theme, conversations: Conversations, conversation: Conversation) -> None:
    with row(wrap=False):
        st.subheader(escape(conversation.title), anchor=False)
        st.markdown(theme_badge(theme), width="content")
        with (
            st.container(key=f"manage_{conversation.id}", width="content"),
            st.popover(t("Manage"), icon=":material/more_horiz:", type="tertiary", wrap=False),
        ):
            _manage(conversations, conversation)


def _manage(conversations: Conversations, conversation: Conversation) -> None:
    rename = partial(conversations.rename, conversation.id)
    bound(st.text_input, t("Title"), conversation.title, rename, key=f"title_{conversation.id}")
    name = f"{date.fromtimestamp(conversation.updated)} {conversation.title}"
    with row():
        for label, form, ending in (("Markdown", "markdown", "md"), ("JSON", "json", "json")):
            export = partial(conversations.export, conversation.id, form)  # type: ignore[arg-type]
            download_button(label, export, file_name(name, ending), key=f"export_{form}")
    warning = t(
        "Delete **{title}**? Its questions, answers, traces and replays go for good. Export it first to keep a copy.",
        title=escape(conversation.title),
    )
    if unread := len(conversations.unread_corrections(conversation.id)):
        warning += " " + counted(
            unread, "**A correction** that waits in Review goes too.", "**{n} corrections** that wait in Review go too."
        )
    if confirmed(t("Delete"), warning, key=f"delete_{conversation.id}"):
        conversations.delete(conversation.id)
        _open()
        announce(t("Conversation deleted."))


def _open(conversation: str = "") -> None:
    set_param("conversation", conversation or uuid.uuid4().hex)
