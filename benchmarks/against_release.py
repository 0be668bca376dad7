"""The wait of a fresh `aiguillage ask`, with no server running, beside that of a released main.

python benchmarks/against_release.py CHECKOUT MODEL      (CHECKOUT has its own .venv; MODEL is the name in Ollama)
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from answer_sets import OFFICES

from aiguillage.models.ollama_server import stop_server

# Each with how many times it is timed. In the files' own words, so that the release goes to the model too.
QUESTIONS = {
    "direct": ("2+2", 15),
    "document": ("Quel est le montant facturé pour l'enlèvement d'un dépôt irrégulier aux Tilleuls ?", 3),
    "table": ("How many hours of gardening were billed on IM12 this year?", 3),
}


class Checkout:
    def __init__(self, folder: Path, home: Path, model: str) -> None:
        self.folder, self._python = folder, folder / ".venv" / "bin" / "python"
        self._theme = shutil.copytree(OFFICES / "syndic", home / "syndic", ignore=shutil.ignore_patterns("cases.yaml"))
        settings = {"AIGUILLAGE_HOME": str(home), "AIGUILLAGE_PHOENIX": "off", "AIGUILLAGE_MODEL": model}
        self._environment = os.environ | settings
        self._run("ingest", self._theme)

    def first_answer(self, question: str) -> float:
        stop_server()
        began = time.perf_counter()
        events = json.loads(self._run("ask", "--json", "--theme", self._theme, question))["events"]
        seconds = time.perf_counter() - began
        calls = [(each["prompt_tokens"], round(each["seconds"])) for each in events if "prompt_tokens" in each]
        print(f"{self.folder}: {seconds:.2f} s; calls (tokens, s): {calls}; {events[-1]['answer']!r}", flush=True)
        return seconds

    def time_warm_direct_answers(self) -> None:
        subprocess.run([self._python, self.folder / "benchmarks" / "direct_timing.py"], check=True)

    def _run(self, *words: str | Path) -> bytes:
        command = [self._python, "-m", "aiguillage", *words]
        return subprocess.run(command, env=self._environment, stdout=subprocess.PIPE, check=False).stdout


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as homes:
        folders = {"release": Path(sys.argv[1]), "today": Path(__file__).parents[1]}
        both = [Checkout(folder, Path(homes, name), sys.argv[2]) for name, folder in folders.items()]
        for kind, (question, times) in QUESTIONS.items():
            # In turns, since a machine's speed drifts.
            waits = [[checkout.first_answer(question) for checkout in both] for _ in range(times)]
            before, now = map(median, zip(*waits, strict=True))
            print(f"{kind}: {now:.2f} s against {before:.2f}, {now / before:.2f} of the release's wait", flush=True)
        stop_server()
        for checkout in both:
            checkout.time_warm_direct_answers()
