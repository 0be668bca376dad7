"""Whether a message leans on the conversation, and the standalone question that it stands for."""

import re
from dataclasses import dataclass

from aiguillage.language.sentence import Sentence, phrases
from aiguillage.language.text import shorten
from aiguillage.language.words import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, QUESTION_WORDS, singular, subject_words

_CONNECTIVES = phrases(
    """et, and, mais, but, puis, then, ensuite, now, maintenant, also, what about, how about, what if, et si, pareil,
    idem, même chose, la même chose, même question, same, the same, same thing, same question, qu'en est-il,
    qu'en est-il alors, quid, non, no, plutôt, rather, I meant, je voulais dire, ou, or, sinon"""
)
_TAILS = phrases("alors, then, aussi, too, also, instead, plutôt, maintenant, now")
_OF_ONE = phrases("celui, celle, ceux, celles")
_VERBS = phrases(
    """is, are, was, were, do, does, did, can, could, should, will, would, have, has, est, sont, était, ont, ai, avez,
    faut, peut, peux, puis, dois, doit, y"""
)
# They stand for something said earlier, whatever else the sentence holds.
_ALWAYS_POINT = phrases(
    """ça, cela, ceci, celui-ci, celui-là, celle-ci, celle-là, ceux-ci, ceux-là, celles-ci, celles-là, ce dernier,
    cette dernière, là-bas, ce résultat, le résultat précédent, ce montant, ce prix, ce total, that one, this one,
    the other one, the former, the latter, that result, the previous, that amount, that price, dans ce cas,
    in that case, tell me more, more details, plus de détails, dis-m'en plus"""
)
_PRONOUNS = phrases(
    """it, its, they, them, their, he, him, his, she, her, this, these, those, il, elle, ils, elles, lui, eux, son, sa,
    ses, leur, leurs, ce, cet, cette, ces"""
)
_POSSESSIVES = phrases("its, their, his, her, son, sa, ses, leur, leurs, this, these, those, ce, cet, cette, ces")
_POINTS_AT_NOTHING = re.compile(
    r"""\ (?:(?:faut|faudra|faudrait|fallait|y\ a\ t|y\ avait|existe\ t|agit|arrive\ t|passe\ t|reste\ t|fait|
    heure\ est|s)\ il|il\ (?:y|faut|existe|pleut|reste)|
    (?:est\ il|il\ est)\ (?:possible|obligatoire|necessaire|permis|interdit|vrai|normal)|
    est\ ce|ce\ (?:que?|qui|dont)|(?:time|day)\ is\ it|it\ takes?\ to|it\ costs?\ to|
    (?:is\ it|it\ is|it\ s)\ (?:possible|necessary|true|ok|okay|safe|legal|mandatory|normal|allowed)|ca\ va|
    (?:this|ce|cet|cette)\ (?:year|month|week|weekend|morning|evening|annee|mois|semaine|matin|soir|ete|hiver|moment)|
    (?:le|du|un|de|the|my|your|a)\ son)(?=\ )""",
    re.VERBOSE,
)
_OBJECT_PRONOUN = re.compile(
    r" (?:(?:comment|ou|quand|pourquoi|je|on|nous|vous|il|pour) (?:le|la|les|l|en) \w+(?:er|ir)|that|there) $"
    r"| (?:is|does|was|of|by|to|for|about|add|divide|multiply) that (?!\w+ (?:is|are|was) )"
)
_BARE_QUESTION_WORDS = {
    singular(word)
    for word in phrases("else, more, long, come, exactly, temps, encore, autre, exactement, not, pas, really")
}
# What can be asked of anything. A question with no other word ("what is the price?") has no subject of its own.
_ATTRIBUTES = {
    singular(word)
    for word in phrases(
        """prix, tarif, coût, coûte, coûtent, montant, total, résultat, durée, dure, délai, poids, pèse, taille, date,
        source, exemple, raison, différence, price, cost, fee, amount, result, duration, last, take, deadline, weight,
        weigh, size, example, reason, difference"""
    )
}
_MOST_FRAGMENT_WORDS = 8
_MOST_WORDS = 60
_MOST_EARLIER_CHARACTERS = 240


@dataclass(frozen=True)
class Leaning:
    """How a message depends on the one before it."""

    rest: str
    """The message without its opening "and", "what about"…"""
    elliptical: bool
    """It is a fragment, which takes the place of a part of the earlier question: "and for the Cévennes?"."""
    points: bool
    """It has a pronoun that nothing in it explains."""


def leaning(sentence: Sentence) -> Leaning | None:
    """None for a message that stands alone."""
    start, end = sentence.starts[-1], sentence.ends[-1]
    if not 0 < end - start <= _MOST_WORDS:
        return None
    first = start
    while first < min(end, start + 8) and (size := _opening(sentence.words[first : first + 4])):
        first += size
    connected = first > start
    if connected and end - first > 1 and sentence.words[end - 1] in _TAILS:
        end -= 1
    words = sentence.words[first:end]
    rest = sentence.typed(first, end) if words else ""
    asks = bool(QUESTION_WORDS.intersection(words) or _VERBS.intersection(words))
    fragment = not asks and len(words) <= _MOST_FRAGMENT_WORDS
    elliptical = fragment and (connected or words[0] in PREPOSITIONS | _OF_ONE)
    bare = (
        asks
        and not subject_words(sentence) - _BARE_QUESTION_WORDS - _ATTRIBUTES
        and all(word.isalpha() for word in words)
    )
    bare = bare and not {"you", "tu", "vous", "i", "je"}.intersection(words)
    points = bare or _points(sentence)
    return Leaning(rest, elliptical, points) if connected or elliptical or points else None


def shortened_fragments(rest: str) -> list[str]:
    """The fragment, then without each of its small opening words: "for the Cévennes", "the Cévennes", "Cévennes"."""
    sentence, found = Sentence(rest), []
    for start, word in enumerate(sentence.words):
        found.append(sentence.typed(start, len(sentence.words)))
        if word not in PREPOSITIONS | ARTICLES | _OF_ONE and word not in ("its", "son", "sa", "ses"):
            break
    return found


def with_part_replaced(earlier: str, lean: Leaning) -> str | None:
    """The earlier question with a fragment in place of its one name, its one number or its last noun phrase."""
    if not lean.elliptical or lean.points or not lean.rest:
        return None
    before = Sentence(shorten(" ".join(earlier.split()), _MOST_EARLIER_CHARACTERS))
    return _with_part_replaced(before, _names(before), Sentence(shortened_fragments(lean.rest)[-1]))


def joined(earlier: str, message: str) -> str:
    return " ".join(shorten(" ".join(text.split()), _MOST_EARLIER_CHARACTERS) for text in (earlier, message))


def with_pronoun_replaced(message: str, name: str) -> str | None:
    """The message with a name for its one pronoun: "how much does it cost", "combien pèse-t-il", "its weight"."""
    replaced, count = re.subn(r"(?i)\bit\b|(?:-t)?-(?:il|elle)\b", lambda _: f" {name} ", message)
    if not count:
        replaced, count = re.subn(r"(?i)\b(?:its|son|sa)\b([^?!.]+)", lambda found: f"{found[1]} {name}", message)
    return " ".join(replaced.split()) if count == 1 else None


def _opening(words: list[str]) -> int:
    if words[:2] == ["puis", "je"] or (words[0] in ("ou", "no") and len(words) > 1 and words[1] not in PREPOSITIONS):
        return 0  # "puis-je", and "où" without its accent
    return max((size for size in range(1, len(words) + 1) if " ".join(words[:size]) in _CONNECTIVES), default=0)


def _points(sentence: Sentence) -> bool:
    # Blanked word for word, so that positions still hold.
    line = _POINTS_AT_NOTHING.sub(lambda found: " _" * found[0].count(" "), sentence.padded)
    if any(f" {phrase} " in line for phrase in _ALWAYS_POINT) or _OBJECT_PRONOUN.search(line):
        return True
    words = line.split()
    first = next((index for index, word in enumerate(words) if word in _PRONOUNS), None)
    if first is None:
        return False
    if any(start < first for start, _ in _names(sentence)):
        return False
    if words[first - 1] in ("of", "de") or (words[first] in _POSSESSIVES and words[first - 1] in PREPOSITIONS):
        return True  # in "the price of it", the price is not what "it" is
    determiners = ARTICLES | {"my", "our", "your", "mon", "ma", "mes", "notre", "nos", "votre", "vos", "which", "who"}
    return not (determiners | {"qui"}).intersection(words[: max(first - 1, 0)])


def _names(sentence: Sentence) -> list[tuple[int, int]]:
    """Each run of capitalised words that does not open a sentence."""
    runs: list[tuple[int, int]] = []
    for index in range(1, len(sentence.words)):
        typed = sentence.typed(index, index + 1)
        opens = any(mark in sentence.before(index) for mark in ".?!")
        if typed.istitle() and len(typed) > 1 and not opens and sentence.words[index] not in FUNCTION_WORDS:
            runs.append((runs.pop()[0] if runs and runs[-1][1] == index else index, index + 1))
    return runs


def _with_part_replaced(earlier: Sentence, names: list[tuple[int, int]], fragment: Sentence) -> str | None:
    words = earlier.words
    numbers = [(index, index + 1) for index, word in enumerate(words) if word[-1].isdigit()]
    if not fragment.words:
        return None
    if fragment.text[0].isupper() and len(names) == 1:
        start, end = names[0]
    elif fragment.words[0][-1].isdigit() and len(numbers) == 1:
        start, end = numbers[0]
        if [singular(word) for word in words[end : start + len(fragment.words)]] != [
            singular(word) for word in fragment.words[1:]
        ]:
            return None
        end = start + len(fragment.words)
    elif len(fragment.words) > 1 and all(map(str.isalpha, fragment.words)) and words.count(fragment.words[0]) == 1:
        # "une révision simple" after "… une révision complète"
        start = end = words.index(fragment.words[0])
        while end < min(len(words), start + len(fragment.words)) and (end == start or words[end] not in _VERBS):
            end += 1
    else:
        return None
    return earlier.text[: earlier.spans[start][0]] + fragment.text + earlier.text[earlier.spans[end - 1][1] :]
