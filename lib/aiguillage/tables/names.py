"""What a column's name suggests. Its cells have the last word."""

import re

from aiguillage.language.text import word_set
from aiguillage.tables.table import name_words

DATE_NAMES = word_set("date jour day mois month periode period echeance timestamp")
_YEAR_NAMES = word_set("annee an year exercice millesime periode period date")
_FIXED_CODE = re.compile(r"(?:ean|isbn|siret|siren|tel|telephone|phone|zip|cp|postcode)\b.*")
_CODE = re.compile(r"(?:code|ref|reference|sku|matricule)\b.*|.* code")
_IDENTIFIER = re.compile(r"(?:id|n|no|num|numero)(?: de)?(?: \w+)?|.* (?:id|no|number)|index|")
_MONEY = word_set(
    """prix price tarif cout cost montant amount total valeur value solde balance debit credit ht ttc net brut gross
    salaire salary budget fee frais tva vat tax"""
)
_COUNTS = word_set("quantite quantity qte qty nombre nb count stock units unites taux rate pct heures hours jours days")
_CLOCK = word_set(
    "debut fin depart arrivee ouverture fermeture horaire start end departure arrival open opens close closes in out"
)


def names_a_year(name: str) -> bool:
    return not _YEAR_NAMES.isdisjoint(name_words(name))


def names_money(name: str) -> bool:
    return not _MONEY.isdisjoint(name_words(name))


def names_a_count(name: str) -> bool:
    return not _COUNTS.isdisjoint(name_words(name)) and not names_money(name)


def names_a_code(name: str) -> bool:
    words = " ".join(name_words(name))
    return bool(_FIXED_CODE.fullmatch(words) or _CODE.fullmatch(words)) and not (
        names_money(name) or names_a_count(name)
    )


def names_an_identifier(name: str) -> bool:
    words = " ".join(name_words(name))
    return bool(_IDENTIFIER.fullmatch(words) or (_CODE.fullmatch(words) and names_a_code(name)))


def names_a_time_of_day(name: str) -> bool:
    return not _CLOCK.isdisjoint(name_words(name))
