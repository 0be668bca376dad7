"""Recognising "I don't know" in plain French or English text."""

import re

from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import fold

_NOT = r"(?:do|does|did)(?: not|n't) (?:\w+ly )?"
_CANNOT = r"(?:cannot|can't|can not|could not|couldn't|unable to|not able to|wasn't able to)"
_FORMS = (
    rf"i (?:\w+ly )?{_NOT}(?:know|have|see|find)\b",
    rf"{_CANNOT} (?:\w+ )?(?:answer|find|tell|say|determine|provide|locate|help|assist|give|confirm|access)",
    r"i(?:'m| am) not (?:sure|aware)|i (?:have|found) no(?:thing)?\b",
    r"(?:no|not enough|insufficient) (?:\w+ ){0,2}(?:information|mention|data|details?|answer|results?)\b",
    rf"{_NOT}(?:mention|specify|say|state|indicate)\b",
    rf"(?:document|passage|context|source|result|text|information)s? (?:\w+ )?{_NOT}(?:contain|provide|include|answer)",
    r"(?:not|isn't|wasn't) (?:\w+ly |be )?(?:mentioned|specified|stated|found|known)\b|unknown\W*$",
    r"(?:no|not|isn't|pas|aucune?) (?:\S+ ){0,5}(?:in|dans) (?:the|les?) (?:\w+ )?(?:document|context|passage)",
    r"information (?:\w+ ){0,6}(?:not |isn't |un)(?:available|provided)",
    r"je ne (?:le )?(?:sais|connais|trouve|dispose|vois) (?:\w+ment )?(?:pas|rien|aucun|d'aucun)|j'ignore",
    r"je n'(?:en )?ai (?:\w+ment )?(?:pas|rien|aucune?) (?:pu|trouve|acces|idee|(?:\w+[ '])*?(?:inform|reponse))",
    r"je n'ai trouve (?:aucun|rien)",
    r"(?:je ne (?:peux|suis) pas|impossible) (?:\w+ ){0,4}(?:repondre|dire|trouver|determiner|fournir|donner|aider)",
    r"(?:aucune? |pas d'|pas de )(?:information|mention|reponse|resultat|donnee|indication)",
    r"(?:ne (?:le )?(?:mentionn|precis|dis|dit|parl|figur)|n'indiqu|n'en parl)\w* (?:pas|rien)",
    r"(?:document|passage|contexte|source|texte)s? (?:\w+ )?ne (?:conti|donn|fourni|permet|repond)\w* (?:pas|rien|auc)",
    r"(?:n'est|ne sont) pas (?:mentionne|precise|indique|connu)|information n'est pas disponible",
)
_ADMISSION = re.compile(rf"\b(?:{'|'.join(_FORMS)})")
_TURN = re.compile(r"\b(?:but|however|mais|cependant|toutefois)\b")
_GUESS = re.compile(r"\b(?:probabl|likely|i think|i guess|i believe|je pense|je crois|sans doute)")
_APOLOGY = re.compile(
    r"\b(?:sorry|apolog|unfortunate|desole|malheureu|merci|thank|hello|bonjour|search|cherch|question)"
)


def says_it_does_not_know(answer: str, question: str) -> bool:
    """An admission is no abstention when it follows an answer, or is followed by a guess."""
    text = fold(answer)
    admission = _ADMISSION.search(text)
    if admission is None:
        return False
    *earlier, _ = re.split(r"(?<=[.!?]) ", text[: admission.start()])
    if any(not _APOLOGY.search(sentence) for sentence in earlier):
        return False
    before, after = text[: admission.start()], text[admission.end() :]
    turn = _TURN.search(after)
    given = {mention.value for mention in find_numbers(question)}
    offered = find_numbers(f"{before} ; {after[turn.end() :] if turn else ''}", words=False)
    return not _GUESS.search(after) and all(mention.value in given for mention in offered)
