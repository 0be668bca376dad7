"""Times direct answers: saved, in a warm process; and `aiguillage ask "2+2"` from a cold one.

python benchmarks/direct_timing.py [--rounds 200] [--cold 10]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from aiguillage import ChatEngine

# The number changes each round, so that no cache can help.
QUESTIONS = {
    "arithmetic": "What is 30% off {n}?",
    "VAT": "TVA à 5,5 % sur {n},50 €",
    "statistics": "Moyenne de 12 ; 15 ; 9 ; {n}",
    "outliers": "Outliers in 10, 11, 12, 13, {n}, 15",
}


def warm(theme: str, rounds: int) -> None:
    engine = ChatEngine(theme)
    for name, template in QUESTIONS.items():
        times = []
        for number in range(100, 101 + rounds):
            began = time.perf_counter()
            run = engine.ask(template.format(n=number))
            times.append(1000 * (time.perf_counter() - began))
            if run.route.kind != "direct" or engine.get_run(run.id).stop != "answered":
                raise SystemExit(f"'{run.question}' got no saved direct answer: {run.answer}")
        median, slow = statistics.median(times[1:]), statistics.quantiles(times[1:], n=20)[-1]
        print(f"{theme}, {name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


def cold(count: int) -> None:
    command = shutil.which("aiguillage", path=Path(sys.executable).parent) or "aiguillage"
    times = []
    for _ in range(count):
        began = time.perf_counter()
        output = subprocess.run([command, "ask", "2+2"], capture_output=True, text=True, check=True).stdout
        times.append(time.perf_counter() - began)
        if "= 4" not in output:
            raise SystemExit(f"2+2 gave: {output}")
    print(f'aiguillage ask "2+2", cold: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--cold", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(AIGUILLAGE_HOME=home, AIGUILLAGE_PHOENIX="off")
        for theme in ("general", "atelier"):
            warm(theme, options.rounds)
        cold(options.cold)


if __name__ == "__main__":
    main()
