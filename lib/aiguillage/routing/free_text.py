"""What a `text` slot may hold. It matches anything, so these checks are all that keeps a wrong answer out."""

import re

from aiguillage.language.calendar_words import WEEKDAYS
from aiguillage.language.sentence import Span, phrases
from aiguillage.language.words import QUESTION_WORDS

MOST_NAME_WORDS = 7
_QUOTES = {'"': '"', "«": "»", "“": "”", "'": "'", "‘": "’", "`": "`"}
_SENTENCE_BREAK = re.compile(r"[?!;\n]|,(?!\d)|(?<=\w{4})\.\s")

_REQUESTS = phrases(
    """tell, give, show, send, calculate, compute, add, subtract, divide, multiply, compare, convert, explain, list,
    round, double, translate, write, delete, order, email, dis, dites, donne, donnez, montre, envoie, envoyez, calcule,
    calculez, ajoute, ajoutez, soustrais, retire, divise, divisez, multiplie, multipliez, comparez, convertis, explique,
    expliquez, liste, arrondis, traduis, écris, supprime, commande, est, is, are, do, does, can, peux, also, aussi"""
)
_THEN = phrases("then, puis, ensuite, afterwards")
# Words that make a phrase out of a name: they ask, point, deny, date, compare or add a condition.
_NOT_IN_A_NAME = (
    QUESTION_WORDS
    | _THEN
    | phrases(
        """i, you, he, she, it, we, they, me, him, her, us, them, my, your, his, its, our, their, this, that, these,
        those, there, here, is, are, was, were, be, been, do, does, did, has, have, had, can, could, should, would,
        will, must, not, no, never, and, or, but, if, because, than, versus, vs, for, with, without, from, to, in, at,
        by, per, before, after, since, during, between, above, below, over, under, about, as, except, each, every, all,
        any, other, same, both, more, most, less, least, last, next, ago, today, yesterday, tomorrow, tonight, now,
        average, minus, times, je, j, tu, il, elle, nous, vous, ils, elles, moi, toi, lui, eux, mon, ma, mes, ton, ta,
        tes, son, sa, ses, notre, nos, votre, vos, leur, leurs, ce, cet, cette, ces, ça, cela, ceci, celui, celle, ceux,
        celles, ici, y, est, sont, était, étaient, sera, ont, faut, doit, peut, ne, n, pas, jamais, et, ou, mais, si,
        car, pour, avec, sans, dans, par, avant, après, depuis, pendant, entre, vers, selon, sauf, chaque, tout, tous,
        toute, toutes, autre, autres, même, plus, moins, fois, dernier, dernière, prochain, prochaine, hier, aujourd,
        demain, maintenant, moyen, moyenne, maximum, minimum, max, min, maximal, minimal, requis, requise, exigé,
        exigée, nécessaire, attendu, attendue, demandé, demandée, recommandé, recommandée, prévu, prévue, necessary,
        +, *, ×, ÷, =, <, >"""
    )
)
# These join the parts of a name (Pont d'Arc, Stoke on Trent), but also start a condition (en 1910, on Monday).
_LINKS = phrases("de, du, des, d, la, le, les, l, of, the, un, une, an")
_LINKS_OR_CONDITIONS = phrases("à, a, au, aux, en, sur, sous, on, upon")
_POINTERS = phrases(
    """it, this, that, them, these, those, him, her, this one, that one, the same, the other, the other one, ça, cela,
    ceci, lui, elle, eux, elles, celui-ci, celui-là, celle-ci, celle-là, ceux-ci, ceux-là, le même, la même, l'autre"""
)


def quoted(span: Span) -> str | None:
    """The text between quotes, when the span is exactly that. The user has then said where it ends."""
    sentence = span.sentence
    before, after = sentence.before(span.start), sentence.before(span.end)
    for opening, closing in _QUOTES.items():
        if opening in before and closing in after:
            inside = before.rpartition(opening)[2] + span.typed + after.partition(closing)[0]
            if closing in "'’" or closing not in inside:
                return inside.strip()
    return None


def as_typed(span: Span) -> str:
    """The span's text, with the bracket that closes it if it opened one."""
    unclosed = span.typed.count("(") > span.typed.count(")") and span.sentence.before(span.end).startswith(")")
    return span.typed + ")" * unclosed


def holds_second_request(span: Span) -> bool:
    """Whether another question or order starts inside: "… and what is …", "… puis envoie-le"."""
    words = span.words
    if "?" in span.typed:
        return True
    for index, word in enumerate(words[:-1]):
        joins = word in ("and", "et") or span.sentence.before(span.start + index + 1).strip() in (".", ";", "!")
        asks = words[index + 1] in QUESTION_WORDS or words[index + 1] in _REQUESTS
        if (index and word in _THEN) or (joins and asks):
            return True
    return False


def only_points(span: Span) -> bool:
    """Whether the words are a pronoun, which means nothing without the conversation."""
    return " ".join(span.words) in _POINTERS


def is_name(span: Span) -> bool:
    """Whether the words could name one thing (Pont d'Arc, compresseur 2) rather than go on with a sentence."""
    sentence, words = span.sentence, span.words
    if _SENTENCE_BREAK.search(span.typed) or WEEKDAYS.keys() & words[1:]:
        return False
    # Case tells names from other words only when the user bothered with it.
    typed = [sentence.typed(index, index + 1) for index in range(span.start, span.end)]
    cased = len(sentence.words) < 4 or any(sentence.text[start].islower() for start, _ in sentence.spans)
    seen_capital, separate_words = False, 0
    for index, word in enumerate(words):
        position = span.start + index
        if index and sentence.before(position) in ("", "-", "_"):
            continue
        separate_words += 1
        capital = cased and typed[index][0].isupper() and word != "i"
        hyphenated = index + 1 < len(words) and sentence.before(position + 1) == "-"
        if word in _NOT_IN_A_NAME and not (capital and (len(words) > 1 or typed[0].isupper())):
            return False
        if word in _LINKS | _LINKS_OR_CONDITIONS and not capital:
            last = index + 1 == len(words)
            leads_to_name = not last and (typed[index + 1][0].isupper() or words[index + 1] in _LINKS)
            if last and word != "a":
                return False
            if not last and not hyphenated and index and word in _LINKS_OR_CONDITIONS and not leads_to_name:
                return False
            continue
        # "French needed", "Loire actuel": a plain word after a name qualifies the question, not the name.
        qualifies = seen_capital or (word.endswith("ed") and len(word) > 5)
        if index and qualifies and not capital and word.isalpha() and len(word) > 1:
            return False
        seen_capital = seen_capital or capital
    return separate_words <= MOST_NAME_WORDS
