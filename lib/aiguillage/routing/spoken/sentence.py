"""A question as a row of plain words, in which each number is the word "#"."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from aiguillage.language.numerals import Mention, find_numbers, format_number, with_plain_powers
from aiguillage.language.text import fold, language_of
from aiguillage.messages import msg
from aiguillage.routing.spoken.reading import Reading, ask_which

NUMBER = "#"
CURRENCIES = {
    **dict.fromkeys(("€", "euro", "euros", "eur"), "€"),
    **dict.fromkeys(("$", "dollar", "dollars", "usd", "bucks"), "$"),
    **dict.fromkeys(("£", "gbp", "pounds", "quid"), "£"),
    **dict.fromkeys(("chf", "francs"), "CHF"),
}
# Brackets become braces because the grammar's notation uses the others.
_SYMBOLS = str.maketrans("()[]×·⋅∗⁄", "{}{}****/", '"“”«»`')
_PIECE = re.compile(r"[a-z]+|\*\*|->|\S")
_PERCENT = re.compile(r"\b(?:percents?|per cent|pour ?cents?|pct)\b")
_SCALE = re.compile(r"(?i)hundred|thousand|million|billion")


@dataclass
class Sentence:
    text: str
    language: str
    """The language to answer in."""
    convention: str | None
    """The language that the words themselves show, which decides what "1,250" is."""
    words: list[str] = field(default_factory=list)
    numbers: dict[int, Mention] = field(default_factory=dict)
    """By position in `words`."""
    currencies: set[str] = field(default_factory=set)
    """Those written beside a number. They are left out of `words`."""

    def word(self, position: int) -> str:
        return self.words[position] if 0 <= position < len(self.words) else ""

    def only_years(self) -> bool:
        """ "The difference between 2023 and 2024" is about what happened in them."""
        return not self.currencies and all(is_year(number) for number in self.numbers.values())

    def doubt(self, plan: str) -> Reading | None:
        """A question to ask back if a number has two readings."""
        for number in self.numbers.values():
            # No price has three decimals, so a French "1,250 €" may well be written the English way.
            as_price = (self.currencies or plan == "tva") and number.value < number.readings[-1]
            if len(number.readings) > 1 and (not number.certain or as_price):
                small, large = sorted(number.readings)
                decimal = format_number(small, self.language)
                if decimal[-4:-3] in (",", "."):
                    decimal += "0"
                return ask_which(
                    plan, self.language, msg("'{text}' has two readings", text=number.text), f"{large:f}", decimal
                )
        return None


def is_year(number: Mention) -> bool:
    return len(number.text) == 4 and number.text.isdigit() and 1900 <= number.value < 2100


def read_sentence(question: str, language: str) -> Sentence:
    text = _spell_out(unicodedata.normalize("NFC", question))
    sentence = Sentence(text, language, language_of(text))
    position = 0
    for number in _numbers(text, sentence.convention):
        _add_words(sentence, text[position : number.start], before_number=True)
        if sentence.word(len(sentence.words) - 1) == "a" and _SCALE.match(number.text):
            sentence.words.pop()
        sentence.numbers[len(sentence.words)] = number
        sentence.words.append(NUMBER)
        position = number.end
    _add_words(sentence, text[position:], before_number=False)
    return sentence


def _spell_out(text: str) -> str:
    """Folding would turn 5² into 52 and 2½ into 21/2."""
    text = with_plain_powers(text, "^{}")
    return re.sub("[¼-¾⅐-⅞]", lambda part: " " + unicodedata.normalize("NFKD", part[0]).replace("⁄", "/"), text)


def _numbers(text: str, convention: str | None) -> list[Mention]:
    numbers = []
    for number in find_numbers(text, convention, signs=False):
        if re.match(r"[kK](?![^\W\d])", text[number.end : number.end + 2]):
            thousands = tuple(reading * 1000 for reading in number.readings)
            number = replace(number, end=number.end + 1, text=f"{number.text}k", readings=thousands)
        numbers.append(number)
    return numbers


def _add_words(sentence: Sentence, gap: str, *, before_number: bool) -> None:
    plain = _PERCENT.sub("%", re.sub(r"(?<=[a-z])[-'](?=[a-z])|(?<=[a-z])'", " ", fold(gap).translate(_SYMBOLS)))
    words = ["hash" if word == NUMBER else word for word in _PIECE.findall(plain)]
    after_number = sentence.word(len(sentence.words) - 1) == NUMBER
    if after_number and words[:1] == ["d"] and words[1:2] == ["euros"]:
        words.pop(0)
    if before_number and words and words[-1] in ("€", "$", "£", "eur", "usd", "gbp", "chf"):
        sentence.currencies.add(CURRENCIES[words.pop()])
    if after_number and words and words[0] in CURRENCIES:
        sentence.currencies.add(CURRENCIES[words.pop(0)])
    # Spacing tells the fraction of "6 / 2/3" from the division, and the factorial of "5!" from "5 !".
    words = ["÷" if word == "/" and gap != "/" else word for word in words]
    if gap == " : " and after_number and before_number and sentence.convention == "fr":
        words = ["÷"]
    if words[:1] == ["!"] and gap.startswith("!") and not gap.startswith("!!"):
        words[0] = "factorial!"
    sentence.words += words
