"""The chat, and the workbench's entry page."""

import time
from collections.abc import Sequence

import streamlit as st

from aiguillage.runs.conversations import Conversations
from aiguillage.runs.run import Run
from aiguillage.settings import MAX_QUESTION_CHARACTERS
from aiguillage.ui import waiting_questions
from aiguillage.ui.bench import Bench
from aiguillage.ui.chat.actions import show_actions
from aiguillage.ui.chat.approval import ask_for_approval, show_edits
from aiguillage.ui.chat.conversations import conversation_header, conversation_list, current_conversation
from aiguillage.ui.chat.picker import file_picker, picked
from aiguillage.ui.frame import open_page
from aiguillage.ui.language import t
from aiguillage.ui.navigation import link
from aiguillage.ui.run_view import POLL_SECONDS, show_run, track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.theme_panels import theme_badge, web_search_switch
from aiguillage.ui.widgets import reported, row

SHOWN_AT_FIRST = 20
QUICK_ANSWER_SECONDS = 1.0


def ask(bench: Bench, conversation: str, question: str) -> None:
    with reported():
        if run_id := waiting_questions.ask_in_turn(
            bench.engine, question, conversation, picked(bench.theme, conversation)
        ):
            # A direct answer is ready at once: drawing it half done would only make the page flicker.
            deadline = time.monotonic() + QUICK_ANSWER_SECONDS
            while time.monotonic() < deadline and may_end_soon(bench.store.get(run_id)):
                time.sleep(0.02)


def may_end_soon(run: Run) -> bool:
    return run.stop is None and (run.route.kind == "direct" or run.route.stage == "none")


def question_box(bench: Bench, conversation: str) -> None:
    st.chat_input(
        t("Ask in English or French"),
        key="question",
        max_chars=MAX_QUESTION_CHARACTERS,
        on_submit=lambda: ask(bench, conversation, st.session_state["question"]),
    )


def welcome(bench: Bench, conversation: str) -> None:
    config = bench.theme.config
    st.space("medium")
    st.markdown(theme_badge(bench.theme))
    st.title(escape(bench.theme.title), anchor=False)
    st.text(config.description or t("Ask a question below."))
    with row(gap="xsmall"):
        for index, question in enumerate(config.sample_questions):
            st.button(escape(question), key=f"sample_{index}", on_click=ask, args=(bench, conversation, question))
    st.space("small")
    st.caption(t("Each question takes the cheapest track that can answer it."))
    tracks = {
        "direct": t("A plan and its tools, with no model call."),
        "tool": t("Fixed steps; the model words the answer."),
        "react": t("The model picks its own tools."),
    }
    for column, (track, meaning) in zip(st.columns(3, border=True), tracks.items(), strict=True):
        column.markdown(f"{track_badge(track)}  \n:gray[:small[{meaning}]]")
    if bench.engine.toolbox.has_nothing_to_read("rag_search"):
        link("documents", t("Add your documents and tables"))


def show_question(question: str, within: Sequence[str] = ()) -> None:
    with st.chat_message("user", avatar=":material/person:"):
        st.text(question)
        if within:
            st.caption(escape(t("Limited to {files}", files=", ".join(within))))


def exchange(bench: Bench, run: Run) -> None:
    show_question(run.route.revision or run.question, run.asked.within)
    with st.chat_message("assistant", avatar=":material/alt_route:"), st.container(gap="xsmall"), reported():
        show_edits(run)
        show_run(bench, run, may_pick=True)
        if run.pending:
            ask_for_approval(bench, run, run.pending)
        elif run.stop:
            show_actions(bench, run)


@st.fragment(run_every=POLL_SECONDS)
def next_in_line(bench: Bench, conversation: str, waiting: list[waiting_questions.Waiting]) -> None:
    if waiting_questions.waiting(bench.engine, conversation) != waiting:
        st.rerun()
    for one in waiting:
        if one.in_line:
            show_question(one.question)
    st.caption(t("Waiting for the answer above."))


def left_unasked(bench: Bench, conversation: str, left: waiting_questions.Waiting) -> None:
    show_question(left.question)
    which, within = (bench.engine, conversation, left.number), picked(bench.theme, conversation)
    with row():
        st.caption(t("This question was still waiting when the app stopped."), width="content")
        st.button(
            t("Ask it now"),
            key=f"ask_{left.number}",
            on_click=waiting_questions.put_back_in_line,
            args=(*which, within),
        )
        st.button(t("Discard it"), key=f"discard_{left.number}", on_click=waiting_questions.discard, args=which)


def transcript(bench: Bench, conversations: Conversations, conversation: str) -> None:
    waiting, found = waiting_questions.waiting(bench.engine, conversation), conversations.find(conversation)
    if found is None:
        welcome(bench, conversation)
        return
    conversation_header(bench.theme, conversations, found)
    shown = st.session_state.get(f"shown_{conversation}", SHOWN_AT_FIRST)
    if found.runs > shown and st.button(t("Show earlier messages"), type="tertiary"):
        shown = st.session_state[f"shown_{conversation}"] = shown + SHOWN_AT_FIRST
    for run in conversations.runs(conversation, shown):
        exchange(bench, run)
    if any(one.in_line for one in waiting):
        next_in_line(bench, conversation, waiting)
    for one in waiting:
        if not one.in_line:
            left_unasked(bench, conversation, one)


with open_page("chat") as bench:
    conversations = Conversations(bench.store, bench.theme.key)
    conversation = current_conversation(conversations)
    question_box(bench, conversation)
    with st.sidebar:
        web_search_switch(bench.theme)
        file_picker(bench.theme, conversations, conversation)
        conversation_list(conversations, conversation)
    with st.container():
        transcript(bench, conversations, conversation)
