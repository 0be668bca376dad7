"""Cases written from a theme's own passages and tables. They are model-labelled until someone reviews them."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, zip_longest
from typing import Any

from aiguillage.engine import ChatEngine
from aiguillage.lab.cases import Case, LabError, save_cases, theme_cases
from aiguillage.lab.saved_answers import expected_from
from aiguillage.lab.scoring import Response, score
from aiguillage.lab.table_cases import table_cases
from aiguillage.language.numerals import find_numbers
from aiguillage.language.terms import terms_of
from aiguillage.language.text import Language, detect_language, shorten
from aiguillage.models.reply_text import json_in, without_thinking
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.runs.events import Message, Passage

_SHORTEST_PASSAGE = 60
_LONGEST_PASSAGE = 900
_TRIES_A_CASE = 3
_MOST_TOKENS = 110
_KINDS = ("document", "table", "document", "absent", "table", "document")
_REQUESTS: dict[str, dict[Language, str]] = {
    "document": {
        "en": "Write one short question that a colleague might ask and that this text answers with a figure, a date or "
        "a name. It must say what it is about, as the colleague has not seen the text. Then copy the answer from the "
        "text, in a few words. Write in English.",
        "fr": "Écris une question courte qu'un collègue pourrait poser, et à laquelle ce texte répond par un chiffre, "
        "une date ou un nom. Elle doit dire de quoi elle parle, car le collègue n'a pas vu le texte. Puis recopie la "
        "réponse du texte, en quelques mots. Écris en français.",
    },
    "absent": {
        "en": "Name one concrete thing that is close to this text's subject, and that it never mentions. Then write a "
        "short question about the price or the date of that thing. Write in English.",
        "fr": "Nomme une chose concrète, proche du sujet de ce texte, et dont il ne parle jamais. Puis écris une "
        "question courte sur le prix ou la date de cette chose. Écris en français.",
    },
}
_FIELDS = {"document": ("question", "answer"), "absent": ("thing", "question")}


def draft_cases(
    engine: ChatEngine,
    number: int = 12,
    *,
    report: Callable[[int], None] = lambda drafted: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> list[Case]:
    """Add up to `number` cases to cases.yaml, each as soon as it is written. A passage costs one model call."""
    known, drafted = {case.asked for case in theme_cases(engine.theme)}, list[Case]()
    chance = random.Random(len(known))
    drafter = _Drafter(engine, _passages(engine, chance), should_stop)
    sources: dict[str, Iterator[Case | None]] = {kind: drafter.cases(kind) for kind in _REQUESTS}
    sources["table"] = table_cases(engine.toolbox, chance)
    for turn in count():
        if len(drafted) >= number or not sources or should_stop() or drafter.calls >= _TRIES_A_CASE * number:
            break
        if (kind := _KINDS[turn % len(_KINDS)]) not in sources:
            continue
        try:
            case = next(sources[kind])
        except (StopIteration, RunStopped):
            del sources[kind]
            continue
        if case and case.asked not in known:
            known.add(case.asked)
            drafted.append(case.model_copy(update={"model_labelled": True}))
            save_cases(engine.theme, drafted[-1:])
            report(len(drafted))
    if not (drafted or should_stop() or drafter.calls):
        raise LabError("There is nothing new to draft cases from. Add documents or tables to the theme.")
    return drafted


def _passages(engine: ChatEngine, chance: random.Random) -> list[Passage]:
    """Of the documents in force, one from each in turn. Those with a figure come first."""
    if not engine.knowledge.has_documents:
        return []
    engine.knowledge.searcher.indexer.refresh()
    files = [file.source for file in engine.knowledge.files() if file.standing == "current" and file.passages]
    by_file = []
    for source in chance.sample(files, min(len(files), 200)):
        passages = [one for one in engine.knowledge.passages(source) if len(one.text) >= _SHORTEST_PASSAGE]
        chance.shuffle(passages)
        by_file.append(sorted(passages, key=lambda one: not any(map(str.isdigit, one.text))))
    return [passage for turn in zip_longest(*by_file) for passage in turn if passage]


@dataclass
class _Drafter:
    engine: ChatEngine
    passages: list[Passage]
    should_stop: Callable[[], bool]
    calls: int = 0

    def cases(self, kind: str) -> Iterator[Case | None]:
        """None for a draft that code could not confirm."""
        for passage in self.passages if kind == "document" else reversed(self.passages):
            if not (reply := self._written(kind, passage)):
                yield None
            else:
                yield _answered(reply, passage) if kind == "document" else self._unanswered(reply)

    def _unanswered(self, reply: dict[str, str]) -> Case | None:
        """The thing must be in the question, and a word of it in no document."""
        language = detect_language(reply["question"])
        asked = set(terms_of(reply["question"], language))
        words = self.engine.knowledge.searcher.search(reply["thing"])[0].words
        if any(not word.frequency and word.text.isalpha() and asked.intersection(word.terms) for word in words):
            return Case(category="absent", question=reply["question"], abstains=True)
        return None

    def _written(self, kind: str, passage: Passage) -> dict[str, str] | None:
        language = detect_language(passage.text, self.engine.theme.config.language)
        prompt = f"{passage.place}\n{shorten(passage.text, _LONGEST_PASSAGE)}\n\n{_REQUESTS[kind][language]}"
        texts: dict[str, Any] = {name: {"type": "string"} for name in _FIELDS[kind]}
        schema = {"type": "object", "properties": texts, "required": list(texts)}
        context = RunContext("", language, live=False, is_cancelled=self.should_stop)
        self.calls += 1
        with context.at_end:
            call = self.engine.assistant.caller(context).call(
                "draft_case",
                [Message(role="user", content=prompt)],
                versions={},
                schema=schema,
                max_tokens=_MOST_TOKENS,
            )
        with suppress(ValueError, KeyError, TypeError):
            reply = json_in(without_thinking(call.reply))
            said = {name: " ".join(str(reply[name]).split()) for name in texts}
            return said if all(said.values()) else None
        return None


def _answered(reply: dict[str, str], passage: Passage) -> Case | None:
    """All that the case expects must stand in the passage, and not in the question."""
    question = reply["question"]
    with suppress(LabError):  # the answer has nothing to check
        case = Case(
            category="document", question=question, sources=[passage.source], **expected_from(reply["answer"], question)
        )
        words = case.model_copy(update={"number": None, "sources": []})
        figures = {float(one) for mention in find_numbers(passage.text) for one in mention.readings}
        stands = score(words, Response(text=passage.text)).correct and case.number in {None, *figures}
        if stands and not case.abstains and not score(case, Response(text=question)).correct:
            return case
    return None
