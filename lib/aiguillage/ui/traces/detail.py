"""One run in full, and two runs compared."""

import streamlit as st
from pydantic import ValidationError

from aiguillage.language.text import as_json, shorten
from aiguillage.runs import phoenix
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import ModelCalled, Passage, Routed, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.runs.search import SHORT_ID, RunFilter, search_runs
from aiguillage.theme import list_themes, load_theme
from aiguillage.ui import charts
from aiguillage.ui.bench import Bench
from aiguillage.ui.chat.approval import ask_for_approval, show_edits
from aiguillage.ui.editor import show_diff
from aiguillage.ui.language import duration, energy, figure, moment, t, translate
from aiguillage.ui.messages import show_message, show_messages
from aiguillage.ui.navigation import link
from aiguillage.ui.run_view import show_run, track_badge
from aiguillage.ui.safe_text import escape
from aiguillage.ui.sources import show_source
from aiguillage.ui.steps import why
from aiguillage.ui.widgets import (
    announce,
    bound,
    chart,
    code,
    confirmed,
    download_button,
    file_name,
    reported,
    row,
    set_param,
)

_OFFERED_FOR_COMPARISON = 100


def show_trace(bench: Bench, run_id: str) -> None:
    st.button(t("All runs"), "back", on_click=_close, icon=":material/arrow_back:", type="tertiary")
    run = bench.store.get(run_id)
    if run.theme != bench.theme.key and run.theme in list_themes():
        bench = Bench(load_theme(run.theme), bench.model)
    _toolbar(bench, run)
    if other := st.query_params.get("with"):
        _compare(bench, run, bench.store.get(other))
        return
    _summary(bench, run, "")
    _figures(run)
    _waterfall(run, "")
    _details(bench, run)


def _close() -> None:
    set_param("run", None)
    set_param("with", None)


def _toolbar(bench: Bench, run: Run) -> None:
    at_home = run.theme == bench.theme.key
    with row():
        advice = t("Asks again with today's prompts and plans.")
        if st.button(t("Replay"), "replay", advice, icon=":material/replay:", disabled=not at_home):
            set_param("with", bench.engine_for(run.strategy, bench.model).replay(run.id, wait=False).id)
        _comparison_picker(bench, run)
        name = file_name(f"run {run.id[:SHORT_ID]} {run.question}", "json")
        download_button("JSON", lambda: run.model_dump_json(indent=2), name, key="export")
        if url := phoenix.trace_url(bench.store, run.id):
            st.link_button("Phoenix", url, icon=":material/open_in_new:")
        if run.live and at_home and not run.asker:
            theme = {"theme": run.theme} if run.theme in list_themes() else {}
            link("chat", t("Its conversation"), {"conversation": run.conversation, **theme})
        warning = t("Delete this trial of **{question}** for good?", question=escape(shorten(run.question, 200)))
        if not run.live and run.stop and confirmed(t("Delete"), warning, key=f"delete_{run.id}"):
            Conversations(bench.store, run.theme).delete_trials(run_id=run.id)
            _close()
            announce(t("Trial deleted."))


def _comparison_picker(bench: Bench, run: Run) -> None:
    recent = search_runs(bench.store, RunFilter(theme=run.theme, live=None), size=_OFFERED_FOR_COMPARISON).runs
    others = sorted((one for one in recent if one.id != run.id), key=lambda one: one.question != run.question)
    names = {one.id: f"{shorten(one.question, 50)} · {moment(one.started)} · {one.id[:SHORT_ID]}" for one in others}
    if chosen := st.query_params.get("with"):
        names.setdefault(chosen, chosen)
    label = t("Compare with…")
    shown = {"placeholder": label, "label_visibility": "collapsed", "format_func": names.get}
    bound(
        st.selectbox,
        label,
        chosen,
        lambda other: set_param("with", other),
        key=f"with_{run.id}",
        options=list(names),
        **shown,
    )


def _summary(bench: Bench, run: Run, place: str) -> None:
    with st.container(border=True):
        with st.container(gap="xxsmall"):
            st.markdown(f"**{escape(run.question)}**")
            trial = "" if run.live else f" · {t('trial')}"
            facts = f"{moment(run.started)} · {escape(run.theme)} · {run.strategy}{trial} · {run.id[:SHORT_ID]}"
            st.caption(f"{facts} · {escape(run.asker.name or t('you'))} ({run.asker.door})" if run.asker else facts)
        show_edits(run)
        show_run(bench, run, place)
        if run.asker and run.pending:  # the owner's own calls wait in the chat
            ask_for_approval(bench, run, run.pending)
        if rating := bench.store.rating(run.id):
            thumb = ":green[:material/thumb_up:]" if rating.good else ":red[:material/thumb_down:]"
            st.markdown(f"{thumb} {escape(rating.correction)}")


def _figures(run: Run) -> None:
    cost = run.cost
    figures = {
        t("Model calls"): figure(cost.model_calls),
        t("Tokens read / written"): f"{figure(cost.prompt_tokens)} / {figure(cost.output_tokens)}",
        t("Model time"): duration(cost.model_seconds),
        t("Time, waits aside"): duration(cost.wall_seconds),
        t("Model energy"): energy(cost.joules, cost.energy_source),
    }
    for column, (label, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, value, border=True)


def _waterfall(run: Run, place: str) -> None:
    st.subheader(t("Where the time went"), anchor=False)
    chart(charts.waterfall(run), f"waterfall_{place}")


def _details(bench: Bench, run: Run) -> None:
    st.subheader(t("Step by step"), anchor=False)
    timed = [event for event in run.events if isinstance(event, Routed | ModelCalled | ToolFinished)]
    for number, event in enumerate(timed, 1):
        if isinstance(event, Routed):
            with st.expander(f"{number}\\. {t('Router')} · {escape(event.route.stage)}", expanded=True):
                _routing(event, number)
        elif isinstance(event, ModelCalled):
            with st.expander(f"{number}\\. {t('Model')} · {escape(event.purpose)} · {duration(event.seconds)}"):
                _model_call(event)
        else:
            failed = f" :red-badge[{t('failed')}]" if event.error else ""
            with st.expander(f"{number}\\. {escape(event.tool)} · {duration(event.seconds)}{failed}"):
                _tool_call(bench, event, number)


def _routing(event: Routed, number: int) -> None:
    route = event.route
    words, scores = st.columns(2) if route.scores else (st.container(), None)
    words.markdown(f"{track_badge(route.kind)} {escape(route.plan or '')}")
    words.text(why(route))
    if scores:
        with scores:
            chart(charts.scores(route.scores), f"scores_{number}")


def _model_call(call: ModelCalled) -> None:
    facts = [
        call.model,
        f"{figure(call.prompt_tokens)} {t('tokens read in')} {duration(call.prompt_seconds)}",
        f"{figure(call.output_tokens)} {t('written in')} {duration(call.output_seconds)}",
        f"{t('waited')} {duration(call.waited)}" if call.waited >= 0.1 else "",
        t("cut short") if call.cut_short else "",
        *(f"{name}@{version}" for name, version in call.prompt_versions.items()),
    ]
    st.caption(escape(" · ".join(filter(None, facts))))
    show_messages(call.messages)
    if not call.samples:
        show_message(f"**{t('Reply')}**", call.reply, call.calls)
    for number, sample in enumerate(call.samples, 1):
        title = t("Sample {number} of {count}", number=number, count=len(call.samples))
        show_message(f"**{title}**" + (f" · {t('cut short')}" if sample.cut_short else ""), sample.text)
    if call.first_token:
        st.caption(
            escape(" · ".join(f"{token!r} {figure(round(100 * odds))} %" for token, odds in call.first_token.items()))
        )
    if call.reply_schema:
        with st.expander(t("The schema that the reply had to follow"), type="compact"):
            code(as_json(call.reply_schema, 2), "json")


def _tool_call(bench: Bench, call: ToolFinished, number: int) -> None:
    given, returned = st.columns(2)
    with given:
        show_message(t("Arguments"), as_json(call.arguments, 2))
    with returned:
        show_message(t("Result"), translate(call.error) if call.error else as_json(call.result, 2))
    for index, passage in enumerate(_passages(call)):
        show_source(bench.theme, passage.model_copy(update={"support": passage.excerpt}), f"found_{number}_{index}")


def _passages(call: ToolFinished) -> list[Passage]:
    try:
        return [Passage.model_validate(dump) for dump in (call.result or {}).get("passages", ())]
    except (ValidationError, TypeError):  # another tool's own idea of "passages"
        return []


def _compare(bench: Bench, first: Run, second: Run) -> None:
    for column, run, place in zip(st.columns(2), (first, second), "AB", strict=True):
        with column, reported():
            st.subheader(place, anchor=False)
            _summary(bench, run, place)
            if run.stop:
                _waterfall(run, place)
    prompts = [_first_prompt(run) for run in (first, second)]
    if all(prompts):
        st.subheader(t("What the model was first sent"), anchor=False)
        if prompts[0] == prompts[1]:
            st.caption(t("The same in both runs."))
        else:
            show_diff(prompts[0], prompts[1], "A", "B")


def _first_prompt(run: Run) -> str:
    calls = run.of_type(ModelCalled)[:1]
    return "\n".join(f"[{message.role}]\n{message.content}" for call in calls for message in call.messages)
