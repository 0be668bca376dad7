"""One call that answers a question in plain words, from passages or from the question's own figures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial

from aiguillage.agents.calls import Caller
from aiguillage.agents.grounding import numbers_in
from aiguillage.agents.reading import passages_text
from aiguillage.agents.reply_text import without_echo, without_thinking
from aiguillage.agents.transcript import Transcript
from aiguillage.agents.wording import ANSWER_IN, Wording
from aiguillage.agents.working import Working, given_in
from aiguillage.errors import ToolError
from aiguillage.language.numerals import json_number
from aiguillage.language.sentences import points_back, split_sentences
from aiguillage.language.text import CELL_BREAK, shorten
from aiguillage.models.choice import YES_OR_NO
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import ModelCalled, Passage
from aiguillage.runs.run import Run
from aiguillage.theme.prompts import turns
from aiguillage.tools.tool import CALCULATOR

NOT_FOUND = "NOT FOUND"
_PASSAGES = "\0"
_ANSWER_LABEL = re.compile(r"^\W*(?:answer|réponse)\W*?:\**", re.IGNORECASE | re.MULTILINE)
_ASKED_LABEL = re.compile(r"(?:Asked|Demandé) ?:.*\n?")
_SHORT_PASSAGE = 350
_ROUNDING = 0.001
_REWRITE_TOKENS = 60
_EXCHANGE_CHARACTERS = 300


@dataclass(frozen=True)
class Reader:
    """Its calls share one head, so the server reads it once."""

    caller: Caller
    wording: Wording

    def answer(self, question: str, passages: Sequence[Passage], instructions: str = "") -> Answer:
        answer = self._read("document_answer", question, passages, instructions)
        if answer.stop == "not_found" or not answer.text:
            return answer
        answer = self._calculated(answer, question, passages, self.caller.context)
        if answer.value is not None and passages:
            again = partial(self.second_working, question, passages, answer.value)
            return replace(answer, second_look=None, second_working=again)
        return replace(answer, second_reading=partial(self.second_reading, question, instructions))

    def second_reading(self, question: str, instructions: str, passage: Passage) -> Answer:
        """Given two neighbouring rules and a question in other words than theirs, a small model takes the first."""
        alone = [passage.model_copy(update=dict.fromkeys(["text", "excerpt"], _in_context(passage, passage.nearest)))]
        answer = self._read("second_reading", question, alone, instructions)
        look = answer.second_look
        return replace(answer, second_look=look and (lambda said, _: look(said, alone)))

    def _read(self, name: str, question: str, passages: Sequence[Passage], instructions: str) -> Answer:
        transcript = self.transcript(name, question, passages, instructions)
        # Past this, a small model is going round in circles. A plan's instructions may ask for more.
        most = self.caller.answer_tokens if instructions else self.caller.answer_tokens * 3 // 5
        call = self._send(transcript, name, max_tokens=most)
        *before, reply = _ANSWER_LABEL.split(without_thinking(call.reply))
        if not before and not call.cut_short and _ASKED_LABEL.match(reply):  # it left the last label out
            *before, reply = _ASKED_LABEL.sub("", reply).splitlines(keepends=True) or [""]
        answer = Answer(without_echo(reply.strip(), question), by_model=True, grounds="".join(before))
        if NOT_FOUND in reply:
            return replace(answer, stop="not_found")
        if call.cut_short and not before:  # it never came to its answer
            return replace(answer, text="")
        return replace(answer, second_look=partial(self.second_look, question))

    def second_look(self, question: str, answer: str, sources: Sequence[Passage]) -> float:
        """Asked afresh, and on the supporting sentences alone: with its own reply in view, a model agrees with it."""
        extracts = passages_text([source.model_copy(update={"excerpt": _around_support(source)}) for source in sources])
        asked = self.wording.explained(question)
        prompt = self.wording.prompts.render("answer_check", passages=extracts, question=asked, answer=answer)
        messages = self.opening(prompt).messages(self.caller.prompt_budget)
        odds = self.caller.choose("answer_check", messages, YES_OR_NO, versions=self._versions("answer_check"))
        return math.log(odds["Yes"] / odds["No"])

    def second_working(self, question: str, passages: Sequence[Passage], result: float) -> bool:
        """A model says Yes to any calculation that it is shown, but seldom makes the same mistake in other words."""
        call = self._send(self.transcript("calculation_check", question, passages), "calculation_check")
        *before, reply = _ANSWER_LABEL.split(without_thinking(call.reply))
        # Its steps are no part of the answer, nor of a plan that is learnt from the run.
        aside = RunContext(question, "en", live=False)
        other = self._calculated(Answer(reply, grounds="".join(before)), question, passages, aside)
        stated = numbers_in(other.text) if other.value is None else [other.value]
        return any(math.isclose(figure, result, rel_tol=_ROUNDING) for figure in stated)

    def summary(self, question: str, passages: Sequence[Passage]) -> str:
        reply = self._send(self.transcript("rag_summary", question, passages), "rag_summary").reply
        return _ANSWER_LABEL.split(without_thinking(reply))[-1].strip()

    def standalone(self, previous: Run) -> str:
        """The run's question, written so that it needs no conversation."""
        prompt = self.wording.prompts.render(
            "follow_up",
            earlier=shorten(previous.route.query or previous.question, _EXCHANGE_CHARACTERS),
            answer=shorten(previous.answer.partition("\n")[0], _EXCHANGE_CHARACTERS),
            question=self.caller.context.question,
            language=ANSWER_IN[self.caller.context.language],
        )
        reply = self._send(self.opening(prompt), "follow_up", max_tokens=_REWRITE_TOKENS, stop=["\n"]).reply
        return re.sub(r"^\w+ ?: ", "", without_thinking(reply))

    def transcript(self, name: str, question: str, passages: Sequence[Passage], instructions: str = "") -> Transcript:
        # Cut at the passages, so that they alone are trimmed if the prompt is too long.
        text = self.wording.prompts.render(
            name,
            passages=_PASSAGES,
            question=self.wording.explained(question).replace(_PASSAGES, ""),
            language=f"{instructions} {ANSWER_IN[self.caller.context.language]}".strip(),
        )
        before, _, after = text.partition(_PASSAGES)
        transcript = self.opening(after.replace(_PASSAGES, "").strip())
        transcript.material = before + passages_text(passages)
        return transcript

    def opening(self, prompt: str) -> Transcript:
        prompts, persona = self.wording.prompts, self.wording.toolbox.config.persona.strip()
        header = prompts.render("reading_header", context=persona, today=date.today().isoformat())
        return Transcript(self.caller.context, header, prompt, turns(prompts.get("reading_examples")))

    def _send(self, transcript: Transcript, name: str, **options: object) -> ModelCalled:
        messages = transcript.messages(self.caller.prompt_budget)
        return self.caller.call(name, messages, versions=self._versions(name), **options)

    def _versions(self, name: str) -> dict[str, str]:
        return self.wording.versions("reading_header", "reading_examples", name)

    def _calculated(self, answer: Answer, question: str, passages: Sequence[Passage], context: RunContext) -> Answer:
        """The answer with the calculator's figures in place of the model's, and the calculation beneath."""

        def compute(expression: str) -> Decimal:
            return Decimal(str(self.wording.toolbox.call(context, CALCULATOR, {"expression": expression})["value"]))

        given = given_in(self.wording.explained(question), passages_text(passages))
        working = Working(given, context.language, compute)
        try:
            for start, end in split_sentences(answer.grounds):
                working.follow(answer.grounds[start:end])
            text, value = working.conclusion(answer.text)
        except ToolError:  # its figures then trace to nothing
            return answer
        if value is None:
            return replace(answer, text=text)
        note = f"{context.say(fr='Calcul :', en='Calculation:')} {working.describe()}"
        return replace(answer, text=text, value=json_number(value), note=note, unsourced=working.unsourced)


def _around_support(passage: Passage) -> str:
    return passage.text if len(passage.text) <= _SHORT_PASSAGE else _in_context(passage, passage.support)


def _in_context(passage: Passage, sentence: str) -> str:
    """The sentence, after the one that it may lean on or its table's header."""
    before, found, _ = passage.text.partition(sentence or passage.text)
    earlier = [before[start:end] for start, end in split_sentences(before)]
    headers = [line for line in earlier if CELL_BREAK in line and CELL_BREAK in found]
    return "\n".join([*(headers[:1] or (earlier[-1:] if points_back(found) else [])), found])
