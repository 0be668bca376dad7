"""Kills a process at a random moment of an answer, an ingest, a save or a lab run, then checks that nothing is lost.

python benchmarks/kills.py [times]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aiguillage import ChatEngine
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.report import build_report

DOCUMENTS, CASES = 300, 60
OPENING = "import itertools, sys; from aiguillage import ChatEngine; engine = ChatEngine(sys.argv[1])\n"
SLOW_TOOL = '''
import time

class ThemeToolKit:
    def pause(self) -> int:
        """Take a moment."""
        time.sleep(0.02)
        return 1
'''
SLOW_PLAN = "{description: Pause., kind: direct, patterns: {en: [pause now]}, steps: [{id: p, tool: pause}], answer: {en: '{p.value}'}}"  # noqa: E501


@dataclass(frozen=True)
class Scenario:
    work: str
    """Prints a line for each thing that it has finished."""
    losses: Callable[[ChatEngine, list[str]], list[str]]


def _lost_answers(engine: ChatEngine, finished: list[str]) -> list[str]:
    runs = {run.id: run for run in engine.runs()}
    lost = [f"run {name} is gone" for name in finished if name not in runs or runs[name].stop != "answered"]
    unfinished = [run for run in runs.values() if run.stop != "answered"]
    return lost + [f"run {run.id} does not say why it stopped" for run in unfinished if "nterrupted" not in run.answer]


def _lost_documents(engine: ChatEngine, finished: list[str]) -> list[str]:
    engine.ingest()
    counts = [file.passages for file in engine.knowledge.files()]
    return [] if counts == [1] * DOCUMENTS else ["the resumed index does not have one passage for each file"]


def _lost_versions(engine: ChatEngine, finished: list[str]) -> list[str]:
    kept = {version.text for version in engine.theme.versions("prompts/native_header.txt")}
    whole = engine.get_prompts()["native_header"] in {f"version {len(finished) + step}" for step in (-1, 0)}
    return [f"{text} is gone" for text in finished if text not in kept] + ["the file is torn"] * (not whole)


def _lost_results(engine: ChatEngine, finished: list[str]) -> list[str]:
    (experiment,) = Experiment.all(engine.theme)
    progress = experiment.progress()
    lost = ["results are gone"] * (progress.done < int(finished[-1])) + ["still running"] * (
        progress.state == "running"
    )
    experiment.run()
    return lost + ["the resumed run is not complete"] * (build_report(experiment).totals[0].correct != CASES)


SCENARIOS = {
    "answer": Scenario("while True: print(engine.ask('pause now').id, flush=True)", _lost_answers),
    "ingest": Scenario(
        "import time\ndef slowly(progress): print(progress.done, flush=True); time.sleep(0.002)\nengine.ingest(slowly)",
        _lost_documents,
    ),
    "save": Scenario(
        "for n in itertools.count(): engine.update_prompts({'native_header': f'version {n}'}); "
        "print(f'version {n}', flush=True)",
        _lost_versions,
    ),
    "lab": Scenario(
        "import time; from aiguillage.lab import cases, experiment, trial\n"
        f"asked = [cases.Case(id=str(n), question='pause now', number=1) for n in range({CASES})]\n"
        "lab = experiment.Experiment.create(engine.theme, asked, trial.every_variant(['routed'])); lab.start()\n"
        "while not time.sleep(0.02): (done := lab.progress().done) and print(done, flush=True)",
        _lost_results,
    ),
}


def kill_once(name: str, theme: Path, seed: int) -> list[str]:
    """What was lost. `theme` is a new folder; the home is the one in the environment."""
    files = {"theme.yaml": "retrieval: {embedder: none}", "tools.py": SLOW_TOOL, "plans/pause.yaml": SLOW_PLAN}
    if name == "ingest":
        files |= {f"documents/{n}.txt": f"Locker {n} belongs to member {n * 7}." for n in range(DOCUMENTS)}
    for relative, text in files.items():
        (theme / relative).parent.mkdir(parents=True, exist_ok=True)
        (theme / relative).write_text(text)
    command = [sys.executable, "-c", OPENING + SCENARIOS[name].work, theme]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        printed = child.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 0.4))
        if child.poll() is not None:
            return ["it ended before it could be killed"]
        child.kill()
        printed += child.stdout.read()
    return SCENARIOS[name].losses(ChatEngine(theme), printed.split("\n")[:-1])


if __name__ == "__main__":
    times = int(sys.argv[1]) if sys.argv[1:] else 20
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"AIGUILLAGE_HOME": f"{scratch}/home", "AIGUILLAGE_PHOENIX": "off"}
        for scenario in SCENARIOS:
            found = [loss for n in range(times) for loss in kill_once(scenario, Path(scratch, f"{scenario}{n}"), n)]
            print(f"{scenario}: {times} kills, {len(found)} losses", *found, sep="\n  ")
