"""The messages of a model call, exactly as they are sent."""

from collections.abc import Sequence

import streamlit as st

from aiguillage.language.text import as_json
from aiguillage.runs.events import Message, RequestedCall
from aiguillage.ui.widgets import code


def show_messages(messages: Sequence[Message]) -> None:
    for message in messages:
        show_message(message.role, message.content, message.calls)


def show_message(heading: str, content: str, calls: Sequence[RequestedCall] = ()) -> None:
    with st.container(gap="xxsmall"):
        st.caption(heading)
        code("\n".join(filter(None, [content, *(f"{call.tool}({as_json(call.arguments)})" for call in calls)])))
