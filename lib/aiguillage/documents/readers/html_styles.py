"""What a web page's tags and styles do to its text: raise it, lower it, strike it or hide it."""

import re
from typing import Any

from lxml import etree

from aiguillage.documents.readers.marks import STRUCK, lowered, note_mark, raised

# Only rules for a bare class are followed, as word processors and book makers write them.
_CLASS_RULE = re.compile(r"(?:^|(?<=[{},/]))\s*\w*\.([\w-]+)\s*(?=(?:,[^{}]{0,300})?\{([^{}]*)\})")
_EFFECTS = {
    "struck": re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through"),
    "raised": re.compile(r"vertical-align\s*:\s*(?:super|[1-9]\d%)|(?<![\w-])top\s*:\s*-0?\.[3-6]\d*em"),
    "lowered": re.compile(r"vertical-align\s*:\s*(?:sub|-\d+%)"),
    "hidden": re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden"),
}
_OF_TAG = {"sup": "raised", "sub": "lowered", "s": "struck", "del": "struck", "strike": "struck"}
_IN_A_LINE = ("span", "a", "font", "small", "b", "i", "em", "strong")
_NOTE_LINK = re.compile(r"note|#_?(?:ftn|edn|fn)", re.IGNORECASE)
_MATH = {"msup": "{}^{}", "msub": "{}_{}", "mfrac": " ({})/({})", "msqrt": "√({})"}


def show_as_drawn(page: Any, styles: str = "") -> None:
    styles += "".join(page.xpath("//style/text()"))
    rules = dict.fromkeys(("sr-only", "visually-hidden", "screen-reader-text"), "display:none")
    for name, rule in _CLASS_RULE.findall(re.sub(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}|<!--", "", styles)):
        rules[name] = f"{rules.get(name, '')};{rule}"
    etree.strip_elements(page, "annotation", "annotation-xml", with_tail=False)
    # Inner elements first, so that a link inside a superscript is known for a note's mark.
    for element in reversed(list(page.iter(etree.Element))):
        style = ";".join(
            [element.get("style", ""), *(rules.get(name, "") for name in element.get("class", "").split())]
        )
        effects = {name for name, pattern in _EFFECTS.items() if pattern.search(style.lower())} if style else set()
        # A hidden block is mostly a folded answer or a tab, which a click shows.
        if element.tag not in _IN_A_LINE:
            effects &= {"struck"}
        if (text := _drawn(element, effects | {_OF_TAG.get(element.tag, "")})) is not None:
            element[:], element.text = [], text


def _drawn(element: Any, effects: set[str]) -> str | None:
    if effects & {"struck", "hidden"} or (element.get("hidden") is not None and element.tag in _IN_A_LINE):
        return STRUCK
    if element.tag == "a" and re.fullmatch(r"\W{0,2}\d{1,3}\W{0,2}", text := element.text_content().strip()):
        is_raised = "raised" in effects or element.xpath("boolean(parent::sup)") or not text.isascii()
        if "#" in element.get("href", "") and (is_raised or _NOTE_LINK.search(" ".join(element.values()))):
            return f" {note_mark(re.sub(r'[^0-9]', '', text))} "
    if effects & {"raised", "lowered"} and "[note " not in (text := element.text_content()):
        return raised(text) if "raised" in effects else lowered(text)
    if element.tag in _MATH and len(element) == _MATH[element.tag].count("{}"):
        return _MATH[element.tag].format(*(part.text_content().strip() for part in element))
    if element.tag == "math":
        return f" {element.text_content().strip()} "
    return _answer(element)


def _answer(field: Any) -> str | None:
    """What a form shows of a field that is filled in."""
    if field.tag == "select":
        return "".join(f" {option.text_content()} " for option in field.xpath(".//option[@selected]"))
    if field.tag != "input":
        return None
    kind = field.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return " ☐ " if field.get("checked") is None else " ☒ "
    return f" {field.get('value', '')} " if kind in ("text", "number", "date", "time", "email", "tel") else ""
