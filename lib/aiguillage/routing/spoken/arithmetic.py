"""Reads a whole question as one sum."""

import re
from decimal import Decimal

from aiguillage.language.numerals import format_number
from aiguillage.messages import msg
from aiguillage.routing.spoken import phrases
from aiguillage.routing.spoken.grammar import Grammar, TooDeep
from aiguillage.routing.spoken.lookalikes import doubtful_alone, never_a_sum
from aiguillage.routing.spoken.reading import Reading, ask_back
from aiguillage.routing.spoken.sentence import NUMBER, Sentence

MOST_WORDS = 2000
_MOST_OPENING_PHRASES = 30
_NO_OPERATION = re.compile(r"[-(]*(?:[0-9.]+|pi)\)*%?\)*")
# "20% + 100" might be 100.2 or 120.
_PERCENT_THEN_NUMBER = re.compile(r"(?:^|\()[0-9.]+% [-+] [0-9.]+(?![0-9.%])")
_SIGNS = str.maketrans("*/-", "×÷−")
_NOUNS = {"difference", "total", "evolution", "variation", "change", "increase", "augmentation", "hausse", "baisse"}


def read_arithmetic(sentence: Sentence) -> Reading | None:
    if len(sentence.words) > MOST_WORDS or len(sentence.currencies) > 1:
        return None
    grammar, at = Grammar(sentence), 0
    cues: set[str] = set()
    try:
        # "How many" may open the question or the sum itself, so the sum is tried after each opening phrase.
        for _ in range(_MOST_OPENING_PHRASES):
            found = grammar.statement(at)
            if found and (closing := phrases.CLOSING.cover(sentence.words[found[1] :])) is not None:
                return _judge(grammar, found[0], range(at, found[1]), cues.union(closing))
            if not (opening := phrases.OPENING.match(sentence.words, at)):
                break
            cues.add(opening.meaning)
            at = opening.end
    except TooDeep:
        pass
    return None


def calculation(grammar: Grammar, expression: str, reason: str) -> Reading | None:
    """The reading for an expression that covers its sentence, or the question that it leaves open."""
    sentence = grammar.sentence
    if never_a_sum(sentence.text) or _PERCENT_THEN_NUMBER.search(expression):
        return None
    if sentence.convention != "en" and any(_is_piece(sentence, position) for position in sentence.numbers):
        return None
    if doubt := sentence.doubt("calcul"):
        return doubt
    shown = show(expression, sentence.language)
    exclaims = sentence.words[-1] == "factorial!" and expression.count("!") == 1 and " " in expression
    if grammar.open_ended or exclaims:
        return ask_back(
            "calcul",
            sentence.language,
            msg("the sum can be read in two ways"),
            msg("This can be read in two ways. Is it {shown}? Write it again with brackets.", shown=shown),
        )
    return Reading(
        "calcul", {"expression": expression, "shown": shown}, msg("{reason} {shown}", reason=reason, shown=shown)
    )


def show(expression: str, language: str) -> str:
    """The expression as a person writes it, with every digit that was read."""

    def local(number: re.Match[str]) -> str:
        return format_number(Decimal(number[0]), language, decimals=len(number[0].partition(".")[2]))

    text = re.sub(r"sqrt\(([0-9.]+)\)", r"√\1", expression).replace("sqrt", "√").replace("pi", "π")
    text = re.sub(r"(?<![a-z0-9])[0-9]+(?:\.[0-9]+)?", local, text).translate(_SIGNS)
    return text.replace("%", "\u202f%") if language == "fr" else text


def _is_piece(sentence: Sentence, position: int) -> bool:
    """One of the numbers of "1,2,3"."""
    number = sentence.numbers[position]
    return not number.certain and len(number.readings) == 1


def _judge(grammar: Grammar, expression: str, span: range, cues: set[str]) -> Reading | None:
    """The grammar accepts more than is meant as a sum: "24/7", "un quart", "15 sur 20", "2025!"."""
    sentence = grammar.sentence
    body = sentence.words[span.start : span.stop]
    numeral = grammar.read("numeral", span.start)
    if _NO_OPERATION.fullmatch(expression) or (numeral and numeral[1] == span.stop):
        return None
    if sentence.numbers and sentence.only_years() and _NOUNS.intersection(body):
        return None
    if "computes" not in cues and (numbers := list(sentence.numbers.values())):
        if doubtful_alone(sentence.text[numbers[0].start : numbers[-1].end], asked="asks" in cues) and (
            body[0] == body[-1] == NUMBER
        ):
            return None
        if "asks" not in cues:
            if "than" in body and span.start:  # "Is 5 less than 10?"
                return None
            if body in ([NUMBER, "sur", NUMBER], [NUMBER, "over", NUMBER]) or re.search(r"\d : \d", sentence.text):
                return None
            if body == [NUMBER, "factorial!"] and (span.start or numbers[0].value > 170):
                return None
            # "I need 2 x 4" is an order, not a question.
            if span.start and {*body} <= {NUMBER, "x", "-", "/"} and {"i", "je", "j", "we"} & {*sentence.words}:
                return None
    return calculation(grammar, expression, msg("the whole question reads as"))
