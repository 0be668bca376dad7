"""The web services of theme.yaml, as tools."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import ConfigDict, Field, create_model

from aiguillage.errors import AiguillageError, ToolError
from aiguillage.language.text import Language
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Event, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.system.addresses import is_loopback
from aiguillage.theme import Theme
from aiguillage.theme.connections import VARIABLE, ParamConfig, ServiceConfig
from aiguillage.tools.gate import call_tool
from aiguillage.tools.tool import Loaded, Tool, inline_references

# The request keeps to its own limit and says what was late; the gate's is a backstop, which leaves time to start.
_GATE_MARGIN = 5
_DATED = {"as_of", "stale", "date_source"}


def service_tools(theme: Theme, *, run_theme_code: bool = True) -> Loaded:
    """A service that is held back is switched off, not left out, so that its plans are inactive rather than faulty."""
    return Loaded(
        [
            replace(_tool(theme, name, config), enabled=run_theme_code or not needs_trust(config))
            for name, config in theme.config.services.items()
        ]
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
    results = ((call.tool, call.result) for call in events_of(list(events), ToolFinished) if call.result)
    notes = [line for name, result in results if (line := date_line(name, result)) and result["as_of"] not in answer]
    return "\n\n".join([answer, *dict.fromkeys(notes)])


def date_line(name: str, result: Mapping[str, Any]) -> str:
    return f"*{name} — {result.get('text') or result['as_of']}*" if result.keys() >= _DATED else ""


def _tool(theme: Theme, name: str, config: ServiceConfig) -> Tool:
    from aiguillage.tools.service.process import START_SECONDS

    fields: dict[str, Any] = {f"field_{n}": _field(*param) for n, param in enumerate(config.params.items())}
    # With a model of its own, a call does not wait for the JSON schema library to load.
    model = create_model("Arguments", __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)
    chosen = theme.config.tools.get(name)
    if chosen and chosen.timeout:
        config = config.model_copy(update={"timeout": chosen.timeout})
    return Tool(
        name,
        config.description,
        inline_references(model.model_json_schema()),
        partial(_call, theme, name, config),
        "service",
        reads=True,
        timeout=config.timeout + _GATE_MARGIN + (START_SECONDS if config.command else 0),
        leaves_machine=not config.command and not is_loopback(config.url),
        needs_context=True,
        argument_model=model,
    )


def _field(name: str, param: ParamConfig) -> tuple[Any, Any]:
    kind: Any = {"string": str, "number": float, "integer": int, "boolean": bool}[param.type]
    if param.enum:
        kind = Literal[tuple(map(str, param.enum) if kind is str else param.enum)]
    default = ... if param.required and param.default is None else param.default
    bounds: dict[str, Any] = {"ge": param.minimum, "le": param.maximum} if kind in (int, float) else {}
    return kind, Field(default, alias=name, description=param.description or None, **bounds)


def _call(theme: Theme, name: str, config: ServiceConfig, context: RunContext, /, **arguments: Any) -> dict[str, Any]:
    from aiguillage.tools.service.reading import dated_result
    from aiguillage.tools.service.reply import parse_reply
    from aiguillage.tools.service.request import request

    try:
        fetched, fetched_at = request(config, arguments, theme.folder)
        return dated_result(parse_reply(fetched, config.format), config, fetched_at, context.language)
    except AiguillageError as error:
        raise ToolError("{name}: {error}", name=name, error=error) from None
