"""A question as the pattern matcher sees it: folded words, each knowing where it stood in the typed text."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from aiguillage.language.courtesies import GREETINGS, PLEASES, THANKS
from aiguillage.language.text import fold

# Signs that carry meaning are words. Punctuation, quotes and emoji are not.
_WORD = re.compile(r"(?:(?<![\w)%])[-−–])?(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*|[^\W\d_ʼ]+|[%€$£¥°+*×÷/^=<>&@#√]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
# A pattern and a question may differ on these: "what's" is "what is", and "euros" is "€".
_CONTRACT_IS = frozenset({"what", "where", "who", "how", "when"})
_SIGNS = {"euro": "€", "euros": "€", "percent": "%", "pourcent": "%"}


def phrases(listing: str) -> frozenset[str]:
    """A comma-separated list of words or phrases, each in the form in which it is compared."""
    return frozenset(filter(None, (plain(phrase) for phrase in listing.split(","))))


def plain(text: str) -> str:
    """The words of a text, folded and joined by single spaces."""
    return " ".join(Sentence(text).words)


@lru_cache(maxsize=4096)
def _fold_word(word: str) -> str:
    folded = fold(word)
    return _SIGNS.get(folded, folded)


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        self.words: list[str] = []
        self.spans: list[tuple[int, int]] = []
        for found in _WORD.finditer(self.text):
            word = _fold_word(found[0])
            if word == "s" and self.words and self.words[-1] in _CONTRACT_IS:
                word = "is"
            self.words.append(word)
            self.spans.append(found.span())

    def typed(self, start: int, end: int) -> str:
        """Words `start` to `end` (excluded) as they were typed, with the punctuation between them."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]

    def before(self, index: int) -> str:
        """What separates word `index` from the one before it. `len(words)` gives what follows the last."""
        start = self.spans[index - 1][1] if index else 0
        return self.text[start : self.spans[index][0] if index < len(self.spans) else None]

    def holds(self, phrase: str) -> bool:
        """Whether these whole words, already plain, occur in it."""
        return f" {phrase} " in self.padded

    @cached_property
    def padded(self) -> str:
        return f" {' '.join(self.words)} "

    @cached_property
    def starts(self) -> list[int]:
        """Where the request may begin: at 0, then after each opening courtesy."""
        found = [0]
        while len(found) <= _MOST_COURTESIES and (lengths := self._lengths(_OPENINGS, found[-1])):
            found += [found[-1] + length for length in lengths]
        return found

    @cached_property
    def ends(self) -> list[int]:
        """Where the request may end: at the last word, then before each closing courtesy."""
        found = [len(self.words)]
        while len(found) <= _MOST_COURTESIES and (lengths := self._lengths(_CLOSINGS, found[-1], backwards=True)):
            found += [found[-1] - length for length in lengths]
        return found

    @cached_property
    def core(self) -> list[str]:
        """The words without the courtesies around them; all of them when there is nothing else."""
        return self.words[self.starts[-1] : self.ends[-1]] or self.words

    def after_please(self, index: int) -> list[int]:
        """Where the request goes on, if a "please" begins at this word."""
        starts_one = index < len(self.words) and self.words[index] in _PLEASE_FIRST_WORDS
        return [index + length for length in self._lengths(_PLEASE, index)] if starts_one else []

    def _lengths(self, courtesies: frozenset[str], index: int, *, backwards: bool = False) -> list[int]:
        room = index if backwards else len(self.words) - index
        return [
            length
            for length in range(1, min(room, _LONGEST_COURTESY) + 1)
            if " ".join(self.words[index - length : index] if backwards else self.words[index : index + length])
            in courtesies
        ]


@dataclass(frozen=True)
class Span:
    """Consecutive words of a sentence."""

    sentence: Sentence
    start: int
    end: int

    @property
    def words(self) -> list[str]:
        return self.sentence.words[self.start : self.end]

    @property
    def typed(self) -> str:
        return self.sentence.typed(self.start, self.end)


_MOST_COURTESIES = 12
_LONGEST_COURTESY = 7
_PLEASE = frozenset(PLEASES)
_PLEASE_FIRST_WORDS = frozenset(phrase.split()[0] for phrase in _PLEASE)
_OPENINGS = _PLEASE.union(GREETINGS) | phrases(
    """ok, okay, alors, bon, so, merci, merci de, thanks, thank you, sorry, excuse me, pardon, excuse-moi,
    excusez-moi, quick question, petite question, au fait, by the way, est-ce que, peux-tu, pouvez-vous, pourrais-tu,
    pourriez-vous, tu peux, vous pouvez, tu pourrais, vous pourriez, saurais-tu, sais-tu, savez-vous, veuillez,
    puis-je avoir, me dire, me donner, m'indiquer, me rappeler, dis-moi, dites-moi, donne-moi, donnez-moi, indique-moi,
    indiquez-moi, je voudrais, je veux, j'aimerais, je souhaite, je souhaiterais, savoir, connaître, can you, could you,
    would you, will you, do you know, can I have, could I have, may I have, can I get, tell me, give me, show me,
    let me know, I want, I need, I would like, I'd like, to know"""
)
_CLOSINGS = _PLEASE.union(THANKS) | phrases("je te prie, je vous prie, cordialement, bonne journée, cheers")
