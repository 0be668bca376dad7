"""The built-in engine against a released main on its own Ollama, with the same weights, in turns.

python benchmarks/against_release.py CHECKOUT MODEL      (CHECKOUT has its own .venv, and its cache in .cache)
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from answer_sets import OFFICES

from aiguillage import ChatEngine
from aiguillage.lab.case_files import read_cases
from aiguillage.runs.context import RunContext
from aiguillage.tracks.documents.reader import Reader

COLD, SAMPLED = 2, 3
# So many questions, of which the first ones only make both sides read the head of their prompt.
ON_DOCUMENTS, ON_TABLES = (5, 1), (12, 2)
# A process that stays up, as the app does.
SERVING = """
import sys
from aiguillage import ChatEngine
engine = ChatEngine(sys.argv[1])
for question in sys.stdin:
    print(engine.ask(question).model_dump_json(), flush=True)
"""


class Checkout:
    def __init__(self, folder: Path, python: Path, home: Path, **settings: str) -> None:
        self.name, self._python = home.name, python
        self.theme = shutil.copytree(OFFICES / "syndic", home / "syndic", ignore=shutil.ignore_patterns("cases.yaml"))
        own = {"AIGUILLAGE_HOME": str(home), "AIGUILLAGE_PHOENIX": "off", "PYTHONPATH": str(folder / "lib")}
        self._environment = os.environ | own | settings
        self.command("ingest", self.theme)
        self._serving: subprocess.Popen[str] | None = None

    def command(self, *words: str | Path) -> bytes:
        command = [self._python, "-m", "aiguillage", *words]
        return subprocess.run(command, env=self._environment, capture_output=True, check=False).stdout

    def cold(self, question: str) -> dict[str, float]:
        self.command("model", "stop")
        began = time.perf_counter()
        return self._measured(self.command("ask", "--json", "--theme", self.theme, question), began)

    def warm(self, question: str) -> dict[str, float]:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._serving = self._serving or subprocess.Popen(
            [self._python, "-c", SERVING, self.theme], env=self._environment, **pipes
        )
        began = time.perf_counter()
        print(question, file=self._serving.stdin, flush=True)
        return self._measured(self._serving.stdout.readline(), began)

    def close(self) -> None:
        if self._serving:
            self._serving.communicate()
        self.command("model", "stop")

    def _measured(self, printed: str | bytes, began: float) -> dict[str, float]:
        seconds, run = time.perf_counter() - began, json.loads(printed)
        calls = [each for each in run["events"] if each["type"] == "model_called"]
        parts = [
            (each["prompt_tokens"], round(each["prompt_seconds"], 1), round(each["output_seconds"], 1))
            for each in calls
        ]
        print(
            f"{self.name}: {seconds:.1f} s; calls (tokens, reading, writing) {parts}; {run['answer'][:60]!r}",
            flush=True,
        )
        speed = calls[0]["prompt_tokens"] / calls[0]["prompt_seconds"] if calls else 0
        return {"seconds": seconds, "tokens a second": speed}


def compare(label: str, pairs: list[list[dict[str, float]]], measure: str) -> None:
    before, now = (sum(pair[side][measure] for pair in pairs) / len(pairs) for side in (0, 1))
    print(f"== {label}: {now:.1f} {measure} against {before:.1f}, a ratio of {now / before:.2f}", flush=True)


def time_samples(theme: Path, model: str, questions: list[str]) -> None:
    """Each prompt is read once, then answered by one sample and by eight."""
    assistant, rows = ChatEngine(theme, model).assistant, []
    for question in questions:
        context = RunContext(question, "fr", live=False)
        passages, reader = assistant.retrieve(context), Reader.of(assistant, context)
        one, eight = (
            reader.readings(question, passages, "", most, lambda _: False) and context.events[-1] for most in (1, 8)
        )
        rows.append((one.seconds, one.prompt_seconds + eight.seconds, eight.output_seconds / one.output_seconds))
    whole, writing = sum(row[1] for row in rows) / sum(row[0] for row in rows), median(row[2] for row in rows)
    print(f"== Eight samples against one: {whole:.2f} for the call, {writing:.2f} for the writing alone", flush=True)


if __name__ == "__main__":
    release, model = Path(sys.argv[1]).absolute(), sys.argv[2]
    cases = read_cases(OFFICES / "syndic" / "cases.yaml")
    questions = iter([case.question for case in cases if case.category == "document"])
    on_tables = iter([case.question for case in cases if case.category == "table"])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as homes:
        os.environ |= {"AIGUILLAGE_MODEL": model, "AIGUILLAGE_ENGINE": "builtin", "AIGUILLAGE_HOME": f"{homes}/today"}
        both = [
            Checkout(
                release, release / ".venv/bin/python", Path(homes, "release"), AIGUILLAGE_CACHE=str(release / ".cache")
            ),
            Checkout(Path(__file__).parents[1], Path(sys.executable), Path(homes, "today")),
        ]
        try:
            pairs = [[checkout.cold(question) for checkout in both] for question in islice(questions, COLD)]
            compare("A first answer", pairs, "seconds")
            compare("Reading its prompt", pairs, "tokens a second")
            for source, asked, (count, warming) in (
                ("documents", questions, ON_DOCUMENTS),
                ("tables", on_tables, ON_TABLES),
            ):
                pairs = [[checkout.warm(question) for checkout in both] for question in islice(asked, count)]
                compare(f"A warm answer from the {source}", pairs[warming:], "seconds")
            time_samples(both[1].theme, model, [next(questions) for _ in range(SAMPLED)])
        finally:
            for checkout in both:
                checkout.close()
