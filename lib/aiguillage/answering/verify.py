"""The one place that decides between an answer, with its supporting sentence, and `not_found`."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.agents.observations import passages_seen
from aiguillage.answering.tracing import Trace, trace
from aiguillage.language.abstention import says_it_does_not_know
from aiguillage.language.numerals import find_numbers
from aiguillage.language.terms import terms_of, words_of
from aiguillage.language.text import Language
from aiguillage.language.words import QUESTION_WORDS
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Finished, Passage, Routed
from aiguillage.runs.run import events_of
from aiguillage.theme.config import Caution
from aiguillage.tools.services import with_dates

# A logistic regression on whether answers were right; benchmarks/confidence.py fits it.
CONFIDENCE_BIAS, CONFIDENCE_SLOPE = -1.6, 1.2
LEAST_CONFIDENCE: dict[Caution, float] = {"low": 0.03, "normal": 0.25, "high": 0.7}
# Under this, an answer that is given comes with a warning.
SURE = 0.7
_CLOSEST_SHOWN = 3
_UNSURE = "À vérifier : le modèle n'en est pas sûr.", "Check this: the model is not sure of it."
_AMENDS = "Ce texte en modifie un plus ancien.", "This text amends an earlier one."
_AMENDED = "Attention : un texte plus récent le modifie.", "Beware: a later text amends it."
_DIFFERS = "Une autre version du document dit autre chose.", "Another version of it says otherwise."


def verify(
    context: RunContext, answer: Answer, background: Sequence[str] = (), caution: Caution = "normal"
) -> Finished:
    """The run's last event. `background` is what else the model was told, such as its persona."""
    passages = passages_seen(context.events)
    if not answer.by_model:
        if answer.second_look and (odds := confidence(answer.second_look(answer.text, ()))) < LEAST_CONFIDENCE[caution]:
            said = f"{_not_found(context)}. {_too_uncertain(context)}"
            return Finished(stop="not_found", answer=said, confidence=odds)
        # A plan's template may quote what it retrieved.
        quoted = [passage for passage in passages if (passage.excerpt or passage.text)[:60] in answer.text]
        return _ending(context, answer, sources=list(answer.sources or quoted))
    found = trace(context, answer, background)
    ending = _judged(context, answer, found, caution)
    if ending.confidence is None or ending.confidence >= SURE:
        return ending
    if answer.second_reading and _passed_over_nearest(found.sources[0]):
        other = answer.second_reading(found.sources[0])
        second = _judged(context, other, trace(context, other, background), caution, reread=True)
        # With one sentence in view, a model makes it fit: only a sure reading stands in for one that was withheld.
        bar = ending.confidence if ending.stop == "answered" else SURE
        return second if (second.confidence or 0) > bar else ending
    return ending


def _passed_over_nearest(cited: Passage) -> bool:
    return cited.nearest not in cited.support and cited.support not in cited.nearest


def _judged(context: RunContext, answer: Answer, found: Trace, caution: Caution, reread: bool = False) -> Finished:
    passages = passages_seen(context.events)
    question = next((each.route.query for each in events_of(context.events, Routed) if each.route.query), None)
    doubt, sure = _doubt(context, question or context.question, answer, found, caution), None
    if doubt is None and answer.second_look and found.sources:
        belief = answer.second_look("\n".join(filter(None, [answer.text, answer.note])), found.sources)
        sure = confidence(belief)
        doubt = _too_uncertain(context) if sure < LEAST_CONFIDENCE[caution] else None
    if doubt is None and answer.second_working and caution != "low" and not answer.second_working():
        doubt = context.say(
            fr="Le modèle a posé le calcul deux fois, sans arriver au même résultat.",
            en="The model set out the calculation twice, and did not reach the same result.",
        )
    if doubt is None:
        warnings = _warnings(context, found.sources, passages, reread or (sure is not None and sure < SURE))
        note = "\n\n".join(filter(None, [answer.note, warnings]))
        traced = {"sources": found.sources, "unverified": found.unverified, "confidence": sure}
        return _ending(context, replace(answer, note=note), from_model_knowledge=found.is_unsupported, **traced)
    searched = context.say(fr=" dans les documents", en=" in the documents") if passages or context.evidence else ""
    stopped = answer.stop == "limit"
    # With nothing to search, the model's own admission may say more: "I cannot book that".
    admitted = not (doubt or passages or found.unverified or answer.stop == "not_found")
    said = answer.text if admitted else f"{_not_found(context)}{searched}. {doubt}".strip()
    return Finished(
        stop="limit" if stopped else "not_found",
        answer="\n\n".join(filter(None, [said, answer.note if stopped else ""])),
        closest=closest_passages(context),
        unverified=found.unverified if doubt else [],
        confidence=sure,
    )


def closest_passages(context: RunContext) -> list[Passage]:
    return list({passage.text: passage for passage in passages_seen(context.events)}.values())[:_CLOSEST_SHOWN]


def without_warnings(answer: str) -> str:
    for warning in (*_UNSURE, *_AMENDS, *_AMENDED, *_DIFFERS):
        answer = answer.replace(warning, "")
    return answer.strip()


def confidence(belief: float) -> float:
    """From 0 to 1: how often an answer is right, given the log of the odds that the model stands by it."""
    return round(1 / (1 + math.exp(-CONFIDENCE_BIAS - CONFIDENCE_SLOPE * belief)), 3)


def _doubt(context: RunContext, question: str, answer: Answer, found: Trace, caution: Caution) -> str | None:
    """Why the model's words are no answer: a sentence for the user, empty if it said so itself. None if they are."""
    say = context.say
    if answer.stop == "not_found" or (not found.figures and says_it_does_not_know(answer.text, question)):
        return ""
    if answer.data is None and (_is_degenerate(answer.text) or _is_echo(answer.text, question, context.language)):
        return say(fr="Le modèle n'a rien répondu d'utilisable.", en="The model gave no usable reply.")
    if found.is_made_up or (found.untraced_figures and found.only_read and caution != "low"):
        return say(
            fr="Le modèle a avancé un chiffre ou un nom que rien n'étaye.",
            en="The model put forward a figure or a name that nothing supports.",
        )
    read = passages_seen(context.events)
    amended = (each for each in found.sources if _unheeded_amendment(each, found.sources, read, context.language))
    if caution != "low" and any(find_numbers(passage.support.partition(" ")[2]) for passage in amended):
        return say(
            fr="Le modèle s'est fondé sur un chiffre qu'un texte plus récent modifie.",
            en="The model relied on a figure that a later text amends.",
        )
    return _too_uncertain(context) if caution == "high" and (found.unverified or found.is_unsupported) else None


def _not_found(context: RunContext) -> str:
    return context.say(fr="Je n'ai pas trouvé la réponse", en="I did not find the answer")


def _too_uncertain(context: RunContext) -> str:
    return context.say(
        fr="Ce que le modèle proposait est trop incertain.", en="What the model offered is too uncertain."
    )


def _is_degenerate(text: str) -> bool:
    words = re.findall(r"\w+", text)
    runs = list(zip(words, words[1:], words[2:], strict=False))
    return not words or (len(runs) > 6 and 3 * len(set(runs)) < len(runs))


def _is_echo(text: str, question: str, language: Language) -> bool:
    """To "is parking free?", "parking is free" is an answer; to "who founded the club?", those words are none."""
    adds_nothing = set(terms_of(text, language)) == set(terms_of(question, language))
    return adds_nothing and (text.rstrip().endswith("?") or not QUESTION_WORDS.isdisjoint(words_of(question)))


def _warnings(context: RunContext, cited: Sequence[Passage], read: Sequence[Passage], is_unsure: bool) -> str:
    """They give no figure and no file name, which beside the answer could be taken for it. The sources have them."""
    notes = [_UNSURE] if is_unsure else []
    for passage in cited:
        if passage.amends:
            notes.append(_AMENDS)
        if _unheeded_amendment(passage, cited, read, context.language):
            notes.append(_AMENDED)
        if passage.differing:
            notes.append(_DIFFERS)
    return " ".join(dict.fromkeys(context.say(fr=fr, en=en) for fr, en in notes))


def _unheeded_amendment(
    passage: Passage, cited: Sequence[Passage], read: Sequence[Passage], language: Language
) -> bool:
    """Whether the model had a later text on the subject of the supporting sentence, and did not use it."""
    own = {term for term in terms_of(passage.support, language) if term.isalpha()}
    return any(
        later.amends == passage.source and len(own.intersection(terms_of(later.text, language))) > 1
        for later in read
        if all(later.text != other.text for other in cited)
    )


def _ending(context: RunContext, answer: Answer, **found: object) -> Finished:
    text = "\n\n".join(filter(None, [answer.text, answer.note]))
    return Finished.model_validate(
        {
            "stop": answer.stop,
            "answer": with_dates(text, context.events) if answer.stop == "answered" else text,
            "value": answer.value,
            "data": answer.data,
            "displays": list(answer.displays),
            **found,
        }
    )
