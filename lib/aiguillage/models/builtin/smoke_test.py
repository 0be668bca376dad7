"""Three questions that any sound chat model answers, asked of a default model before it is trusted."""

from pathlib import Path

from aiguillage.models.builtin.client import exchange
from aiguillage.models.builtin.protocol import Call

_QUESTIONS = {
    "What is the capital of France? Answer in one word.": "paris",
    "La salle coûte 600 € la journée et 350 € la demi-journée. Combien coûte la demi-journée ? Donne le prix.": "350",
    "What is 12 + 30? Answer with the number.": "42",
}


def failed_question(folder: Path) -> str:
    for question, expected in _QUESTIONS.items():
        call = Call(folder=str(folder), messages=[{"role": "user", "content": question}], max_tokens=40)
        *_, progress = filter(None, exchange(call))
        if expected not in progress.outputs[0].text.lower():
            return question
    return ""
