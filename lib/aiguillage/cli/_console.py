"""Output on a console that is not UTF-8, such as a redirected one on Windows."""

import codecs
import json
import sys
import unicodedata

import click

_NEAREST = "aiguillage.nearest"
_SPELT = {"→": "->", "←": "<-", "−": "-", "‐": "-", "≥": ">=", "≤": "<=", "≈": "~", "≠": "!=", "€": "EUR", "’": "'"}


def forgive_the_console() -> None:
    """A character that it lacks must neither end the command nor turn "1 250" into "1?250"."""
    codecs.register_error(_NEAREST, _nearest)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors=_NEAREST)


def echo_json(text: str) -> None:
    """Escaped where the output is not UTF-8, so that nothing is lost whatever reads it."""
    is_utf8 = codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
    click.echo(text if is_utf8 else json.dumps(json.loads(text), indent=2))


def _nearest(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    if unicodedata.category(character) == "No":  # 10⁶ is not 106
        return f"^{unicodedata.digit(character)}" if "SUPERSCRIPT" in unicodedata.name(character) else "?"
    parts = unicodedata.normalize("NFKD", character)
    plain = _SPELT.get(character) or "".join(_SPELT.get(part, part) for part in parts)
    return plain.encode("ascii", "ignore").decode() or "?"
