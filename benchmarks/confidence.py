"""Wrong against answered, by how many samples must agree, on the readings that answers.py has saved.

python benchmarks/confidence.py curve DATA WORK mairie syndic haulage squad2 svamp
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from unittest.mock import patch

from answers import chosen, engine_for, outcome, parse_options, saved

from aiguillage.answering import decide
from aiguillage.lab.cases import Case
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import ModelCalled
from aiguillage.runs.run import Run
from aiguillage.tools.observations import passages_seen
from aiguillage.tracks.documents import reading
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.documents.reading import SAMPLES, read_passages, readings


def reread(options: argparse.Namespace, checked: bool) -> Iterator[tuple[Case, RunContext, list[Candidate]]]:
    """Yields today's candidates from the samples of each run that began with a reading."""
    for name in options.sets:
        runs = saved(name, options)
        for theme, case in chosen(name, options):
            calls = runs[case.name].of_type(ModelCalled) if case.name in runs else []
            if calls and calls[0].purpose == "document_answer":
                run, assistant = runs[case.name], engine_for(theme).assistant
                context = RunContext(
                    run.question, run.language, live=False, events=run.events[: run.events.index(calls[0])]
                )
                passages = passages_seen(context.events)
                least_odds = reading._LEAST_ODDS if checked else 0
                with (
                    patch.object(Reader, "readings", return_value=calls[0].samples),
                    patch.object(reading, "_LEAST_ODDS", least_odds),
                ):
                    candidates = (read_passages if passages else readings)(assistant, context, passages, run.question)
                yield case, context, candidates


def judged(case: Case, context: RunContext, candidates: list[Candidate], votes: int) -> tuple[str, Run]:
    with patch.dict(decide.LEAST_CONFIDENCE, normal=votes / SAMPLES):
        run = Run.from_events([*context.events, decide.decide(context, candidates)])
    return outcome(case, run), run


def curve(options: argparse.Namespace, checked: bool) -> None:
    read = list(reread(options, checked))
    print(f"{len(read)} readings, {'with' if checked else 'without'} the Yes or No")
    for votes in range(1, SAMPLES + 1):
        ended = [judged(case, context, candidates, votes) for case, context, candidates in read]
        counts, answered = Counter(got for got, _ in ended), sum(run.stop == "answered" for _, run in ended)
        tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("right", "abstained", "wrong"))
        print(
            f"{votes} of {SAMPLES}: {answered} answered; {tally}; {sum(bool(run.choices) for _, run in ended)} choices"
        )


if __name__ == "__main__":
    options = parse_options(["curve"])
    for checked in (True, False):
        curve(options, checked)
