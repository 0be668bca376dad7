"""One tool: what it is, how it has fared, its settings, and a form to try it."""

from functools import partial
from typing import Any

import streamlit as st

from aiguillage.language.text import as_json, estimate_tokens
from aiguillage.runs.events import Chart
from aiguillage.runs.overview import ToolUsage
from aiguillage.theme import Theme
from aiguillage.theme.config import ToolConfig
from aiguillage.tools.permissions import set_approval
from aiguillage.tools.tool import Tool
from aiguillage.ui import charts
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import counted, duration, figure, moment, t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.schema_form import argument_fields
from aiguillage.ui.widgets import bound, chart, code, reported, row, table


def origin_name(tool: Tool) -> str:
    names = {"general": t("general"), "theme": t("theme"), "tables": t("tables"), "mcp": "MCP"}
    return names.get(tool.origin, tool.origin)


def prompt_tokens(tool: Tool) -> int:
    """What offering the tool adds to the agent's prompt."""
    return estimate_tokens(tool.prompt_line()) if tool.is_on and not tool.plans_only else 0


def summary(tool: Tool, usage: ToolUsage | None) -> str:
    if not tool.is_on:
        return f"{origin_name(tool)} · {t('off')}"
    calls = counted(usage.calls if usage else 0, "{n} call", "{n} calls")
    tokens = counted(prompt_tokens(tool), "{n} token", "{n} tokens")
    failing = f" · :red[{t('failed')}]" if usage and usage.last_error else ""
    return f"{origin_name(tool)} · {tokens} · {calls}{failing}"


def show_tool(bench: Bench, tool: Tool, usage: ToolUsage | None) -> None:
    st.subheader(escape(tool.name), anchor=False)
    st.markdown(" ".join(_badges(tool)))
    _figures(tool, usage)
    _settings(bench.theme, tool)
    _try(bench, tool)
    with st.expander(t("Schema, and the line that the model reads")):
        code(tool.prompt_line())
        code(as_json(tool.parameters, 2), "json")


def _badges(tool: Tool) -> list[str]:
    facts = [
        (True, "primary", origin_name(tool)),
        (tool.acts, "orange", t("may change things")),
        (tool.is_harmless, "green", t("read ahead")),
        (tool.leaves_machine, "orange", t("leaves this machine")),
        (tool.read_only_hint, "gray", t("read-only, says its server")),
        (tool.plans_only, "gray", t("for plans only")),
    ]
    return [f":{colour}-badge[{text}]" for holds, colour, text in facts if holds]


def _figures(tool: Tool, usage: ToolUsage | None) -> None:
    health = t("Not used yet") if usage is None else t("Last call failed") if usage.last_error else t("Working")
    cost, state, calls, speed = st.columns([3, 4, 3, 3])
    cost.metric(t("Prompt tokens (estimate)"), prompt_tokens(tool))
    state.metric(t("Health"), health, help=moment(usage.last_used) if usage else None)
    calls.metric(t("Calls / failed"), f"{figure(usage.calls)} / {usage.failures}" if usage else "0")
    speed.metric(t("Mean time"), duration(usage.mean_seconds) if usage else None)
    if usage and usage.last_error:
        st.warning(escape(translate(usage.last_error)), icon=":material/warning:")


def _settings(theme: Theme, tool: Tool) -> None:
    approvals = {"allow": t("Allow"), "ask": t("Ask me"), "deny": t("Deny")}
    needs_web = tool.origin == "web" and not theme.config.web_search.enabled
    with st.container(border=True):
        with row(gap="large", vertical_alignment="bottom"):
            choices = {"options": list(approvals), "format_func": approvals.get, "required": True}
            approve = partial(set_approval, theme, "tools", tool.name)
            bound(st.segmented_control, t("Approval"), tool.approval, approve, key=f"approval_{tool.name}", **choices)
            switch = partial(_configure, theme, tool.name, "enabled")
            bound(st.toggle, t("Switched on"), tool.enabled, switch, key=f"enabled_{tool.name}", disabled=needs_web)
        if tool.origin == "theme" and not tool.acts:
            advice = t("If so, it is called ahead of the model when a question names its arguments.")
            declare = partial(_configure, theme, tool.name, "read_only")
            bound(st.toggle, t("Does it only read?"), tool.reads, declare, key=f"reads_{tool.name}", help=advice)
        if needs_web:
            st.caption(t("Switch web search on under Connections."))
        _description(theme, tool)


def _description(theme: Theme, tool: Tool) -> None:
    def written() -> str | None:
        return theme.config.tools.get(tool.name, ToolConfig()).description

    def change(typed: str) -> None:
        if written() == seen:
            _configure(theme, tool.name, "description", " ".join(typed.split()))
        else:
            unsaved[place] = typed

    seen, place, unsaved = written(), (theme.key, tool.name), st.session_state.setdefault("unsaved_descriptions", {})
    advice = t("The model chooses tools by these words. Empty the box to get the original back.")
    label = t("Description (saved when you leave the box)")
    bound(st.text_area, label, tool.description, change, key=f"description_{tool.name}", help=advice, height="content")
    if place in unsaved:
        st.warning(t("The description above was saved elsewhere while you were typing. Yours is not saved:"))
        code(unsaved[place])
        with row():
            st.button(t("Keep the one above"), "take_theirs", on_click=unsaved.pop, args=(place,))
            st.button(t("Save mine instead"), "keep_mine", on_click=lambda: change(unsaved.pop(place)))


def _configure(theme: Theme, tool: str, name: str, value: Any) -> None:
    def change(settings: dict[str, Any]) -> None:
        tools = settings["tools"] = settings.get("tools") or {}
        own = tools[tool] = tools.get(tool) or {}
        own[name] = value
        if value == "":
            del own[name]

    theme.edit_config(change, note=f"{tool}: {name}")
    st.toast(t("Saved."), icon=":material/check_circle:")


def _try(bench: Bench, tool: Tool) -> None:
    with st.form(f"try_{tool.name}"):
        st.markdown(f"**{t('Try it')}**")
        arguments = argument_fields(tool.parameters, f"try_{tool.name}")
        label = t("Run it for real") if tool.acts else t("Run")
        if not st.form_submit_button(label, type="primary", icon=":material/play_arrow:", key="run_tool"):
            return
        with reported(), st.spinner():
            _show_result(bench.engine.call_tool(tool.name, **arguments), tool)


def _show_result(result: dict[str, Any], tool: Tool) -> None:
    if tool.origin == "general" and result.get("chart"):
        chart(charts.series(Chart.model_validate(result.pop("chart"))), "tried_chart")
    if tool.origin == "tables" and result.get("rows"):
        table(result.pop("rows"))
    code(as_json(result, 2), "json")
