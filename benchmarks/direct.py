"""Direct answers through ChatEngine: how many sums get one, and whether any other question does.

python benchmarks/direct.py DATA_FOLDER [--themes general atelier] [--every 1]
"""

import argparse
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from corpora import QUESTION_FILES, read_jsonl

from aiguillage import ChatEngine
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import detect_language

CASES = Path(__file__).parent / "direct_cases"

Case = tuple[str, str, float | None]
"""Where it comes from, the question, and its value if it has one."""


def labelled(name: str) -> Iterator[tuple[str, float | None]]:
    for line in (CASES / name).read_text(encoding="utf-8").splitlines()[1:]:
        subject, _, expected = line.rpartition(" => ")
        yield subject, None if expected.startswith("none") else float(expected)


def sums(data: Path) -> dict[str, list[Case]]:
    sets: dict[str, list[Case]] = {}
    files = {name: read_jsonl(data / "clinc150" / name) for name in ("train.jsonl", "val.jsonl")}
    for place, expected in labelled("clinc150.txt"):
        name, _, line = place.partition(":")
        sets.setdefault(f"CLINC150 {name}", []).append((place, files[name][int(line) - 1]["text"], expected))
    sets["French"] = [(question, question, expected) for question, expected in labelled("french.txt")]
    return sets


def score_sums(engine: ChatEngine, name: str, cases: list[Case]) -> None:
    right, wrong, missed = 0, [], []
    for place, question, expected in cases:
        run = engine.ask(question) if engine.detect_tool_and_plan(question).kind == "direct" else None
        if run is None or run.value is None or run.cost.model_calls:
            missed += [place] if expected is not None else []
        elif expected is not None and math.isclose(run.value, expected, rel_tol=1e-9):
            right += 1
        else:
            wrong.append(f"{place}: {run.answer}")
    computable = sum(expected is not None for _, _, expected in cases)
    print(f"  {name}: {right} of {computable} computable ({right / computable:.1%}); {len(wrong)} wrong {wrong or ''}")
    if missed:
        print(f"    missed: {missed}", flush=True)


def score_others(engine: ChatEngine, data: Path, name: str, every: int) -> None:
    """Any direct answer that ran a tool is printed, to be read. A greeting runs none."""
    rows = [row for row in enumerate(read_jsonl(data / name), start=1) if row[1].get("intent") != "calculator"]
    figures = []
    reader, default_language = engine.router.reader, engine.theme.config.language
    for line, row in rows:
        question = row.get("text") or row["question"]
        # Only the router's readers can give a direct route, and the later stages take most of the time.
        if line % every and reader.read(Sentence(question), detect_language(question, default_language)) is None:
            continue
        route = engine.detect_tool_and_plan(question)
        if route.kind == "direct" and "clarification" not in route.slots and engine.plans.get(route.plan or "").steps:
            figures.append(f"    line {line}, {route.plan}: {question} -> {engine.ask(question).answer[:100]!r}")
    print(f"  {name}: {len(figures)} of {len(rows)} get a direct number or row", *figures, sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--themes", nargs="+", default=["general", "atelier"])
    parser.add_argument(
        "--every", type=int, default=1, help="route in full one in N of the questions that no reader takes"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(AIGUILLAGE_HOME=home, AIGUILLAGE_PHOENIX="off")
        for theme in options.themes:
            print(theme)
            engine = ChatEngine(theme)
            for name, cases in sums(options.data).items():
                score_sums(engine, name, cases)
            for name in QUESTION_FILES:
                score_others(engine, options.data, name, options.every)


if __name__ == "__main__":
    main()
