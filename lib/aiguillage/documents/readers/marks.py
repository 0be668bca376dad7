"""Raised, lowered and struck text. A reader marks it; `settled` then writes it so that it joins no figure."""

import re
from collections.abc import Container

# Non-characters, which XML allows and no document uses.
_UP, _DOWN, _END, STRUCK = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_TYPED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻₀₁₂₃₄₅₆₇₈₉", "0123456789+-0123456789")
_ANY = re.compile(f"[{_UP}-{STRUCK}⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞]")
_SHIFTED = re.compile(f"([{_UP}{_DOWN}])([^{_UP}-{_END}]*){_END}")
_ORDINAL = re.compile(r"(?:i?[eè](?:re?|me)?|re|st|nde?|rd|th|d|o)s?|[^\w]*", re.IGNORECASE)
_UNIT = re.compile(r"(?:(?<![^\W\d])(?:[kcdm]?m|ft|in|yd)|/s)$")
_NOTE_MARK = re.compile(r"[(\[]?(\d{1,3}(?:, ?\d{1,3})*|[a-z])[)\]]?")


def raised(text: str) -> str:
    return f"{_UP}{text}{_END}"


def lowered(text: str) -> str:
    return f"{_DOWN}{text}{_END}"


def note_mark(mark: object) -> str:
    return f"[note {mark}]"


def raised_parts(text: str) -> set[str]:
    return {part.strip("() ") for shift, part in _SHIFTED.findall(text) if shift == _UP}


def opening_mark(text: str) -> str:
    """The raised mark with which a footnote opens, if this is one."""
    found = _SHIFTED.match(text)
    return found[2].strip() if found and found[1] == _UP else ""


def settled(text: str, notes: Container[str] = ()) -> str:
    """10^6, 150 [note 1], m², 1er, CO2. `notes` holds the marks that are known to call a footnote."""
    if not _ANY.search(text):
        return text
    # Search and the answer check fold "150¹" into 1501, and "2½" into 21/2.
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+", lambda typed: raised(typed[0].translate(_TYPED)), text)
    text = re.sub(r"(?<=\d)[₀-₉]+", lambda typed: lowered(typed[0].translate(_TYPED)), text)
    for opening in (_UP, _DOWN):
        while (joined := re.sub(f"({opening}[^{_UP}-{_END}]*){_END}{opening}", r"\1", text)) != text:
            text = joined
    text = _SHIFTED.sub(lambda shifted: _written(shifted, notes), text)
    text = re.sub(rf"(?<=\d){STRUCK}+(?=\d)|(?<=\s){STRUCK}+ ", lambda gap: "" if " " in gap[0] else " ", text)
    return re.sub(f"[{_UP}-{STRUCK}]", "", text).strip()


def _written(shifted: re.Match[str], notes: Container[str]) -> str:
    text, before = shifted[2].strip(), shifted.string[max(0, shifted.start() - 4) : shifted.start()]
    following = shifted.string[shifted.end() : shifted.end() + 1]
    space = " " if following.isalnum() or shifted[2][-1:].isspace() else ""
    after_figure, mark = before[-1:].isdigit(), _NOTE_MARK.fullmatch(text)
    if shifted[1] == _DOWN:
        return f"_{text}{space}" if after_figure and text[:1].isdigit() else shifted[2]
    if text in ("2", "3") and _UNIT.search(before):
        return "²³"[int(text) - 2] + space
    if text not in notes and (_ORDINAL.fullmatch(text) or not (after_figure or any(map(str.isdigit, text)))):
        return shifted[2]
    is_power = after_figure or re.search(r"(?<!\w)[a-zA-Z]$", before)
    if mark and (text in notes or mark[1] != text or not is_power) and not re.search(r"(?<![\d.,])10$", before):
        return (" " if before[-1:].strip() else "") + note_mark(mark[1]) + space
    return f"^{text.replace('−', '-').replace('–', '-')}{space}"
