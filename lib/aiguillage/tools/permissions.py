"""An `allow` given to an MCP server, or to one of its tools, holds for the command or address that it was given to.

theme.yaml can be changed from anywhere, so each `allow` is noted, when first seen, with the server that it then meant.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiguillage.system.files import write_atomically
from aiguillage.theme import Theme
from aiguillage.theme.config import ThemeConfig
from aiguillage.theme.connections import Approval

_ENDED = "ended"


def lapsed(theme: Theme, config: ThemeConfig) -> set[str]:
    """The permissions that theme.yaml still holds and that have ended, as mcp.SERVER or tools.TOOL."""
    given, noted = _given(config), _noted(theme)
    now = {name: target if noted.get(name, target) == target else _ENDED for name, target in given.items()}
    if now != noted:
        write_atomically(_file(theme), json.dumps(now))
    return {name for name, target in now.items() if target == _ENDED}


def set_approval(theme: Theme, section: str, name: str, approval: Approval) -> None:
    """Of a server or a tool: `section` is "mcp" or "tools". It renews a permission that has ended."""

    def change(settings: dict[str, Any]) -> None:
        entries = settings[section] = settings.get(section) or {}
        entries[name] = entries.get(name) or {}
        entries[name]["approval"] = approval

    if approval == "allow":
        others = {key: target for key, target in _noted(theme).items() if key != f"{section}.{name}"}
        write_atomically(_file(theme), json.dumps(others))
    theme.edit_config(change, note=f"{name}: {approval}")
    lapsed(theme, theme.config)


def carry_over(theme: Theme) -> None:
    """Give a snapshot what its draft has noted, so that publishing renews no permission."""
    write_atomically(_file(theme), json.dumps(_noted(theme.draft)))


def _given(config: ThemeConfig) -> dict[str, str]:
    targets = {name: [name, server.command, server.url] for name, server in config.mcp.items()}
    given = {f"mcp.{name}": [targets[name]] for name, server in config.mcp.items() if server.approval == "allow"}
    for tool, chosen in config.tools.items():
        if chosen.approval == "allow":
            given[f"tools.{tool}"] = [targets[name] for name in sorted(targets) if tool.startswith(f"{name}_")]
    return {name: hashlib.sha256(json.dumps(target).encode()).hexdigest() for name, target in given.items()}


def _noted(theme: Theme) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return json.loads(_file(theme).read_bytes())
    return {}


def _file(theme: Theme) -> Path:
    return (theme.snapshot or theme.state_dir) / "permissions.json"
