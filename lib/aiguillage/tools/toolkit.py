"""Loads the ThemeToolKit class of a theme's tools.py."""

import inspect
import sys
import traceback
import types
from pathlib import Path

from aiguillage.errors import ToolError
from aiguillage.system.files import read_text
from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded, tool_from_function

CLASS_NAME = "ThemeToolKit"


def toolkit_tools(theme: Theme) -> Loaded:
    """Each public method is a tool. Those named in the class's `acts` tuple ask for approval."""
    path = theme.find("tools.py")
    if path is None:
        return Loaded()
    try:
        toolkit = _instantiate(path, f"aiguillage_theme_{theme.key}")
    except (Exception, SystemExit) as error:
        return Loaded(problems=[_locate(error, path)])
    loaded = Loaded()
    declared = getattr(toolkit, "acts", ())
    acting = {declared} if isinstance(declared, str) else set(declared)
    methods = {
        name: getattr(toolkit, name)
        for name, _ in inspect.getmembers(type(toolkit), inspect.isroutine)
        if not name.startswith("_")
    }
    if unknown := acting - methods.keys():
        # A misspelt name would let a tool act without approval.
        return Loaded(problems=[f"{path}: 'acts' names {', '.join(sorted(unknown))}, which {CLASS_NAME} lacks."])
    for name, method in methods.items():
        try:
            acts = name in acting
            approval = "ask" if acts else "allow"
            loaded.tools.append(tool_from_function(method, "theme", name=name, acts=acts, approval=approval))
        except Exception as error:
            code = getattr(inspect.unwrap(method), "__code__", None)
            loaded.problems.append(f"{path}, line {code.co_firstlineno if code else 1}: {error}")
    return loaded


def _instantiate(path: Path, module_name: str) -> object:
    # Compiled from the text each time: a cached .pyc would miss an edit made within the same second.
    module = types.ModuleType(module_name)
    module.__file__ = str(path)
    sys.modules[module_name] = module
    exec(compile(read_text(path), str(path), "exec"), module.__dict__)
    if not hasattr(module, CLASS_NAME):
        raise ToolError(f"it defines no class {CLASS_NAME}. Put the tools in a class of that name")
    return getattr(module, CLASS_NAME)()


def _locate(error: BaseException, path: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line, message = (lines[-1] if lines else 1), str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line, message = error.lineno, error.msg
    return f"{path}, line {line}: {type(error).__name__}: {message}. Its tools are off until this is fixed."
