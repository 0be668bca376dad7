"""Reports as plain text, for a terminal or a log."""

from collections.abc import Sequence

from aiguillage.lab.report import Report, Result, Tally
from aiguillage.lab.tuning import Tuning
from aiguillage.language.text import shorten

_HEADINGS = (
    "correct",
    "95 % interval",
    "abstained",
    "wrong",
    "wrong direct",
    "errors",
    "calls",
    "tokens",
    "model s",
    "energy",
)


def report_as_text(report: Report) -> str:
    origin = [f"Experiment {report.experiment}", report.theme, ", ".join(report.models) or "no model called"]
    blocks = [" · ".join([*origin, f"commit {report.provenance.commit or 'unknown'}"])]
    if report.unasked:
        blocks.append(f"Not judged, since the model's server failed: {report.unasked}. Resume to ask them again.")
    if report.model_labelled:
        blocks.append(f"Model-labelled cases, which nobody has reviewed: {report.model_labelled}.")
    for total in report.totals:
        rows = [(str(tally.category), tally) for tally in report.categories if tally.variant == total.variant]
        blocks.append(_table(total.variant, [*rows, ("all", total)]))
    savings = [
        f"{saving.variant} against {saving.baseline}, on {saving.n} cases: {saving.more_correct:+} correct, "
        f"{-saving.model_calls:+} calls, {-saving.model_seconds:+.1f} model s, "
        f"{-saving.joules:+.0f} J ({saving.energy_source})"
        for saving in report.savings
    ]
    changes = [
        f"{_named(change.after)}: {_verdict(change.before)} in {change.since}, now {_verdict(change.after)} "
        f"(run {change.after.outcome.run_id})"
        for change in report.changes
    ]
    misses = [
        f"{_named(result)}: {'; '.join(result.faults.values())} (run {result.outcome.run_id})\n"
        f"    {shorten(' '.join(result.outcome.response.text.split()), 200)}"
        for result in report.results
        if not result.correct
    ]
    for title, lines in (("Differences", savings), ("Changed since the last run", changes), ("Misses", misses)):
        if lines:
            blocks.append("\n  ".join([title, *lines]))
    return "\n\n".join(blocks)


def tuning_as_text(tuning: Tuning) -> str:
    halves = (("choosing", tuning.choosing), ("held out", tuning.held_out))
    tables = [_table(title, [(tally.variant, tally) for tally in tallies]) for title, tallies in halves if tallies]
    return "\n\n".join([*tables, f"{tuning.summary} ({tuning.calls_spent} model calls spent)"])


def _named(result: Result) -> str:
    return f"[{result.variant}] {result.case.id or shorten(result.case.question, 60)}"


def _verdict(result: Result) -> str:
    return f"{result.verdict} on the {result.outcome.track} track"


def _table(title: str, tallies: Sequence[tuple[str, Tally]]) -> str:
    rows = [(title, *_HEADINGS), *((name, *_cells(tally)) for name, tally in tallies)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def _cells(tally: Tally) -> tuple[str, ...]:
    return (
        f"{tally.correct}/{tally.n}",
        f"{tally.low * 100:.0f}–{tally.high * 100:.0f} %",
        *map(str, (tally.abstained, tally.wrong, tally.wrong_direct, tally.errors, tally.model_calls, tally.tokens)),
        f"{tally.model_seconds:.1f}",
        f"{tally.joules:.0f} J {tally.energy_source}" if tally.model_calls else "no call",
    )
