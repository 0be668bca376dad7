"""The messages of one run, kept within the model's context by the product and never by the server."""

from dataclasses import dataclass, field

from aiguillage.language.text import estimate_tokens, shorten
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message, Notice

REMEMBERED_TURNS = 4
_TURN_CHARACTERS = 400
_MESSAGE_OVERHEAD_TOKENS = 6
_SHORTEST_TRIM = 120


def earlier_turns(context: RunContext) -> list[Message]:
    answered = [run for run in context.history if run.stop not in ("error", "cancelled")]
    return [
        message
        for run in answered[-REMEMBERED_TURNS:]
        for message in (
            Message(role="user", content=shorten(run.question, _TURN_CHARACTERS)),
            Message(role="assistant", content=shorten(run.answer, _TURN_CHARACTERS)),
        )
    ]


def _alternating(messages: list[Message]) -> list[Message]:
    """Gemma's and Mistral's templates refuse a user's turn after another or after a result, and an empty reply."""
    joined: list[Message] = []
    for message in messages:
        if joined and message.role == "user" and joined[-1].role in ("user", "tool"):
            joined[-1] = joined[-1].model_copy(update={"content": f"{joined[-1].content}\n\n{message.content}"})
        elif message.role == "assistant" and not (message.content.strip() or message.calls):
            joined.append(Message(role="assistant", content="…"))
        else:
            joined.append(message)
    return joined


@dataclass
class Transcript:
    """Append-only while it fits, so that the server's cache holds everything but the last message."""

    context: RunContext
    header: str
    question: str
    examples: list[Message] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    material: str = ""
    """Passages, which go before the question and may be trimmed."""
    steps: list[Message] = field(default_factory=list)

    def messages(self, budget: int, *last: Message) -> list[Message]:
        trimmed = False
        while True:
            opening = Message(role="user", content=f"{self.material}\n\n{self.question}".strip())
            head = [Message(role="system", content=self.header), *self.examples]
            messages = _alternating([*head, *self.history, opening, *self.steps, *last])
            size = sum(estimate_tokens(message.content) + _MESSAGE_OVERHEAD_TOKENS for message in messages)
            if size <= budget:
                break
            if not self._trim():
                raise self.context.at_limit(self._too_long(size, budget))
            trimmed = True
        if trimmed:
            text = self.context.say(
                "Examples, earlier turns or long results were shortened to fit the model's context."
            )
            self.context.emit(Notice(topic="trimmed", text=text))
        return messages

    def _trim(self) -> bool:
        """Drops the last example, or else the oldest turn; with none left, halves the longest result."""
        if self.examples:
            self.examples = self.examples[:-2]
            return True
        if self.history:
            del self.history[:2]
            return True
        longest = max(self.steps, key=lambda step: len(step.content), default=Message(role="user", content=""))
        if max(len(longest.content), len(self.material)) <= _SHORTEST_TRIM:
            return False
        if len(self.material) >= len(longest.content):
            self.material = shorten(self.material, len(self.material) // 2)
        else:
            halved = shorten(longest.content, len(longest.content) // 2)
            self.steps[self.steps.index(longest)] = longest.model_copy(update={"content": halved})
        return True

    def _too_long(self, size: int, budget: int) -> str:
        return self.context.say(
            "the question is too long for the model's context (about {size} tokens with the instructions, where "
            "{budget} fit). Shorten it, or raise limits.context_tokens in theme.yaml",
            size=size,
            budget=budget,
        )
