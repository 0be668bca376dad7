"""What of a model's reply a person should see."""

import re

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
