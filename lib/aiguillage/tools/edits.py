"""The calls that the user changed before approving them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aiguillage.language.text import as_json
from aiguillage.runs.events import ApprovalDecided, ApprovalRequested, Event
from aiguillage.runs.run import events_of
from aiguillage.tools.tool import Tool


@dataclass(frozen=True)
class Edit:
    tool: str
    asked: dict[str, Any]
    ran: dict[str, Any]

    @property
    def changed(self) -> list[str]:
        return [name for name in self.asked | self.ran if self.asked.get(name) != self.ran.get(name)]

    @property
    def for_the_model(self) -> str:
        return f"The user changed the arguments to {as_json(self.ran)}."


def with_changes(tool: Tool, asked: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A form sends back the defaults that it showed, and they are no edit."""
    defaults = {name: schema.get("default") for name, schema in tool.parameters.get("properties", {}).items()}
    return {**asked, **{name: value for name, value in given.items() if name in asked or value != defaults.get(name)}}


def edits_in(events: Sequence[Event]) -> dict[str, Edit]:
    """By the id of the call."""
    asked = {request.call_id: request for request in events_of(events, ApprovalRequested)}
    return {
        choice.call_id: Edit(asked[choice.call_id].tool, asked[choice.call_id].arguments, choice.arguments)
        for choice in events_of(events, ApprovalDecided)
        if choice.approved and choice.arguments != asked[choice.call_id].arguments
    }
