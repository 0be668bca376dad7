"""One model call after the stable head: free text, an object under a schema, or an answer from passages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aiguillage.agents.calls import Caller
from aiguillage.agents.reading import passages_text
from aiguillage.agents.reply_text import ANSWER_STOP, AnswerStream, without_echo, without_thinking
from aiguillage.agents.transcript import Transcript, earlier_turns
from aiguillage.agents.wording import ANSWER_IN, Wording
from aiguillage.errors import ModelError
from aiguillage.language.text import shorten
from aiguillage.runs.events import Message, Passage

_PASSAGES = "\0"


@dataclass(frozen=True)
class SingleCall:
    caller: Caller
    wording: Wording

    def write(self, prompt: str, purpose: str, *, stream: bool) -> str:
        return self._send(self._transcript(prompt), purpose, stream=stream, stop=ANSWER_STOP)

    def fill(self, prompt: str, schema: dict[str, Any], purpose: str) -> Any:
        from jsonschema import ValidationError, validate

        transcript, fault = self._transcript(prompt), ""
        for _ in range(2):
            reply = self._send(transcript, purpose, schema=schema)
            try:
                value = json.loads(reply.removeprefix("```json").strip("`"), strict=False)
                validate(value, schema)
                return value
            except (ValueError, ValidationError) as error:
                fault = shorten(getattr(error, "message", str(error)), 200)
                transcript.steps = [Message(role="user", content=f"Reply with JSON only. Last time: {fault}")]
        raise ModelError(f"The model's reply for '{purpose}' did not fit its schema ({fault}). Simplify the schema.")

    def from_passages(self, name: str, passages: Sequence[Passage], instructions: str = "", *, follow_up: bool) -> str:
        transcript = self.passage_transcript(name, passages, instructions)
        transcript.history = earlier_turns(self.caller.context)[-4:] if follow_up else []
        reply = self._send(transcript, name, name, stream=name == "document_answer", stop=ANSWER_STOP)
        return without_echo(reply, self.caller.context.question)

    def passage_transcript(self, name: str, passages: Sequence[Passage], instructions: str = "") -> Transcript:
        context = self.caller.context
        # Cut at the passages, so that they alone are trimmed if the prompt is too long.
        text = self.wording.prompts.render(
            name,
            passages=_PASSAGES,
            question=context.question.replace(_PASSAGES, ""),
            language=f"{instructions} {ANSWER_IN[context.language]}".strip(),
        )
        before, _, after = text.partition(_PASSAGES)
        transcript = self._transcript(after.replace(_PASSAGES, "").strip())
        transcript.material = before + passages_text(passages, context.question)
        return transcript

    def _transcript(self, prompt: str) -> Transcript:
        return Transcript(self.caller.context, self.wording.header(), prompt, self.wording.examples())

    def _send(self, transcript: Transcript, purpose: str, *used: str, stream: bool = False, **options: Any) -> str:
        if stream:
            options["on_text"] = AnswerStream(self.caller.context).update
        messages = transcript.messages(self.caller.prompt_budget)
        versions = self.wording.versions("react_header", *used)
        return without_thinking(self.caller.call(purpose, messages, versions=versions, **options).reply)
