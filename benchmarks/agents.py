"""Runs a set of cases through one of the strategies, on the real model. Results are saved as they come.

python benchmarks/agents.py run DATA WORK held_out routed
python benchmarks/agents.py report DATA WORK held_out
"""

import argparse
import json
import uuid
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from agent_cases import HERE, faults, read_set
from corpora import open_corpus, read_jsonl

from aiguillage import ChatEngine
from aiguillage.lab.cases import Case
from aiguillage.lab.scoring import Response
from aiguillage.runs.events import Notice

Result = dict[str, Any]


def ask_aiguillage(engine: ChatEngine, case: Case) -> Result:
    conversation = uuid.uuid4().hex
    for question in [*case.before, case.question]:
        run = engine.ask(question, conversation, live=False)
    return {
        "response": Response.of(run).model_dump(),
        "run": run.id,
        "track": run.route.kind,
        "flagged": bool(run.unverified or run.from_model_knowledge),
        "unreadable": sum(notice.text.startswith("Unreadable step") for notice in run.of_type(Notice)),
        "calls": run.cost.model_calls,
        "tokens": run.cost.prompt_tokens + run.cost.output_tokens,
        "seconds": run.cost.model_seconds,
    }


def run_set(options: argparse.Namespace) -> None:
    @cache
    def engine_for(theme: str) -> ChatEngine:
        public = (options.data / theme / "passages.jsonl").exists()
        made_up = HERE / "agents" / "themes" / theme
        by_name = made_up if made_up.is_dir() else theme
        chosen = open_corpus(options.data, theme, options.work).theme if public else by_name
        return ChatEngine(chosen, strategy=options.agent)

    path = options.work / f"{options.set}.{options.label or options.agent}.jsonl"
    options.work.mkdir(parents=True, exist_ok=True)
    done = {row["case"] for row in read_jsonl(path)} if path.exists() else set()
    cases = [(theme, case) for theme, case in read_set(options.set, options.data) if options.theme in (None, theme)]
    cases = cases[: options.first]
    # Sorted by category, every nth case is a stratified sample. It runs in the file's order, theme by theme.
    sample = {case.name for _, case in sorted(cases, key=lambda pair: pair[1].category)[:: options.every]}
    for theme, case in cases:
        if case.name in sample - done:
            result = {"case": case.name, **ask_aiguillage(engine_for(theme), case)}
            with path.open("a", encoding="utf-8") as saved:
                print(json.dumps(result, ensure_ascii=False), file=saved)
            verdict = "; ".join(faults(case, Response(**result["response"]))) or "right"
            print(f"{result['seconds']:5.1f} s  {case.question[:70]}  [{verdict}]", flush=True)


def report(options: argparse.Namespace) -> None:
    """Scores the saved answers again, with no model."""
    cases = {case.name: case for _, case in read_set(options.set, options.data)}
    saved = {path.suffixes[-2][1:]: read_jsonl(path) for path in sorted(options.work.glob(f"{options.set}.*.jsonl"))}
    kept = {row["case"] for row in saved[options.label]} if options.label else set(cases)
    print(
        "| Agent | Cases | Right | Wrong direct | Unreadable steps | Calls | Tokens | Model seconds |\n"
        + "|---" * 8
        + "|"
    )
    for agent, all_rows in saved.items():
        rows = [row for row in all_rows if row["case"] in kept]
        groups = {"all": rows}
        for row in rows:
            row["right"] = not faults(cases[row["case"]], Response(**row["response"]))
            groups.setdefault(cases[row["case"]].category, []).append(row)
        for name, group in groups.items():
            right = f"{sum(row['right'] for row in group)}/{len(group)}"
            direct = [row for row in group if row.get("track") == "direct" and row["response"]["stop"] == "answered"]
            counts = [sum(not row["right"] for row in direct), sum(row.get("unreadable", 0) for row in group)]
            means = [f"{mean(row[key] for row in group):.1f}" for key in ("calls", "tokens", "seconds") if group]
            print("|", " | ".join(map(str, [agent, name, right, *counts, *means])), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["run", "report"])
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="where themes and results are kept; a run resumes from it")
    parser.add_argument("set", help="a file of benchmarks/agents/, without .yaml")
    parser.add_argument("agent", nargs="?", default="routed", help="a strategy")
    parser.add_argument("--theme", help="only this theme's cases")
    parser.add_argument("--first", type=int, help="only so many of the cases, from the start")
    parser.add_argument("--every", type=int, default=1, help="only one case in so many, from each category")
    parser.add_argument("--label", help="run: save under this name; report: only the cases saved under this name")
    options = parser.parse_args()
    (run_set if options.action == "run" else report)(options)


if __name__ == "__main__":
    main()
