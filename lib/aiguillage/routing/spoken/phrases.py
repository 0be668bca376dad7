"""How arithmetic is said in English and French, and the expression that each phrase stands for.

In an expression, {0} and {1} are the parts in the order said, {it} is the result so far, and {0:+} joins a list.
The parts are those of grammar.Grammar. An operand that ends a phrase is a single <operand>, so that "divide 10 by 2
plus 3", which has two readings, is left unread.
"""

from aiguillage.routing.spoken.courtesy import ASKING, COMPUTING, FRAME, POLITE
from aiguillage.routing.spoken.notation import Rules

THE = "[the|le|la|l]"
OF = "(of|de|d|du)"
BY = "(by|buy|par)"
ADD = "(add [up|together]|adding|sum [up]|total [up]|ajoute|ajoutez|ajouter|rajoute|additionne|additionnez|additionner)"
SUBTRACT = """(subtract|subtracting|substract|deduct|remove|take [away|off]|knock|soustrais|soustrait
    |soustrayez|soustraire
    |retire|retirez|retirer|enleve|enlevez|enlever|ote|otez|oter|retranche|retranchez|retrancher|deduis|deduire)"""
MULTIPLY = "(multiply|multiplying|times|multiplie|multipliez|multiplier)"
DIVIDE = "(divide|dividing|divise|divisez|diviser)"
SHARE = "(split|share|divide|partage|partagez|partager|repartis|repartir|divise|divisez|diviser)"
INCREASE = "(increase|raise|augmente|augmentez|augmenter|majore|majorer)"
DECREASE = "(decrease|reduce|lower|discount|diminue|diminuez|diminuer|reduis|reduisez|reduire|baisse|baisser)"
ROUND = "(round [off]|rounded|arrondis|arrondissez|arrondir|arrondi)"
PLACES = "(to|a|avec) <number> (decimal [place|places]|decimals|places|decimale|decimales|chiffres apres la virgule)"
TO_A_WHOLE = "(to the nearest (whole number|integer)|a l (unite|entier) [pres|le plus proche])"
DISCOUNT = "(discount|remise|reduction|rabais|reduc)"
TIP = "(tip|gratuity|pourboire|commission)"
PERCENTAGE = "(%|percentage|pourcentage)"
AMONG = """[evenly|equally] ((between|among|amongst|into|in|by|entre|en|par) <operand>
    [people|friends|[equal] parts|personnes|amis|parts [egales]] | <operand> ways) [evenly|equally]"""
POWER_OF = "(to the power [of]|raised to [the power [of]]|[eleve] a la puissance|puissance|exposant|power)"


def _rectangle(unit: str) -> str:
    """Its sides are in the unit asked for, or in none."""
    shape = "[room|rectangle|floor|garden|piece|chambre|salle|terrain|jardin]"
    return f"{shape} [of|de|that is] <number> {unit} (by|x|*|par|sur) <number> {unit} {shape}"


OPENING = Rules(
    {
        ASKING: "asks",
        COMPUTING: "computes",
        """(answer|result|value|solution|resultat|reponse|valeur) [of|to|for|de|du|a|pour] | equal to | equals | egal a
        | egale | (ca|cela) (fait|donne) | font | vaut""": "computes",
        f"{POLITE} | {FRAME} | if | when | si | quand | = | a combien | a quoi": "",
        """should | number | amount | problem | equation | left | nombre | probleme | reste | egal | [a] (quick
        |simple) question""": "",
    }
)
CLOSING = Rules(
    {
        f"""= | (equal|equals) [to] | (egal|egale|egalent|egaux) [a] | make | makes | gives | (come|comes) [out] to
        | (add|adds) up to | (work|works) out to | {COMPUTING}""": "computes",
        f"{ASKING} | as a decimal | in decimal [form] | en decimal": "asks",
        f"""{POLITE} | {FRAME} | factorial! | together | up | in (all|total) | altogether | answer | result | resultat
        | en tout | au total | ensemble | left | reste""": "",
    }
)

SUMS = Rules(
    {
        "+ | plus | added to | increased by | augmente de | majore de | ajoute a": "+",
        "- | minus | less | take away | subtract | (decreased|reduced) by | moins | diminue de | reduit de": "-",
    }
)
PRODUCTS = Rules(
    {
        "* | x | times [by] | (multiplied|multiply) (by|buy|with) | fois | (multiplie|multiplies|multiplier) par": "*",
        f"/ | ÷ | over | sur | (divided|divide|devided|divise|divises|divisee|diviser) {BY}": "/",
        "mod | modulo": "mod",
    }
)
POSTFIXES = Rules(
    {
        "%": "{it}%",
        "factorial | factorial! | factorielle": "{it}!",
        "squared | [eleve] au carre": "{it}^2",
        "cubed | [eleve] au cube": "{it}^3",
        "(times|multiplied by) itself | (fois|multiplie par) lui meme": "{it}^2",
        "doubled": "{it} * 2",
        "tripled": "{it} * 3",
        "halved": "{it} / 2",
        "dozen | douzaines": "{it} * 12",
        f"(^|**) <operand> | {POWER_OF} (<fraction>|<operand>)": "{it}^{0}",
        "[raised] to the (<rank> [power]|<operand> power|<number>)": "{it}^{0}",
    }
)
OPERANDS = Rules(
    {
        "{ <sum> }": "({0})",
        "<numeral>": "{0}",
        "pi | π": "pi",
        "(a|une) (dozen|douzaine)": "12",
        "(sqrt|√) <argument>": "sqrt({0})",
        f"""{THE} (square root|squareroot|sq root|sqrt|root|racine [carree|carre]) [{OF}] <argument>
        <closed>""": "sqrt({0})",
        f"{THE} ((cube|cubed|cubic) root|cbrt|racine cubique) [{OF}] <argument> <closed>": "cbrt({0})",
        f"{THE} (<rank> root|racine <rank>) {OF} <argument> <closed>": "{1}^(1 / {0})",
        f"{THE} (square|carre) {OF} <argument> <closed>": "{0}^2",
        f"{THE} cube {OF} <argument> <closed>": "{0}^3",
        f"{THE} (factorial|factorielle) [{OF}] <argument> <closed>": "{0}!",
        f"{THE} (absolute value|valeur absolue|abs) [{OF}] <argument> <closed>": "abs({0})",
        f"{THE} (reciprocal|inverse) {OF} <argument> <closed>": "1 / {0}",
        f"{THE} (natural (log|logarithm)|ln|(log|logarithme) (neperien|naturel)) [{OF}] <argument> <closed>": "ln({0})",
        f"{THE} ((log|logarithm|logarithme) [decimal] {OF} <argument> <closed>|log <bracket>)": "log10({0})",
        f"{THE} (log|logarithm|logarithme) [en|in] base <number> {OF} <argument> <closed>": "log({1}; {0})",
        f"{THE} (antilog|antilogarithm) {OF} <argument> <closed>": "10^{0}",
        f"{THE} (exp|exponential|exponentielle) [{OF}] <argument> <closed>": "exp({0})",
        f"{THE} (sin|sine|sinus) [{OF}] <argument> (degrees|degres|°)": "sin(radians({0}))",
        f"{THE} (cos|cosine|cosinus) [{OF}] <argument> (degrees|degres|°)": "cos(radians({0}))",
        f"{THE} (tan|tangent|tangente) [{OF}] <argument> (degrees|degres|°)": "tan(radians({0}))",
        f"(twice|{THE} double [{OF}]) <operand>": "2 * {0}",
        f"{THE} triple [{OF}] <operand>": "3 * {0}",
        f"{THE} quadruple [{OF}] <operand>": "4 * {0}",
        f"(half [of]|la moitie {OF}) <operand>": "{0} / 2",
        f"[the|les|le] <fraction> {OF} <operand>": "{0} * {1}",
        f"[les] <percent> ({OF}|sur) <operand>": "{0} * {1}",
        f"{THE} (sum|total|somme|addition) [{OF}|des nombres|entre] [the numbers] [:] <list> <last>": "{0:+}",
        f"{THE} (product|produit|multiplication) {OF} (<list>|<pair>) <last>": "{0:*}",
        f"{THE} difference (between|of|entre) <sum> (and|et) <operand> <last>": "abs({0} - {1})",
        f"{THE} (quotient|division) {OF} <sum> (and|by|et|par) <operand> <last>": "{0} / {1}",
        f"""{THE} (remainder (of|when [you divide]|after dividing)|reste de [la division [euclidienne] de]) <operand>
        ([is] divided by|by|/|÷|[divise] par) <operand> <last>""": "{0} mod {1}",
        f"{THE} (gcd|gcf|hcf|pgcd|(greatest|highest) common (divisor|factor)) [{OF}] <list> <last>": "gcd({0:;})",
        f"{THE} (lcm|ppcm|(least|lowest) common multiple) [{OF}] <list> <last>": "lcm({0:;})",
    }
)
STATEMENTS = Rules(
    {
        "[take|start with|prends|prenez|prendre] <sum>": "{0}",
        f"{THE} (sum|total|product|quotient|somme|produit) {OF} <sum>": "{0}",
        f"{ADD} [the numbers|these numbers|les nombres] [:] <list>": "{0:+}",
        f"{ADD} <sum> (to|onto|on to|with|a|avec) <operand>": "{1} + {0}",
        f"({ADD}|multiply|divide|subtract) <operation>": "{0}",
        "<list> (added [up|together]|combined|summed)": "{0:+}",
        "<operand> (and|et) <operand> (make|makes|equal|equals|(add|adds) up to|font)": "{0} + {1}",
        "font <operand> et <operand>": "{0} + {1}",
        "convert <fraction> (to|into) [a] decimal | (convertis|convertir) <fraction> en [nombre] decimal": "{0}",
        f"{SUBTRACT} <sum> ([away] from|off [of]|out of|de|a|sur) <operand>": "{1} - {0}",
        "<operand> ((subtracted|taken [away]) from|(ote|otes|soustrait|retire) de|less than|de moins que) <operand>": (
            "{1} - {0}"
        ),
        "<operand> (more than|de plus que) <operand>": "{1} + {0}",
        f"{MULTIPLY} <sum> ({BY}|with|avec) <operand>": "{0} * {1}",
        f"{MULTIPLY} <list> | <list> multiplied [together]": "{0:*}",
        f"{DIVIDE} <sum> {BY} <operand>": "{0} / {1}",
        f"{SHARE} <sum> (in half|en deux)": "{0} / 2",
        f"""{SHARE} <sum> [evenly|equally] (between|among|amongst|entre|en) <operand> [people|personnes
        |parts]""": "{0} / {1}",
        f"(split|share|partage|partager) [a bill of|a] <sum> [bill] {AMONG}": "{0} / {1}",
        f"<operand> (split|shared|partage|partages|reparti|repartis) {AMONG}": "{0} / {1}",
        "(divide <operand> <operand> ways) | <operand> divided <operand> ways": "{0} / {1}",
        "how many times [does|can|will|would] <operand> (go|goes|fit|fits) (into|in) <operand>": "{1} / {0}",
        "how many <number> s [are [there]|go|fit] (in|into) <operand>": "{1} / {0}",
        "combien de fois [y a t il|il y a] <operand> [va|rentre|entre|tient] [t il|il] dans <operand>": "{1} / {0}",
        "dans <operand> [,] combien de fois <operand>": "{0} / {1}",
        "square <operand> <last> | (eleve|elever|mets) <operand> au carre": "{0}^2",
        "cube <operand> <last>": "{0}^3",
        "halve <operand>": "{0} / 2",
        "(raise|eleve|elevez|elever) <operation>": "{0}",
        f"{INCREASE} <sum> (by|de) <operand>": "{0} + {1}",
        f"{DECREASE} <sum> (by|de) <operand>": "{0} - {1}",
        f"""[price (of|after|with)|prix (apres|avec)] <percent> (off [of|on]|de {DISCOUNT} sur) <operand>
        | (price|prix) (after|with|apres|avec) [a|une] (<percent> {DISCOUNT}|{DISCOUNT} {OF}
        <percent>) (on|sur) <operand>
        | (apply|applique|appliquez|appliquer) [a|une] (<percent> [de] {DISCOUNT}|{DISCOUNT} {OF} <percent>)
          (to|on|a|sur) <operand>""": "{1} - {0}",
        f"""[price of|prix de] <operand> (with|after|at|avec|apres) [a|une]
        (<percent> (off|[de] {DISCOUNT})|{DISCOUNT} {OF} <percent>)""": "{0} - {1}",
        f"""<operand> (with|after|plus|avec|apres) [a|an|un|une]
        (<percent> [de|d] (increase|raise|markup|hausse|augmentation|{TIP})
        |(increase|hausse|augmentation|{TIP}) {OF} <percent>)""": "{0} + {1}",
        f"""[a|an|un] (<percent> [de] {TIP}|{TIP} {OF} <percent>) (on|for|of|sur|pour)
        [a bill of|une (addition|note) de|a] <operand> [bill|check|meal]""": "{0} * {1}",
        f"""(what|quel) {PERCENTAGE} {OF} <operand> (is|represente|representent|fait|font)
        <operand>""": "{1} / {0} * 100",
        f"""<operand> (is what|as a|[,] (c est|ca fait|represente|fait) (quel|combien de)) {PERCENTAGE} {OF} <operand>
        | <operand> (out of|over|of|sur|/|÷) <operand> [,] (as a|in|en|is what|(c est|ca fait) (quel|combien (de|en)))
          {PERCENTAGE}
        | (what|quel) {PERCENTAGE} (is|represente|representent|fait|font) <operand> (of|out of|sur|de|par rapport a)
          <operand>""": "{0} / {1} * 100",
        f"""({PERCENTAGE} [d|de] (change|increase|evolution|variation|augmentation|hausse)
        |taux (d evolution|de variation)
        |(evolution|variation|augmentation|hausse) en {PERCENTAGE})
        (from|between|de|entre) <operand> (to|and|a|et) <operand>""": "({1} - {0}) / {0} * 100",
        f"{PERCENTAGE} [de] (decrease|drop|baisse|diminution) (from|de|entre) <operand> (to|a|et) <operand>": (
            "({0} - {1}) / {0} * 100"
        ),
        "<operand> (is|c est|represente|fait) <percent> (of what [number]|de (combien|quel nombre))": "{0} / {1}",
        f"""(have|win|won|got|ai|gagne|avons) <operand> [,] [and|et] [how (do|can|would|should) (i|we)|comment|i|je]
        [le|les] {SHARE} [it|them] {AMONG}""": "{0} / {1}",
        f"[a] {TIP} (on|for|sur|pour) [a|une (addition|note) de] <operand> [bill] (at|a) <percent>": "{1} * {0}",
        f"{PERCENTAGE} [of|de] <operand> (out of|sur) <operand>": "{0} / {1} * 100",
        f"{ROUND} <sum> {PLACES}": "round({0}; {1})",
        f"{ROUND} <sum> {TO_A_WHOLE}": "round({0})",
        f"(area|aire|surface|superficie) (of (a|an)|d (un|une)) {_rectangle('')}": "{0} * {1}",
        f"square (feet|footage) (is|of|in|are in) (a|an) {_rectangle('[ft|feet|foot]')}": "{0} * {1}",
        f"""(square (metres|meters) (is|in|are in) (a|an)|de metres carres (fait|dans) (un|une))
        {_rectangle("[m|metres|meters]")}""": "{0} * {1}",
    }
)

IT = "[it|that|this|the (result|answer|total)|le (resultat|total|tout)|ca|cela|le|lui|y]"
THEN = Rules(
    {
        """[,|.|;|?] (and [then]|then|next|after that|puis|et [puis|ensuite|apres]|ensuite|apres)
        [you|on|tu|je] | (,|.|;) | [,] (all|le tout|the whole thing)""": ""
    }
)
STEPS = Rules(
    {
        f"(+|plus|{ADD} [y|lui|on|another]) <operand> [(to|a) {IT}] | {INCREASE} {IT} (by|de) <operand>": "{it} + {0}",
        f"""(-|minus|less|moins|{SUBTRACT} [en|lui]) <operand> [(from|off|de) {IT}|du (resultat|total)]
        | {DECREASE} {IT} (by|de) <operand> | [with] <percent> off | avec <percent> de {DISCOUNT}""": "{it} - {0}",
        f"(*|x|times|fois|({MULTIPLY} {IT}|multiplied) {BY}) <operand>": "{it} * {0}",
        f"(/|÷|({DIVIDE} {IT}|divided) {BY}) <operand> | (split|share|partage) {IT} {AMONG}": "{it} / {0}",
        f"(double|doubled) [{OF}] {IT} | le double | twice that": "{it} * 2",
        f"(triple|tripled) [{OF}] {IT} | le triple": "{it} * 3",
        f"(halve|halved|[take] half [of]|[prends] la moitie [de]) {IT}": "{it} / 2",
        f"squared | square {IT} | [(eleve|mets) {IT}] au carre | (le|son) carre | its square": "{it}^2",
        f"cubed | cube {IT} | [(eleve|mets) {IT}] au cube": "{it}^3",
        f"(^|{POWER_OF}|raise {IT} to the power of) <operand>": "{it}^{0}",
        f"[take|prends] [the|its|la|sa] (square root|racine [carree]) [{OF} {IT}]": "sqrt({it})",
        "[take|prends] (<percent>|<fraction>) (of (it|that|this|the result)|de (ca|cela)|du resultat)": "{it} * {0}",
        f"{ROUND} {IT} {PLACES}": "round({it}; {0})",
        f"{ROUND} {IT} [{TO_A_WHOLE}]": "round({it})",
    }
)
ROUNDING = Rules({f"[{ROUND}] {PLACES}": "round({it}; {0})", f"[{ROUND}] {TO_A_WHOLE}": "round({it})"})


def _ranks(names: str) -> dict[str, int]:
    return {name: rank for rank, name in enumerate(names.split(), start=3)}


RANKS = {
    **_ranks("third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"),
    **_ranks("troisieme quatrieme cinquieme sixieme septieme huitieme neuvieme dixieme onzieme douzieme"),
    **{"sixteenth": 16, "twentieth": 20, "hundredth": 100, "thousandth": 1000},
    **{"vingtieme": 20, "centieme": 100, "millieme": 1000},
}
DENOMINATORS = {**RANKS, "half": 2, "halve": 2, "demi": 2, "demie": 2, "tier": 3, "quarter": 4, "quart": 4}
