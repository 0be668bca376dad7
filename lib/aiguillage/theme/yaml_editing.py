"""Changing a YAML file that a person also edits: its comments, quotes and line lengths are kept."""

import io
from functools import cache
from typing import TYPE_CHECKING, Any

from aiguillage.theme.strict_yaml import with_plain_layout

if TYPE_CHECKING:
    from ruamel.yaml import YAML


def editable(text: str, *, text_keys: bool = False) -> Any:
    """With `text_keys`, keys such as 007 and 2026 are the text that was typed."""
    editor = _editor()
    if text_keys:
        editor.Constructor = _with_text_keys()
    return editor.load(with_plain_layout(text))


def as_yaml(data: Any) -> str:
    output = io.StringIO()
    _editor().dump(data, output)
    return output.getvalue()


def _editor() -> "YAML":
    from ruamel.yaml import YAML

    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(sequence=4, offset=2)
    editor.Resolver = _resolver()
    return editor


@cache
def _with_text_keys() -> type:
    from ruamel.yaml.constructor import RoundTripConstructor
    from ruamel.yaml.nodes import ScalarNode

    class WithTextKeys(RoundTripConstructor):
        def construct_mapping(self, node: Any, maptyp: Any, deep: bool = False) -> Any:  # type: ignore[override]
            for key, _ in node.value:
                if isinstance(key, ScalarNode) and key.value != "<<":
                    key.tag = "tag:yaml.org,2002:str"
            return super().construct_mapping(node, maptyp, deep)

    return WithTextKeys


@cache
def _resolver() -> type:
    from ruamel.yaml.resolver import VersionedResolver

    class WithoutDates(VersionedResolver):
        """2026-02-30 is text, as it is to the strict reader."""

        def add_version_implicit_resolver(self, version: Any, tag: Any, regexp: Any, first: Any) -> None:
            if not tag.endswith(":timestamp"):
                super().add_version_implicit_resolver(version, tag, regexp, first)

    return WithoutDates
