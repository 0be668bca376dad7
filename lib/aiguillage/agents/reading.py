"""Passages as a model is shown them."""

from collections.abc import Sequence
from itertools import zip_longest

from aiguillage.runs.events import Passage


def passages_text(passages: Sequence[Passage]) -> str:
    """The best goes last, since a small model answers from what it has just read; an amendment comes later still."""
    blocks: list[str] = []
    for passage, following in zip_longest(passages, passages[1:]):
        outdated = following is not None and following.amends == passage.source
        standing = "amends the above" if passage.amends else "OUTDATED, see the next extract" if outdated else ""
        label = ", ".join(filter(None, [passage.place, passage.in_force.replace("/", " to "), standing]))
        block = f"[{label}]\n{passage.excerpt or passage.text}" if label else passage.excerpt or passage.text
        blocks.insert(1 if passage.amends else 0, block)
    return "\n\n".join(blocks)
