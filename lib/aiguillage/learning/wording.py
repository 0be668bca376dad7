"""The model's answer as a template, when that would still be true for other values.

"Yes, there is enough stock" is a verdict on these values, and "guaranteed for life" was read somewhere. Neither may be
repeated for the next question, so a template keeps only references, the question's fixed words and neutral words.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from aiguillage.language.numerals import Mention, find_numbers, is_number
from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.words import singular
from aiguillage.learning.calls import SEARCH, Call, CannotLearn
from aiguillage.learning.origins import Origins
from aiguillage.learning.question import Place, places_of
from aiguillage.messages import msg
from aiguillage.plans.references import as_template, references_in
from aiguillage.tools.known import numbers_in


def _words(listing: str) -> frozenset[str]:
    return frozenset(singular(word) for word in Sentence(listing).words)


_NEUTRAL = _words(
    """le la les l un une de du des d à au aux en et pour par sur avec soit donc ce c cela ça il elle ils elles y a ont
    est sont sera serait fait font vaut valent coûte coûtent revient reviennent pèse pèsent s élève faut reste vous tu
    votre total tout prix coût montant résultat réponse somme égal égale actuellement actuel actuelle unité pièce
    the an of for to at in on with and so it that this they there is are be will would has have you your cost come weigh
    make give need left all altogether price amount result answer sum equal currently current unit each ht ttc
    € $ £ % = + * × x / ÷ °"""
)
_VERDICTS = _words(
    """oui non ne n pas aucun aucune assez trop suffit suffisant suffisante supérieur supérieure inférieur inférieure
    dépasse plus moins meilleur yes no not t none enough too more less fewer greater higher lower above below over under
    exceeds than cheaper cheapest better best"""
)
_ASKS_A_QUANTITY = re.compile(
    r"\b(combien|quel(le)?s?|prix|cout|total|montant|poids|calcul\w*|converti\w*|how (much|many|long|far)|what|price"
    r"|cost|weight|convert|compute|work out)\b"
)
_ASKS_FOR_MORE = re.compile(
    r"^(is|are|do|does|did|can|should|will|has|have|est ce|ai je|y a t il|faut il|puis je|peut on)\b"
    r"|\b(pourquoi|comment|expliqu\w+|compar\w+|lequel|laquelle|et (quel\w*|qui|ou|quand|est)|why|explain|which|whether"
    r"|and (what|who|where|when|is|how)|ou|or|(le|la|les) (plus|moins)|most|least)\b"
)
_CITATION = re.compile(r"\s*\[\d+\]")
_SERVICE_DATES = re.compile(r"\n\n\*\S+ — .*\*$", re.MULTILINE)


@dataclass
class Wording:
    answer: str
    calls: Sequence[Call]
    origins: Origins
    passed_on: Collection[str]
    """The calls whose results went into a later call."""
    _filled: dict[Place, str] = field(default_factory=dict)
    _results: dict[str, Place] = field(default_factory=dict)
    """The numeric results that the answer shows."""
    _is_traced: bool = True

    def __post_init__(self) -> None:
        self.sentence = Sentence(_SERVICE_DATES.sub("", _CITATION.sub("", self.answer)).strip())
        self.text, self.question = self.sentence.text, self.origins.question
        self._find_names()
        for mention in find_numbers(self.text, self.question.language):
            if self._is_free((mention.start, mention.end)):
                self._find_number(mention)

    @property
    def value(self) -> str | None:
        """The reference to the number that was asked for: the only one shown of the final result."""
        final = self._final
        shown = [reference for reference in self._results if any(re.match(rf"{id}\b", reference) for id in final)]
        return f"{{{shown[0]}}}" if len(shown) == len(final) == 1 else None

    @property
    def _final(self) -> set[str]:
        return {call.id for call in self.calls if call.tool != SEARCH and call.id not in self.passed_on}

    def template(self) -> str | None:
        """None when only the model can word the answer."""
        pairs = zip(self.sentence.words, self.sentence.spans, strict=True)
        loose = {singular(word) for word, place in pairs if self._is_free(place) and word.isalpha()}
        asked = " ".join(self.question.sentence.core)
        shown = {found.root for found in references_in(list(self._filled.values()))}
        # A result that is neither passed on nor shown, or that says yes or no, was weighed by the model.
        final = self._final
        flags = {leaf.key for call in self.calls for leaf in call.leaves if isinstance(leaf.value, bool)} - {"stale"}
        if not final or not final <= shown or flags or loose & _VERDICTS or _ASKS_FOR_MORE.search(asked):
            return None
        known = self.question.fixed_words() | _NEUTRAL
        known |= {word for call in self.calls for leaf in call.leaves for word in _words(leaf.key)}
        if self._is_traced and loose <= known:
            return as_template(self.text, self._filled)
        if self.value is None or not _ASKS_A_QUANTITY.search(asked):
            return None
        # The sentence cannot be kept, but the number that it gives can.
        place = self._results[self.value[1:-1]]
        unit = re.match(r"\s*([€$£%]|[^\W\d]+)", self.text[place[1] :])
        kept = unit[0] if unit and singular(plain(unit[1])) in self.question.fixed_words() | set("€$£%") else ""
        currency = re.search(r"[€$£]?$", self.text[: place[0]])
        opening = "Résultat : " if self.question.language == "fr" else "Result: "
        return f"{opening}{currency[0] if currency else ''}{self._filled[place]}{kept}."

    def _find_names(self) -> None:
        """Texts that a slot or a result gave, the longest first."""
        names = {
            leaf.value: leaf.reference
            for call in self.calls
            for leaf in call.leaves
            if isinstance(leaf.value, str) and len(leaf.value) > 1 and not leaf.listed
        }
        for place, slot in self.question.places.items():
            if self.question.slots[slot]["type"] != "number":
                names[self.question.text[slice(*place)]] = slot
        for name in sorted(names, key=len, reverse=True):
            for place in places_of(name, self.sentence):
                if self.text.startswith(name, place[0]):
                    place = (place[0], max(place[1], place[0] + len(name)))  # with its closing bracket
                if self._is_free(place):
                    self._filled[place] = f"{{{names[name]}}}"

    def _find_number(self, mention: Mention) -> None:
        place = (mention.start, mention.end)
        asked = [(m.start, m.end) for m in self.question.numbers if set(m.readings) & set(mention.readings)]
        references = [self.question.places[at] for at in asked if at in self.question.places]
        references += [
            f"{self.origins.reading_step}.{name}"
            for name, prose in self.origins.readings.items()
            if set(prose.mention.readings) & set(mention.readings)
        ]
        leaves = [leaf for call in self.calls for leaf in call.leaves if is_number(leaf.value)]
        exact = [leaf for leaf in leaves if Decimal(str(leaf.value)) in mention.readings]
        shown = exact or [leaf for leaf in leaves if not asked and _rounds_to(leaf.value, mention)]
        results = [leaf.reference for leaf in shown if not leaf.listed]
        if len(references) + len(results) == 1 and len(asked) <= len(references):
            # Other values may need more decimals than this one did, so nothing is cut to fewer than two.
            style = ":.2f" if _decimals(mention) == 2 else ":short" if results and not exact else ""
            self._filled[place] = f"{{{(references + results)[0]}{style}}}"
            self._results.update(dict.fromkeys(results, place))
        elif references or shown or any(map(self.question.in_a_slot, asked)):
            self._is_traced = False
        elif not asked:
            self._is_traced = False
            self._refuse_if_made_up(mention)

    def _refuse_if_made_up(self, mention: Mention) -> None:
        seen = " ".join(f"{call.event.arguments} {call.result}" for call in self.calls)
        read = [text for call in self.calls for _, text in call.prose]
        known = set(numbers_in([seen, *read]))
        if mention.text[-1].isdigit() and not known & set(mention.readings):
            raise CannotLearn(
                msg(
                    "the answer's {text} is neither in the question nor in a result: the model worked it out or made "
                    "it up. Learn from a run in which a tool gives it.",
                    text=mention.text,
                )
            )

    def _is_free(self, place: Place) -> bool:
        return not any(start < place[1] and place[0] < end for start, end in self._filled)


def _decimals(mention: Mention) -> int:
    return max(0, -int(mention.value.as_tuple().exponent))


def _rounds_to(value: float, mention: Mention) -> bool:
    step = Decimal(1).scaleb(-_decimals(mention))
    return (Decimal(str(value)) / step).to_integral_value(ROUND_HALF_UP) * step == mention.value
