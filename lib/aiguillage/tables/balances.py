"""A statement's opening and closing balances, which are not movements."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from aiguillage.language.text import fold
from aiguillage.tables.entries import Entry
from aiguillage.tables.sides import signs_of

# "Solde facture 12" is a payment and a balance may weigh flour, so the word alone proves nothing.
BALANCE_WORD = re.compile(r"(?i)\b(?:solde|balance|bal|report|nouveau|forward)\b|\b[bc]/[fd]")
_WHEN = (
    r"initial|final|precedent|anterieur|ancien|nouveau|crediteur|debiteur|reporte|depart|debut|fin|ouverture|cloture"
    r"|opening|closing|previous|new|starting|beginning|ending|start|end|brought|carried|forward|down|[bc]/[fd]"
)
_BALANCE = re.compile(
    rf"(?:(?:{_WHEN}) )?(?:solde|balance|bal\.?)(?: (?:{_WHEN}|de|d'|du|au|a|en|at|as|of|on|le|periode?|mois|month))*"
    r"(?P<date> \d[\w /.-]*)?|(?:report )?a[ -]nouveau|(?:brought|carried) forward|a reporter"
)


class Balances(NamedTuple):
    found: list[Entry]
    unsure: list[Entry]
    """Whether or not they are among `found`."""


def find_balances(entries: Sequence[Entry]) -> Balances:
    rows = [entry for entry in entries if entry.has_figures and entry.hint < 0]
    worded = [entry for entry in rows if any(map(_says_balance, entry.labels.values()))]
    worded = worded if 3 * len(worded) <= 2 * len(rows) else []  # else it is a table of balances
    if len(rows) < 3 or (rows[0] in worded and rows[-1] in worded):
        return Balances(worded, [])
    first, *movements, last = [entry for entry in rows if entry in (rows[0], rows[-1]) or entry not in set(worded)]
    own = _words(first) & _words(last) - {word for entry in movements[:200] for word in _words(entry)}
    is_paired = bool(own) or bool(worded) or all(BALANCE_WORD.search(entry.name) for entry in (first, last))
    for net, has_two_sides in _signings(rows):
        if net(last) and abs(net(first) + sum(map(net, movements)) - net(last)) < 0.011:
            if is_paired and (last not in worded or own or _stands_out(first, movements)):
                sure = bool(worded) or has_two_sides or len(movements) > 1 or bool(BALANCE_WORD.search(last.name))
                found = list(dict.fromkeys([first, *worded, last]))
                return Balances(found, []) if sure else Balances(worded, [first, last])
            if last in worded or (has_two_sides and not last.dating):
                return Balances(list(dict.fromkeys([*worded, last])), [first] if last in worded else [])
            if has_two_sides:
                return Balances([first, last], [first, last])
            if last.dating == "day" and len(movements) > 1:
                return Balances([], [first, last])
    alone = [it for it in (first, last) if fold(it.name) in ("solde", "balance", "report") and it.dating]
    return Balances(worded, [last] if worded == [last] else alone)  # a last payment may be called so too


def running_totals(entries: Sequence[Entry]) -> list[int]:
    """The figures that each row gets by applying its own movement to those of the row before, or after."""
    rows = [entry.figures for entry in entries[:50] if entry.has_figures]
    running = []
    for column in range(len(rows[0]))[-3:] if len(rows) > 2 else ():
        steps = [(abs(one[column] - other[column]), one, other) for one, other in pairwise(rows)]
        for later in (0, 1):
            moves = ((step, pair[later][:column] + pair[later][column + 1 :]) for step, *pair in steps)
            if all(step and any(abs(step - abs(it)) < 0.006 for it in own) for step, own in moves):
                running += [column] if len({step for step, *_ in steps}) > 1 else []
    return running


def _says_balance(label: str) -> bool:
    if not BALANCE_WORD.search(label) and "reporter" not in label:
        return False
    text = fold(label).replace("d'", "d' ").strip(" :*")
    found = _BALANCE.fullmatch(text)
    return found is not None and " " in text[: found.start("date") if found["date"] else None].replace("-", " ")


def _words(entry: Entry) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", fold(entry.name)))


def _stands_out(entry: Entry, movements: list[Entry]) -> bool:
    return bool(BALANCE_WORD.search(entry.name)) or any(len(entry.labels) < len(it.labels) for it in movements[:1])


def _signings(rows: list[Entry]) -> Iterator[tuple[Callable[[Entry], float], bool]]:
    """Each way in which a row's figures may make one signed movement, and whether the movements go both ways."""
    inner, columns = rows[1:-1], range(len(rows[0].figures))[-4:]
    for more, less in permutations(columns, 2):
        is_either = not any(it.figures[more] and it.figures[less] for it in rows)
        if is_either and any(it.figures[less] for it in inner) and any(it.figures[more] for it in rows[:-1]):
            yield (lambda it, more=more, less=less: it.figures[more] - abs(it.figures[less])), True  # type: ignore[misc]
    for column in columns:
        for at in inner[0].labels:
            if signs := signs_of({it.labels[at] for it in rows[:200] if at in it.labels}):
                yield _by_side(column, at, signs), True
        yield (
            _by_side(column, -1, {}),
            len({it.figures[column] < 0 for it in rows[:-1]}) > 1 and rows[-1].dating == "day",
        )


def _by_side(column: int, side: int, signs: dict[str, int]) -> Callable[[Entry], float]:
    return lambda entry: entry.figures[column] * (signs.get(fold(entry.labels.get(side, "")), 1) if signs else 1)
