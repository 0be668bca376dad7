"""Reads a question about VAT: one amount, perhaps a rate, which side of the tax it is on, and what is asked.

Each phrase becomes one letter, and the sense is read from the order of the letters.
"""

import re
from decimal import Decimal

from aiguillage.language.numerals import json_number
from aiguillage.messages import msg
from aiguillage.routing.spoken.courtesy import ASKING, COMPUTING, FRAME, POLITE
from aiguillage.routing.spoken.notation import Rules
from aiguillage.routing.spoken.reading import Reading, ask_back
from aiguillage.routing.spoken.sentence import NUMBER, Sentence, is_year

_MOST_WORDS = 80
_VAT = "[the|la|une|a|de] (vat|tva|value added tax|tax|taxes|taxe)"
LETTERS = Rules(
    {
        NUMBER: "A",
        # N and G label a price as net or gross; n and g may also tell what to do with it.
        "ht | h . t | hors (taxe|taxes|tva) | net [of vat] | pre (vat|tax) | vat (exclusive|free)": "N",
        "ttc | t . t . c | (toutes|toute) (taxes|taxe) (comprises|comprise) | gross | vat inclusive": "G",
        f"(excluding|excl [.]|ex [.]|exclusive of|without|before|sans|avant) {_VAT} | vat excluded": "n",
        f"""(including|incl [.]|inc [.]|inclusive of|includes|include|after|apres|dont) {_VAT}
        | (vat|tva|taxes|tax) (included|comprise|comprises|incluse|incluses)""": "g",
        f"(with|avec) {_VAT} [added|included|comprise|incluse]": "w",
        """vat | tva | value added tax | tax | taxe""": "t",
        """(how much|combien de|montant de [la]|part de [la]|amount of) (vat|tva|tax) | (vat|tax) (amount|part|portion)
        | (what (is|s)|quelle est|quelle sera) (the|la) (vat|tva|tax) | quelle tva""": "T",
        "+ | plus | add | adding | ajoute | ajoutez | ajouter | rajoute | apply | applique | appliquer": "+",
        """- | minus | less | remove | removing | subtract | deduct | strip | take (off|out) | take | back out | moins
        | retire | retirez | retirer | enleve | enlevez | enlever | ote | oter | deduis | deduire""": "-",
        "dans | in | (included|contained) in | (comprise|incluse|contenue) dans | extract | extrais | extraire": "i",
        "total | to pay | a payer": "S",
        "on | sur | for | pour | from | off | out of | a partir (de|d) | if | si": "o",
        "un | une | an | a (price|amount|bill|total)": "u",
        "of | de | d | du": "d",
        "is | est | costs | cost | coute | vaut | = | :": "=",
        f"{ASKING}": "?",
        "en | to | into | vers | -> | → | as | soit": ">",
        ", | . | ; | ? | ! | factorial!": ",",
        f"""{POLITE} | {FRAME} | {COMPUTING} | a | at | au | {{ | }} | price | prix | amount | montant | value | valeur
        | somme | sum | tarif | convert | convertis | convertir | convertissez | passe | passer | there
        | y | due | which
        | qui | item | product | invoice | bill | article | produit | facture | devis | mon | ma | my | should | dois
        | pay | payer | correspond | correspondant | revient | equivalent | come | comes | make | makes
        | its | son""": "",
    }
)
# "TVA comprise dans 120 €" asks for the tax, which the longest phrase, "TVA comprise", would hide.
_CONTAINED = re.compile(r"\b(?:included|comprise|incluse) (in|dans)\b")
_RATE = re.compile(
    r"(?:\b(?:at|au|a|avec|with) )?(?:\b(?:a|the|un|le) )?(?:(?:taux|rate) (?:de tva |normal |reduit )?)?"
    r"(?:\b(?:a|at|de|of|is|est de) |: )?@(?: rate)?"
)
# Not "20 % de 50 € TTC" or "100 € HT moins 10 %", where the percentage is something else.
_IS_A_TAX_RATE = re.compile(
    r"@ (?:de |of )?(?:vat|tva|tax|rate)|\b(?:vat|tva|taxe?|taux|rate|normal|reduit) (?:(?:a|at|de|of|est|is|[:={]) )*@"
    r"|(?:\b(?:a|at|avec|with|pour|for) |[{,] )@(?! (?:de|d|of|off|du)\b)|^@$"
)
_YES_OR_NO = re.compile(r"(?:is|does|are|est ce qu[e ](?! ?(?:tu|vous)))\b|.*# (?:est (?:il|ce)|sont ils)\b")
_SIDES = {"N": "net", "n": "net", "-": "net", "G": "total", "g": "total", "w": "total", "+": "total"}


def read_vat(sentence: Sentence) -> Reading | None:
    if len(sentence.words) > _MOST_WORDS or len(sentence.currencies) > 1:
        return None
    if not (spelt := spell(sentence)) or spelt[0].count("A") != 1:
        return None
    letters, rate, amount = spelt
    words = {*sentence.words}
    # Plain "tax" may be on income, where "net" and "after" mean something else.
    if not {"vat", "tva", "ht", "ttc", "hors", "comprises", "h", "added"} & words:
        if rate is None or not {"tax", "taxe"} & words or {"after", "before", "apres", "avant"} & words:
            return None
        if re.search("[-NGn]", letters):
            return None
    number = sentence.numbers[amount]
    is_a_price = sentence.currencies or rate or re.search("A[NG]", letters)
    is_a_name = (is_year(number) and number.value % 100) or (number.text.isdigit() and len(number.text) > 7)
    if (is_a_name and not is_a_price) or _YES_OR_NO.match(" ".join(sentence.words)):
        return None
    if sentence.word(amount - 1) == "-" or not (sense := interpret(letters, has_rate=rate is not None)):
        return None
    if doubt := sentence.doubt("tva"):
        return doubt
    if sense[1] == "?":
        return ask_back(
            "tva",
            sentence.language,
            msg("a price, without what is wanted from it"),
            msg(
                'Should VAT be added to {amount}, or taken out? For example: "add VAT to {amount}".', amount=number.text
            ),
        )
    slots = {"amount": json_number(number.value), "includes_tax": sense[0], "asked": sense[1]}
    if rate is not None:
        slots["rate"] = json_number(rate)
    if sentence.currencies:
        slots["currency"] = min(sentence.currencies)
    asked = {"net": msg("the net"), "tax": msg("the tax"), "total": msg("the total")}.get(sense[1], f"the {sense[1]}")
    side = msg("including VAT") if sense[0] else msg("excluding VAT")
    reason = msg("the whole question reads as {asked} for {amount} {side}", asked=asked, amount=number.text, side=side)
    return Reading("tva", slots, reason)


def spell(sentence: Sentence) -> tuple[str, Decimal | None, int] | None:
    """The letters of a sentence without its rate, the rate, and the position of the amount (-1 if none)."""
    words, positions = list(sentence.words), list(sentence.numbers)
    rates = [at for at in positions if sentence.word(at + 1) == "%"]
    if not rates and len(positions) == 2:  # "TVA à 5,5 sur 100"
        rates = [at for at in positions if _is_bare_rate(sentence, at)]
    if len(rates) > 1 or len(positions) - len(rates) > 1 or "@" in words:
        return None
    rate = sentence.numbers[rates[0]].value if rates else None
    if rates:
        words[rates[0] : rates[0] + 1 + (sentence.word(rates[0] + 1) == "%")] = ["@"]
    text = " ".join(words)
    if rates and not _IS_A_TAX_RATE.search(text):
        return None
    # "with 20% VAT" keeps its "with"; "with a rate of 20%" does not.
    text = re.sub(r"@ (?:de |of )?(?=vat|tva|tax)", "", text) if rates else text
    text = re.sub(r"\b(vat|tva) rate\b", r"\1", text) if rates else text
    letters = LETTERS.cover(_CONTAINED.sub(r"\1", _RATE.sub(" ", text)).split())
    if letters is None or (rate is not None and rate > 100):
        return None
    return "".join(letters), rate, next((at for at in positions if at not in rates), -1)


def _is_bare_rate(sentence: Sentence, at: int) -> bool:
    before = " ".join(sentence.words[max(0, at - 2) : at])
    named = re.search(r"(?:(?:tva|vat)(?: a| at)?|(?:taux|rate)(?: de| of)?)$", before)
    return named is not None and 1 <= sentence.numbers[at].value <= 30


def interpret(letters: str, *, has_rate: bool) -> tuple[bool, str] | None:
    """Whether the amount includes the tax, and what is asked: net, tax, total, or "?" when it must be asked back."""
    # "20 € de TVA" and "la TVA est de 20 €": the amount is the tax itself.
    if re.search(r"A[di][tT]|[tT]=d?A", letters):
        return None
    if re.search("tA|At", letters) and not has_rate and not re.search("[-+]", letters):
        return None
    given, rest = _given_side(letters)
    if "T" in rest:
        if re.search("[NGng]", rest):
            return None
        return _tax_on(given, rest)
    # "avec une TVA à 20 %" only brings the rate, when something else is asked.
    wanted = {_SIDES[letter] for letter in rest if letter in "NGng+-"} or {"total" for letter in rest if letter in "wS"}
    if given == "total" and wanted == {"total"} and not re.search("[Gg+]", rest):
        wanted = set()
    if len(wanted) > 1 or given in wanted or (wanted and re.search("tdA", rest) and "-" not in rest):
        return None  # "ajoute une TVA de 20 €" gives the tax, not the price
    if wanted:
        return "net" in wanted, wanted.pop()
    if "t" in rest and (not given or re.search("t[^A]*A|A.*[,?].*t", rest) or not has_rate):
        return _tax_on(given, rest)
    if not given:
        return None
    if re.search("A[ng]", letters):  # "what is 120 excluding VAT?"
        return given == "net", given
    if has_rate:
        return given == "total", "net" if given == "total" else "total"
    return (False, "?") if "?" in letters else None


def _given_side(letters: str) -> tuple[str | None, str]:
    """The side that the amount is said to be on, and the letters without that label."""
    label = (
        re.search(r"[oiu]S?([NGng])S?[d=]*A", letters)  # on a gross price of 120
        or re.search(r"A=?([NGng])", letters)  # 120 TTC
        or re.search(r"([NGng])=d?A(?=.*[NGngTt+-])", letters)  # the net is 100: and the gross?
        or re.search(r"([NGng])d?A(?=.*[,>?].*[NGngT])", letters)  # prix HT de 100, quel est le TTC ?
        or re.search(r"(?<=[tT].)([NG])d?A", letters)
    )
    if label is None:
        return None, letters
    return _SIDES[label[1]], letters[: label.start(1)] + letters[label.end(1) :]


def _tax_on(given: str | None, rest: str) -> tuple[bool, str] | None:
    implied = {_SIDES[letter] == "net" for letter in rest if letter in "+-"}
    if re.search("i[uSd]*A", rest) or re.search("Sd?A", rest):
        # A total may be before or after tax; what is "in" a price is included in it.
        if "i" not in rest and not given:
            return None
        implied |= {True} if "i" in rest else set()
    if given:
        implied.add(given == "total")
    if len(implied) > 1 or not (implied or re.search("[odt]u?d?A|A.*[tT]", rest)):
        return None
    return True in implied, "tax"
