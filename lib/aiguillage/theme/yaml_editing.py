"""Changing a YAML file that a person also edits: its comments, quotes and line lengths are kept."""

import io
from typing import TYPE_CHECKING, Any

from aiguillage.theme.strict_yaml import with_plain_layout

if TYPE_CHECKING:
    from ruamel.yaml import YAML


def editable(text: str) -> Any:
    return _editor().load(with_plain_layout(text))


def as_yaml(data: Any) -> str:
    output = io.StringIO()
    _editor().dump(data, output)
    return output.getvalue()


def _editor() -> "YAML":
    from ruamel.yaml import YAML

    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(sequence=4, offset=2)
    return editor
