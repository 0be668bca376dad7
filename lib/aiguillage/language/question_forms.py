"""The grammar of a question apart from its subject: what kind of answer it wants, and the small words that turn it.

An embedder is nearly blind to these: "before" and "after", or "who" and "when", are alike to it.
"""

import re
from dataclasses import dataclass

from aiguillage.language.text import Language, fold_in_place

_WHICH = r"(?:quel(?:le)?s?|what|which)(?: (?:est|sont|is|are|'s))?(?: (?:l[ea]|the))? "
# The first that fits a stretch of the question takes it.
_KINDS = {
    "": r"oui ou non|yes or no",
    "frequency": r"how often|tous les combien|frequence",
    "duration": r"how long|(?:combien de|cb de|how many) (?:temps|jours|ans|annees|days|years)|duree|delai|length",
    "count": r"(?:combien|cb)(?: y a.t.il)? d[e']|how many|(?:nombre|nb) d[e']|number of",
    "amount": r"combien|cb|how much|how big|prix|tarifs?|cout\w*|montant|price|costs?|amount|fee",
    "time": rf"(?:quand|when)(?=\W*$)|^(?:quand|when)(?! (?:j[e']|tu|on|il|elle|une?|i|we|you|an?)\b)"
    rf"|(?<=savoir )quand|{_WHICH}(?:heure|jour|date|time|day)|horaires?",
    "place": r"^ou|ou(?=\W*$)|ou est|ou faut|where",
    "person": r"^qui|qui(?=\W*$)|(?:(?<=\bc )|(?<=est ))qui|who|whom",
    "reason": r"pourquoi|why",
    "manner": r"comment|how(?= (?:do|does|can|to|should))",
}
_TURNS = {
    "not": r"pas|non|jamais|aucune?|(?<!une )(?<!la )personne(?= n[e'])|not|no|never|nobody|none|\w+n't|cannot",
    "vat_out": r"ht|hors (?:taxes?|tva)|(?:before|without|excl\w*|ex)\.? (?:vat|tax)",
    "vat_in": r"ttc|(?:taxes?|tva) (?:comprises?|incluses?)|(?:with|incl\w*)\.? (?:vat|tax)|(?:vat|tax) included",
    "forbidden": r"interdi\w+|defendue?s?|refus\w+|exclue?s?|forbid\w*|prohibit\w*|banned|exclude[sd]",
    "without": r"sans|sauf|without|except|unless",
    "before": r"avant|a l'avance|before|in advance|prior to",
    "after": r"apres|after",
    "from": r"a partir d\w*|from(?= what)",
    "most": r"jusqu'a|up to|until|max\w*|l[ea]s? plus(?! (?:faible|petit|bas))"
    r"(?: (?:forte?|grosse|gros|grande?|elevee?)s?)?|most|highest|largest|biggest|record",
    "least": r"min(?:i\w*)?|l[ea]s? (?:moins|plus (?:faible|petit|bas)\w*)|least|fewest|lowest|smallest",
    "more": r"plus (?:de|que)|more than|over|above",
    "less": r"moins (?:de|que)|(?:less|fewer) than|under|below",
    "mean": r"moyen(?:ne)?|average",
}
# Within a sentence, these two ask only if nothing else does.
_ANYWHERE = {"time": re.compile(r"\b(?:quand|when)\b"), "person": re.compile(r"\bqui\b")}
_OPEN = re.compile(r"\b(?:what|which|quel(?:le)?s?|quoi|(?<!ce )que?)\b")
# "La houle qu'il y a" asks nothing.
_RELATIVE = re.compile(r"(\b(?:l[ea]s? |l'|une? |d[ue]s? )\w+ )qu[ei]?\b")
_SET_ASIDE = re.compile(r"[,(] ?(?:et |and )?(?:pas|non|not) (?:(?:l[ea]s?|une?|the|an?) )?(\w+)")
_VERB = re.compile(r"\b(?:is|are|was|were|do|does|did|can|must|should|has|have|est|sont|peut|peuvent|faut|doit|ils?)\b")
_FORM = re.compile(
    "|".join(
        rf"(?P<{group}_{name}>\b(?:{words})(?:\b|(?<=')))"
        for group, table in (("kind", {"": _KINDS[""]}), ("turn", _TURNS), ("kind", _KINDS))
        for name, words in table.items()
        if name or table is not _KINDS
    )
)


@dataclass(frozen=True)
class Form:
    kinds: frozenset[str]
    """Empty when the wording does not tell: "what is the…", or a yes or no."""
    turns: frozenset[str]
    rest: str
    is_closed: bool
    """It asks for a yes or a no."""


def read_form(question: str, language: Language) -> Form:
    plain = fold_in_place(question)
    names, rest = [], question
    for found in _FORM.finditer(plain):
        names.append(str(found.lastgroup).partition("_")[::2])
        rest = rest[: found.start()] + " " * len(found[0]) + rest[found.end() :]
    # What is denied counts too: "the price, not the number".
    names += [("turn", f"not {found[1]}") for found in _SET_ASIDE.finditer(plain)]
    kinds = frozenset(name for group, name in names if group == "kind" and name)
    plain = _RELATIVE.sub(r"\1", plain)
    if not (kinds or _OPEN.search(plain)):
        kinds = frozenset(name for name, word in _ANYWHERE.items() if word.search(plain))
    has_a_verb = bool(_VERB.search(plain) or (language == "fr" and re.search(r"\bon\b", plain)))
    is_closed = not (kinds or _OPEN.search(plain)) and has_a_verb
    return Form(kinds, frozenset(name for group, name in names if group == "turn"), rest, is_closed)


def polarity_of(answer: str) -> bool | None:
    """Gives the yes or the no with which an answer opens, if it does."""
    opening = re.match(r"\W*(?:(yes|oui)\b|(?:no|non)(?=\s?[,.!:;–-]|\W*$))", answer, re.IGNORECASE)
    return opening and bool(opening[1])
