"""The JSON schema of one guided step. With it, a model cannot name a missing tool or invent a number."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from aiguillage.tools.tool import Tool, alternatives

ANSWER = "answer"
THOUGHT_CHARACTERS = 160
_MOST_NUMBERS = 60
_TEXT_CHARACTERS = 200
_MOST_TERMS = 8
_MOST_ITEMS = 60


def step_schema(
    tools: Sequence[Tool],
    numbers: Sequence[Decimal],
    *,
    constants: Sequence[str] = (),
    series: Sequence[str] = (),
    may_answer: bool = True,
) -> dict[str, Any]:
    """Builds the schema of one step. `series` are the table columns that may stand for a list of numbers."""
    known = list(dict.fromkeys(_plain(number) for number in numbers if abs(number.adjusted()) < 18))[:_MOST_NUMBERS]
    # Keys are in the order that they are written: the thought comes before the choice.
    thought = _text("[A-Za-z0-9]", THOUGHT_CHARACTERS)
    branches = [_object({"thought": thought, "tool": {"const": ANSWER}})] if may_answer else []
    expression = _expression_pattern(known, constants)
    for tool in tools:
        arguments = _arguments(tool, known, series, expression)
        branches.append(_object({"thought": thought, "tool": {"const": tool.name}, "arguments": arguments}))
    return {"anyOf": branches}


def _object(properties: dict[str, Any], required: Sequence[str] | None = None) -> dict[str, Any]:
    needed = list(properties if required is None else required)
    return {"type": "object", "properties": properties, "required": needed, "additionalProperties": False}


def _arguments(tool: Tool, known: list[int | float], series: Sequence[str], expression: str) -> dict[str, Any]:
    required = tool.parameters.get("required", ())
    properties = {}
    for name, schema in tool.parameters.get("properties", {}).items():
        options = [_narrow(option, known, schema.get("default")) for option in alternatives(schema)]
        if (tool.name, name) == ("calcul_tool", "expression"):
            options = [{"type": "string", "pattern": expression}]
        elif tool.origin == "general" and any(option.get("type") == "array" for option in alternatives(schema)):
            options = [option for option in options if option and option.get("type") == "array"]
            options += [{"enum": list(series)}] if series else []
        usable = [option for option in options if option is not None]
        # null is how the model says that only the user has a value.
        if name in required and (not usable or tool.origin not in ("general", "documents", "tables")):
            usable.append({"type": "null"})
        if usable:
            properties[name] = usable[0] if len(usable) == 1 else {"anyOf": usable}
    return _object(properties, [name for name in required if name in properties])


def _narrow(schema: dict[str, Any], known: list[int | float], default: Any = None) -> dict[str, Any] | None:
    """Keeps the part of a schema that servers turn into a grammar; None if no known value fits."""
    kind = schema.get("type", "string")
    if "enum" in schema or "const" in schema:
        return {"enum": schema.get("enum") or [schema["const"]]}
    if kind in ("number", "integer"):
        offered = [*known, *([_plain(Decimal(str(default)))] if isinstance(default, int | float) else [])]
        choices = [number for number in dict.fromkeys(offered) if kind == "number" or isinstance(number, int)]
        return {"enum": choices} if choices else None
    if kind == "array":
        items = _any_of(schema.get("items") or {}, known)
        return items and {"type": "array", "items": items, "minItems": 1, "maxItems": _MOST_ITEMS}
    if kind == "object":
        fields = {name: _any_of(field, known) for name, field in schema.get("properties", {}).items()}
        if not fields:
            values = schema.get("additionalProperties")
            inner = _any_of(values, known) if isinstance(values, dict) else None
            return {"type": "object", "additionalProperties": inner or True}
        usable = {name: field for name, field in fields.items() if field}
        return _object(usable, [name for name in schema.get("required", ()) if name in usable])
    return _text("[^\"'{\\\\\\n]", _TEXT_CHARACTERS) if kind == "string" else {"type": kind}


def _text(opening: str, most: int) -> dict[str, Any]:
    """Bounds a text and its opening. After a quote or a brace, a small model goes on to copy or to write code."""
    return {"type": "string", "pattern": f'^{opening}[^"\\\\\\n]{{0,{most}}}$'}


def _any_of(schema: Any, known: list[int | float]) -> dict[str, Any] | None:
    options = [_narrow(option, known) for option in alternatives(schema if isinstance(schema, dict) else {})]
    usable = [option for option in options if option]
    return None if not usable else usable[0] if len(usable) == 1 else {"anyOf": usable}


def _any_number(known: list[int | float], constants: Sequence[str] = ()) -> str:
    written = dict.fromkeys([*(f"{Decimal(str(abs(number))):f}" for number in known), *constants])
    return f"({'|'.join(written).replace('.', '[.]')})"


def _expression_pattern(known: list[int | float], constants: Sequence[str]) -> str:
    number = f"{_any_number(known, constants)}%?"
    operator = " ?[-+*/^] ?"
    group = f"(sqrt)?[(]-?{number}({operator}{number}){{0,{_MOST_TERMS}}}[)]"
    term = f"({number}|{group})"
    # A lone number is no calculation.
    return f"^-?({group}|{term}({operator}{term}){{1,{_MOST_TERMS}}})$"


def _plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(round(number, 4) or number)
