"""A message becomes a question that stands alone, before anything is searched."""

import re
from dataclasses import replace

from aiguillage.assistant import Assistant
from aiguillage.errors import ModelError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import terms_of
from aiguillage.routing.follow_up import is_reply
from aiguillage.routing.references import Leaning, joined, leaning, shortened_fragments, with_part_replaced
from aiguillage.runs.context import RunContext
from aiguillage.runs.run import Run
from aiguillage.theme import Theme
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.question import Question


def understand(context: RunContext, previous: Run | None, assistant: Assistant) -> Question:
    message = Sentence(context.question)
    lean = leaning(message) if previous else None
    replies = previous is not None and is_reply(previous, message)
    if previous is None or not (lean or replies):
        return Question(context.question, context.language)
    earlier = previous.route.query or previous.question
    if replies:
        return Question(joined(earlier, message.text), context.language, previous, continues=True)
    assert lean is not None
    text = (
        with_part_replaced(earlier, lean)
        or with_part_replaced(earlier, _with_its_capital(lean, assistant.theme))
        or _rewritten(context, previous, assistant)
    )
    if text is None and not (lean.elliptical or lean.points):
        return Question(context.question, context.language)
    return Question(text or joined(earlier, message.text), context.language, previous, lean.elliptical)


def _with_its_capital(lean: Leaning, theme: Theme) -> Leaning:
    """Capitalises a word that the documents write as a name, since people type "et à lille ?"."""
    from aiguillage.documents.base import knowledge_base

    word, knowledge = shortened_fragments(lean.rest)[-1] if lean.rest else "", knowledge_base(theme)
    if not (lean.elliptical and word.isalpha() and word.islower() and knowledge.has_documents):
        return lean
    text = "\n".join(hit.passage.chunk.text for hit in knowledge.searcher.search(word)[1])
    written = re.findall(rf"(?i)(?<=\w ){word}\b", text)
    return replace(lean, rest=word.title()) if 2 * sum(map(str.istitle, written)) > len(written) else lean


def _rewritten(context: RunContext, previous: Run, assistant: Assistant) -> str | None:
    """Gives the model's wording, unless it drops a figure or what either message brings, or strays from both."""
    try:
        text = Reader.of(assistant, context).standalone(previous).strip().partition("\n")[0].strip('"«» ')
    except ModelError:
        return None
    earlier = f"{previous.route.query or previous.question} {previous.answer}"
    exchange = f"{earlier} {context.question}"
    before, new, written = (set(terms_of(words, context.language)) for words in (earlier, context.question, text))
    # With no word of the earlier exchange, a wording that stands alone has only changed the subject.
    if (written <= before and new - before) or (written.isdisjoint(before - new) and leaning(Sentence(text))):
        return None
    asked, kept, known = (
        {mention.value for mention in find_numbers(words)} for words in (context.question, text, exchange)
    )
    return text if asked <= kept <= known and 2 * len(written & (before | new)) > len(written) else None
