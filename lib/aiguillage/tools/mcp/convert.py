"""What a server says of its tools, and what they return, as plain data."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator
from mcp import types

from aiguillage.errors import ToolError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.system.redaction import redact
from aiguillage.tools.tool import inline_references

# Every character of a description is read again at each model call.
_LONGEST_DESCRIPTION = 240
_SCHEMAS = Draft202012Validator(Draft202012Validator.META_SCHEMA)


@dataclass(frozen=True)
class RemoteTool:
    name: str
    description: str
    parameters: dict[str, Any]
    read_only_hint: bool | None


def remote_tool(tool: types.Tool) -> RemoteTool:
    opening = redact(tool.description or tool.title or tool.name).strip().split("\n\n")[0]
    description = shorten(" ".join(opening.split()), _LONGEST_DESCRIPTION)
    hint = tool.annotations.read_only_hint if tool.annotations else None
    return RemoteTool(tool.name, description, _parameters(redact(tool.input_schema)), hint)


def _parameters(declared: dict[str, Any]) -> dict[str, Any]:
    """The arguments' schema. Parts in an older or faulty dialect are left for the server to check."""
    schema = inline_references(declared)
    given = schema.get("properties")
    properties = {name: _valid_part(part) for name, part in given.items()} if isinstance(given, dict) else {}
    # A server that names no argument and forbids none may take any.
    open_ended = {"additionalProperties": True} if given is None else {}
    return {**open_ended, **_valid_part(schema), "type": "object", "properties": properties}


def _valid_part(schema: Any) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    return {key: item for key, item in schema.items() if _SCHEMAS.is_valid({key: item})}


def plain_result(result: types.CallToolResult) -> Any:
    """The structured result if there is one; else the text, parsed when it is a JSON object or list."""
    text = "\n".join(map(_text_of, result.content))
    if result.is_error:
        raise ToolError(shorten(redact(text), 600) or msg("It failed and gave no reason."))
    if (structured := result.structured_content) is not None:
        # The SDK's servers wrap whatever is not an object.
        return structured["result"] if isinstance(structured, dict) and list(structured) == ["result"] else structured
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _text_of(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource):
        return getattr(block.resource, "text", None) or f"[file left out: {block.resource.uri}]"
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    return f"[{block.type} left out]"
