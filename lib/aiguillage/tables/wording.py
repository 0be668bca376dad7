"""The words of an elementary question on a table: "quel est le prix du…", "how many pages does… have"."""

import re
from functools import lru_cache
from typing import NamedTuple

from aiguillage.language.text import fold, fold_in_place, word_set
from aiguillage.tables.table import name_words

Words = tuple[str, ...]

MOST_CHARACTERS = 200

# Anything that is neither a word nor mere punctuation stays a word of its own, so that it is seen to be unread.
_WORD = re.compile(r"""\d+(?:[-.,/]\d+)+|(?<!\w)-\d+|\b(?:[dl]|qu)'|'s\b|[^\W_]+|[^\w\s.,:;!?'"«»“”()\[\]_-]""")
_TAX_WORDINGS = {
    "ht": r"hors (?:taxes?|tva)|h\.t\b\.?|(?:before|without|excluding|excl\.?|ex) (?:vat|tax(?:es)?)",
    "ttc": r"toutes taxes comprises|(?:taxes?|tva) (?:comprises?|incluses?)|t\.t\.c\b\.?"
    r"|(?:with|including|incl\.?) (?:vat|tax(?:es)?)|(?:vat|tax) included",
}
_COURTESY = r"bonjour|bonsoir|salut|hello|hi|hey|merci(?: beaucoup| d' avance)?|thanks|thank you|please|svp|stp"
_POLITE = rf"(?:{_COURTESY}|s il (?:te|vous) plait)"
_REQUEST = (
    r"(?:(?:peux|pourrais) tu|(?:pouvez|pourriez) vous) m(?:e)? (?:dire|donner|indiquer|rappeler)"
    r"|(?:donne|dis|dite|indique|rappelle)[sz]?(?: moi)?|(?:je voudrais|j aimerais|je veux)(?: savoir| connaitre)?"
    r"|(?:(?:can|could) you )?(?:please )?(?:tell|give|show) me|i (?:d|would) like to know|do you know"
)
_OPENING = re.compile(rf"(?:{_POLITE} )*(?:(?:{_REQUEST}) )?(?P<rest>.+?)(?: {_POLITE})*")
_THERE = r"(?: reste t il| y a t il| avez vous)?"
_PRICE, _WEIGHT, _STOCK = ("price",), ("weight",), ("stock",)
# Each frame gives the rest of the question, and the column that its verb implies, if any.
_FRAMES: list[tuple[re.Pattern[str], Words]] = [
    (re.compile(frame), implied)
    for frame, implied in (
        (r"(?:combien (?:ca )?coute(?:nt)?|que coute|c est combien|a combien est|how much is) (.+)", _PRICE),
        (r"how much (?:does|do) (.+) cost", _PRICE),
        (r"what does (.+) cost", _PRICE),
        (r"(.+?)(?: ca| il| elle)? coute combien", _PRICE),
        (r"(?:combien (?:pese|pesent)|how heavy is) (.+)", _WEIGHT),
        (r"how much (?:does|do) (.+) weigh", _WEIGHT),
        (r"(.+?) pese combien", _WEIGHT),
        (rf"combien{_THERE} (?:de|d') (.+?){_THERE} en stock", _STOCK),
        (r"how many (.+?)(?: are(?: there| left)?| do you have)? in stock", _STOCK),
    )
]
_HOW_MANY = re.compile(r"(?:combien (?:y a t il )?(?:de|d')|how many) (.+)")
_HOW_MANY_VERBS = re.compile(r"\b(?:y a t il|compte|are there|does)\b|\bhave$")
_WHAT_IS = re.compile(r"(?:quel(?:le)?s? (?:est |sont )?|c est quoi |what (?:is |are |'s )?|whats )?(.+)")
_WHAT_WAS = re.compile(r"(?:quel(?:le)?s? (?:etait|etaient|a ete|fut)|what (?:was|were)) (.+)")

LINKS = word_set("de du des d' le la les l' un une pour en a au aux chez the an of for in on at 's")
ARTICLES = frozenset({"le", "la", "les", "l'", "the"})
TAXES = frozenset(_TAX_WORDINGS)
# Words of a column's name that say nothing of what it holds.
QUALIFIERS = TAXES | word_set(
    "euro usd chf kg g km m cm mm m2 km2 l h min an jour day year pct nb nombre number total unitaire"
)
SUMS = word_set("total totale totaux somme sum cumul altogether")
HOW_MUCH = word_set("combien cb much many")
WHICH_ONE = word_set("lequel laquelle lesquels lesquelles")
WHO = WHICH_ONE | word_set("who whom whose")
GROUPING = word_set("par by per each every chaque")
OTHERS = word_set("autre autres other")
NEGATIONS = OTHERS | word_set(
    """pas non sans sauf hors hormis excepte exclus exclues
    not no without except excluding excluded besides isn aren didn wasn weren hasn haven"""
)
MEANS = word_set("moyen moyenne average mean")
# Words that ask for a computation on rows, whatever the table.
OPERATIONS = SUMS.union(
    MEANS,
    word_set(
        """nombre nb cb number count compte max maximum maximal min minimum minimal median mediane most least fewest
        highest lowest largest smallest biggest top moins record chaque each per every list liste show find give
        return montre affiche donne all overall combined more less fewer distinct different often souvent"""
    ),
)
# Words that open or link a question, and change nothing of what it asks.
ASKING_WORDS = LINKS | word_set(
    """d l s c quel quelle quels quelles est sont etait quoi combien what is are was were whats how much bonjour
    hello hi merci please svp stp sur dans nos notre our"""
)
_COMPUTING = re.compile(
    r"\b(?:(?:combien|cb|nombre|nb) d[e']|how many|number of|en tout|in all|liste?|par (?:mois|an)|by month)\b"
)
_RANKING = re.compile(
    r"\b(?:l[ea]s? (?:\w+ )?(?:plus|moins)|(?<!at )(?:most|least)|(?:the|our|my|your) \w{2,}est|highest|lowest|worst"
    r"|record|top|max\w*|min|minim\w+|meilleur\w*|pire|first|last|premier\w*|dernier\w*)\b"
)
EITHER_WAY = re.compile(r"(?:or not|ou (?:non|pas))\b")
# "The most money" adds rows up, where "the most expensive" picks one.
MOST_OF = re.compile(
    r"\ble (?:plus|moins) d[e'’]|\bthe (?:most|least)(?: (?:money|on|in|at|with|from|this|last)\b|\W*$)"
)
LISTING = re.compile(r"[,;/+&]|\b(?:et|ou|ni|plus|que?|and|n?or|than|as|vs|versus)\b")
_SYNONYMS = {
    word: group.split()[0]
    for group in (
        "price prix tarif cost cout",
        "weight poid masse",
        "quantity quantite qte qty",
        "amount montant",
        "category categorie",
        "ref reference",
        "name nom",
        "colour color couleur",
        "size taille",
        "length longueur",
        "width largeur",
        "height hauteur",
        "area superficie surface",
        "population habitant inhabitant",
        "duration duree",
        "warranty garantie",
        "supplier fournisseur",
        "brand marque",
        "address adresse",
        "phone telephone tel",
        "email mail courriel",
        "city ville",
        "country pay",
        "capital capitale",
        "author auteur",
        "year annee",
        "rate taux",
        "salary salaire",
        "status statut",
        "discount remise",
        "sale vente",
        "repair reparation",
        "index indice",
        "value valeur",
    )
    for word in group.split()
}


class Asked(NamedTuple):
    words: Words
    """What names the row, and the column unless a verb implies it."""
    implied: Words = ()
    qualifiers: Words = ()
    """HT, TTC or a unit, wherever it stood: the column must bear it."""
    counts: bool = False
    """It asks how many, so the column must hold numbers."""
    past: bool = False
    """It asks what was, so the row must be dated."""


def read_wording(question: str) -> Asked | None:
    if len(question) > MOST_CHARACTERS:
        return None
    text = fold(question)
    for tax, wording in _TAX_WORDINGS.items():
        text = re.sub(rf"\b(?:{wording})(?!\w)", tax, text)
    words = _WORD.findall(text)
    opened = _OPENING.fullmatch(" ".join(word for word in words if word not in TAXES))
    if not opened:
        return None
    text, qualifiers = opened["rest"], tuple(word for word in words if word in TAXES)
    if unit := re.fullmatch(r"(.+) (?:en|in) (euros?|€|kg|kilos?|km|cm|mm)", text):
        text, qualifiers = unit[1], (*qualifiers, "kg" if unit[2].startswith("kilo") else _singular(unit[2]))
    for frame, implied in _FRAMES:
        if found := frame.fullmatch(text):
            return Asked(_singulars(found[1]), implied, qualifiers)
    if found := _HOW_MANY.fullmatch(text):
        return Asked(_singulars(_HOW_MANY_VERBS.sub("", found[1])), (), qualifiers, counts=True)
    if found := _WHAT_WAS.fullmatch(text):
        return Asked(_singulars(found[1]), (), qualifiers, past=True)
    return Asked(_singulars(_WHAT_IS.sub(r"\1", text)), (), qualifiers)


def asks_to_compute(question: str) -> bool:
    text = fold(question)
    return ranks(text) or bool(_COMPUTING.search(text)) or not (SUMS | MEANS).isdisjoint(re.findall(r"\w+", text))


def asks_for_a_total(question: str) -> bool:
    text = fold(question)
    return not SUMS.isdisjoint(re.findall(r"\w+", text)) or bool(re.search(r"\b(?:en tout|in all)\b", text))


def ranking_end(question: str) -> int:
    """Gives where its first superlative ends."""
    found = _RANKING.search(fold_in_place(question))
    return found.end() if found else 0


def ranks(question: str) -> bool:
    return bool(_RANKING.search(fold(question)))


def words_of(text: str) -> Words:
    """A cell's words, in the form in which a question's are."""
    return tuple(map(_singular, _WORD.findall(fold(text))))


@lru_cache(maxsize=4096)
def column_words(name: str) -> Words:
    words = [_singular(word) for word in name_words(name.replace("€", " euro "))]
    return tuple(word for word in words if word not in LINKS and word not in ("d", "l")) or tuple(words)


def meaning(word: str) -> str:
    """One form for a word, its synonyms and its translation."""
    return _SYNONYMS.get(word, word)


def _singulars(text: str) -> Words:
    return tuple(map(_singular, text.split()))


def _singular(word: str) -> str:
    if word in ("eur", "€"):
        return "euro"
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) else word
