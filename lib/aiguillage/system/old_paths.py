"""Module paths of earlier releases, which still import."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGE = "aiguillage."
_INTO = {
    "system": "addresses files network processes redaction spreadsheets threads",
    "language": "calendar_words number_words numerals text",
    "runs": "context events run run_html",
    "lab": "diagnosis readiness",
    "answering": "assembly",
}
# A package's modules follow it, unless they are listed before it.
MOVED = {
    "knowledge.tables": "tables",
    "knowledge.words": "language.terms",
    "knowledge.sentences": "language.sentences",
    "knowledge": "documents",
    "records": "runs",
    "agents.abstention": "language.abstention",
    "agents.claims": "answering.claims",
    "execution": "answering.pipeline",
    "routing.sentence": "language.sentence",
    "routing.words": "language.words",
    **{f"routing.table_{name}": f"tables.{name}" for name in ("lookup", "rows", "wording")},
    **{name: f"{package}.{name}" for package, names in _INTO.items() for name in names.split()},
}


class OldPaths(MetaPathFinder, Loader):
    """An old path gives the very module of the new one, so that both see the same classes."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for old, new in MOVED.items() if name.startswith(_PACKAGE) else ():
            if f"{name}.".startswith(f"{_PACKAGE}{old}."):
                return ModuleSpec(name, self, loader_state=name.replace(_PACKAGE + old, _PACKAGE + new, 1))
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)
