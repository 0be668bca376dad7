"""Web services and MCP servers: those that the theme has, and forms to test and add one."""

import re
from functools import partial
from typing import Any, TypeVar

import streamlit as st
import yaml

from aiguillage.errors import ThemeError
from aiguillage.language.text import as_json
from aiguillage.messages import value_in
from aiguillage.theme import Theme
from aiguillage.theme.connections import PLACEHOLDER, McpConfig, ServiceConfig
from aiguillage.theme.strict_yaml import load_strict, parse_yaml
from aiguillage.tools import mcp_client
from aiguillage.tools.permissions import set_approval
from aiguillage.tools.services import try_service
from aiguillage.tools.toolbox import Toolbox
from aiguillage.ui.language import counted, number_style, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.schema_form import argument_fields
from aiguillage.ui.widgets import announce, bound, code, confirmed, reported, row, text_table

Config = TypeVar("Config", ServiceConfig, McpConfig)


def service_list(toolbox: Toolbox) -> None:
    for name, service in toolbox.config.services.items():
        with row(border=True):
            st.markdown(f"**{escape(name)}**  \n:gray[:small[{escape(service.description)}]]", width="stretch")
            _remove_button(toolbox, "services", name)


def server_list(toolbox: Toolbox) -> None:
    theme = toolbox.theme
    for name, server in toolbox.config.mcp.items():
        with st.container(border=True), reported():
            st.markdown(f"**{escape(name)}**  \n:gray[:small[{escape(server.url or ' '.join(server.command or ()))}]]")
            allowed = server.approval == "allow" and f"mcp.{name}" not in toolbox.lapsed
            excepted = [
                tool
                for tool in _configured_tools(toolbox, name)
                if toolbox.config.tools[tool].approval == "allow" and f"tools.{tool}" not in toolbox.lapsed
            ]
            if excepted and not allowed:
                st.caption(t("Allowed one by one, and run without asking: {names}", names=escape(", ".join(excepted))))
            with row():
                change = partial(_allow_server, theme, name)
                bound(st.toggle, t("Run without asking"), allowed, change, key=f"allow_{name}")
                if st.button(t("Reconnect"), key=f"reconnect_{name}"):
                    mcp_client.reconnect(theme, name)
                    announce(t("It connects again when next needed."))
                if server.oauth and theme.trusted:
                    _sign_in_buttons(theme, name)
                _remove_button(toolbox, "mcp", name)


def service_form(toolbox: Toolbox) -> None:
    name = st.text_input(t("Name"), placeholder="river_level", key="service_name")
    hint = t("Latest water level at a station, in metres.")
    settings: dict[str, Any] = {
        "description": st.text_input(t("Description"), placeholder=hint, key="service_description")
    }
    label = t("URL, with each parameter in braces")
    url = settings["url"] = st.text_input(label, placeholder="https://example.org/level/{station}", key="service_url")
    with row():
        settings["keep"] = st.text_input(t("Part to keep"), placeholder="data.level", key="keep")
        settings["timestamp"] = st.text_input(t("Its date"), placeholder="data.time", key="timestamp")
        settings["unit"] = st.text_input(t("Unit"), placeholder="m", key="unit")
    more = _more_settings("service", "headers: {Authorization: 'Bearer ${RIVER_TOKEN}'}\nmax_age: 15 min")
    settings["params"] = {parameter: {"type": "string"} for parameter in PLACEHOLDER.findall(url)}
    if settings["params"]:
        st.caption(t("Values to test with"))
    arguments = argument_fields({"properties": settings["params"]}, "service_argument")
    testing, adding = _buttons("service")
    if testing or adding:
        with reported():
            settings, config = _checked(ServiceConfig, settings, more)
            if adding:
                _add(toolbox, "services", name, settings)
            with st.spinner():
                result = try_service(toolbox.theme, config, arguments, number_style())
            st.success(t("The service answered."))
            code(as_json(result, 2), "json")


def server_form(toolbox: Toolbox) -> None:
    theme = toolbox.theme
    name = st.text_input(t("Name"), placeholder="stock", key="mcp_name")
    label = t("The command that starts it, or its URL")
    target = st.text_input(label, placeholder="python stock_server.py", key="mcp_target").strip()
    settings: dict[str, Any] = {"command": target}
    if target.lower().startswith(("http://", "https://")):
        label = t("Environment variable that holds its token")
        token = st.text_input(label, placeholder="STOCK_TOKEN", key="mcp_token")
        settings = {"url": target, "token_env": token, "oauth": st.toggle("OAuth", key="mcp_oauth")}
    more = _more_settings("mcp", "tools: [status, search]\ntimeout: 30 s")
    testing, adding = _buttons("mcp")
    if testing or adding:
        with reported():
            settings, config = _checked(McpConfig, settings, more)
            if adding:
                _add(toolbox, "mcp", name, settings)
            with st.spinner():
                if config.oauth:
                    mcp_client.sign_in(theme, _valid_name(name), config)
                tools = mcp_client.try_server(theme, _valid_name(name), config)
            st.success(f"{t('Connected:')} {counted(len(tools), '{n} tool', '{n} tools')}")
            text_table([{t("Tool"): tool.name, t("Description"): tool.description} for tool in tools])


def _more_settings(form: str, example: str) -> str:
    label = t("Other settings, in YAML (optional)")
    return st.text_area(label, placeholder=example, key=f"code_{form}_more", height=90)


def _buttons(form: str) -> tuple[bool, bool]:
    with row():
        testing = st.button(t("Test"), icon=":material/play_arrow:", key=f"test_{form}")
        return testing, st.button(t("Add"), type="primary", icon=":material/add:", key=f"add_{form}")


def _checked(model: type[Config], fields: dict[str, Any], more: str) -> tuple[dict[str, Any], Config]:
    others = parse_yaml(more, t("Other settings")) or {}
    if not isinstance(others, dict):
        raise ThemeError(t("Write the other settings as 'key: value' lines."))
    settings = {name: value.strip() if isinstance(value, str) else value for name, value in fields.items() if value}
    settings |= others
    try:
        return settings, load_strict(model, yaml.safe_dump(settings), "form")
    except ThemeError as error:  # a form has no lines to point at
        fault = value_in(str(error), "fault")
        raise ThemeError(value_in(fault, "fault") if value_in(fault, "where") == "the file" else fault) from None


def _valid_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", name.strip(), re.ASCII):
        raise ThemeError(t("Give it a name: letters, digits and '_'."))
    return name.strip()


def _add(toolbox: Toolbox, section: str, name: str, settings: dict[str, Any]) -> None:
    name = _valid_name(name)
    tools = [tool.name for tool in (*toolbox.local(), *toolbox.plan_tools())] if section == "services" else []

    def change(config: dict[str, Any]) -> None:
        entries = config[section] = config.get(section) or {}
        if name.lower() in (str(other).lower() for other in (*entries, *tools)) or (
            tools and toolbox.may_be_remote(name) and name in (tool.name for tool in toolbox.all())
        ):
            raise ThemeError(t("'{name}' is taken. Choose another name.", name=name))
        entries[name] = settings

    toolbox.theme.edit_config(change, note=f"{name} added")
    announce(t("{name} is added. Find it under Tools.", name=name))


def _configured_tools(toolbox: Toolbox, server: str) -> list[str]:
    """Those of a server's tools that have settings of their own."""

    def owner(tool: str) -> str:
        return max((name for name in toolbox.config.mcp if tool.startswith(f"{name}_")), key=len, default="")

    return [tool for tool in toolbox.config.tools if owner(tool) == server and not toolbox.find_local(tool)]


def _remove_button(toolbox: Toolbox, section: str, name: str) -> None:
    def change(config: dict[str, Any]) -> None:
        (config.get(section) or {}).pop(name, None)
        twin = toolbox.find_local(name)
        own = [name] if twin is None or twin.origin == "service" else []
        for tool in _configured_tools(toolbox, name) if section == "mcp" else own:
            (config.get("tools") or {}).pop(tool, None)

    warning = t(
        "Remove **{name}**, with its settings and permissions? Plans that use it will stop working. The history of "
        "theme.yaml keeps it.",
        name=escape(name),
    )
    if confirmed(t("Remove"), warning, key=f"remove_{section}_{name}"):
        toolbox.theme.edit_config(change, note=f"{name} removed")
        announce(t("{name} is removed.", name=name))


def _allow_server(theme: Theme, name: str, allowed: bool) -> None:
    set_approval(theme, "mcp", name, "allow" if allowed else "ask")


def _sign_in_buttons(theme: Theme, name: str) -> None:
    if st.button(t("Sign in"), key=f"sign_in_{name}"):
        with st.spinner(t("Finish signing in, in the tab that opened…")):
            mcp_client.sign_in(theme, name)
        announce(t("Signed in."))
    if st.button(t("Sign out"), key=f"sign_out_{name}"):
        mcp_client.sign_out(theme, name)
        announce(t("Signed out."))
