"""One model call after the stable head: free text, or an object under a schema."""

from dataclasses import dataclass
from typing import Any

from aiguillage.errors import ModelError
from aiguillage.language.text import shorten
from aiguillage.models.calls import Caller
from aiguillage.models.reply_text import ANSWER_STOP, json_in, without_thinking
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import Wording
from aiguillage.runs.events import Message


@dataclass(frozen=True)
class SingleCall:
    caller: Caller
    wording: Wording

    def write(self, prompt: str, purpose: str) -> str:
        return self._send(self._transcript(prompt), purpose, stop=ANSWER_STOP)

    def fill(self, prompt: str, schema: dict[str, Any], purpose: str) -> Any:
        from jsonschema import ValidationError, validate

        transcript, fault = self._transcript(prompt), ""
        for _ in range(2):
            reply = self._send(transcript, purpose, schema=schema)
            try:
                value = json_in(reply)
                validate(value, schema)
                return value
            except (ValueError, ValidationError) as error:
                fault = shorten(getattr(error, "message", str(error)), 200)
                transcript.steps = [
                    Message(role="assistant", content=shorten(reply, 200)),
                    Message(role="user", content=f"Reply with JSON only. Last time: {fault}"),
                ]
        raise ModelError(
            "The model's reply for '{purpose}' did not fit its schema ({fault}). Simplify the schema.",
            purpose=purpose,
            fault=fault,
        )

    def _transcript(self, prompt: str) -> Transcript:
        return Transcript(self.caller.context, self.wording.header(), prompt, self.wording.examples())

    def _send(self, transcript: Transcript, purpose: str, **options: Any) -> str:
        messages = transcript.messages(self.caller.prompt_budget)
        versions = self.wording.versions("react_header")
        return without_thinking(self.caller.call(purpose, messages, versions=versions, **options).reply)
