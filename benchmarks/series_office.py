"""A made-up office for series.py: invoices in eight layouts, their orders, contracts and minutes, with the truth."""

import random
import sys
import textwrap
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import docx
from babel.dates import format_date
from babel.numbers import format_decimal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from documents.made import pdf, picture, picture_file, rows_at, saved, text_at

LAYOUTS = ("table_en", "table_fr", "letter_en", "client_first_fr", "columns_en", "note_fr", "stub_en", "ticket_fr")
BLIND, _IN_WORD = LAYOUTS[-2:], LAYOUTS[2:4]
INVOICE_FIELDS = {"number": "text", "supplier": "text", "date": "date", "order": "text", "total": "number, with VAT"}
CONTRACT_FIELDS = {"supplier": "text", "end date": "date", "notice": "number", "annual fee": "number"}
_SUPPLIERS = (
    *("Brightwell Cleaning Ltd", "Papeterie Lemarchand SARL", "Oakhurst Lifts Ltd", "Vignal Chauffage SAS"),
    *("Tamarind Catering Ltd", "Jardins Roquebert", "Corvid Security Ltd", "Imprimerie Dufresne SAS"),
    *("Penhallow Joinery", "Ravel Plomberie SARL", "Quayside Couriers Ltd", "Atelier Montbrun"),
)
_ITEMS = {
    "en": ("Monthly service", "Call-out", "Spare parts", "Labour", "Consumables", "Delivery"),
    "fr": ("Prestation mensuelle", "Déplacement", "Pièces détachées", "Main-d'oeuvre", "Fournitures", "Livraison"),
}
_CLIENT = "Harbour Lane Trust"


@dataclass(frozen=True)
class Invoice:
    layout: str
    number: str
    supplier: str
    day: date
    order: str
    lines: list[tuple[str, int, float]]
    is_scanned: bool
    overcharge: int

    @property
    def net(self) -> float:
        return round(sum(count * price for _, count, price in self.lines), 2)

    @property
    def total(self) -> float:
        return round(self.net * 1.2, 2)

    @property
    def file(self) -> str:
        return f"invoices/{self.number}.{'docx' if self.layout in _IN_WORD else 'pdf'}"

    @property
    def truth(self) -> dict[str, object]:
        cells = (self.number, self.supplier, self.day.isoformat(), self.order, self.total)
        return dict(zip(INVOICE_FIELDS, cells, strict=True))


@dataclass(frozen=True)
class Contract:
    file: str
    language: str
    supplier: str
    start: date
    end: date
    notice: int
    fee: int

    @property
    def truth(self) -> dict[str, object]:
        return dict(zip(CONTRACT_FIELDS, (self.supplier, self.end.isoformat(), self.notice, self.fee), strict=True))


def invoices(count: int = 100) -> list[Invoice]:
    chance, made = random.Random(0), []
    for n in range(count):
        layout = LAYOUTS[n % len(LAYOUTS)]
        items = chance.sample(_ITEMS[layout[-2:]], chance.randint(1, 4))
        lines = [(item, chance.randint(1, 9), chance.randint(200, 4000) / 10) for item in items]
        number = f"INV-{1001 + n}" if layout.endswith("en") else f"FA-{2001 + n}"
        day = date(2026, 1, 5) + timedelta(chance.randint(0, 320))
        is_scanned = n % 7 == 0 and layout not in _IN_WORD
        supplier = _SUPPLIERS[n % 6 + 6 * (chance.random() < 0.4)]
        made.append(Invoice(layout, number, supplier, day, f"PO-{7001 + n}", lines, is_scanned, 10 * n * (n % 17 == 3)))
    return made


def contracts() -> list[Contract]:
    chance, made = random.Random(1), []
    firms = "Aldous Bexley Cardew Dunmore Elsworth Fenwick Garrow Hadley Ingram Jessop"
    societies = "Aubanel Bressac Chazal Delorme Estival Fabregas Gaudry Huchet Isnard Joubert"
    for n, name in enumerate(name for pair in zip(firms.split(), societies.split(), strict=True) for name in pair):
        start, language = date(2025, chance.randint(1, 12), chance.randint(1, 28)), ("en", "fr")[n % 2]
        supplier, end = f"{name} {('Services Ltd', 'Maintenance SAS')[n % 2]}", start + timedelta(729)
        file = f"contracts/C{101 + n}.{('pdf', 'docx')[n // 2 % 2]}"
        made.append(
            Contract(file, language, supplier, start, end, chance.choice((1, 2, 3, 6)), chance.randint(12, 190) * 100)
        )
    return made


MINUTES = {
    "2026-02-10": ["A survey of the roof is ordered from Penhallow.", "The hall will close at ten on weekdays."],
    "2026-04-14": ["The garden party is set for 20 June.", "Subscriptions stay as they are."],
    "2026-06-09": ["The north side of the roof will be retiled in September.", "A defibrillator will be bought."],
    "2026-09-08": ["The car park gets a barrier.", "A reserve of 5,000 euros is set aside for the roof."],
}


def write_office(folder: Path, some: list[Invoice], agreements: list[Contract]) -> Path:
    files = {f"documents/{one.file}": _invoice(one) for one in some}
    files |= {f"documents/{one.file}": _contract(one) for one in agreements}
    for day, decisions in MINUTES.items():
        items = (f"## Item {n}\n\nThe committee discussed it and voted.\n\n{it}" for n, it in enumerate(decisions, 1))
        opening = f"# Minutes of the committee, {day}\n\nPresent: A. Moss, R. Okafor, J. Petit.\n\n"
        files[f"documents/minutes/{day}.md"] = (opening + "\n\n".join(items)).encode()
    orders = (f"{one.order},{one.day - timedelta(9)},{one.supplier},{one.total - one.overcharge:.2f}" for one in some)
    files["tables/orders.csv"] = "\n".join(["order,ordered on,supplier,amount", *orders]).encode()
    for name, content in files.items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return folder


def _money(amount: float, language: str) -> str:
    return format_decimal(amount, "#,##0.00", language).replace("\u202f", " ")


def _long(day: date, language: str) -> str:
    return format_date(day, "d MMMM y", language)


def _invoice(one: Invoice) -> bytes:
    language, due = one.layout[-2:], one.day + timedelta(30)
    net, vat, total = (_money(it, language) for it in (one.net, one.total - one.net, one.total))
    lines = [[item, str(n), _money(price, language), _money(n * price, language)] for item, n, price in one.lines]
    head = (
        ["Description", "Qty", "Unit price", "Amount"]
        if language == "en"
        else ["Désignation", "Qté", "PU HT", "Montant HT"]
    )
    lefts, below = [50, 280, 350, 460], 520 - 16 * len(lines)

    def block(x: int, top: int, *texts: str) -> str:
        return rows_at(top, [x], [[text] for text in texts])

    match one.layout:
        case "table_en":
            page = text_at(50, 750, one.supplier, 16) + block(50, 730, "14 Mill Lane, Ashford TN23 1AB")
            page += text_at(50, 690, "INVOICE", 14) + block(
                50,
                665,
                f"Invoice no: {one.number}",
                f"Date: {_long(one.day, 'en')}",
                f"Your order: {one.order}",
                f"Bill to: {_CLIENT}",
            )
            page += rows_at(560, lefts, [head, *lines])
            page += rows_at(
                below, [350, 460], [["Subtotal", f"€{net}"], ["VAT 20%", f"€{vat}"], ["Total due", f"€{total}"]]
            )
            page += block(50, 300, f"Please pay by {_long(due, 'en')}.")
        case "table_fr":
            page = text_at(50, 750, one.supplier.upper(), 14) + block(
                50, 730, "8 rue Pasteur, 59000 Lille", "SIRET 512 345 678 00021"
            )
            page += block(350, 680, _CLIENT, "3 quai du Port, 62100 Calais") + text_at(
                50, 625, f"Facture n° {one.number}", 14
            )
            page += block(50, 603, f"Émise le {one.day:%d/%m/%Y} - Échéance le {due:%d/%m/%Y}", f"Commande {one.order}")
            page += rows_at(560, lefts, [head, *lines])
            page += rows_at(
                below, [350, 460], [["Total HT", f"{net} €"], ["TVA 20 %", f"{vat} €"], ["Total TTC", f"{total} €"]]
            )
            page += block(50, 300, "Indemnité forfaitaire pour frais de recouvrement en cas de retard : 40,00 €.")
        case "letter_en":
            work = "; ".join(f"{item.lower()}, {n} at EUR {price}" for item, n, price, _ in lines)
            return _word(
                f"# Invoice {one.number}",
                f"{_CLIENT}\nAccounts payable",
                format_date(one.day, "MMMM d, y", "en"),
                f"Further to your purchase order {one.order}, we have supplied the following: {work}.",
                f"This comes to EUR {net} before tax. With VAT of EUR {vat}, the sum payable is EUR {total}.",
                f"Yours faithfully,\nM. Reeve, for {one.supplier}",
            )
        case "client_first_fr":
            return _word(
                "# FACTURE",
                [
                    ["Client", _CLIENT],
                    ["Émetteur", one.supplier],
                    ["Référence", one.number],
                    ["Bon de commande", one.order],
                ],
                f"Fait à Calais, le {_long(one.day, 'fr')}.",
                [head, *lines, ["Sous-total", "", "", net], ["TVA", "", "", vat]],
                f"Net à payer : {total} euros, avant le {_long(due, 'fr')}.",
            )
        case "columns_en":
            page = text_at(50, 750, "Tax invoice", 18)
            page += rows_at(
                710,
                [50, 320],
                [["Sold to", "Remit to"], [_CLIENT, one.supplier], ["3 Harbour Lane", "Unit 4, Dock Road"]],
            )
            dates = [f"{due:%d-%b-%Y}", f"{one.day:%d-%b-%Y}"]
            page += rows_at(
                630,
                [50, 150, 250, 350, 450],
                [["Account", "Due", "Tax point", "Doc. ref", "Cust. PO"], ["HL-0042", *dates, one.number, one.order]],
            )
            page += rows_at(560, lefts, [head, *lines])
            page += rows_at(below, [50, 200, 350], [["Goods", "Tax", "Gross (EUR)"], [net, vat, total]])
        case "stub_en":
            page = text_at(400, 750, "Sales invoice", 16) + block(50, 750, _CLIENT, "3 Harbour Lane", "Dover CT17 9BU")
            page += block(330, 715, one.supplier, "VAT reg. GB 284 1190 37", "Tel. 01304 496 0182")
            facts = [["Raised", f"{one.day:%Y-%m-%d}"], ["Our ref", one.number], ["Against", one.order]]
            page += rows_at(650, [50, 130], facts) + rows_at(560, lefts, [head, *lines])
            page += rows_at(below, [280, 460], [["Net", net], ["VAT at 20%", vat], ["Invoice value, EUR", total]])
            page += block(
                50, 250, "Remittance slip: tear off and return", f"Pay by {due:%Y-%m-%d}, quoting {one.number}"
            )
        case "ticket_fr":
            page = block(200, 750, one.supplier, "ZA des Ormeaux, 62200 Boulogne", f"FACTURE {one.number}")
            page += block(200, 690, f"{one.day:%d/%m/%y} 14:32 Caisse 2", f"Compte 4110 {_CLIENT}", f"Cde {one.order}")
            page += rows_at(630, [200, 380], [[f"{n} {item}", amount] for item, n, _, amount in lines])
            page += rows_at(545, [200, 380], [["A REGLER EUR", total], ["dont TVA 20,00", vat], ["Base HT", net]])
            page += block(200, 480, "Paiement à 30 jours. Merci de votre visite.")
        case _:
            page = text_at(50, 750, "Note d'honoraires", 16) + block(
                50,
                720,
                f"Doit : {_CLIENT}",
                f"Pièce {one.number} / votre réf. {one.order}",
                f"Travaux achevés le {one.day - timedelta(4):%d.%m.%Y}",
            )
            page += block(50, 640, *(f"{item} : {n} x {price} = {amount}" for item, n, price, amount in lines))
            page += block(
                50,
                540,
                f"Soit {net} € hors taxes et {vat} € de TVA.",
                f"Arrêtée à la somme de {total} € toutes taxes comprises.",
                f"Lille, le {one.day:%d.%m.%Y}",
            )
            page += text_at(50, 440, f"{one.supplier} - capital de 10 000 € - RCS Lille 498 765 432", 9)
    if not one.is_scanned:
        return pdf(page)
    return picture_file(picture(pdf(page), 200).rotate(0.6, fillcolor=255), "PDF", resolution=200)


def _word(*parts: str | list[list[str]]) -> bytes:
    document = docx.Document()
    for part in parts:
        if isinstance(part, list):
            table = document.add_table(len(part), len(part[0]))
            for row, cells in zip(table.rows, part, strict=True):
                for cell, text in zip(row.cells, cells, strict=True):
                    cell.text = text
        elif part.startswith("#"):
            document.add_heading(part.lstrip("# "), part.count("#"))
        else:
            document.add_paragraph(part)
    return saved(document)


_CLAUSES = {
    "en": {
        "Services": "The Provider maintains the equipment listed in the schedule, and visits it 4 times a year.",
        "Access": "The Client gives access on 2 days' warning. Keys are returned within 24 hours.",
        "Insurance": "The Provider is insured for 2,000,000 euros, and shows its certificate on request.",
        "Confidentiality": "Each party keeps the other's information secret for 5 years.",
        "Subcontracting": "The Provider may not subcontract without written consent, asked for 15 days ahead.",
        "Late payment": "A late sum bears interest at 8 % a year, and a fixed charge of 40 euros.",
        "Disputes": "The parties try mediation for 30 days before going to court.",
        "Records": "The Provider keeps a log of each visit for 3 years.",
    },
    "fr": {
        "Prestations": "Le Prestataire entretient les équipements listés en annexe, et les visite 4 fois par an.",
        "Accès": "Le Client donne accès aux locaux, prévenu 2 jours avant. Les clés sont rendues sous 24 heures.",
        "Assurance": "Le Prestataire est assuré pour 2 000 000 euros, et fournit son attestation sur demande.",
        "Confidentialité": "Chaque partie garde secrètes les informations de l'autre pendant 5 ans.",
        "Sous-traitance": "Le Prestataire ne sous-traite pas sans un accord écrit, demandé 15 jours à l'avance.",
        "Retard de paiement": "Toute somme en retard porte intérêt à 8 % l'an, avec une indemnité de 40 euros.",
        "Litiges": "Les parties tentent une médiation pendant 30 jours avant de saisir le tribunal.",
        "Registre": "Le Prestataire conserve le carnet de chaque visite pendant 3 ans.",
    },
}
_BOILERPLATE = {
    "en": "This clause applies to each site of the Client and to whoever acts for either party. A failure to enforce "
    "it is no waiver. It is read with the schedule, and prevails over any general conditions that either party may "
    "print on its own documents. The parties will act in good faith, and tell each other promptly of any difficulty.",
    "fr": "Cette clause s'applique à chaque site du Client et à quiconque agit pour l'une des parties. Ne pas s'en "
    "prévaloir ne vaut pas renonciation. Elle se lit avec l'annexe, et prévaut sur toutes conditions générales que "
    "l'une des parties imprimerait sur ses documents. Les parties agissent de bonne foi, et se signalent toute "
    "difficulté.",
}


def _contract(one: Contract) -> bytes:
    start, end, fee = _long(one.start, one.language), _long(one.end, one.language), _money(one.fee, one.language)
    if one.language == "en":
        opening = ["# Maintenance agreement", f"Between {_CLIENT} (the Client) and {one.supplier} (the Provider)."]
        own = {
            "Term": f"This agreement takes effect on {start} and expires on {end}.",
            "Charges": f"The Client pays {fee} euros a year, in four instalments of {_money(one.fee / 4, 'en')} euros.",
            "Termination": f"Either party may terminate by giving {one.notice} months' written notice.",
        }
    else:
        opening = ["# Contrat de maintenance", f"Entre {_CLIENT} (le Client) et {one.supplier} (le Prestataire)."]
        own = {
            "Durée": f"Le contrat prend effet le {start} et prend fin le {end}.",
            "Prix": f"La redevance annuelle est de {fee} euros, par quarts de {_money(one.fee / 4, 'fr')} euros.",
            "Résiliation": f"Chaque partie peut résilier par lettre recommandée, avec un préavis de {one.notice} mois.",
        }
    clauses = [*own.items(), *_CLAUSES[one.language].items()]
    random.Random(one.file).shuffle(clauses)
    numbered = ((f"## {n}. {title}", text, _BOILERPLATE[one.language]) for n, (title, text) in enumerate(clauses, 1))
    parts = [*opening, *(part for clause in numbered for part in clause)]
    if one.file.endswith("docx"):
        return _word(*parts)
    pages, top = [""], 750
    for part in parts:
        lines, size = textwrap.wrap(part.lstrip("# "), 85), {0: 11, 1: 18, 2: 14}[part.count("#")]
        if top - 15 * len(lines) < 110:
            pages, top = [*pages, ""], 750
        pages[-1] += "".join(text_at(60, top - 15 * n, line, size) for n, line in enumerate(lines))
        top -= 15 * len(lines) + 14
    return pdf(*pages)
