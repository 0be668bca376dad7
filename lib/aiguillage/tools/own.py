"""What the user brings from LlamaIndex, by argument or in a theme's tools.py: an LLM, tools and a retriever."""

import inspect
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from aiguillage.errors import AiguillageError, ToolError, did_you_mean
from aiguillage.tools.tool import Tool, inline_references, tool_from_function


@dataclass(frozen=True)
class OwnParts:
    llm: Any = None
    retriever: Any = None
    tools: list[Tool] = field(default_factory=list)

    @classmethod
    def checked(cls, llm: Any = None, tools: Any = None, retriever: Any = None) -> Self:
        """LlamaIndex is imported only if there is something of it to check."""
        if llm is not None or retriever is not None:
            import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
            from llama_index.core.llms import LLM
            from llama_index.core.retrievers import BaseRetriever

            if llm is not None and not isinstance(llm, LLM):
                raise AiguillageError(
                    "llm must be a LlamaIndex LLM, not {kind}. To name a model, use model instead.",
                    kind=type(llm).__name__,
                )
            if retriever is not None and not isinstance(retriever, BaseRetriever):
                raise AiguillageError(
                    "retriever must be a LlamaIndex retriever, not {kind}. An index gives one with as_retriever().",
                    kind=type(retriever).__name__,
                )
        return cls(llm, retriever, [_as_tool(each) for each in _each_tool(tools)])


def declared(tools: list[Tool], acts: str | Collection[str] = (), reads: str | Collection[str] = ()) -> list[Tool]:
    """The tools, with those that `acts` names made to ask for approval, and those that `reads` names marked."""
    acting, reading, names = names_in(acts), names_in(reads), [tool.name for tool in tools]
    # A misspelt name would let a tool act without approval.
    for key, named in (("acts", acting), ("reads", reading)):
        for unknown in sorted(named.difference(names)):
            hint = did_you_mean(unknown, names)
            raise ToolError(
                "{key} names '{unknown}', which is none of the tools. {hint}", key=key, unknown=unknown, hint=hint
            )
    tools = [replace(tool, reads=True) if tool.name in reading - acting else tool for tool in tools]
    return [replace(tool, acts=True, approval="ask") if tool.name in acting else tool for tool in tools]


def names_in(given: str | Collection[str]) -> set[str]:
    return {given} if isinstance(given, str) else set(given)


def _each_tool(given: Any) -> list[Any]:
    if hasattr(given, "to_tool_list"):
        return given.to_tool_list()
    if isinstance(given, Iterable) and not isinstance(given, str | dict) and not callable(given):
        return [tool for each in given for tool in _each_tool(each)]
    return [] if given is None else [given]


def _as_tool(given: Any) -> Tool:
    if inspect.isroutine(given):
        return tool_from_function(given, "theme")
    if not hasattr(getattr(given, "metadata", None), "get_parameters_dict"):
        raise ToolError(
            "tools must hold LlamaIndex tools, tool specs or functions, not {kind}.", kind=type(given).__name__
        )
    metadata, name = given.metadata, given.metadata.name
    if not name:
        raise ToolError("A {kind} has no name. Give it one: the model calls tools by name.", kind=type(given).__name__)
    if getattr(given, "requires_context", False):
        raise ToolError(
            "{name} takes a workflow's Context, which plans and direct calls lack. Remove that argument.", name=name
        )
    # FunctionTool puts the signature before the docstring; prompts have their own.
    described = re.sub(rf"^{re.escape(name)}\(.*\n?", "", metadata.description or "").strip()
    description = " ".join(described.split("\n\n")[0].split()) or name.replace("_", " ")

    def call(**arguments: Any) -> Any:
        return _result(given.call(**arguments) if hasattr(given, "call") else given(**arguments))

    parameters = {"type": "object", "properties": {}, **inline_references(metadata.get_parameters_dict())}
    return Tool(name, description, parameters, call, "theme", return_direct=metadata.return_direct)


def _result(output: Any) -> Any:
    """What a retriever or a query engine found becomes passages, so that the answer is checked and cites them."""
    from llama_index.core.schema import NodeWithScore

    from aiguillage.documents.own_retriever import as_passages

    if output.is_error:
        raise ToolError(output.content)
    raw = output.raw_output
    nodes = getattr(raw, "source_nodes", raw)
    if isinstance(nodes, list) and nodes and all(isinstance(node, NodeWithScore) for node in nodes):
        passages = [passage.model_dump() for passage in as_passages(nodes)]
        return {"passages": passages} | ({} if nodes is raw else {"summary": output.content})
    # A node or a document would be written out with its ids, its templates and its vector.
    items = raw if isinstance(raw, list) else [raw]
    return (
        output.content if raw is None or any(type(item).__module__.startswith("llama_index") for item in items) else raw
    )
