"""The web services of theme.yaml, as tools."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from aiguillage.context import RunContext
from aiguillage.errors import AiguillageError, ToolError
from aiguillage.events import Event, ToolFinished
from aiguillage.network import is_loopback
from aiguillage.run import events_of
from aiguillage.text import Language
from aiguillage.theme import Theme
from aiguillage.theme.connections import VARIABLE, ServiceConfig
from aiguillage.tools.gate import call_tool
from aiguillage.tools.tool import Loaded, Tool

# The request keeps to its own limit and says what was late; the gate's is a backstop, which leaves time to start.
_GATE_MARGIN = 5
_DATED = {"as_of", "stale", "date_source"}


def service_tools(theme: Theme, *, run_theme_code: bool = True) -> Loaded:
    services = theme.config.services.items()
    return Loaded(
        [_tool(theme, name, config) for name, config in services if run_theme_code or not needs_trust(config)]
    )


def needs_trust(config: ServiceConfig) -> bool:
    """It starts a program, or sends environment variables somewhere: no safer than a theme's own code."""
    return bool(config.command) or any(map(VARIABLE.search, [config.url, *config.headers.values()]))


def try_service(
    theme: Theme, config: ServiceConfig, arguments: Mapping[str, Any], language: Language = "en"
) -> dict[str, Any]:
    """Call a service that is not saved yet."""
    return call_tool(RunContext("", language), _tool(theme, "service", config), arguments)


def with_dates(answer: str, events: Iterable[Event]) -> str:
    """The answer, followed by the date, unit and staleness of each live value that it shows without them."""
    notes = [
        f"*{call.tool} — {call.result.get('text') or call.result['as_of']}*"
        for call in events_of(list(events), ToolFinished)
        if call.result and call.result.keys() >= _DATED and call.result["as_of"] not in answer
    ]
    return "\n\n".join([answer, *dict.fromkeys(notes)])


def _tool(theme: Theme, name: str, config: ServiceConfig) -> Tool:
    from aiguillage.tools.service.process import START_SECONDS

    properties = {
        argument: param.model_dump(exclude={"required"}, exclude_defaults=True) | {"type": param.type}
        for argument, param in config.params.items()
    }
    for schema in properties.values():
        if schema["type"] == "string" and "enum" in schema:
            schema["enum"] = [str(choice) for choice in schema["enum"]]
    required = [argument for argument, param in config.params.items() if param.required and param.default is None]
    chosen = theme.config.tools.get(name)
    if chosen and chosen.timeout:
        config = config.model_copy(update={"timeout": chosen.timeout})
    return Tool(
        name,
        config.description,
        {"type": "object", "properties": properties, "required": required},
        partial(_call, theme, name, config),
        "service",
        timeout=config.timeout + _GATE_MARGIN + (START_SECONDS if config.command else 0),
        leaves_machine=not config.command and not is_loopback(config.url),
        needs_context=True,
    )


def _call(theme: Theme, name: str, config: ServiceConfig, context: RunContext, /, **arguments: Any) -> dict[str, Any]:
    from aiguillage.tools.service.reading import dated_result
    from aiguillage.tools.service.reply import parse_reply
    from aiguillage.tools.service.request import request

    try:
        fetched, fetched_at = request(config, arguments, theme.folder)
        return dated_result(parse_reply(fetched, config.format), config, fetched_at, context.language)
    except AiguillageError as error:
        raise ToolError(f"{name}: {error}") from None
