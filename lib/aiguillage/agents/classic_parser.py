"""Reads a Thought / Action / Answer reply the way small models really write it."""

import re
from dataclasses import dataclass

from aiguillage.agents.loose_arguments import parse_arguments
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.events import RequestedCall

_KEYWORDS = {
    "input": r"action[ _]input|entr[ée]e(?: de l['’]action| d['’]action)?|arguments?",
    "thought": r"thought|pens[ée]e|r[ée]flexion",
    "action": r"action",
    "observation": r"observation",
    "answer": r"(?:final )?answer|r[ée]ponse(?: finale)?",
}
# A keyword counts only at the start of a line, so an answer may speak of "the field named Action:".
_KEYWORD = re.compile(
    r"^[ \t>#*_`-]{0,8}(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _KEYWORDS.items())
    + r")[ \t\u00a0\u202f*_]{0,4}:(?:\*\*|__)?",
    re.IGNORECASE | re.MULTILINE,
)
_TOOL_NAME = re.compile(r"[\s`*\"'\[]*([\w.-]+)[`*\"'\]]*")
_NO_TOOL = ("none", "aucun", "aucune", "n", "null", "no")
_INLINE_INPUT = re.compile(r"^[\s,;.]*action[ _]input\s?:", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedStep:
    thought: str = ""
    call: RequestedCall | None = None
    answer: str | None = None
    problem: str = ""
    """Why the reply is neither a call nor an answer, worded for the model."""


def parse_step(reply: str) -> ParsedStep:
    text = without_thinking(reply)
    marks = list(_KEYWORD.finditer(text))
    if not marks:
        return ParsedStep(answer=text) if text else ParsedStep(problem="The reply was empty.")
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    parts = [(mark.lastgroup, text[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)]
    thought = next((body for kind, body in parts if kind == "thought"), text[: marks[0].start()]).strip("` \n")
    for position, (kind, body) in enumerate(parts):
        if kind == "answer":
            answer = _unfenced(text[marks[position].end() :], fenced="```" in text[: marks[position].end()])
            return (
                ParsedStep(thought, answer=answer) if answer else ParsedStep(thought, problem="The answer was empty.")
            )
        name = _TOOL_NAME.match(body) if kind == "action" else None
        if name and name[1].lower().rstrip(".") not in _NO_TOOL:
            # Whatever follows the first call is the model imagining its result.
            given = [body for kind, body in parts[position + 1 : position + 2] if kind == "input"]
            source = given[0] if given else _INLINE_INPUT.sub("", body[name.end() :])
            arguments = parse_arguments(source)
            if arguments is None:
                return ParsedStep(thought, problem="The Action Input is not a JSON object.")
            return ParsedStep(thought, call=RequestedCall(tool=name[1].rstrip("."), arguments=arguments))
    return ParsedStep(thought, problem="There is neither an Action nor an Answer.")


def _unfenced(answer: str, *, fenced: bool) -> str:
    answer = answer.strip()
    return answer.removesuffix("```").strip() if fenced and answer.count("```") % 2 else answer
