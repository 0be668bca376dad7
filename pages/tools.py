"""Tools: every tool of the theme, its connections to services and MCP servers, and the theme itself."""

import streamlit as st

from aiguillage.runs.overview import tool_usage
from aiguillage.ui import theme_panels
from aiguillage.ui.bench import Bench
from aiguillage.ui.frame import open_page
from aiguillage.ui.language import t, translate
from aiguillage.ui.removed_files import removed_files
from aiguillage.ui.safe_text import escape
from aiguillage.ui.tools import connections, detail
from aiguillage.ui.widgets import pick, sections


def tool_list(bench: Bench) -> None:
    toolbox, usage = bench.engine.toolbox, tool_usage(bench.store, bench.theme.key)
    with st.spinner():
        tools = {tool.name: tool for tool in sorted(toolbox.all(), key=lambda tool: tool.origin == "web")}
    with st.container():
        for problem in toolbox.problems():
            st.warning(escape(translate(problem)), icon=":material/warning:")
    listing, panel = st.columns([1, 3], gap="medium")
    with listing:
        name = pick("tool", t("Tool"), {key: detail.summary(tools[key], usage.get(key)) for key in tools})
        total = sum(map(detail.prompt_tokens, tools.values()))
        st.caption(t("About {total} prompt tokens in all.", total=total))
    with panel:
        detail.show_tool(bench, tools[name], usage.get(name))


def connection_list(bench: Bench) -> None:
    toolbox, config = bench.engine.toolbox, bench.theme.config
    theme_panels.web_search_switch(bench.theme)
    services, servers = st.columns(2, gap="medium")
    with services:
        st.subheader(t("Web services"), anchor=False)
        st.caption(t("A URL read with GET becomes a tool, with no code."))
        connections.service_list(toolbox)
        with st.expander(t("Add a web service"), not config.services, icon=":material/add:"):
            connections.service_form(toolbox)
    with servers:
        st.subheader(t("MCP servers"), anchor=False)
        st.caption(t("Their tools ask first, until you allow them."))
        connections.server_list(toolbox)
        with st.expander(t("Add an MCP server"), not config.mcp, icon=":material/add:"):
            connections.server_form(toolbox)


def theme_settings(bench: Bench) -> None:
    current, removed = st.columns([4, 3], gap="medium")
    with current:
        theme_panels.edit_settings(bench.theme)
    with removed:
        st.subheader(t("Removed files"), anchor=False)
        removed_files(bench)


purpose = t("What the assistant can call, and on what terms.")
with open_page("tools", purpose) as bench:
    with st.container():
        theme_panels.ask_for_trust(bench.theme, again=True)
    view = sections({"tools": t("Tools"), "connections": t("Connections"), "theme": t("Theme")})
    {"tools": tool_list, "connections": connection_list, "theme": theme_settings}[view](bench)
