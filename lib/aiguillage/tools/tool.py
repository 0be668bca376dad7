"""What a tool is, and how a typed, documented function becomes one."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, get_type_hints
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, create_model

from aiguillage.errors import ToolError
from aiguillage.theme.connections import Approval

Origin = Literal["general", "theme", "documents", "tables", "service", "mcp", "web", "plan"]
ELSEWHERE: tuple[Origin, ...] = ("theme", "service", "mcp", "web")
"""The origins of the tools that may reach beyond the theme's files."""

CALCULATOR = "calcul_tool"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema of type object, with no $ref."""
    function: Callable[..., Any]
    """Takes the arguments by name. A result that is not a dict becomes {"value": result}."""
    origin: Origin
    acts: bool = False
    """It changes something, so it runs only for a live question."""
    reads: bool = False
    """It is known to change nothing."""
    approval: Approval = "allow"
    timeout: float | None = 30
    """Seconds. None for a tool that bounds itself."""
    leaves_machine: bool = False
    read_only_hint: bool | None = None
    """An MCP server's own claim, which counts only for a server that is allowed."""
    needs_context: bool = False
    """`function` takes the RunContext as its first argument."""
    enabled: bool = True
    plans_only: bool = False
    """Plumbing for plans, which agents are not offered."""
    defaults: dict[str, Any] = field(default_factory=dict)
    argument_model: type[BaseModel] | None = None
    """Converts arguments to the function's own types. Without one, `parameters` alone checks them."""
    server: str = ""
    """The MCP server that it comes from."""
    return_direct: bool = False
    """When an agent calls it, its result is the answer."""

    @property
    def is_on(self) -> bool:
        return self.enabled and self.approval != "deny"

    @property
    def is_harmless(self) -> bool:
        """It may be called on a guess: it only reads, unasked, on this machine or from a service of the theme."""
        is_near = self.origin == "service" or not self.leaves_machine
        return self.reads and not self.acts and self.approval == "allow" and is_near

    def signature(self) -> str:
        """The compact form that prompts and error messages use: name(amount: number, rate=20)."""
        required = self.parameters.get("required", ())
        described = []
        for name, schema in self.parameters.get("properties", {}).items():
            default = schema.get("default")
            if default is not None and "enum" not in schema:
                described.append(f"{name}={json.dumps(default, ensure_ascii=False)}")
            else:
                described.append(f"{name}{'' if name in required else '?'}: {type_name(schema)}")
        return f"{self.name}({', '.join(described)})"

    def prompt_line(self) -> str:
        return f"- {self.signature()}: {self.description}"


@dataclass(frozen=True)
class Loaded:
    """What one source of tools gave. A problem in it leaves the other sources working."""

    tools: list[Tool] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    llm: Any = None
    retriever: Any = None
    is_broken: bool = False
    """Nothing of it could be loaded."""


def alternatives(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """The forms that a value may take, null aside."""
    options = schema.get("anyOf") or schema.get("oneOf") or [schema]
    if isinstance(schema.get("type"), list):
        options = [{**schema, "type": kind} for kind in schema["type"]]
    return [option for option in options if isinstance(option, dict) and option.get("type") != "null"]


def type_name(schema: dict[str, Any]) -> str:
    names = []
    for option in alternatives(schema):
        if 0 < len(option.get("enum", ())) <= 8:
            names += [json.dumps(choice, ensure_ascii=False) for choice in option["enum"]]
        elif option.get("type") == "array":
            names.append(f"[{type_name(option.get('items') or {})}]")
        else:
            names.append(option.get("type", "string"))
    return "|".join(dict.fromkeys(names))


def inline_references(schema: dict[str, Any]) -> dict[str, Any]:
    """The same schema with each local $ref written out. A recursive one becomes "anything"."""

    def expand(node: Any, seen: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [expand(item, seen) for item in node]
        if not isinstance(node, dict):
            return node
        if isinstance(reference := node.get("$ref"), str):
            target = {} if reference in seen else _pointed_to(schema, reference)
            return expand({**target, **{key: item for key, item in node.items() if key != "$ref"}}, (*seen, reference))
        return {key: expand(item, seen) for key, item in node.items() if not (key == "title" and isinstance(item, str))}

    return expand({key: item for key, item in schema.items() if key not in ("$defs", "definitions")}, ("#",))


def _pointed_to(schema: dict[str, Any], reference: str) -> dict[str, Any]:
    """A JSON pointer may lead anywhere in the schema: Zod's point at the first property of the same shape."""
    node: Any = schema
    for part in unquote(reference.partition("#")[2]).split("/")[1:] or [""]:
        children = {str(index): item for index, item in enumerate(node)} if isinstance(node, list) else node
        node = children.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(children, dict) else None
    return node if isinstance(node, dict) else {}


def tool_from_function(function: Callable[..., Any], origin: Origin, *, name: str = "", **options: Any) -> Tool:
    """The docstring's first paragraph describes the tool, and its Args section the arguments."""
    import docstring_parser

    name = name or function.__name__
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    description = " ".join((docstring.description or "").split("\n\n")[0].split())
    if not description:
        raise ToolError("{name} has no docstring. Add one sentence: the model chooses tools by it.", name=name)
    notes = {parameter.arg_name: parameter.description for parameter in docstring.params}
    hints = get_type_hints(function, include_extras=True)
    parameters = list(inspect.signature(function).parameters.values())
    fields: dict[str, Any] = {}
    for position, parameter in enumerate(parameters[1:] if options.get("needs_context") else parameters):
        if parameter.name not in hints or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise ToolError(
                "Argument '{name}' of {name1} needs a name and a type, as in 'amount: float'.",
                name=parameter.name,
                name1=name,
            )
        default = ... if parameter.default is parameter.empty else parameter.default
        described: dict[str, Any] = {"description": notes[parameter.name]} if notes.get(parameter.name) else {}
        # The alias lets an argument bear a name that pydantic keeps for itself, such as "copy".
        fields[f"field_{position}"] = (hints[parameter.name], Field(default, alias=parameter.name, **described))
    model = create_model(name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)
    schema = inline_references(model.model_json_schema())
    return Tool(name, description, schema, function, origin, argument_model=model, **options)
