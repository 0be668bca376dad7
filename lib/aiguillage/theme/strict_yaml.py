"""YAML read as strict data: each fault names its file, its line and the nearest valid name."""

import re
from contextlib import suppress
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from aiguillage.errors import AiguillageError, ThemeError, did_you_mean, refuse_newer
from aiguillage.messages import msg

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]
_DEEPEST = 40
_MOST_VALUES = 200_000
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_LINE_START = re.compile(r"^[ \u00a0-]*(?:\w+:[ \u00a0]+)?", re.MULTILINE)
_PYDANTIC = {
    "float_type": msg("Input should be a valid number"),
    "float_parsing": msg("Input should be a valid number, unable to parse string as a number"),
    "int_type": msg("Input should be a valid integer"),
    "int_parsing": msg("Input should be a valid integer, unable to parse string as an integer"),
    "string_type": msg("Input should be a valid string"),
    "list_type": msg("Input should be a valid list"),
    "bool_type": msg("Input should be a valid boolean"),
    "bool_parsing": msg("Input should be a valid boolean"),
}


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=msg("'{value}' is given twice", value=key.value), problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads "no" as false, 010 as eight, 9:30 as 570 and 2026-01-01 as a date. People mean the text.
_Loader.yaml_implicit_resolvers = {
    first: [(tag, form) for tag, form in resolvers if not tag.endswith((":bool", ":int", ":timestamp"))]
    for first, resolvers in _Loader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"^(?:[Tt]rue|[Ff]alse|TRUE|FALSE)$"), list("tTfF"))
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"^[-+]?(?:0|[1-9][0-9]*)$"), list("-+0123456789"))


def with_plain_layout(text: str) -> str:
    """Text copied from a web page or a chat has no-break spaces where YAML needs plain ones, or a code fence."""
    if text.lstrip().startswith("```"):
        text = _FENCE.sub("", text)
    return _LINE_START.sub(lambda start: start[0].replace("\u00a0", " "), text) if "\u00a0" in text else text


def parse_yaml(text: str, file: str, error: type[AiguillageError] = ThemeError) -> Any:
    text = with_plain_layout(text)
    _check_size(text, file, error)
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as fault:
        line = fault.problem_mark.line + 1 if fault.problem_mark else 1
        cure = msg("Check the indentation (spaces, not tabs), and quote text that holds ': ' or starts with { or [.")
        raise error(
            "{file}, line {line}: {problem}. {cure}", file=file, line=line, problem=fault.problem, cure=cure
        ) from None
    except (yaml.YAMLError, ValueError) as fault:
        raise error("{file} is not valid YAML: {fault}", file=file, fault=fault) from None


def line_of(text: str, location: Location) -> int:
    """The line of the deepest part of `location` that the text has."""
    node, line = yaml.compose(with_plain_layout(text), _Loader), 1
    for part in location:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    node, line = value, key.start_mark.line + 1
                    break
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line + 1
    return line


def load_strict(model: type[Model], text: str, file: str, error: type[AiguillageError] = ThemeError) -> Model:
    data = parse_yaml(text, file, error)
    supported = model.model_fields["format"].default if "format" in model.model_fields else None
    if supported and isinstance(data, dict) and isinstance(data.get("format"), int):
        refuse_newer(file, data["format"], supported, error)
    try:
        return model.model_validate({} if data is None else data)
    except ValidationError as faults:
        # A misspelt key also makes the right one "missing": name the misspelling.
        fault = min(faults.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise error(
            "{file}, line {line}: {fault}", file=file, line=line_of(text, fault["loc"]), fault=explain(model, fault)
        ) from None


def explain(model: type[BaseModel], fault: ErrorDetails) -> str:
    where = ".".join(map(str, fault["loc"])) or "the file"
    if fault["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        keys = _keys_at(schema, schema.get("$defs", {}), fault["loc"][:-1])
        return msg(
            "unknown key '{fault}'. {hint}", fault=fault["loc"][-1], hint=did_you_mean(str(fault["loc"][-1]), keys)
        )
    if fault["type"] == "missing":
        return msg("'{where}' is missing; add it.", where=where)
    if fault["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", fault["ctx"]["expected"])
        return msg(
            "{where} cannot be '{fault}'. {hint}",
            where=where,
            fault=fault["input"],
            hint=did_you_mean(str(fault["input"]), choices),
        )
    if fault["type"] in ("model_type", "dict_type"):
        return msg("{where} should be made of 'key: value' lines.", where=where)
    said = fault_in(fault)
    return msg("{where}: {fault}" if said.endswith(".") else "{where}: {fault}.", where=where, fault=said)


def fault_in(fault: ErrorDetails) -> str:
    """What pydantic or a validator says, as a message."""
    return str(fault["ctx"]["error"]) if fault["type"] == "value_error" else _PYDANTIC.get(fault["type"], fault["msg"])


def _keys_at(schema: Any, definitions: dict[str, Any], location: Location) -> set[str]:
    if not isinstance(schema, dict):
        return set()
    if "$ref" in schema:
        return _keys_at(definitions[schema["$ref"].rpartition("/")[2]], definitions, location)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return {key for option in options for key in _keys_at(option, definitions, location)}
    properties = schema.get("properties", {})
    if not location:
        return set(properties)
    inner = properties.get(location[0]) or schema.get("items") or schema.get("additionalProperties")
    # A part that the schema lacks is the label that pydantic gives to a union's member.
    return _keys_at(inner or schema, definitions, location[1:])


def _check_size(text: str, file: str, error: type[AiguillageError]) -> None:
    """Deep nesting overflows the YAML reader's stack, and aliases of aliases unfold into billions of values."""
    open_parts: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    total = 0
    with suppress(yaml.YAMLError, ValueError):  # reading it for real gives the better message
        for event in yaml.parse(text, _Loader):
            total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                open_parts.append((event.anchor, total))
                sizes[event.anchor] = _MOST_VALUES  # until it closes: a part that holds itself has no end
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = open_parts.pop()
                sizes[anchor] = total - before
            if len(open_parts) > _DEEPEST or total > _MOST_VALUES:
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise error(
                    "{file}, line {line}: the file is too large or too deeply nested. Split it.", file=file, line=line
                )
