"""Two edits of one text, put together line by line."""

from difflib import SequenceMatcher
from itertools import pairwise


def merged(base: str, mine: str, theirs: str) -> str | None:
    """None if they change the same lines in two ways."""
    lines = base.splitlines()
    changes = sorted(_changes(lines, mine.splitlines()) | _changes(lines, theirs.splitlines()))
    if any(later[0] < earlier[1] or later[:2] == earlier[:2] for earlier, later in pairwise(changes)):
        return None
    for start, end, new in reversed(changes):
        lines[start:end] = new
    return "\n".join(lines) + "\n" * mine.endswith("\n")


def _changes(old: list[str], new: list[str]) -> set[tuple[int, int, tuple[str, ...]]]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {(start, end, tuple(new[first:last])) for kind, start, end, first, last in steps if kind != "equal"}
