"""A tool's values as a person of either language would write them."""

import math
import re
from typing import Any

from aiguillage.language.numerals import format_number, is_number
from aiguillage.language.text import Language, fold, markdown_table
from aiguillage.plans.references import ABSENT, MissingValue

_ACRONYMS = frozenset(("ht", "ttc", "tva", "vat", "id", "url"))
# A whole number under such a name is a label: the year 2024 is not written "2,024".
_NAMES_A_LABEL = re.compile(r"\b(annee|year|code|zip|cp|ref|reference|id|numero|poste|extension|tel|telephone|phone)\b")
_NAMES_MONEY = re.compile(r"\b(prix|price|tarif|cout|cost|montant|ht|ttc|eur|euros?)\b|[€$£]")
_ENDS_IN_A_UNIT = re.compile(r"_(kg|g|km|m|cm|mm|m2|m3|l|ml|h|kwh|bar|eur|euros|usd)$")
_LONGEST_SHORT_LIST = 24


def worded(value: Any, language: Language, style: str = "") -> str:
    """Any JSON value, as a person of that language would write it."""
    if style == "count":
        if not isinstance(value, list | dict):
            raise MissingValue("{value} is no list, so it has no count. Remove ':count'.", value=f"{value!r:.40}")
        return format_number(len(value), language)
    if style == "label":
        return as_label(str(value))
    if isinstance(value, list):
        return _listed(value, language, style)
    if isinstance(value, dict):
        colon = " : " if language == "fr" else ": "
        pairs = [f"{as_label(key)}{colon}{worded_by_name(key, item, language)}" for key, item in value.items()]
        return _listed(pairs, language, style)
    if isinstance(value, bool):
        return {"fr": ("non", "oui"), "en": ("no", "yes")}[language][value]
    if not is_number(value):
        return "–" if value is None or value is ABSENT else str(value)
    if style == "short" and isinstance(value, float) and value:
        value = round(value, max(4, 3 - math.floor(math.log10(abs(value)))))
    return format_number(value, language, decimals=int(style[1]) if style.endswith("f") else None)


def as_label(name: str) -> str:
    spaced = _ENDS_IN_A_UNIT.sub(r" (\1)", name).replace("_", " ")
    words = " ".join(word.upper() if word in _ACRONYMS else word for word in spaced.split())
    return words[:1].upper() + words[1:]


def worded_table(rows: list[dict[str, Any]], language: Language) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([worded_by_name(column, row.get(column), language) for column in columns] for row in rows)
    return markdown_table([as_label(column) for column in columns], cells)


def worded_by_name(name: str, value: Any, language: Language, *, is_money: bool = False) -> str:
    words = fold(name.replace("_", " "))
    if is_number(value) and value == int(value):
        return str(int(value)) if _NAMES_A_LABEL.search(words) else worded(value, language)
    if is_number(value) and value == round(value, 2) and (is_money or _NAMES_MONEY.search(words)):
        return worded(value, language, ".2f")
    return worded(value, language)


def _listed(items: list[Any], language: Language, style: str) -> str:
    if style == "short" and len(items) > _LONGEST_SHORT_LIST:
        items = [*items[:12], "…", *items[-4:]]
    texts = [worded(item, language, style if style.endswith("f") else "") for item in items]
    if style == "bullets":
        return "\n".join(f"- {text}" for text in texts)
    # "1,5, 2,5" and "1,200, 300" cannot be read back.
    if any("," in text for text in texts) or (language == "fr" and any(map(is_number, items))):
        return (" ; " if language == "fr" else "; ").join(texts)
    return ", ".join(texts)
