"""What of a model's reply a person should see, whole or as it streams."""

import re
from collections.abc import Callable

from aiguillage.runs.context import RunContext
from aiguillage.runs.events import AnswerDelta

_THINK_OPEN, _THINK_CLOSE = "<think>", "</think>"
# A small model may run on from its answer into a step.
ANSWER_STOP = ('{"thought"', "\nNext step?")


def without_thinking(text: str) -> str:
    """Some templates open the thinking block in the prompt, so the reply holds only its end."""
    return text.rpartition(_THINK_CLOSE)[2].partition(_THINK_OPEN)[0].strip()


def without_echo(answer: str, question: str) -> str:
    """A small model often copies the question, or labels its answer, before giving it."""
    asked = r"\W+".join(map(re.escape, re.findall(r"\w+", question[:500])))
    return re.sub(rf"^(?:(?:Question ?: )?{asked}\s*[?？])?\s*(?:(?:Answer|Réponse) ?:\s*)?", "", answer, flags=re.I)


def settled_text(partial: str) -> str:
    """The part of an unfinished reply that more text cannot turn into a tag."""
    return re.sub(r"</?[a-z_]*$", "", without_thinking(partial))


class AnswerStream:
    """Emits the answer as it grows. `visible` picks the answer out of the reply so far."""

    def __init__(self, context: RunContext, visible: Callable[[str], str] = settled_text) -> None:
        self._context, self._visible = context, visible
        self._sent = ""

    def update(self, reply: str) -> None:
        text = self._visible(reply).rstrip()
        if len(text) > len(self._sent) and text.startswith(self._sent):
            self._context.emit(AnswerDelta(text=text[len(self._sent) :]))
            self._sent = text
