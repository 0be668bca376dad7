"""The interface's languages: a gettext catalogue each, locale/CODE.po, read as it is, with nothing to compile.

The library's errors and notices are translated when they are shown, by their ids under `msgctxt "library"`.
"""

from collections.abc import Callable
from functools import cache
from gettext import c2py
from pathlib import Path

from babel.messages.pofile import read_po

from aiguillage.messages import Translatable, fill

FOLDER = Path(__file__).parents[1] / "locale"
SOURCE_LANGUAGE = "en"
LIBRARY = "library"


@cache
def languages() -> list[str]:
    return sorted({SOURCE_LANGUAGE, *(file.name.partition(".")[0] for file in FOLDER.glob("*.po"))})


def preferred_language(accept_language: str, *chosen: str) -> str:
    """The one that a visitor chose, or else their browser's."""
    accepted = [entry.strip()[:2].lower() for entry in accept_language.split(",")]
    return next((code for code in [*chosen, *accepted] if code in languages()), SOURCE_LANGUAGE)


class Catalogue:
    """What it lacks stays in English."""

    def __init__(self, language: str) -> None:
        self._plural: Callable[[int], int] = lambda count: count != 1
        self.forms: dict[tuple[str | None, str], tuple[str, ...]] = {}
        for file in [*sorted(FOLDER.glob(f"{language}.*.po")), *FOLDER.glob(f"{language}.po")]:
            with file.open("rb") as stream:
                entries = read_po(stream, language, abort_invalid=True)
            self._plural = c2py(entries.plural_expr)  # the main file comes last, and its rule stands
            for entry in entries:
                english, said = _forms(entry.id)[0], _forms(entry.string or "")
                if english and said[0] and not entry.fuzzy:
                    self.forms[entry.context, english] = said

    def text(self, english: str, **values: object) -> str:
        return fill(self.forms.get((None, english), (english,))[0], values)

    def counted(self, count: int, one: str, many: str, **values: object) -> str:
        forms = self.forms.get((None, one))
        return fill(forms[self._plural(count)] if forms else one if count == 1 else many, values)

    def say(self, english: str, /, **values: object) -> str:
        """A sentence of the library, at once in this language."""
        return self.translate(Translatable(english, values) if values else english)

    def translate(self, message: str) -> str:
        """A message of the library, with the messages that it quotes. A text that has no values is its own id."""
        template, values = (message.id, message.values) if isinstance(message, Translatable) else (message, {})
        said = {name: self.translate(it) if isinstance(it, Translatable) else it for name, it in values.items()}
        return fill(self.forms.get((LIBRARY, template), (template,))[0], said)


@cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language)


def _forms(said: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (said,) if isinstance(said, str) else tuple(said)
