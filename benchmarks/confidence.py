"""Wrong against answered, by how many samples must agree, on the readings that answers.py has saved.

python benchmarks/confidence.py curve DATA WORK mairie syndic haulage squad2 piaf svamp hotpotqa
python benchmarks/confidence.py rules DATA WORK mairie syndic haulage       the default, less one rule at a time
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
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

Reading = tuple[Case, RunContext, list[Candidate]]
WITHOUT: dict[str, AbstractContextManager[object]] = {
    "nothing": nullcontext(),
    "the Yes or No": patch.object(reading, "_LEAST_ODDS", 0),
    "a lead with half of the votes": patch.object(decide, "_leads", return_value=False),
    "the odds of 0.7, with 0.4": patch.object(reading, "_LEAST_ODDS", 0.4),
    "the votes of unfinished workings": patch.object(reading, "rallied", lambda samples, *_: samples),
    "the doubt on a quantity left aside": patch.object(reading, "left_aside", return_value=[]),
}


def reread(options: argparse.Namespace) -> Iterator[Reading]:
    """Yields today's candidates from the samples of each run's first reading."""
    for name in options.sets:
        runs = saved(name, options)
        for theme, case in chosen(name, options):
            calls = runs[case.name].of_type(ModelCalled) if case.name in runs else []
            if call := next((call for call in calls if call.purpose == "document_answer"), None):
                run, assistant = runs[case.name], engine_for(theme).assistant
                before = run.events[: run.events.index(call)]
                context = RunContext(run.question, run.language, live=False, events=before)
                passages = passages_seen(context.events)
                with patch.object(Reader, "readings", return_value=call.samples):
                    candidates = (read_passages if passages else readings)(assistant, context, passages, run.question)
                yield case, context, candidates


def tally(read: list[Reading]) -> str:
    runs = [(case, Run.from_events([*it.events, decide.decide(it, candidates)])) for case, it, candidates in read]
    counts, answered = Counter(outcome(*pair) for pair in runs), sum(run.stop == "answered" for _, run in runs)
    outcomes = ", ".join(f"{counts[kind]} {kind}" for kind in ("right", "abstained", "wrong"))
    return f"{answered} answered of {len(runs)}; {outcomes}; {sum(bool(run.choices) for _, run in runs)} choices"


def curve(options: argparse.Namespace) -> None:
    read = list(reread(options))
    for votes in range(1, SAMPLES + 1):
        with patch.dict(decide.LEAST_CONFIDENCE, normal=votes / SAMPLES):
            with WITHOUT["a lead with half of the votes"]:
                print(f"{votes} of {SAMPLES}: {tally(read)}")
            print(f"    or a lead: {tally(read)}")


def rules(options: argparse.Namespace) -> None:
    for rule, removed in WITHOUT.items():
        with removed:
            print(f"without {rule}: {tally(list(reread(options)))}", flush=True)


if __name__ == "__main__":
    actions = {"curve": curve, "rules": rules}
    options = parse_options(list(actions))
    actions[options.action](options)
