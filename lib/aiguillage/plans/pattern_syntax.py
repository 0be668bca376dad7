"""A pattern's syntax, as hassil parses it: `[optional] (either|or) {slot}`."""

import re
from typing import Any

from aiguillage.errors import PlanError
from aiguillage.messages import msg

_LONGEST = 2000
_MOST_GROUPS = 100
_SYNTAX = msg("Close each [optional], (one|other) and {slot}; put \\ before a bracket that is meant as text.")


def syntax_tree(pattern: str) -> Any:
    from hassil import parse_sentence
    from hassil.parser import ParseError

    if not pattern.strip() or len(pattern) > _LONGEST or sum(map(pattern.count, "([")) > _MOST_GROUPS:
        raise PlanError("this pattern is empty or too long. Write one sentence a pattern.")
    try:
        # hassil's permutations and rules are not offered, so their signs are plain text.
        return parse_sentence(re.sub(r"(?<!\\)([;<>])", r"\\\1", pattern)).expression
    except (ParseError, AssertionError):  # hassil asserts on empty brackets
        raise PlanError("the pattern '{pattern}' cannot be read. {syntax}", pattern=pattern, syntax=_SYNTAX) from None
