"""The calls that share the head of the reading prompt, so that the server reads it once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Self

from aiguillage.assistant import Assistant
from aiguillage.documents.extracts import passages_text
from aiguillage.language.sentences import points_back, split_sentences
from aiguillage.language.text import CELL_BREAK, shorten
from aiguillage.models.reply_text import split_reading, without_thinking
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import ANSWER_IN, Wording
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import ModelCalled, Passage, Sample
from aiguillage.runs.run import Run
from aiguillage.theme.prompts import turns
from aiguillage.tools.observations import passages_in
from aiguillage.tools.tool import Tool

if TYPE_CHECKING:
    from aiguillage.models.calls import Caller

_OPENINGS = {"fr": "Demandé :", "en": "Asked:"}
_LABEL = re.compile(r"^\w+ ?: ")
_PASSAGES = "\0"
_SHORT_PASSAGE = 350
_REWRITE_TOKENS = 60
_EXCHANGE_CHARACTERS = 300


@dataclass(frozen=True)
class Reader:
    caller: "Caller"
    wording: Wording

    @classmethod
    def of(cls, assistant: Assistant, context: RunContext) -> Self:
        return cls(assistant.caller(context), assistant.wording)

    def readings(
        self,
        question: str,
        passages: Sequence[Passage],
        instructions: str,
        most: int,
        is_settled: Callable[[Sequence[str]], bool],
    ) -> list[Sample]:
        caller, name = self.caller, "document_answer"
        messages = self.transcript(name, question, passages, instructions).messages(caller.prompt_budget)
        # Past this, a small model is going round in circles. A plan's instructions may ask for more.
        longest = caller.answer_tokens if instructions else caller.answer_tokens * 3 // 5
        # Left to begin by itself, a sample may skip the steps that its examples show.
        opening = _OPENINGS[caller.context.language]
        opening *= any(each.content.startswith(opening) for each in messages if each.role == "assistant")
        options: dict[str, Any] = {"max_tokens": longest, "opening": opening, "settled": is_settled}
        return caller.sample(name, messages, most, versions=self._versions(name), **options)

    def odds_of_yes(self, question: str, answer: str, sources: Sequence[Passage]) -> float:
        """Asks whether the supporting sentences give this answer: afresh, since a model agrees with its own reply."""
        from aiguillage.models.choice import YES_OR_NO  # it loads the HTTP client

        extracts = passages_text([source.model_copy(update={"excerpt": _around_support(source)}) for source in sources])
        asked = self.wording.explained(question)
        prompt = self.wording.prompts.render("answer_check", passages=extracts, question=asked, answer=answer)
        messages = self.opening(prompt).messages(self.caller.prompt_budget)
        return self.caller.choose("answer_check", messages, YES_OR_NO, versions=self._versions("answer_check"))["Yes"]

    def summary(self, question: str, passages: Sequence[Passage]) -> str:
        reply = self._send(self.transcript("rag_summary", question, passages), "rag_summary").reply
        return split_reading(Sample(text=reply))[1]

    def standalone(self, previous: Run) -> str:
        """Gives the run's question, written so that it needs no conversation."""
        prompt = self.wording.prompts.render(
            "follow_up",
            earlier=shorten(previous.route.query or previous.question, _EXCHANGE_CHARACTERS),
            answer=shorten(previous.answer.partition("\n")[0], _EXCHANGE_CHARACTERS),
            question=self.caller.context.question,
            language=ANSWER_IN[self.caller.context.language],
        )
        reply = self._send(self.opening(prompt), "follow_up", max_tokens=_REWRITE_TOKENS, stop=["\n"]).reply
        return _LABEL.sub("", without_thinking(reply))

    def search_words(self, question: str) -> list[str]:
        """Gives the question as a document would word it, in each language."""
        transcript, first = self.for_search_words(question), "Français :"
        opening = first * any(each.content.startswith(first) for each in transcript.examples)
        versions = self._versions("search_words") | self.wording.versions("search_examples")
        messages = transcript.messages(self.caller.prompt_budget)
        call = self.caller.call(
            "search_words", messages, versions=versions, max_tokens=_REWRITE_TOKENS, opening=opening
        )
        lines = (_LABEL.sub("", line).strip() for line in without_thinking(call.reply).splitlines())
        return list(dict.fromkeys(filter(None, lines)))[: len(ANSWER_IN)]

    def for_search_words(self, question: str) -> Transcript:
        prompts = self.wording.prompts
        transcript = self.opening(prompts.render("search_words", question=self.wording.explained(question)))
        transcript.examples = [*transcript.examples, *turns(prompts.get("search_examples"))]
        return transcript

    def transcript(self, name: str, question: str, passages: Sequence[Passage], instructions: str = "") -> Transcript:
        # Cut at the passages, so that they alone are trimmed if the prompt is too long.
        text = self.wording.prompts.render(
            name,
            passages=_PASSAGES,
            question=self.wording.explained(question).replace(_PASSAGES, ""),
            language=self.wording.closing(self.caller.context.language, instructions),
        )
        before, _, after = text.partition(_PASSAGES)
        transcript = self.opening(after.replace(_PASSAGES, "").strip())
        transcript.material = before + passages_text(passages)
        return transcript

    def opening(self, prompt: str) -> Transcript:
        prompts, persona = self.wording.prompts, self.wording.persona.strip()
        header = prompts.render("reading_header", context=persona, today=date.today().isoformat())
        return Transcript(self.caller.context, header, prompt, turns(prompts.get("reading_examples")))

    def _send(self, transcript: Transcript, name: str, **options: object) -> ModelCalled:
        messages = transcript.messages(self.caller.prompt_budget)
        return self.caller.call(name, messages, versions=self._versions(name), **options)

    def _versions(self, name: str) -> dict[str, str]:
        return self.wording.versions("reading_header", "reading_examples", name)


def with_summary(assistant: Assistant, search: Tool) -> Tool:
    """Makes rag_search summarise its passages, if the theme gives it a prompt of its own."""
    if not assistant.wording.prompts.get("rag_summary").strip():
        return search

    def search_and_summarise(context: RunContext, **arguments: Any) -> dict[str, Any]:
        result = search.function(*([context] if search.needs_context else []), **arguments)
        if not (passages := passages_in(result)):
            return result
        return {**result, "summary": Reader.of(assistant, context).summary(arguments["query"], passages)}

    return replace(search, function=search_and_summarise, needs_context=True, timeout=None)


def _around_support(passage: Passage) -> str:
    return passage.text if len(passage.text) <= _SHORT_PASSAGE else _in_context(passage, passage.support)


def _in_context(passage: Passage, sentence: str) -> str:
    """Gives the sentence, after the one that it may lean on or its table's header."""
    before, found, _ = passage.text.partition(sentence or passage.text)
    earlier = [before[start:end] for start, end in split_sentences(before)]
    headers = [line for line in earlier if CELL_BREAK in line and CELL_BREAK in found]
    return "\n".join([*(headers[:1] or (earlier[-1:] if points_back(found) else [])), found])
