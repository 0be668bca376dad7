"""What of a model's reply a person should see."""

import json
import re
from typing import Any

from aiguillage.language.sentences import split_sentences
from aiguillage.models.thinking import split_thinking
from aiguillage.runs.events import Sample

# A small model may run on from its answer into a step.
ANSWER_STOP = ('{"thought"', "\nNext step?")
_ANSWER_LABEL = re.compile(r"^\W*(?:answer|réponse)\W*?:\**", re.IGNORECASE | re.MULTILINE)
_ASKED_LABEL = re.compile(r"(?:Asked|Demandé) ?:.*\n?")


def without_thinking(text: str) -> str:
    return split_thinking(text)[1].strip()


def without_broken_end(text: str) -> str:
    """Keeps a cut reply's whole sentences, or else all but its last word, which may be half a figure."""
    ends = [end for _, end in split_sentences(text)]
    return text[: ends[-2]] if len(ends) > 1 else re.sub(r"[\d\s,.]*\S*$", "", text) + "…"


def without_echo(answer: str, question: str) -> str:
    """Removes the copy of the question, or the label, that a small model often puts before its answer."""
    asked = r"\W+".join(map(re.escape, re.findall(r"\w+", question[:500])))
    return re.sub(rf"^(?:(?:Question ?: )?{asked}\s*[?？])?\s*(?:(?:Answer|Réponse) ?:\s*)?", "", answer, flags=re.I)


def split_reading(sample: Sample) -> tuple[str, str]:
    """Gives what a reading says before its answer, and the answer: empty if it never came to one."""
    *before, reply = _ANSWER_LABEL.split(without_thinking(sample.text))
    if not before and sample.cut_short:
        return reply, ""
    if not before and _ASKED_LABEL.match(reply):  # it left the last label out
        *before, reply = _ASKED_LABEL.sub("", reply).splitlines(keepends=True) or [""]
    return "".join(before), reply.strip()


def json_in(reply: str) -> Any:
    """Parses JSON, with or without a code fence, or raises ValueError."""
    return json.loads(reply.removeprefix("```json").strip("`"), strict=False)
