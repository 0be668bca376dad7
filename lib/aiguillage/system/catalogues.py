"""The interface's languages: a gettext catalogue each, locale/CODE.po, read as it is, with nothing to compile.

The library speaks English, to the model and in the record alike, so its errors and notices are translated when they
are shown: `reword` recognises a finished sentence from its entry under `msgctxt "library"`.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from gettext import c2py
from pathlib import Path

from babel.messages.pofile import read_po

FOLDER = Path(__file__).parents[1] / "locale"
SOURCE_LANGUAGE = "en"
LIBRARY = "library"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_MAX_REWORDED_CHARACTERS = 4000


@cache
def languages() -> list[str]:
    return sorted({SOURCE_LANGUAGE, *(file.name.partition(".")[0] for file in FOLDER.glob("*.po"))})


def preferred_language(accept_language: str, *chosen: str) -> str:
    """The one that a visitor chose, or else their browser's."""
    accepted = [entry.strip()[:2].lower() for entry in accept_language.split(",")]
    return next((code for code in [*chosen, *accepted] if code in languages()), SOURCE_LANGUAGE)


def fill(template: str, values: dict[str, object]) -> str:
    """Braces that name no value stay as they are, in the template and in the values."""
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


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

    def reword(self, message: str) -> str:
        """A message of the library, with the messages that it quotes."""
        if len(message) > _MAX_REWORDED_CHARACTERS:
            return message
        if "\n" in message:
            return "\n".join(map(self.reword, message.split("\n")))
        for fixed, pattern, translation in self._sentences:
            if all(part in message for part in fixed) and (match := pattern.search(message)):
                values: dict[str, object] = {name: self.reword(said) for name, said in match.groupdict().items()}
                before, after = message[: match.start()], message[match.end() :]
                return self.reword(before) + fill(translation, values) + self.reword(after)
        return message

    @cached_property
    def _sentences(self) -> list[tuple[list[str], re.Pattern[str], str]]:
        """Those with the most words of their own first, since they are the least likely to match by chance."""
        found = [
            (_PLACEHOLDER.split(english)[::2], _pattern(english), said[0])
            for (context, english), said in self.forms.items()
            if context == LIBRARY
        ]
        return sorted(found, key=lambda sentence: -len("".join(sentence[0])))


@cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language)


def _forms(said: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (said,) if isinstance(said, str) else tuple(said)


def _pattern(english: str) -> re.Pattern[str]:
    parts, seen = _PLACEHOLDER.split(english), set()
    for index, part in enumerate(parts):
        if index % 2 == 0:
            parts[index] = re.escape(part)
        else:
            parts[index] = f"(?P={part})" if part in seen else f"(?P<{part}>.*?)"
            seen.add(part)
    opening = "^" if parts[0] == "" else r"\b" if english[0].isalnum() else ""
    closing = "$" if parts[-1] == "" else r"\b" if english[-1].isalnum() else ""
    return re.compile(opening + "".join(parts) + closing)
