"""Checks a call's arguments against the tool's types. Each error gives the valid choices."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from aiguillage.errors import ToolError, did_you_mean
from aiguillage.language.numerals import json_number, parse_number
from aiguillage.language.text import fold, shorten
from aiguillage.messages import msg
from aiguillage.tools.tool import Tool, alternatives


class MissingArgument(ToolError):
    def __init__(self, tool: Tool, argument: str) -> None:
        super().__init__(
            msg(
                "{name} needs '{argument}'. Call it as {signature}.",
                name=tool.name,
                argument=argument,
                signature=tool.signature(),
            )
        )
        self.tool, self.argument = tool, argument


def checked_arguments(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in plain JSON, with the theme's defaults; an unset optional one is absent, not null."""
    properties = tool.parameters.get("properties", {})
    set_values = {name: value for name, value in given.items() if value is not None}
    arguments = to_jsonable_python({**tool.defaults, **set_values}, fallback=plain_value)
    if not tool.parameters.get("additionalProperties"):
        for name in arguments.keys() - properties.keys():
            raise ToolError(
                "{callee} has no argument '{name}'. {hint}",
                callee=tool.name,
                name=name,
                hint=did_you_mean(name, properties),
            )
    for name in tool.parameters.get("required", ()):
        if name not in arguments:
            raise MissingArgument(tool, name)
    arguments = {name: _as_meant(value, properties.get(name, {})) for name, value in arguments.items()}
    if tool.argument_model:
        typed_arguments(tool, arguments)
    elif fault := schema_fault(tool.parameters, arguments):
        raise _wrong(tool, ".".join(map(str, fault.absolute_path)) or "arguments", fault.instance, fault.message)
    return arguments


def typed_arguments(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments as the function declared them: dates, enums, decimals."""
    if tool.argument_model is None:
        return arguments
    try:
        values = tool.argument_model.model_validate(arguments)
    except ValidationError as faults:
        fault = faults.errors()[0]
        raise _wrong(tool, str(fault["loc"][0]), fault["input"], msg(fault["msg"])) from None
    fields = tool.argument_model.model_fields
    return {str(fields[name].alias): getattr(values, name) for name in values.model_fields_set}


def plain_value(value: Any) -> Any:
    """JSON for what pydantic does not know: data frames, numpy values, anything else as text."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def schema_fault(schema: dict[str, Any], value: Any) -> Any:
    """The most telling way in which a value breaks a JSON schema, or None."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    return best_match(Draft202012Validator(schema).iter_errors(value))


def fits(value: Any, schema: dict[str, Any]) -> bool:
    return schema_fault(schema, _as_meant(value, schema)) is None


def _wrong(tool: Tool, argument: str, value: Any, why: str) -> ToolError:
    shown = shorten(repr(value), 60)
    return ToolError(
        "{name}: '{argument}' cannot be {shown}. {text}. Use {signature}.",
        name=tool.name,
        argument=argument,
        shown=shown,
        text=shorten(why, 300),
        signature=tool.signature(),
    )


def _as_meant(value: Any, schema: dict[str, Any]) -> Any:
    """Repair only what has one reading: "5,5" for a number, 12 for a text, a choice in another case."""
    options = alternatives(schema) if isinstance(schema, dict) else []
    types = {option.get("type") for option in options}
    if isinstance(value, list):
        items: dict[str, Any] = next(
            (option.get("items", {}) for option in options if option.get("type") == "array"), {}
        )
        return [_as_meant(item, items) for item in value]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value) if types == {"string"} else value
    if not isinstance(value, str):
        return value
    choices = [choice for option in options for choice in option.get("enum", ())]
    if len(same := [choice for choice in choices if fold(str(choice)) == fold(value)]) == 1:
        return same[0]
    if types == {"boolean"}:
        return {"true": True, "false": False}.get(value.lower(), value)
    if types and types <= {"number", "integer"} and (number := parse_number(value)) is not None:
        return json_number(number)
    return value
