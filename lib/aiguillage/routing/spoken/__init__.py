"""Arithmetic, VAT and statistics as people say them. A reader accounts for every word of a question, or abstains."""

from aiguillage.routing.spoken.arithmetic import read_arithmetic
from aiguillage.routing.spoken.follow_up import read_follow_up
from aiguillage.routing.spoken.reading import Reading
from aiguillage.routing.spoken.sentence import read_sentence
from aiguillage.routing.spoken.series import read_series
from aiguillage.routing.spoken.spelling import respelt
from aiguillage.routing.spoken.vat import read_vat

__all__ = ["Reading", "read_follow_up", "read_spoken"]

_MOST_LETTERS = 2000


def read_spoken(question: str, language: str) -> Reading | None:
    # A pasted column may be long; a long text is never one sum.
    if sum(map(str.isalpha, question)) > _MOST_LETTERS:
        return None
    sentence = read_sentence(question, language)
    if not sentence.numbers and not {"pi", "π", "un", "dozen", "douzaine"}.intersection(sentence.words):
        return None
    reading = read_vat(sentence) or read_series(sentence) or read_arithmetic(sentence)
    if reading is None and (mended := respelt(sentence)):
        return read_series(mended) or read_arithmetic(mended)
    return reading
