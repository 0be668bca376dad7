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
_AN_ERROR = re.compile(
    r"(?<!Attribute)(Error|Refused|Unavailable|Conflict|CannotLearn|Damaged|Incomplete|MissingValue)$|^error$",
)


def of_the_pages():
    """The English of each t(…) and counted(…), with its plural."""
    for _, call, name in _calls():
        texts = tuple(argument.value for argument in call.args if isinstance(argument, ast.Constant))
        if texts and name in ("t", "counted"):
            yield texts
    for file in sorted(PACKAGE.rglob("*.html")):
        yield from ((text,) for text in re.findall(r'\bt\("([^"]+)"', file.read_text("utf-8")))


def of_the_library():
    """The id of each message that has words of its own."""
    for _, text in _messages():
        if isinstance(text, ast.Constant) and re.search(r"[A-Za-z]{2}", re.sub(r"\{\w+\}", "", text.value)):
            yield (text.value,)


def without_an_id():
    """Where an error, a notice or a reason is an f-string, which no catalogue can translate."""
    return [
        f"{file.relative_to(ROOT)}:{text.lineno}"
        for file, text in _messages()
        if isinstance(text, ast.JoinedStr)
        and any(re.search(r"[a-z]{2} [a-z]{2}", part.value) for part in text.values if isinstance(part, ast.Constant))
    ]


def untranslated(language, context):
    known = catalogue(language).forms
    found = dict.fromkeys(of_the_library() if context else of_the_pages())
    return [forms for forms in found if (context, forms[0]) not in known]


def _messages():
    """Each expression that is given as a message. The command line is in English."""
    for file, call, name in _calls():
        given = [word.value for word in call.keywords if word.arg == "reason" or (name, word.arg) == ("Notice", "text")]
        if name in ("msg", "say") or (isinstance(call.func, ast.Name) and _AN_ERROR.search(name)):
            given += call.args[:1]
        if file.parent.name != "cli":
            yield from ((file, text) for text in given)


def _calls():
    for file in [ROOT / "app.py", *sorted((ROOT / "pages").glob("*.py")), *sorted(PACKAGE.rglob("*.py"))]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Call):
                yield file, node, getattr(node.func, "id", None) or getattr(node.func, "attr", "")


if __name__ == "__main__":
    missing = Catalog(sys.argv[1])
    for context in (None, LIBRARY):
        for forms in untranslated(sys.argv[1], context):
            missing.add(forms if len(forms) > 1 else forms[0], ("", "") if len(forms) > 1 else "", context=context)
    write_po(sys.stdout.buffer, missing, width=120, omit_header=True)
