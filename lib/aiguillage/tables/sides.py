"""A column that says on which side of an account each amount is."""

from collections.abc import Collection

from aiguillage.language.text import fold, word_set

_IN = word_set("c cr cdt credit credits r recette recettes income revenue in entree entrees receipt encaissement +")
_OUT = word_set("d dr db dbt debit debits depense depenses expense expenses expenditure out sortie sorties payment")
_OUT |= word_set("decaissement -")


def signs_of(cells: Collection[object]) -> dict[str, int]:
    """By folded cell, 1 for a credit and -1 for a debit. Empty unless the cells are those two sides, and no other."""
    words = {fold(str(cell)) for cell in cells}
    signs = {word: 1 if word.rstrip(".") in _IN else -1 for word in words if word.rstrip(".") in _IN | _OUT}
    return signs if len(signs) == len(words) and len(set(signs.values())) == 2 else {}
