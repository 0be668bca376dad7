"""Numbers spelt out, wholly or in part: "quatre-vingt-dix-sept", "2,5 millions", "three point one four"."""

import re
from decimal import Decimal
from functools import cache, lru_cache

from aiguillage.language.text import fold

WORD = re.compile(r"[^\W\d_]+")
_NEXT = re.compile(r"[ \u00a0\u202f]{0,2}([0-9]+(?![0-9]|[.,][0-9]))|[- \u00a0\u202f‑]?([^\W\d_]+)")
_UNITS = {
    "en": """one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve,thirteen,fourteen,fifteen,sixteen,
        seventeen,eighteen,nineteen""",
    "fr": """un,deux,trois,quatre,cinq,six,sept,huit,neuf,dix,onze,douze,treize,quatorze,quinze,seize,dix sept,
        dix huit,dix neuf""",
}
_TENS = {
    "en": {
        "twenty": 20,
        "thirty": 30,
        "forty": 40,
        "fifty": 50,
        "sixty": 60,
        "seventy": 70,
        "eighty": 80,
        "ninety": 90,
    },
    "fr": {"vingt": 20, "trente": 30, "quarante": 40, "cinquante": 50, "soixante": 60, "septante": 70, "nonante": 90}
    | dict.fromkeys(["quatre vingt", "huitante", "octante"], 80),
}
_HUNDRED = {"en": "hundred", "fr": "cent"}
_SAME_AS = {"une": "un", "vingts": "vingt", "cents": "cent"}
_SMALL = {
    language: frozenset(WORD.findall(f"zero {units} {' '.join(_TENS[language])} {_HUNDRED[language]}"))
    | frozenset(_SAME_AS if language == "fr" else ())
    for language, units in _UNITS.items()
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
    end = start
    while end < min(len(words), start + 8) and (words[end] in _SMALL[language] or _joins(words, start, end)):
        end += 1
    for stop in range(end, start, -1):
        if words[stop - 1] == _AND[language] or (words[start] == "zero" and stop > start + 1):
            continue
        if (number := _value(" ".join(_SAME_AS.get(word, word) for word in words[start:stop]), language)) is not None:
            return number, stop
    return None


def _value(spelt: str, language: str) -> int | None:
    known = _below_a_hundred(language)
    times, hundred, rest = (part.strip() for part in spelt.partition(_HUNDRED[language]))
    if not hundred:
        return 0 if spelt == "zero" else known.get(spelt)
    hundreds, units = known.get(times) if times else 1, known.get(rest.removeprefix("and ")) if rest else 0
    # "Douze cents" and "twenty-five hundred" are said; "un cent" is a coin.
    is_said = hundreds and (language == "en" or not times or 1 < hundreds < 20)
    return hundreds * 100 + units if hundreds and is_said and units is not None else None


@cache
def _below_a_hundred(language: str) -> dict[str, int]:
    units = {spelt.strip(): number for number, spelt in enumerate(_UNITS[language].split(","), 1)}
    known = units | _TENS[language]
    for ten, base in _TENS[language].items():
        for unit, number in units.items():
            if number < 10 or (language == "fr" and base in (60, 80)):
                takes_et = language == "fr" and number in (1, 11)
                known |= {f"{ten} et {unit}": base + number} if takes_et else {}
                # "Vingt un" is two numbers.
                known |= {} if takes_et and number == 1 and ten != "quatre vingt" else {f"{ten} {unit}": base + number}
    return known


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
