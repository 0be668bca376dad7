"""What to say when the documents, or the model that read them, give no answer."""

import re
from collections.abc import Sequence

from aiguillage.agents.grounding import stems
from aiguillage.language.prices import asks_a_listed_price
from aiguillage.language.text import fold
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Passage

# As `stems` cuts them. A question that asks who or what cannot be answered by its own words, unless it offers a choice.
_ASKS = frozenset({"qui", "quel", "quoi", "comb", "comm", "quan", "who", "what", "whic", "when", "wher", "how"})
_OFFERS_A_CHOICE = frozenset({"or", "ou"})
_FILLER = frozenset({"il", "elle", "c", "est", "sont", "le", "la", "les", "l", "it", "he", "she", "is", "was", "the"})
_DEFINITE = re.compile(r"\b(?:(?:the|your|this|le|la|du|votre|cet?|cette) |l')(\w+)")
_IN_ANY_PERSONA = frozenset(
    {"assistant", "assistante", "french", "english", "francais", "anglais", "question", "answer"}
)


def not_found(context: RunContext, detail: str = "") -> Answer:
    fr, en = "Je n'ai pas trouvé la réponse dans les documents.", "I did not find the answer in the documents."
    return Answer(f"{context.say(fr=fr, en=en)} {detail}".strip(), stop="not_found")


def never_mentioned(context: RunContext, best: Passage) -> Answer:
    word = best.unknown[0]
    absent = context.say(fr=f"Je n'y ai rien vu sur « {word} ».", en=f'I saw nothing in them on "{word}".')
    return not_found(context, f"{absent}\n\n{_closest(context, best)} ({best.source})")


def made_up(context: RunContext, reply: str) -> Answer:
    """For a reply none of whose figures, or names, is in the passages that the model was given."""
    fr = f"Le modèle a proposé ceci, qui ne s'y trouve pas :\n\n> {reply}"
    en = f"The model suggested this, but it is not in them:\n\n> {reply}"
    return not_found(context, context.say(fr=fr, en=en))


def is_about_the_theme(question: str, names: Sequence[str]) -> bool:
    """Whether it asks of "the workshop", or what something costs, of which a model knows nothing by itself."""
    own = set(re.findall(r"\w{4,}", fold(" ".join(names)))) - _IN_ANY_PERSONA
    return not own.isdisjoint(_DEFINITE.findall(fold(question))) or asks_a_listed_price(question)


def from_documents(context: RunContext, reply: str, passages: Sequence[Passage]) -> Answer:
    """A reply that only gives the question back is replaced by the documents' own words."""
    asked = stems(context.question)
    adds_nothing = stems(reply) <= asked | _FILLER and bool(asked & _ASKS) and not asked & _OFFERS_A_CHOICE
    if adds_nothing or not reply.strip():
        return Answer(_closest(context, passages[0]), sources=passages[:1])
    return Answer(reply, by_model=True)


def _closest(context: RunContext, best: Passage) -> str:
    opening = context.say(fr="Le passage le plus proche dit :", en="The closest passage says:")
    return f"{opening} {best.support or best.excerpt or best.text}"
