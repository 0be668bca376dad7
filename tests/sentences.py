"""The sentences of the source that a catalogue translates. `python tests/sentences.py fr` prints those it lacks."""

import ast
import re
import sys

from babel.messages import Catalog
from babel.messages.pofile import write_po

from aiguillage.settings import bundled_dir
from aiguillage.system.catalogues import LIBRARY, catalogue

ROOT = bundled_dir()
PACKAGE = ROOT / "lib" / "aiguillage"
_AN_ERROR = re.compile(r"(?<!Attribute)(Error|Refused|Unavailable|Conflict|CannotLearn|Notice)$|^error$")


def of_the_pages():
    """The English of each t(…) and counted(…), with its plural."""
    for file in [ROOT / "app.py", *sorted((ROOT / "pages").glob("*.py")), *sorted(PACKAGE.rglob("*.py"))]:
        for call, name in _calls(file):
            texts = tuple(argument.value for argument in call.args if isinstance(argument, ast.Constant))
            if texts and name in ("t", "counted"):
                yield texts
    for file in sorted(PACKAGE.rglob("*.html")):
        yield from ((text,) for text in re.findall(r'\bt\("([^"]+)"', file.read_text("utf-8")))


def of_the_library():
    """The text of each error, notice and reason, with a placeholder for each value. The command line is in English."""
    for file in sorted(PACKAGE.rglob("*.py")):
        for call, name in _calls(file) if file.parent.name != "cli" else ():
            given = [
                word.value for word in call.keywords if word.arg == "reason" or (name, word.arg) == ("Notice", "text")
            ]
            for text in map(template, given + (call.args if _AN_ERROR.search(name) else [])):
                if len(re.findall(r"[a-z]{2,}", re.sub(r"\{\w+\}", "", text))) > 1:
                    yield (text,)


def template(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    names, text = {}, ""
    for part in node.values if isinstance(node, ast.JoinedStr) else ():
        if isinstance(part, ast.Constant):
            text += part.value
        else:
            source = ast.unparse(part)
            words = re.findall(r"[A-Za-z]\w*", re.sub(r"\(.*|\[.*", "", ast.unparse(part.value)))
            name = [*["value"], *words][-1].lower()
            text += "{" + names.setdefault(source, f"{name}{len(names)}" if name in names.values() else name) + "}"
    return text


def untranslated(language, context):
    """Placeholders count by their place, not by their name."""

    def shape(text):
        return re.sub(r"\{\w+\}", "{}", text) if context else text

    known = {shape(english) for its_context, english in catalogue(language).forms if its_context == context}
    return [
        forms
        for forms in dict.fromkeys(of_the_library() if context else of_the_pages())
        if shape(forms[0]) not in known
    ]


def _calls(file):
    calls = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call))
    return [(call, call.func.id) for call in calls if isinstance(call.func, ast.Name)]


if __name__ == "__main__":
    missing = Catalog(sys.argv[1])
    for context in (None, LIBRARY):
        for forms in untranslated(sys.argv[1], context):
            missing.add(forms if len(forms) > 1 else forms[0], ("", "") if len(forms) > 1 else "", context=context)
    write_po(sys.stdout.buffer, missing, width=120, omit_header=True)
