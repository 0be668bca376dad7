"""An experiment's figures. Outcomes are scored here, each time, so scoring again needs no model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import NormalDist
from typing import Literal, Self

from aiguillage.errors import StorageError
from aiguillage.lab.cases import Case
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.provenance import Provenance
from aiguillage.lab.scoring import abstains, score
from aiguillage.lab.trial import Outcome, Variant
from aiguillage.runs.events import EnergySource, Frozen, Said

_Z = NormalDist().inv_cdf(0.975)
# The other scorers judge how an answer was reached or worded, not whether it is true.
_ABOUT_TRUTH = frozenset({"number", "contains", "excludes", "abstains"})


class Result(Frozen):
    variant: str
    name: str
    case: Case
    outcome: Outcome
    correct: bool
    faults: dict[str, Said]

    @classmethod
    def of(cls, variant: Variant, case: Case, outcome: Outcome) -> Self:
        scored = score(case.given(outcome.computed), outcome.response)
        return cls(
            variant=variant.label,
            name=case.name,
            case=case,
            outcome=outcome,
            correct=scored.correct,
            faults=scored.faults,
        )

    @property
    def verdict(self) -> Literal["right", "abstained", "wrong"]:
        """It abstains when it gives no answer, for whatever reason."""
        response = self.outcome.response
        silent = response.stop != "answered" or abstains(self.case.question, response)
        return "right" if self.correct else "abstained" if silent else "wrong"

    @property
    def wrong_direct(self) -> bool:
        answered_directly = self.outcome.track == "direct" and self.outcome.response.stop == "answered"
        return answered_directly and not _ABOUT_TRUTH.isdisjoint(self.faults)


class Tally(Frozen):
    """Costs are totals over the `n` cases."""

    variant: str
    category: str | None
    """None for all categories together."""
    n: int
    correct: int
    low: float
    high: float
    """With `low`, the 95 % Wilson interval of the share that is correct."""
    wrong_direct: int
    errors: int
    model_calls: int
    tokens: int
    model_seconds: float
    joules: float
    energy_source: EnergySource
    abstained: int = 0
    wrong: int = 0
    """With `correct` and `abstained`, they add up to `n`."""

    @classmethod
    def of(cls, variant: str, category: str | None, results: Sequence[Result]) -> Self:
        costs = [result.outcome.cost for result in results]
        correct = sum(result.correct for result in results)
        low, high = wilson_interval(correct, len(results))
        sources = {cost.energy_source for cost in costs if cost.model_calls}
        return cls(
            variant=variant,
            category=category,
            n=len(results),
            correct=correct,
            abstained=sum(result.verdict == "abstained" for result in results),
            wrong=sum(result.verdict == "wrong" for result in results),
            low=low,
            high=high,
            wrong_direct=sum(result.wrong_direct for result in results),
            errors=sum(result.outcome.broke for result in results),
            model_calls=sum(cost.model_calls for cost in costs),
            tokens=sum(cost.prompt_tokens + cost.output_tokens for cost in costs),
            model_seconds=sum(cost.model_seconds for cost in costs),
            joules=sum(cost.joules for cost in costs),
            energy_source="measured" if sources == {"measured"} else "estimated",
        )

    @property
    def accuracy(self) -> float:
        return self.correct / self.n if self.n else 0.0


class Change(Frozen):
    """A case whose verdict or track differs from the last time that this variant was asked it."""

    before: Result
    after: Result
    since: str
    """The earlier experiment's id."""


class Saving(Frozen):
    """A variant against the baseline, on the cases that both really ran without an error. Negative is a loss."""

    variant: str
    baseline: str
    n: int
    more_correct: int
    model_calls: int
    model_seconds: float
    joules: float
    energy_source: EnergySource


class Report(Frozen):
    experiment: str
    theme: str
    provenance: Provenance
    models: list[str]
    """Those that really answered."""
    complete: bool
    totals: list[Tally]
    categories: list[Tally]
    savings: list[Saving]
    changes: list[Change]
    results: list[Result]
    unasked: int = 0
    """How many are neither right nor wrong, and in no figure, because the model's server failed."""

    @property
    def model_labelled(self) -> int:
        return len({result.name for result in self.results if result.case.model_labelled})


def wilson_interval(correct: int, n: int) -> tuple[float, float]:
    if not n:
        return 0.0, 1.0
    centre = (correct + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * (correct * (n - correct) / n + _Z**2 / 4) ** 0.5 / (n + _Z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def build_report(experiment: Experiment, cases: Sequence[Case] = ()) -> Report:
    """`cases` are corrected expectations: each replaces the experiment's own case that asked the same thing."""
    design = experiment.design
    by_question = {case.asked: case for case in cases}
    by_name = {(case.name, case.asked): case for case in cases}
    scored = [by_name.get((case.name, case.asked)) or by_question.get(case.asked, case) for case in design.cases]
    tried = {
        variant.label: [
            Result.of(variant, case, outcome) for case in scored if (outcome := experiment.outcome(variant, case))
        ]
        for variant in design.variants
    }
    results = {label: [one for one in listed if not one.outcome.unasked] for label, listed in tried.items()}
    flat = [result for listed in results.values() for result in listed]
    return Report(
        experiment=experiment.id,
        theme=experiment.theme.name,
        provenance=design.provenance,
        models=sorted({model for result in flat for model in result.outcome.models}),
        complete=len(flat) == len(scored) * len(design.variants),
        totals=[Tally.of(label, None, listed) for label, listed in results.items() if listed],
        categories=[
            Tally.of(label, category, [result for result in listed if result.case.category == category])
            for label, listed in results.items()
            for category in dict.fromkeys(result.case.category for result in listed)
        ],
        savings=list(_savings(design.variants, results)),
        changes=list(_changes(experiment, flat)),
        results=flat,
        unasked=sum(map(len, tried.values())) - len(flat),
    )


def _savings(variants: Sequence[Variant], results: dict[str, list[Result]]) -> Iterator[Saving]:
    """The baseline is the first variant with no router, or else the first."""
    baseline = next((variant for variant in variants if variant.strategy != "routed"), variants[0]).label
    sound = {label: {one.name: one for one in listed if not one.outcome.broke} for label, listed in results.items()}
    for label in results:
        shared = sorted(sound[label].keys() & sound[baseline].keys())
        if label != baseline and shared:
            ours, theirs = (Tally.of(side, None, [sound[side][name] for name in shared]) for side in (label, baseline))
            sources = {tally.energy_source for tally in (ours, theirs) if tally.model_calls}
            yield Saving(
                variant=label,
                baseline=baseline,
                n=len(shared),
                more_correct=ours.correct - theirs.correct,
                model_calls=theirs.model_calls - ours.model_calls,
                model_seconds=theirs.model_seconds - ours.model_seconds,
                joules=theirs.joules - ours.joules,
                energy_source="measured" if sources == {"measured"} else "estimated",
            )


def _changes(experiment: Experiment, results: Sequence[Result]) -> Iterator[Change]:
    """The earlier answer is scored against today's case, so that only a change in the assistant shows."""
    everything = Experiment.all(experiment.theme)
    left, keys = list(results), {variant.label: variant.key for variant in experiment.design.variants}
    for earlier in everything[everything.index(experiment) + 1 :]:
        with suppress(StorageError):  # one damaged experiment must not spoil the reports of the others
            variants = {variant.key: variant for variant in earlier.design.variants}
            for after in [result for result in left if keys[result.variant] in variants]:
                variant = variants[keys[after.variant]]
                if (outcome := earlier.outcome(variant, after.case)) and not outcome.unasked:
                    left.remove(after)
                    before = Result.of(variant, after.case, outcome)
                    if (before.correct, outcome.track) != (after.correct, after.outcome.track):
                        yield Change(before=before, after=after, since=earlier.id)
        if not left:
            return
