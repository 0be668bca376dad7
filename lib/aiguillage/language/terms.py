"""The terms by which texts are matched: folded, stemmed, without the words that say nothing of a subject."""

import re
import threading
from functools import lru_cache

import Stemmer

from aiguillage.language.text import Language, fold, language_of, word_set

_WORD = re.compile(r"[^\W\d_]+|\d+")
_STOP_WORDS: dict[Language, frozenset[str]] = {
    "fr": word_set(
        """le la les l un une des du de d et ou a au aux en y dans sur sous pour par avec sans chez vers entre ce cet
        cette ces c ca cela ceci celui celle ceux celles ci qui que qu quoi dont quel quelle quels quelles lequel
        laquelle lesquels lesquelles combien comment pourquoi quand je j tu il elle on nous vous ils elles me m te t se
        s moi toi lui leur leurs eux mon ma mes ton ta tes son sa ses notre nos votre vos ne n pas plus si mais donc car
        ni comme aussi tres est sont suis es sommes etes etait etaient fut furent sera seront serait soit etre ai as
        avons avez ont avait avaient eu eut aura aurait avoir fait font faire faut peut peuvent peux puis pouvez dois
        doit doivent tout tous toute toutes lors alors bonjour merci svp plait"""
    ),
    "en": word_set(
        """the a an of and or to in on at for with without from by as into about than then this that these those it its
        what which who whom whose how why when where i me you he she we they him them my your his her our their s t is
        are am was were be been being do does did done has have had having can could should would will shall must not no
        so if but also very there here any some much many such get please hello thanks"""
    ),
}
# Stemming comes after folding, so that "électricité" typed without accents still matches. The French stemmer
# needs the accents of these endings back.
_ACCENTED_ENDING = re.compile(r"(?<=..)(ite|iere|ee|erent)(s?)$")
_ACCENTED = {"ite": "ité", "iere": "ière", "ee": "ée", "erent": "èrent"}
_LONGEST_WORD = 40
_stemmers = {"fr": Stemmer.Stemmer("french"), "en": Stemmer.Stemmer("english")}
_stemmer_lock = threading.Lock()


@lru_cache(maxsize=100_000)
def stem(word: str, language: Language) -> str:
    if language == "fr":
        word = _ACCENTED_ENDING.sub(lambda match: _ACCENTED[match[1]] + match[2], word)
    with _stemmer_lock:
        return fold(_stemmers[language].stemWord(word))


def words_of(text: str) -> list[str]:
    return [word[:_LONGEST_WORD] for word in _WORD.findall(fold(text))]


def is_stop_word(word: str, language: Language) -> bool:
    return word in _STOP_WORDS[language]


def terms_of(text: str, language: Language) -> list[str]:
    stop_words = _STOP_WORDS[language]
    return [stem(word, language) for word in words_of(text) if word not in stop_words]


def subject_words(question: str) -> list[str]:
    """A question's words, in order, less the stop words of its language."""
    language = language_of(question)
    stop_words = _STOP_WORDS[language] if language else _STOP_WORDS["fr"] | _STOP_WORDS["en"]
    words = words_of(question)
    return [word for word in words if word not in stop_words] or ([] if len(words) > 1 else words)
