"""The request of POST /v1/chat/completions, and the shapes of its response."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from aiguillage.messages import msg
from aiguillage.runs.events import Passage
from aiguillage.runs.run import Run
from aiguillage.serve.attachments import attached_to, question_in
from aiguillage.serve.limits import Refused
from aiguillage.serve.reply import Mark, facts_of, reply_of


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class ChatRequest(BaseModel):
    """Other fields, such as temperature or tools, are ignored: the theme decides those."""

    model: str
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    n: int | None = None
    response_format: dict[str, Any] | None = None
    user: str | None = None
    within: list[str] | None = None
    """Not in OpenAI's format: the files and folders to answer from."""

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            request = cls.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"][:3])) or "body"
            raise Refused(
                msg("The request is faulty at {where}: {fault}.", where=where, fault=fault["msg"]), **_BAD
            ) from None
        last = request.messages[-1]
        if last.role != "user":
            raise Refused(msg("The last message is not the user's. End the messages with the question."), **_BAD)
        if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
            raise Refused(msg("Only text can be asked. Put pictures and files in the theme's documents."), **_BAD)
        return request

    def check_options(self) -> None:
        if self.n not in (None, 1):
            raise Refused(msg("Only one answer is given. Leave out n."), **_BAD)
        if (self.response_format or {}).get("type", "text") != "text":
            raise Refused(msg("The theme's plans choose the answer's format. Leave out response_format."), **_BAD)

    @property
    def question(self) -> str:
        return question_in(self.messages[-1].text)

    @property
    def attached(self) -> list[Passage]:
        """A setting of Open WebUI moves them from the question's message to the system's."""
        carriers = [*(message for message in self.messages if message.role == "system"), self.messages[-1]]
        return [passage for message in carriers for passage in attached_to(message.text)]

    @property
    def history(self) -> list[dict[str, str]]:
        return [{"role": message.role, "content": question_in(message.text)} for message in self.messages[:-1]]


_BAD: dict[str, Any] = {"status": 400, "code": "invalid_request"}


@dataclass(frozen=True)
class Answer:
    message: dict[str, Any]
    finish_reason: str = "stop"
    prompt_tokens: int = 0
    output_tokens: int = 0
    facts: dict[str, Any] | None = None

    @classmethod
    def of(cls, run: Run, base_url: str) -> Self:
        reply = reply_of(run)
        message = {"content": reply.text, "annotations": [_annotation(mark, run, base_url) for mark in reply.marks]}
        reason = "length" if run.stop == "limit" else "stop"
        return cls(message, reason, run.cost.prompt_tokens, run.cost.output_tokens, facts_of(run))

    @property
    def usage(self) -> dict[str, int]:
        read, written = self.prompt_tokens, self.output_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


class Completion:
    def __init__(self, request: ChatRequest, identifier: str) -> None:
        self._head = {"id": f"chatcmpl-{identifier}", "created": int(time.time()), "model": request.model}
        self._with_usage = bool((request.stream_options or {}).get("include_usage"))

    def whole(self, answer: Answer) -> dict[str, Any]:
        message = {"role": "assistant", "refusal": None, **answer.message}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": answer.finish_reason}
        body = {"object": "chat.completion", "choices": [choice], "usage": answer.usage, "aiguillage": answer.facts}
        return self._head | body

    def chunk(self, delta: dict[str, Any], finish_reason: str | None = None, **more: Any) -> str:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return json.dumps(self._head | {"object": "chat.completion.chunk", "choices": [choice], **more})

    def last_chunks(self, answer: Answer) -> Iterator[str]:
        """The text comes in one piece, since none is shown before it is checked."""
        yield self.chunk(answer.message)
        yield self.chunk({}, answer.finish_reason, aiguillage=answer.facts)
        if self._with_usage:
            yield self.chunk({}, choices=[], usage=answer.usage)
        yield "[DONE]"


def error_body(error: Refused) -> dict[str, Any]:
    kinds = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
    kind = kinds.get(error.status, "server_error" if error.status >= 500 else "invalid_request_error")
    return {"error": {"message": str(error), "type": kind, "param": None, "code": error.code}}


def _annotation(mark: Mark, run: Run, base_url: str) -> dict[str, Any]:
    """Strict clients refuse any type but url_citation, so a warning cites the page that explains it."""
    url = f"{base_url}about#{mark.kind}"
    if mark.source is not None:
        passage = run.sources[mark.source]
        file = "about#attachment" if passage.external else f"runs/{run.id}/sources/{mark.source}"
        url = passage.url if passage.url.startswith(("http://", "https://")) else base_url + file
    cited = {"start_index": mark.start, "end_index": mark.end, "title": mark.title, "url": url}
    return {"type": "url_citation", "url_citation": cited, "kind": mark.kind}
