"""Checks the series tools: stats_tool against NIST's certified values, and the alerts by simulation.

python benchmarks/direct_tools.py DATA_FOLDER [--series 2000]
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from aiguillage.runs.context import RunContext
from aiguillage.theme import load_theme
from aiguillage.tools.outliers import find_outliers, judge_last
from aiguillage.tools.series import SeriesTools

LENGTHS = (4, 5, 6, 8, 10, 12, 20, 50)
CERTIFIED = {
    "mean": r"ybar:\s+(\S+)",
    "std": r"\bs:\s+(\S+)",
    "intercept": r"B0\s+(-?\d\S+)",
    "slope": r"B1\s+(-?\d\S+)",
}


def nist_errors(folder: Path) -> Iterator[tuple[str, str, float]]:
    """The relative error on each certified figure. The data of every file start at line 61."""
    tools = SeriesTools(load_theme("general"))
    for path in sorted(folder.iterdir()):
        text = path.read_text(encoding="latin-1")
        rows = [[float(cell) for cell in line.split()] for line in text.splitlines()[60:] if line.strip()]
        result = tools.stats_tool(
            RunContext(""), [row[0] for row in rows], [row[1] for row in rows if len(row) > 1] or None
        )
        for name, pattern in CERTIFIED.items():
            if certified := re.search(pattern, text):
                yield path.stem, name, abs(result[name] / float(certified[1]) - 1)


def simulate(length: int, count: int, seed: int) -> list[float]:
    """Shares of series: false alarms of both tools, raw and rounded, then spikes of 10 deviations found."""
    chance = random.Random(seed * 1000 + length)
    hits = [0] * 7
    for _ in range(count):
        slope = chance.uniform(-3, 3)
        clean = [100 + slope * index + chance.gauss(0, 2) for index in range(length)]
        rounded = [round(value) for value in clean]
        first, second = chance.sample(range(length), 2)
        one = [value + 20 * (index == first) for index, value in enumerate(clean)]
        two = [value + 20 * (index == second) for index, value in enumerate(one)]
        outcomes = (
            find_outliers(clean).flagged,
            find_outliers(rounded).flagged,
            judge_last(clean).flagged,
            judge_last(rounded).flagged,
            first in find_outliers(one).flagged,
            {first, second} <= {*find_outliers(two).flagged},
            judge_last([*clean[:-1], clean[-1] + 20]).flagged,
        )
        hits = [hit + bool(outcome) for hit, outcome in zip(hits, outcomes, strict=True)]
    return [hit / count for hit in hits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--series", type=int, default=2000, help="simulated series of each length")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    errors = list(nist_errors(options.data / "nist"))
    worst = max(errors, key=lambda error: error[2])
    print(f"NIST: {len(errors)} certified figures; largest relative error {worst[2]:.1e} ({worst[0]}, {worst[1]})\n")
    print("| Length | Outliers, false | rounded | Alert, false | rounded | One spike | Two spikes | Last spike |")
    print("|---" * 8 + "|")
    for length in LENGTHS:
        shares = simulate(length, options.series, options.seed)
        print(f"| {length} | " + " | ".join(f"{100 * share:.1f} %" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    main()
