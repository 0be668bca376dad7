"""The sentences of the source that a catalogue must translate. `python tests/sentences.py fr` lists those it lacks."""

import ast
import sys

from aiguillage.settings import bundled_dir
from aiguillage.system.catalogues import catalogue

ROOT = bundled_dir()
PACKAGE = ROOT / "lib" / "aiguillage"


def of_the_pages():
    """The English of each t(…) and counted(…)."""
    found = {}
    for file in [ROOT / "app.py", *sorted((ROOT / "pages").glob("*.py")), *sorted(PACKAGE.rglob("*.py"))]:
        for call in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in ("t", "counted"):
                texts = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
                found |= {texts[0]: " // ".join(texts)} if texts else {}
    return found


if __name__ == "__main__":
    known = catalogue(sys.argv[1]).forms
    print(*(whole for english, whole in of_the_pages().items() if (None, english) not in known), sep="\n")
