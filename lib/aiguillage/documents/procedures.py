"""Recognising a "how do I" question, and the lists of steps that answer one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from aiguillage.documents.readers.blocks import LIST_MARKER, Block
from aiguillage.language.text import fold

# A longer section is prose that happens to hold a list: only the list and its introduction are the procedure.
LONGEST_SECTION = 6000

_ASKS_HOW = re.compile(
    r"""\bhow\ (?:to|(?:do|does|can|could|should|would|shall|must|might)\ (?:i|we|you|one|someone|a\ \w+))\b
    | \bhow\ (?:is|are)\ .{1,60}\w{3}ed\W*$
    | \bwhat\ (?:(?:do|should|must)\ (?:i|we)\ (?:need\ to\ |have\ to\ )?|to\ )do\b
    | \b(?:walk|talk|guide)\ me\ through\b | \bstep.by.step\b | \b(?:best|right)\ way\ to\b
    | \b(?:steps|procedure|process|instructions|etapes|demarches?|methode)\ (?:to|for|pour|de|du|d'|a\ suivre)
    | \bwhat(?:'s|\ is|\ are)\ the\ (?:\w+\ ){0,3}(?:steps|procedure)\b
    | \bquel\w*\ (?:est\ la\ procedure|sont\ les\ etapes)
    | \bcomment\ (?:est.ce\ qu(?:e\ |')|bien\ |l[ea]s?\ |[lsm]'|[sm]e\ |y\ |en\ )*
        (?:\w+(?:er|ir|[dtiu]re)\b | je\b | j' | on\b | \w+(?:-t)?[-\ ](?:je|on|nous)\b | faut.il | proced)
    | \b(?:que|quoi)\ (?:faire|(?:dois.je|faut.il|doit.on)\ faire)\b
    | \b(?:marche\ a\ suivre|mode\ d'emploi|pas\ a\ pas)\b
    """,
    re.VERBOSE,
)
_ASKS_ONE_FACT = re.compile(r"\b(?:combien|how (?:many|much|long|often)|qui|who)\b")
_ANNOUNCES_STEPS = re.compile(r"\b(?:procedure|etapes|steps|how to|comment|marche a suivre|instructions|demarche)\b")
_TITLE = re.compile(r"\d[^\n]{1,60}[^.;!:]")
_STARTS_WITH_ORDER = re.compile(
    r"(?:ne |n')?(?:\w{2,}(?:ez|er|ir|dre|ttre)|add|apply|ask|attach|call|check|choose|clean|click|close|connect|cut"
    r"|download|enter|fill|go|hold|insert|install|lift|log|loosen|make|open|place|plug|press|pull|push|put|remove"
    r"|replace|restart|run|save|select|send|set|sign|start|submit|switch|take|tap|tighten|turn|type|unplug|wait)\b"
)


def asks_how(question: str) -> bool:
    plain = fold(question[:2000])
    how, fact = _ASKS_HOW.search(plain), _ASKS_ONE_FACT.search(plain)
    return bool(how and not (fact and fact.start() <= how.start()))


def split_procedures(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """A section's blocks, cut before the introduction of each new list that counts from 1."""
    firsts = [position for position, block in enumerate(blocks) if block.step_number == 1]
    cuts = [position - 1 for position in firsts[1:] if blocks[position - 1].kind == "paragraph"]
    parts = [blocks[start:end] for start, end in pairwise([0, *cuts, len(blocks)])]
    return [piece for part in parts for piece in _around_steps(part) if piece]


def _around_steps(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    steps = [position for position, block in enumerate(blocks) if block.step_number]
    if not steps or sum(len(block.text) for block in blocks) <= LONGEST_SECTION:
        return [blocks]
    start, end = max(0, steps[0] - 1), steps[-1] + 2
    return [blocks[:start], blocks[start:end], blocks[end:]]


def procedure_text(heading: str, blocks: Sequence[Block]) -> str:
    """The blocks word for word when they are a list of steps, else nothing."""
    if sum(len(block.text) for block in blocks) > 4 * LONGEST_SECTION or not _has_steps(heading, blocks):
        return ""
    parts: list[str] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        same_list = before is not None and before.kind == block.kind != "paragraph"
        if before is not None and not before.verbatim:
            parts.append("\n" if same_list else "\n\n")
        if block.kind == "row" and not same_list:
            parts.append(f"{block.header}\n{' | '.join('---' for _ in block.header.split('|'))}\n")
        parts.append(block.verbatim or block.text)
    return "".join(parts).strip()


def _has_steps(heading: str, blocks: Sequence[Block]) -> bool:
    items = [block for block in blocks if block.kind == "item"]
    if len(items) < 2:
        return False
    # "1. Objet", "2. Durée", each over its paragraphs, are the titles of a contract's clauses.
    titles = [block for block, after in pairwise(blocks) if after.kind == "paragraph" and _TITLE.fullmatch(block.text)]
    if sum(item.step_number is not None and item not in titles for item in items) >= 2:
        return True
    introduction = " ".join([heading, *(block.text for block in blocks if block.text.endswith(":"))])
    orders = sum(bool(_STARTS_WITH_ORDER.match(fold(LIST_MARKER.sub("", item.text, count=1)))) for item in items)
    return 2 * orders > len(items) or bool(_ANNOUNCES_STEPS.search(fold(introduction)))
