"""Small facts about French and English text that every layer needs."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, Literal

Language = Literal["fr", "en"]

CELL_BREAK = " | "
"""Between the cells of a table's row, in a passage."""

_PLAIN_FORMS = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "œ": "oe", "æ": "ae", "−": "-", "–": "-", "‑": "-"})
_END_CHARACTERS = 1000
_ACCENTS = re.compile("[\u0300-\u036f]")


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_FRENCH_WORDS = word_set(
    """le la les un une des du de et est sont sur pour par avec sans dans au aux ce cette ces ca qui que quoi quel
    quelle quels quelles combien comment pourquoi quand ou je tu il elle nous vous ils mon ma mes ton ta tes son sa ses
    votre vos notre nos ne pas en y fait font fois moins moi peux puis bonjour bonsoir salut merci oui prix tva ht ttc
    calcule donne moyenne ecart racine divise soustrais ajoute multiplie qu l j c n nb cb deux trois coucou"""
)
_ENGLISH_WORDS = word_set(
    """the an of and is are was were be to in at for with without from by this that these it what which who whom whose
    how why when where i you he she we they my your our their do does did can could should would not much many times
    minus divided please hello hi hey thanks thank yes price vat tax off calculate give tell mean average square root
    add subtract multiply about there have has if good two three"""
)


def fold(text: str) -> str:
    """Lower case, with no accent, curly apostrophe or special space: the form in which texts are compared."""
    if text.isascii():
        return " ".join(text.lower().split())
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_FORMS))
    return " ".join(_ACCENTS.sub("", decomposed).split())


def fold_in_place(text: str) -> str:
    """Letter for letter, so that positions hold."""
    return "".join((fold(character) or " ")[0] for character in text)


def detect_language(text: str, default: Language = "en") -> Language:
    """French or English, by function words; `default` when nothing tells ("2+2")."""
    # Quotations and names are often in the other language; the first word rarely is.
    words = re.findall(r"[^\W\d]+", re.sub(r'"[^"]*"|«[^»]*»|“[^”]*”', " ", both_ends(text)))
    score = 0.0
    for position, word in enumerate(words):
        weight = 2.0 if position == 0 else 0.3 if word.istitle() else 1.0
        plain = fold(word)
        accented = 0.5 if not word.isascii() and not word.istitle() else 0.0
        score += weight * ((plain in _FRENCH_WORDS) - (plain in _ENGLISH_WORDS) + accented)
    return default if score == 0 else "fr" if score > 0 else "en"


def estimate_tokens(text: str) -> int:
    """A token count for budgets, with no tokenizer. It errs high: small vocabularies split French and digits finely."""
    pieces = re.findall(r"[a-zA-Z]{1,4}|\S", text)
    return len(pieces) + text.count("\n")


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {CELL_BREAK.join(line)} |" for line in cells)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def language_of(text: str) -> Language | None:
    """None when no word tells, as in a few keywords."""
    language = detect_language(text, "fr")
    return language if language == detect_language(text, "en") else None


def both_ends(text: str) -> str:
    """What a long message is about shows at its start and its end. Reading no more keeps a stage's time bounded."""
    return text if len(text) <= 2 * _END_CHARACTERS else f"{text[:_END_CHARACTERS]} … {text[-_END_CHARACTERS:]}"


def well_formed(text: str) -> str:
    """With no half of a surrogate pair, which a terminal in another encoding gives and UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)
