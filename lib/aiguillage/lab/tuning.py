"""Tuning a prompt: variants race on one half of the cases, and the winner is measured on the other."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.examples import harvested_variants
from aiguillage.lab.report import Result, Tally
from aiguillage.lab.tuning_ledger import Ledger
from aiguillage.messages import msg
from aiguillage.runs.events import Frozen, Said, Strategy
from aiguillage.runs.store import RunStore
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts

CURRENT = "current"
_FEWEST_CASES = 4
_WRITING_SHARE, _CHOOSING_SHARE = 0.45, 0.6
_HOPELESS_LAG = 2
_HALVING_AFTER = (4, 8, 16)
_WORTHWHILE_TOKENS = 0.9
STRATEGY_OF: dict[str, Strategy] = {"classic_header": "classic", "native_header": "native"}


class Tuning(Frozen):
    prompt: str
    verdict: Literal["better", "nothing_better", "inconclusive"]
    summary: Said
    texts: dict[str, str]
    """Each variant's text by its name, CURRENT included."""
    choosing: list[Tally]
    """Each variant on the first half. One that was dropped has fewer cases."""
    held_out: list[Tally]
    """CURRENT and the leader on the second half, which played no part in choosing."""
    winner: str | None
    calls_spent: int
    stopped: bool = False

    def accept(self, theme: Theme) -> None:
        """Save the winner as the prompt's new version, unless the prompt was edited meanwhile."""
        if self.winner is None:
            raise LabError("No variant did better than the current prompt, so there is nothing to save.")
        note = msg("Tuned: {summary}", summary=self.summary)
        Prompts(theme).save(self.prompt, self.texts[self.winner], note=note, expected=self.texts[CURRENT])


def tune_prompt(
    theme: Theme,
    prompt: str,
    cases: Sequence[Case],
    *,
    budget: int,
    candidates: Mapping[str, str] | None = None,
    harvest: bool = True,
    reflect: bool | None = None,
    reflection_model: str | None = None,
    strategy: Strategy | None = None,
    model: str | None = None,
    run_theme_code: bool = True,
    report: Callable[[int], None] = lambda calls_spent: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Tuning:
    """Try `candidates` (texts by name) and harvested examples, in at most `budget` model calls. Saves no prompt.

    With `reflect`, a model also writes versions, from the misses. By default it does when there is nothing else to try.
    """
    if len(cases) < _FEWEST_CASES:
        raise LabError(
            "Tuning needs at least {fewest_cases} cases: half to choose on, half to check on. Add some.",
            fewest_cases=_FEWEST_CASES,
        )
    strategy = strategy or STRATEGY_OF.get(prompt, "routed")
    ledger = Ledger(theme, prompt, strategy, model, run_theme_code, report, should_stop)
    current = ledger.current
    offered = {f"{name} (yours)" if name == CURRENT else name: text for name, text in (candidates or {}).items()}
    if harvest:
        offered |= harvested_variants(RunStore(theme.home), theme.key, prompt, current, cases)
    texts = {CURRENT: current} | {name: text for name, text in offered.items() if text.strip() != current.strip()}
    for text in texts.values():
        ledger.variant(text).check()
    if reflect is None:
        reflect = len(texts) == 1 or bool(reflection_model)
    if len(texts) == 1 and not reflect:
        raise LabError(
            "There is no variant of '{prompt}' to try. Write one, or rate some answers of the model's well.",
            prompt=prompt,
        )
    first_half, second_half = split(cases)
    written, account = _reflect(ledger, first_half, budget, reflection_model) if reflect else ([], "")
    texts |= {f"written {number}": text for number, text in enumerate(written, 1)}
    choosing = _race(ledger, texts, first_half, int(budget * _CHOOSING_SHARE), drop_losers=True)
    leader = _leader(choosing)
    finalists = {name: texts[name] for name in (CURRENT, leader) if name}
    held_out = _race(ledger, finalists, second_half, budget, drop_losers=False) if leader else {}
    verdict, summary = _conclude(choosing, held_out, leader)
    if stopped := should_stop():
        account += " " + msg("It was stopped. Begin the same tuning again to go on from there.")
    elif verdict != "inconclusive":
        ledger.close()
    return Tuning(
        prompt=prompt,
        verdict=verdict,
        summary=summary + account,
        texts=texts,
        choosing=[_tally(choosing, name) for name in choosing],
        held_out=[_tally(held_out, name) for name in held_out],
        winner=leader if verdict == "better" else None,
        calls_spent=ledger.spent,
        stopped=stopped,
    )


def _reflect(ledger: Ledger, cases: Sequence[Case], budget: int, model: str | None) -> tuple[list[str], str]:
    from aiguillage.lab.reflection import Reflection

    reflection = Reflection(ledger, int(budget * _WRITING_SHARE), model)
    promising, written = reflection.run(cases), len(reflection.written) + reflection.refused
    return promising, msg(
        " Versions written: {written}; unusable: {refused}; mending a miss: {count}.",
        written=written,
        refused=reflection.refused,
        count=len(promising),
    )


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Two halves, the same each time, with each category shared out and interleaved so that any beginning is a mix."""
    ordered = sorted({case.asked: case for case in cases}.values(), key=lambda case: (case.category, case.asked))

    def interleaved(half: list[Case]) -> list[Case]:
        rank = {case.asked: sum(other.category == case.category for other in half[:at]) for at, case in enumerate(half)}
        return sorted(half, key=lambda case: rank[case.asked])

    return interleaved(ordered[::2]), interleaved(ordered[1::2])


Standings = dict[str, list[Result]]


def _race(ledger: Ledger, texts: dict[str, str], cases: Sequence[Case], budget: int, *, drop_losers: bool) -> Standings:
    """A case counts only once every variant still in the race has been asked it."""
    names = list(texts)
    standings: Standings = {name: [] for name in names}
    for case in cases:
        heat = {}
        # With no rival, only what has been asked already is counted.
        for name in names:
            if (result := ledger.result(texts[name], case, budget if len(names) > 1 else 0)) is None:
                return standings
            if name == CURRENT and not result.outcome.calls_spent:
                break  # no prompt can change an answer that needs no model
            heat[name] = result
        for name, result in heat.items():
            standings[name].append(result)
        if heat and drop_losers and len(texts) > 1 and len(names := _survivors(standings, names)) == 1:
            break
    return standings


def _survivors(standings: Standings, names: list[str]) -> list[str]:
    """CURRENT always stays: it is what the others are measured against."""
    tallies = {name: _tally(standings, name) for name in names}
    best = max(tally.correct for tally in tallies.values())
    rivals = [name for name in names if name != CURRENT and best - tallies[name].correct < _HOPELESS_LAG]
    if tallies[CURRENT].n in _HALVING_AFTER:
        rivals = sorted(rivals, key=lambda name: _rank(tallies[name]))[: math.ceil(len(rivals) / 2)]
    return [CURRENT, *rivals]


def _leader(standings: Standings) -> str | None:
    current = _tally(standings, CURRENT)
    finishers = [tally for name in standings if (tally := _tally(standings, name)).n == current.n]
    better = [tally for tally in finishers if _beats(tally, current)]
    return min(better, key=_rank).variant if better else None


def _beats(rival: Tally, current: Tally) -> bool:
    as_right_for_less = rival.correct == current.correct > 0 and rival.tokens < _WORTHWHILE_TOKENS * current.tokens
    return rival.correct > current.correct or as_right_for_less


def _conclude(
    choosing: Standings, held_out: Standings, leader: str | None
) -> tuple[Literal["better", "nothing_better", "inconclusive"], str]:
    if not choosing[CURRENT] or (leader and not held_out[CURRENT]):
        return "inconclusive", msg(
            "Too few cases reached the model to tell. Raise the budget, or add cases that need it."
        )
    if leader is None:
        return "nothing_better", msg(
            "Nothing did better than the current prompt on {count} cases.", count=len(choosing[CURRENT])
        )
    rival, current = _tally(held_out, leader), _tally(held_out, CURRENT)
    figures = msg(
        "{correct}/{n} held-out cases with {tokens} tokens, against {correct3}/{n4} with {tokens5} for the current "
        "prompt.",
        correct=rival.correct,
        n=rival.n,
        tokens=rival.tokens,
        correct3=current.correct,
        n4=current.n,
        tokens5=current.tokens,
    )
    if not _beats(rival, current):
        return "nothing_better", msg(
            "Nothing did better: '{leader}' led while choosing, then got {figures}", leader=leader, figures=figures
        )
    doubt = (
        " " + msg("With so few cases, this may be chance.")
        if current.correct < rival.correct and rival.low < current.high
        else ""
    )
    return "better", msg("'{leader}' got {figures}{doubt}", leader=leader, figures=figures, doubt=doubt)


def _tally(standings: Standings, name: str) -> Tally:
    return Tally.of(name, None, standings[name])


def _rank(tally: Tally) -> tuple[int, int]:
    return -tally.correct, tally.tokens
