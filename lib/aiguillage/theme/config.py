"""What theme.yaml may hold."""

import re
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.theme.connections import Approval, McpConfig, ServiceConfig, WebSearchConfig
from aiguillage.theme.strict_yaml import Strict

Caution = Literal["low", "normal", "high"]


class ToolConfig(Strict):
    enabled: bool = True
    approval: Approval | None = None
    read_only: bool | None = None
    """For a tool of tools.py: the same as naming it in `reads`."""
    description: str | None = None
    defaults: dict[str, Any] = {}
    timeout: float | None = Field(default=None, gt=0)


class Limits(Strict):
    steps: int = Field(default=5, ge=1)
    seconds: float = Field(default=1800, gt=0)
    tokens: int = Field(default=40_000, ge=1)
    answer_tokens: int = Field(default=400, ge=8)
    context_tokens: int = Field(default=4096, ge=256)


class RetrievalConfig(Strict):
    embedder: str | None = None
    second_embedder: str | None = None
    reranker: str | None = None
    budget_tokens: int = Field(default=800, ge=20)


def _period(value: object) -> str:
    from aiguillage.language.dates import periods_in

    found = periods_in(str(value))
    if len(found) != 1:
        raise ValueError(msg("'{value}' is not a date. Write it as 2026-03-16, 2026-03 or 2026", value=value))
    return found[0]


class DocumentConfig(Strict):
    """The user's word on one document, over what was read from it."""

    date: Annotated[str, BeforeValidator(_period)] | None = None
    until: Annotated[str, BeforeValidator(_period)] | None = None
    archived: bool = False


def _named_folders(value: object) -> object:
    """In a plain list, each folder goes by its own name."""
    if isinstance(value, list) and all(isinstance(path, str) for path in value):
        value, count = {PureWindowsPath(path).name or "linked": path for path in value}, len(value)
        if len(value) < count:
            raise ValueError(msg("two folders have the same name. Name each, as in 'contracts: /mnt/share/contracts'"))
    for name, path in value.items() if isinstance(value, dict) else ():
        if not path or not re.fullmatch(r"[^/\\]*[^./\\][^/\\]*", str(name)):
            raise ValueError(
                msg("'{name}' needs a name with no slash, then a path, as in 'contracts: /mnt/share'", name=name)
            )
    return value


class RouterConfig(Strict):
    model_choice: bool = False


class ThemeConfig(Strict):
    format: int = 1
    title: str = ""
    description: str = ""
    persona: str = ""
    instructions: str = ""
    """For every answer that a model words."""
    language: Language = "en"
    """For questions whose language cannot be told, such as "2+2"."""
    model: str | None = None
    sample_questions: list[str] = []
    tools: dict[str, ToolConfig] = {}
    limits: Limits = Limits()
    retrieval: RetrievalConfig = RetrievalConfig()
    documents: dict[str, DocumentConfig] = {}
    linked_folders: Annotated[dict[str, str], BeforeValidator(_named_folders)] = {}
    caution: Caution = "normal"
    router: RouterConfig = RouterConfig()
    services: dict[str, ServiceConfig] = {}
    mcp: dict[str, McpConfig] = {}
    web_search: WebSearchConfig = WebSearchConfig()

    @model_validator(mode="before")
    @classmethod
    def _has_no_glossary(cls, given: Any) -> Any:
        for key in {"synonyms", "glossary"}.intersection(given) if isinstance(given, dict) else ():
            raise ValueError(msg("'{key}' belongs in glossary.yaml. Move its lines there, under 'terms:'", key=key))
        return given

    def with_documents_of(self, other: "ThemeConfig") -> "ThemeConfig":
        """These settings describe the documents and their one index, so they are as live as the documents."""
        retrieval = self.retrieval.model_copy(update={"embedder": other.retrieval.embedder})
        live = {"documents": other.documents, "linked_folders": other.linked_folders, "retrieval": retrieval}
        return self.model_copy(update=live)
