"""Loads the ThemeToolKit class of a theme's tools.py."""

import inspect
import sys
import traceback
import types
from pathlib import Path

from aiguillage.errors import ToolError
from aiguillage.messages import msg
from aiguillage.system.files import read_text
from aiguillage.theme import Theme
from aiguillage.tools.own import OwnParts, declared, names_in
from aiguillage.tools.tool import Loaded, tool_from_function

CLASS_NAME = "ThemeToolKit"
_PARTS = ("llm", "tools", "retriever")


def toolkit_tools(theme: Theme) -> Loaded:
    """Each public method is a tool. Those named in `acts` ask for approval. It may also hold LlamaIndex's parts."""
    path = theme.find("tools.py")
    if path is None:
        return Loaded()
    try:
        toolkit = _instantiate(path, f"aiguillage_theme_{theme.key}")
        names = [name for name, _ in inspect.getmembers(type(toolkit), inspect.isroutine) if not name.startswith("_")]
        # A cached property is a routine to `inspect`.
        methods = {name: member for name in names if inspect.isroutine(member := getattr(toolkit, name))}
        parts = {name: getattr(toolkit, name, None) for name in _PARTS if name not in methods}
    except (Exception, SystemExit) as error:
        return Loaded(problems=[_locate(error, path)], is_broken=True)
    tools, problems, own = [], [], {}
    for name, method in methods.items():
        try:
            tools.append(tool_from_function(method, "theme", name=name))
        except Exception as error:
            code = getattr(inspect.unwrap(method), "__code__", None)
            problems.append(
                msg("{file}, line {line}: {fault}", file=path, line=code.co_firstlineno if code else 1, fault=error)
            )
    faulty = methods.keys() - {tool.name for tool in tools}
    for name, part in parts.items():
        if not _is_llamaindex(part):  # a workshop's `tools` may be its hammers
            continue
        try:
            own[name] = getattr(OwnParts.checked(**{name: part}), name)
        except Exception as error:
            problems.append(msg("{path}: {error}", path=path, error=error))
    try:
        acts, reads = (names_in(getattr(toolkit, key, ())) - faulty for key in ("acts", "reads"))
        return Loaded(declared([*tools, *own.pop("tools", ())], acts, reads), problems, **own)
    except ToolError as error:
        return Loaded(problems=[*problems, msg("{path}: {error}", path=path, error=error)], is_broken=True)


def _is_llamaindex(part: object) -> bool:
    if isinstance(part, list | tuple):
        return any(map(_is_llamaindex, part))
    return any(kind.__module__.startswith("llama_index.") for kind in type(part).__mro__)


def _instantiate(path: Path, module_name: str) -> object:
    # Compiled from the text each time: a cached .pyc would miss an edit made within the same second.
    module = types.ModuleType(module_name)
    module.__file__ = str(path)
    sys.modules[module_name] = module
    exec(compile(read_text(path), str(path), "exec"), module.__dict__)
    if not hasattr(module, CLASS_NAME):
        raise ToolError(
            "it defines no class {class_name}. Put the tools in a class of that name", class_name=CLASS_NAME
        )
    return getattr(module, CLASS_NAME)()


def _locate(error: BaseException, path: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line, message = (lines[-1] if lines else 1), str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line, message = error.lineno, error.msg
    return msg(
        "{path}, line {line}: {kind}: {message}. Its tools are off until this is fixed.",
        path=path,
        line=line,
        kind=type(error).__name__,
        message=message,
    )
