"""Prompts: edit each one, see exactly what the model is sent, compare versions."""

from dataclasses import replace
from functools import partial

import streamlit as st

from aiguillage.answering.preview import preview_messages
from aiguillage.lab.cases import theme_cases
from aiguillage.lab.reach import reach_on_routes
from aiguillage.language.text import estimate_tokens
from aiguillage.runs.events import Strategy
from aiguillage.runs.search import RunFilter, search_runs
from aiguillage.theme.prompts import PROMPTS, Prompts, check_prompt, version_of
from aiguillage.ui import editor
from aiguillage.ui.bench import Bench
from aiguillage.ui.frame import open_page
from aiguillage.ui.language import figure, t, translate
from aiguillage.ui.messages import show_messages
from aiguillage.ui.reach import show_reach_in_cases, show_recent_reach
from aiguillage.ui.run_view import side_by_side
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import bound, choose, pick, reported, row, sections

# The strategy that sends each prompt, where the router might not.
STRATEGY_THAT_SENDS: dict[str, Strategy] = {
    "classic_header": "classic",
    "native_header": "native",
    **dict.fromkeys(("document_answer", "reading_header", "reading_examples", "answer_check"), "rag"),
    **dict.fromkeys(("json_format", "examples", "next_step", "final_answer"), "guided"),
}


def prompt_list() -> str:
    purposes = {name: translate(spec.purpose) for name, spec in PROMPTS.items()}
    return pick("prompt", t("Prompt"), {name: escape(purpose) for name, purpose in purposes.items()})


def edit(bench: Bench, name: str, draft: editor.Draft) -> bool:
    editor.text_editor(draft, height=240)
    spec = PROMPTS[name]
    required = [f":primary-badge[{escape(f'{{{word}}}')}]" for word in spec.required]
    optional = [f":gray-badge[{escape(f'{{{word}}}')}]" for word in spec.optional]
    facts = [
        required and f"{t('Needs')} {' '.join(required)}",
        optional and f"{t('May use')} {' '.join(optional)}",
        t("Other braces are sent as typed"),
        t("version {hash}", hash=version_of(draft.text)),
    ]
    with st.container():
        st.caption(" · ".join(str(fact) for fact in facts if fact))
        sound = editor.show_verdict(partial(check_prompt, name, draft.text))
    editor.save_bar(draft, partial(bench.engine.prompts.save, name))
    return sound


def sample_question(bench: Bench) -> str:
    """It starts as the last question that reached the model: a poor answer to it is why one comes here."""
    asked = [run.question for run in search_runs(bench.store, RunFilter(bench.theme.key)).runs if run.model_calls]
    first, *_ = [
        *asked,
        *bench.theme.config.sample_questions[-1:],
        t("What is 12 times 7?"),
    ]
    return st.text_input(t("Question"), first, key=f"question_{bench.theme.key}").strip() or first


def preview(bench: Bench, name: str, draft: editor.Draft) -> None:
    assistant = replace(bench.engine.assistant, prompts=Prompts(bench.theme, {name: draft.text}))
    question = sample_question(bench)
    with st.spinner():
        messages = preview_messages(assistant, name, question)
    tokens = figure(sum(estimate_tokens(message.content) for message in messages))
    st.markdown(t("**About {tokens} tokens** (an estimate)", tokens=tokens))
    show_messages(messages)


def compare(bench: Bench, name: str, draft: editor.Draft) -> None:
    texts = {t("in use"): bench.theme.read(draft.file) or ""} | editor.prompt_variants(bench.theme, name)
    question = sample_question(bench)
    if len(texts) == 1:
        st.caption(t("Edit the text above to have a second version."))
        return
    with row(vertical_alignment="bottom"):
        names, starts = {label: label for label in texts}, zip("AB", texts, strict=False)
        chosen = {side: choose(st.selectbox, side, names, start, key=f"side_{side}_{name}") for side, start in starts}
        running = st.button(t("Run both"), "run_both", type="primary", icon=":material/play_arrow:")
    key = f"compared_{bench.theme.key}_{name}"
    if running:
        is_bypassed = (
            name == "react_header" and not reach_on_routes(name, [bench.engine.detect_tool_and_plan(question)]).reached
        )
        strategy = STRATEGY_THAT_SENDS.get(name, "guided" if is_bypassed else "routed")
        engine_with = partial(bench.engine_for, strategy, bench.model)
        st.session_state[key] = {
            f"{side} · {label}": engine_with({name: texts[label]}).start(question, live=False)
            for side, label in chosen.items()
        }
    if key in st.session_state:
        side_by_side(bench, st.session_state[key], "prompt")


def instructions(bench: Bench) -> None:
    def save(text: str) -> None:
        bench.theme.edit_config(lambda settings: settings.update(instructions=text.strip()), note="instructions")
        st.toast(t("Saved."), icon=":material/check_circle:")

    label = t("They end each request for an answer that the model words. Saved when you leave the box.")
    bound(st.text_area, label, bench.theme.config.instructions, save, key="instructions", height="content")


def prompt_panel(bench: Bench, name: str) -> None:
    draft = editor.open_draft(bench.theme, bench.engine.prompts.file(name))
    sound = edit(bench, name, draft)
    show_recent_reach(bench, name)
    if (cases := theme_cases(bench.theme)) and st.toggle(t("Count the cases that meet it"), key="count_cases"):
        show_reach_in_cases(bench, name, cases)
    views = {
        "preview": t("What the model reads"),
        "compare": t("Side by side"),
        "history": t("History"),
    }
    view = sections(views)
    with st.container(border=True), reported():
        if view == "history":
            editor.history(draft, partial(bench.engine.prompts.save, name))
        elif sound:
            {"preview": preview, "compare": compare}[view](bench, name, draft)
        else:
            st.caption(t("Fix the prompt above first."))


purpose = t("The words that the model is given. A save applies at once.")
with open_page("prompts", purpose) as bench:
    for unread in bench.engine.prompts.unread_files():
        st.warning(escape(translate(unread)), icon=":material/comments_disabled:")
    with st.expander(t("Instructions for every answer"), bool(bench.theme.config.instructions)):
        instructions(bench)
    listing, panel = st.columns([1, 3], gap="medium")
    with listing:
        name = prompt_list()
    with panel:
        prompt_panel(bench, name)
