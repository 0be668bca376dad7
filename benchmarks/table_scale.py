"""A million-row CSV: loading it against DuckDB's own reader, then questions on it. No model.

python benchmarks/table_scale.py [--rows 1000000]
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PEAK = "import resource; print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)"
THEIRS = f"""import duckdb, sys, time
began = time.perf_counter()
path = sys.argv[1] + "/tables/sales.csv"
duckdb.connect().execute("CREATE TABLE t AS FROM read_csv('" + path + "', decimal_separator = ',')")
{PEAK}"""
OURS = f"""import duckdb, sys, time
from aiguillage.tables import Tables
from aiguillage.theme import load_theme
began = time.perf_counter()
assert Tables(load_theme(sys.argv[1])).all()
{PEAK}"""
VAT = "import sys; from aiguillage import ChatEngine; assert ChatEngine(sys.argv[1]).ask('TVA sur 100 €').value"


def write_sales(theme: Path, rows: int) -> None:
    chance = random.Random(0)
    (theme / "tables").mkdir(parents=True)
    with (theme / "tables/sales.csv").open("w", encoding="utf-8") as file:
        print("date;facture;client;région;quantité;montant", file=file)
        for row in range(rows):
            day = f"{chance.randint(1, 28):02}/{chance.randint(1, 12):02}/2025"
            place = f"Client {chance.randrange(2000)};{chance.choice(['Nord', 'Sud', 'Île-de-France'])}"
            amount = f"{chance.randrange(9000)},{chance.randrange(100):02}"
            print(f"{day};FA{row:07};{place};{chance.randint(1, 40)};{amount}", file=file)


def write_subtotals(theme: Path, rows: int) -> Path:
    chance, lines = random.Random(0), ["region,site,amount"]
    for group in range(rows // 5):
        amounts = [chance.randrange(1, 9999) for _ in range(4)]
        lines += [f"R{group},S{group}x{site},{amount}" for site, amount in enumerate(amounts)] + [f",,{sum(amounts)}"]
    (theme / "tables").mkdir(parents=True)
    (theme / "tables/sales.csv").write_text("\n".join(lines), encoding="utf-8")
    return theme


def in_a_new_process(script: str, theme: Path) -> list[float]:
    return list(map(float, subprocess.check_output([sys.executable, "-c", script, theme], text=True).split()))


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def main(rows: int, scratch: Path) -> None:
    from aiguillage import ChatEngine

    large, empty = scratch / "large", scratch / "empty"
    write_sales(large, rows)
    empty.mkdir()
    pairs = [[seconds(lambda at=at: in_a_new_process(VAT, at)) for at in (large, empty)] for _ in range(6)]
    print(f"VAT answer in a new process: {statistics.median(a / b for a, b in pairs[1:]):.2f} times an empty theme's")
    theirs = min(in_a_new_process(THEIRS, large)[0] for _ in range(3))
    ours, peak = in_a_new_process(OURS, large)
    print(f"load: {ours:.1f} s, {ours / theirs:.1f} times read_csv's {theirs:.2f} s; at most {peak:.2f} GB")
    few, many = (in_a_new_process(OURS, write_subtotals(scratch / str(n), n))[0] for n in (rows // 50, rows // 5))
    print(f"ten times as many rows with subtotals: {many / few:.1f} times as long")
    engine = ChatEngine(large)

    def ask(question: str) -> None:
        run = engine.ask(question)
        assert run.value is not None and run.cost.model_calls == 0, run.answer

    actions: dict[str, Callable[[int], object]] = {
        "look-up, through ask": lambda n: ask(f"montant de la facture FA{n * 977:07}"),
        "filtered sum, through table_tool": lambda n: engine.call_tool(
            "table_tool", table="sales", where={"client": f"Client {n}", "date": "2025-03"}, aggregate="sum(montant)"
        ),
        "filtered sum, through ask": lambda n: ask(f"total du montant pour Client {n} en mars 2025"),
    }
    for name, action in actions.items():
        first, *later = (seconds(lambda n=n, action=action: action(n)) for n in range(1, 22))
        print(f"{name}: {statistics.median(later) * 1000:.0f} ms (the first, {first:.1f} s)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"AIGUILLAGE_HOME": f"{folder}/home", "AIGUILLAGE_PHOENIX": "off"}
        main(parser.parse_args().rows, Path(folder))
