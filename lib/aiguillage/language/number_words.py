"""Numbers spelt out, wholly or in part: "quatre-vingt-dix-sept", "2,5 millions", "three point one four"."""

import re
from decimal import Decimal
from functools import lru_cache

from aiguillage.language.text import fold, word_set

WORD = re.compile(r"[^\W\d_]+")
_NEXT = re.compile(r"[ \u00a0\u202f]{0,2}([0-9]+(?![0-9]|[.,][0-9]))|[- \u00a0\u202f‑]?([^\W\d_]+)")
_SMALL = {
    "en": word_set(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
    ),
    "fr": word_set(
        """zero un une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize vingt
        vingts trente quarante cinquante soixante septante huitante octante nonante cent cents"""
    ),
}
# A French "billion" is a thousand times an English one, and often a slip: it is left unread.
_SCALES = {
    "en": {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12},
    "fr": {"mille": 10**3, "million": 10**6, "millions": 10**6, "milliard": 10**9, "milliards": 10**9},
}
_POINT = {"en": "point", "fr": "virgule"}
_AND = {"en": "and", "fr": "et"}
_MOST_WORDS = 40
_folded = lru_cache(maxsize=4096)(fold)


def read_words(text: str, start: int, language: str | None, head: Decimal | None = None) -> tuple[Decimal, int] | None:
    """The longest number whose words begin at `start`, and where it ends. `head` is the digits just before them."""
    found = (_read(text, start, tongue, head) for tongue in ([language] if language in _SMALL else _SMALL))
    return max(filter(None, found), key=lambda reading: reading[1], default=None)


def _read(text: str, start: int, language: str, head: Decimal | None) -> tuple[Decimal, int] | None:
    words, ends = _run_of_words(text, start, language)
    if not words or (
        head is None and words[0] == "cent" and re.search(r"(?i)\b(pour|per)[ -]$", text[max(0, start - 6) : start])
    ):
        return None
    if head is not None and words[0] == "hundred":
        head, words, ends, start = head * 100, words[1:], ends[1:], ends[0]
        return _whole(words, ends, language, head) or (head, start)
    return _whole(words, ends, language, head)


def _run_of_words(text: str, position: int, language: str) -> tuple[list[str], list[int]]:
    words: list[str] = []
    ends = []
    while len(words) < _MOST_WORDS and (found := _NEXT.match(text, position)):
        word = _folded(found[1] or found[2])
        after_scale = bool(words) and (words[-1] in _SCALES[language] or words[-1] == _POINT[language])
        known = word in _SMALL[language] or word in _SCALES[language] or word in (_POINT[language], _AND[language])
        if not (known or (found[1] and after_scale and len(word) < 16)):
            break
        position = found.end()
        words.append(word)
        ends.append(position)
    return words, ends


def _whole(words: list[str], ends: list[int], language: str, head: Decimal | None) -> tuple[Decimal, int] | None:
    """Groups under falling scales: 1 million, then 200 thousand, then 5."""
    scales = _SCALES[language]
    total, used, last_scale = Decimal(0), 0, 10**15
    while used < len(words):
        at = used + (used > 0 and words[used] == "and")
        if used == 0 and head is not None:
            group, after = _with_fraction(head, words, 0, language)
        elif small := _small(words, at, language):
            group, after = _with_fraction(Decimal(small[0]), words, small[1], language)
        elif words[at : at + 1] in (["mille"], ["thousand"]) or (at == 0 and words[0] in ("million", "billion")):
            group, after = Decimal(1), at
        else:
            break
        scale = scales.get(words[after], 1) if after < len(words) else 1
        # "un million deux" means 1.2 million to some and 1,000,002 to others.
        if group * scale >= last_scale or (language == "fr" and 10**6 <= last_scale < 10**15 and scale == 1):
            break
        total, used, last_scale = total + group * scale, after + (scale > 1), scale
        if scale == 1:
            break
    return (total, ends[used - 1]) if used else None


def _small(words: list[str], start: int, language: str) -> tuple[int, int] | None:
    """The longest number with no scale word from `start`, and the index after it."""
    if start < len(words) and words[start].isdigit():
        return int(words[start]), start + 1
    from text_to_num import text2num

    end = start
    while end < min(len(words), start + 8) and (words[end] in _SMALL[language] or _joins(words, start, end)):
        end += 1
    for stop in range(end, start, -1):
        if words[stop - 1] == _AND[language] or (words[start] == "zero" and stop > start + 1):
            continue
        spelt = " ".join("un" if word == "une" else word for word in words[start:stop])
        try:
            return int(text2num(spelt.replace("zero", "zéro") if language == "fr" else spelt, language)), stop
        except ValueError:
            continue
    return None


def _joins(words: list[str], start: int, at: int) -> bool:
    """Whether this "and" is inside a number: "vingt et un", but not "two hundred and three hundred"."""
    if at == start:
        return False
    if words[at] == "et":
        return words[at - 1] not in ("cent", "cents") and words[at + 1 : at + 2] in (["un"], ["une"], ["onze"])
    return words[at] == "and" and words[at - 1] == "hundred" and "hundred" not in words[at + 1 : at + 3]


def _with_fraction(whole: Decimal, words: list[str], at: int, language: str) -> tuple[Decimal, int]:
    if words[at : at + 1] != [_POINT[language]] or whole != whole.to_integral_value():
        return whole, at
    digits, after = "", at + 1
    while small := _small(words, after, language):
        digits, after = digits + (words[after] if words[after].isdigit() else str(small[0])), small[1]
    return (whole + Decimal(f"0.{digits}"), after) if digits else (whole, at)
