"""Model-labelled questions on the office of series_office.py. What each expects is computed from its files."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from statistics import mean
from typing import NamedTuple

from series_office import MINUTES, Contract, Invoice


class Among(NamedTuple):
    """An answer must name each that is right, by one of its names, and none of the others."""

    right: list[tuple[str, ...]]
    others: list[tuple[str, ...]]


Expected = float | Among | bool
"""A figure, some names, or a yes or no."""


def questions(bills: list[Invoice], deals: list[Contract], *, for_tuning: bool) -> dict[str, Expected]:
    def of(name: str) -> list[Invoice]:
        return [one for one in bills if name in one.supplier]

    def total(some: Iterable[Invoice]) -> float:
        return round(sum(one.total for one in some), 2)

    def in_months(*months: int, name: str = "") -> list[Invoice]:
        return [one for one in of(name) if one.day.month in months]

    def which_bills(test: Callable[[Invoice], object]) -> Among:
        return Among(*([(one.number,) for one in bills if bool(test(one)) == way] for way in (True, False)))

    def which_deals(test: Callable[[Contract], object]) -> Among:
        names = {one: (one.supplier.split()[0], one.file) for one in deals}
        return Among(*([names[one] for one in deals if bool(test(one)) == way] for way in (True, False)))

    def supplier(name: str) -> Among:
        return Among([(name,)], [(other,) for other in {one.supplier for one in bills} - {name}])

    def decisions(word: str) -> Among:
        every = [said for day in MINUTES.values() for said in day]
        return Among(*([(it.rstrip("."),) for it in every if (word in it) == way] for way in (True, False)))

    spent, counts = Counter[str](), Counter(one.supplier for one in bills)
    for one in bills:
        spent[one.supplier] += one.total
    dearest, largest = max(one.fee for one in deals), max(bills, key=lambda one: one.total)
    if for_tuning:
        return {
            "Total of Corvid's invoices": total(of("Corvid")),
            "Does invoice FA-2004 match its order?": False,
            "Which contracts end before June 2027, and with what notice?": which_deals(
                lambda it: it.end < date(2027, 6, 1)
            ),
            "List every decision about the roof": decisions("roof"),
            "Combien de factures dépassent 1 000 € ?": sum(one.total > 1000 for one in bills),
            "Quel fournisseur nous a le plus facturé ?": supplier(spent.most_common(1)[0][0]),
            "Which invoices differ from their orders?": which_bills(lambda it: it.overcharge),
            "How much did we pay Oakhurst?": total(of("Oakhurst")),
        }
    return {
        "How many invoices are there?": len(bills),
        "Combien de contrats avons-nous ?": len(deals),
        "What is the total of all the invoices?": total(bills),
        "What do Corvid's invoices add up to?": total(of("Corvid")),
        "Quel est le montant total des factures de Vignal ?": total(of("Vignal")),
        "ça fait combien en tout les factures Lemarchand": total(of("Lemarchand")),
        "How much has Tamarind invoiced us in total?": total(of("Tamarind")),
        "Total invoiced in March 2026?": total(in_months(3)),
        "Total des factures du deuxième trimestre 2026": total(in_months(4, 5, 6)),
        "Sum of Oakhurst's invoices from January to June 2026": total(in_months(1, 2, 3, 4, 5, 6, name="Oakhurst")),
        "What is the average invoice total?": mean(one.total for one in bills),
        "Montant moyen des factures de Roquebert ?": mean(one.total for one in of("Roquebert")),
        "How many invoices did Penhallow send?": len(of("Penhallow")),
        "Combien de factures en septembre 2026 ?": len(in_months(9)),
        "How many invoices are over 4,000 euros?": sum(one.total > 4000 for one in bills),
        "Combien de factures de moins de 500 € ?": sum(one.total < 500 for one in bills),
        "How many different suppliers have sent invoices?": len(counts),
        "What is the amount of the largest invoice?": largest.total,
        "Quel fournisseur a émis la plus grosse facture ?": supplier(largest.supplier),
        "Which supplier sent the most invoices?": supplier(counts.most_common(1)[0][0]),
        "Quel est le montant de la plus petite facture de Dufresne ?": min(one.total for one in of("Dufresne")),
        "Which invoices are above 6,000 euros?": which_bills(lambda it: it.total > 6000),
        "Liste les factures de Montbrun": which_bills(lambda it: "Montbrun" in it.supplier),
        "What is the total of invoice INV-1043?": bills[42].total,
        "Does invoice INV-1021 match its order?": False,
        "Is invoice INV-1015 in line with its purchase order?": True,
        "La facture FA-2038 correspond-elle à sa commande ?": False,
        "Est-ce que la facture FA-2010 est conforme à la commande ?": True,
        "Quelles factures ne correspondent pas à leur commande ?": which_bills(lambda it: it.overcharge),
        "How many invoices do not match their orders?": sum(bool(one.overcharge) for one in bills),
        "Which contracts expire before April 2027?": which_deals(lambda it: it.end < date(2027, 4, 1)),
        "Quels contrats ont un préavis de 6 mois ?": which_deals(lambda it: it.notice == 6),
        "What is the total annual fee of all our contracts?": sum(one.fee for one in deals),
        "Quel est le contrat le plus cher ?": which_deals(lambda it: it.fee == dearest),
        "How many contracts have a notice of 3 months or more?": sum(one.notice >= 3 for one in deals),
        "Combien de contrats se terminent après le 1er septembre 2027 ?": sum(
            it.end > date(2027, 9, 1) for it in deals
        ),
        "Which contracts cost more than 15,000 euros a year?": which_deals(lambda it: it.fee > 15000),
        "What is the average annual fee of the contracts?": mean(one.fee for one in deals),
        "List all the decisions about the car park in the minutes": decisions("car park"),
        "Liste toutes les décisions sur le toit": decisions("roof"),
    }
