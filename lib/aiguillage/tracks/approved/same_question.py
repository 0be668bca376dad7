"""Whether two questions ask the same, in any wording and either language. No model call.

Their figures, their grammar and their words must all agree. An embedder only pairs words, and never judges the whole:
to it, a question about Friday is closer to one about Saturday than to its own translation.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from typing import Literal

from aiguillage.language.numerals import find_numbers
from aiguillage.language.periods import Period, find_periods
from aiguillage.language.question_forms import Form, read_form
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import is_stop_word
from aiguillage.language.text import Language, detect_language, fold
from aiguillage.language.words import ARTICLES, FUNCTION_WORDS, singular
from aiguillage.models.embedder import Embedder, LocalEmbedder
from aiguillage.tracks.approved.rewording import odds_of_a_rewording, signals
from aiguillage.tracks.approved.word_pairs import Word, Words, are_spelt_alike, counterpart, replaces, weight

_CODE = re.compile(
    r"\b(?=[\w-]*\d)[^\W\d_][\w-]*|\b\d+[A-Z]+\b|(?<=[^\W\d]{2} )[B-HJ-Z]\b(?!['’-])|(?<=[^\W\d]{2} )A\b"
)
_WORD = re.compile(r"[^\W\d_]{2,}")
Likeness = Literal["same", "perhaps", "other"]
# The weight of a word that changes nothing, and of one that the model may judge. Chosen on teaching/pairs.yaml.
_IDLE, _SLIGHT = 0.02, 0.1
# The least log of odds at which the model is asked. A translation scores lower, since all its words differ.
_LOOSE, _DOUBTFUL, _TRANSLATED = 0.5, -0.1, -1.5
_LONGEST = 400
_QUANTITIES = frozenset({"amount", "duration"})


@dataclass(frozen=True)
class Leeway:
    """How far a question may stray from the approved one."""

    said: str = ""
    """The approved answer. A question may bring its words."""
    optional: str = ""
    """Words that go without saying."""
    is_a_figure: bool = False
    telling: str | None = None
    """What the answer rests on, if the question leads there too. It may then differ by words that change nothing."""
    others: str = ""
    """What else the documents say on the subject. A word that is nearer to one of theirs means that one."""
    second: Callable[[], Embedder | None] = lambda: None
    """The embedder that weighs a looser wording, if there is one."""
    may_say_less: bool = False
    """The new question is known to hold all that the approved query needs."""
    counts_a_measure: bool = False
    """ "How many hours" then asks for their total."""


@dataclass(frozen=True)
class Asked:
    text: str
    day: date
    """What "this month" is counted from."""

    @cached_property
    def language(self) -> Language:
        return detect_language(self.text, "fr")

    @cached_property
    def periods(self) -> frozenset[Period]:
        return frozenset(each.period for each in find_periods(self.text, self.day))

    @cached_property
    def _undated(self) -> str:
        text = self.text
        for each in reversed(find_periods(text, self.day)):
            text = f"{text[: each.start]} {text[each.end :]}"
        return text

    @cached_property
    def figures(self) -> list[object]:
        """Lists its numbers, its codes, and the letter of "staircase B"."""
        numbers = find_numbers(_CODE.sub(" ", self._undated), self.language)
        values = (each.value for each in numbers if each.value != 1 or each.text.isdigit())
        return [*values, *map(fold, _CODE.findall(self._undated))]

    @cached_property
    def form(self) -> Form:
        sentence = Sentence(_CODE.sub(" ", self._undated))
        start, end = sentence.starts[-1], sentence.ends[-1]
        return read_form(sentence.typed(start, end) if start < end else sentence.text, self.language)

    @cached_property
    def words(self) -> Words:
        """Gives the words that say what it is about."""
        return _subject(self.form.rest, self.language, self.text)

    @cached_property
    def leads(self) -> dict[str, str]:
        """Maps each word to the one before it, which gives its role: "to Leeds", "3 badges"."""
        words = ["", *(word for word in Sentence(self.text).core if word not in ARTICLES - {"a", "du", "des"})]
        return {word: before for before, word in pairwise(words)}


asked = lru_cache(maxsize=4096)(Asked)


def likeness(old: Asked, new: Asked, leeway: Leeway, embedder: Callable[[], Embedder | None]) -> Likeness:
    """Tells whether two questions ask the same, but for their periods, which the caller compares."""
    if not have_one_form(old, new, leeway):
        return "other"
    texts = (leeway.said, leeway.telling or "", leeway.others)
    said, telling, others = (_subject(text, detect_language(text, old.language)) for text in texts)
    pairs = [(one, other) for one in old.words for other in new.words if are_spelt_alike(one, other)]
    dropped = [word for word in old.words if not (_is_in(word, new.words) or word.plain in leeway.optional.split())]
    added = [word for word in new.words if not _is_in(word, old.words)]
    loaded = embedder() if added else None
    encoder = loaded if isinstance(loaded, LocalEmbedder) else None
    if dropped and encoder:
        # One word may translate two. Within a language, a word that is there already stands for no other.
        old_words, new_words = (dropped, added) if old.language == new.language else (old.words, new.words)
        meant = {word: counterpart(word, old_words, others, encoder) for word in added}
        pairs += [(one, word) for word, one in meant.items() if one]
        added = [word for word in added if not meant[word]]
        dropped = [word for word in dropped if counterpart(word, new_words, [], encoder) in (None, *added)]
    strange = [word for word in added if not _is_in(word, said)]
    if _swaps(old, new, pairs) or any(word.is_name or word.weekday for word in (*dropped, *strange)):
        return "other"
    if leeway.telling is None or (strange and not encoder):
        return "other" if strange or (dropped and not leeway.may_say_less) else "same"
    # A thing is written alike in the question and in its answer, where a verb is inflected.
    loses_a_thing = not {singular(it.typed) for it in dropped}.isdisjoint(
        singular(it.typed) for it in (*said, *telling)
    )
    is_renamed = len(strange) < len(added) or (old.language != new.language and bool(strange))
    told_apart = [word for word in strange if _is_in(word, others) and not _is_in(word, telling)]
    heaviest = max((weight(word, encoder) for word in strange if encoder), default=0.0)
    # A small model cannot be left to judge a word put in another's place: to it, bins are as good as bikes.
    same_slot = {old.leads.get(word.plain) for word in dropped} & {new.leads.get(word.plain) for word in strange}
    if same_slot - {"", None} or (loses_a_thing and (strange or not is_renamed)):
        return "other"
    is_loose = heaviest > _SLIGHT or len(strange) > len(pairs)
    is_loose = is_loose or any(replaces(word, dropped, encoder) for word in strange if encoder)
    in_doubt = loses_a_thing or told_apart or 2 * len(dropped) > len(old.words) + len(added) or heaviest > _IDLE
    if not (is_loose or in_doubt):
        return "same"
    if not ((is_loose or dropped) and encoder and (second := leeway.second())):
        return "other" if is_loose else "perhaps"
    least = _LOOSE if is_loose else _DOUBTFUL if old.language == new.language else _TRANSLATED
    return "perhaps" if odds_of_a_rewording(differences(old, new, encoder, second)) >= least else "other"


def have_one_form(old: Asked, new: Asked, leeway: Leeway) -> bool:
    if len(new.text) > _LONGEST or not (old.words and new.words):
        return False
    return old.figures == new.figures and old.form.turns == new.form.turns and _want_the_same(old, new, leeway)


def differences(old: Asked, new: Asked, first: Embedder, second: Embedder) -> dict[str, float]:
    dropped = [word for word in old.words if not _is_in(word, new.words)]
    added = [word for word in new.words if not _is_in(word, old.words)]
    return signals(old.text, new.text, dropped, added, first, second)


def _is_in(word: Word, words: Words) -> bool:
    return any(are_spelt_alike(word, other) for other in words)


def _want_the_same(old: Asked, new: Asked, leeway: Leeway) -> bool:
    """Tells whether both want one kind of answer. For a figure, "what is" may stand for "how much is"."""
    if old.form.kinds == new.form.kinds:
        return old.form.is_closed == new.form.is_closed or bool(old.form.kinds)
    vague, precise = sorted((old.form, new.form), key=lambda form: len(form.kinds))
    is_vague = vague.kinds < precise.kinds and (bool(vague.kinds) or not vague.is_closed)
    quantities = _QUANTITIES | ({"count"} if leeway.counts_a_measure else set())
    return is_vague and leeway.is_a_figure and precise.kinds - vague.kinds <= quantities


def _swaps(old: Asked, new: Asked, pairs: list[tuple[Word, Word]]) -> bool:
    """Tells whether names have changed places: from Leeds to York is not from York to Leeds."""
    for (first, first_again), (second, second_again) in combinations(pairs, 2):
        before = [old.leads.get(word.plain) for word in (first, second)]
        if before[0] != before[1] and before == [new.leads.get(word.plain) for word in (second_again, first_again)]:
            return True
    names = [(old.words.index(one), new.words.index(other)) for one, other in pairs if one.is_name and other.is_name]
    return old.language != new.language and sorted(names) != sorted(names, key=lambda places: places[1])


def _subject(text: str, language: Language, sentence: str = "") -> Words:
    found = {}
    for match in _WORD.finditer(text):
        plain = fold(match[0])
        is_name = match[0].istitle() and bool(re.search(r"[\w,] $|['’]$", text[: match.start()][-3:]))
        if plain not in FUNCTION_WORDS and not is_stop_word(plain, language):
            found[plain] = Word(match[0].lower(), language, is_name, sentence)
    return list(found.values())
