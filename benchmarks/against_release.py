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

from answer_sets import OFFICES

from aiguillage.models.ollama_server import stop_server

# In the files' own words, so that the release goes to the model too.
QUESTIONS = {
    "document": "Quel est le montant facturé pour l'enlèvement d'un dépôt irrégulier aux Tilleuls ?",
    "table": "How many hours of gardening were billed on IM12 this year?",
}


def first_answers(checkout: Path, model: str) -> dict[str, float]:
    python, waits = checkout / ".venv" / "bin" / "python", {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        theme = shutil.copytree(OFFICES / "syndic", Path(home, "syndic"), ignore=shutil.ignore_patterns("cases.yaml"))
        environment = os.environ | {"AIGUILLAGE_HOME": home, "AIGUILLAGE_PHOENIX": "off", "AIGUILLAGE_MODEL": model}

        def aiguillage(*words: str | Path) -> bytes:
            command = [python, "-m", "aiguillage", *words]
            return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False).stdout

        aiguillage("ingest", theme)
        for kind, question in QUESTIONS.items():
            stop_server()
            began = time.perf_counter()
            events = json.loads(aiguillage("ask", "--json", "--theme", theme, question))["events"]
            waits[kind] = time.perf_counter() - began
            calls = [(each["prompt_tokens"], round(each["seconds"])) for each in events if "prompt_tokens" in each]
            print(f"{kind}: {waits[kind]:.0f} s; calls (tokens, s): {calls}; {events[-1]['answer']!r}", flush=True)
    stop_server()
    subprocess.run([python, checkout / "benchmarks" / "direct_timing.py"], check=True)
    return waits


if __name__ == "__main__":
    before, now = (first_answers(each, sys.argv[2]) for each in (Path(sys.argv[1]), Path(__file__).parents[1]))
    for name in QUESTIONS:
        print(f"{name}: {now[name] / before[name]:.2f} of the release's wait")
