"""Does teaching help? syndic is taught from its cases' own wordings, then asked in others.

python benchmarks/teaching.py WORK pairs stale      (no model)
python benchmarks/teaching.py WORK near reworded
"""

import argparse
import json
import shutil
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

import yaml
from answers import outcome
from corpora import read_jsonl

from aiguillage import ChatEngine, theme_cases
from aiguillage.answering.approved import is_approved
from aiguillage.answering.gather import table_embedder
from aiguillage.answering.same_question import Leeway, asked, likeness
from aiguillage.runs.events import Asked, Event, Routed
from aiguillage.runs.run import Run

HERE = Path(__file__).parent
SYNDIC = HERE / "offices/syndic"
LESSONS: list[dict[str, Any]] = yaml.safe_load((HERE / "teaching/measured.yaml").read_text(encoding="utf-8"))
CASES = {case.id: case for case in theme_cases(ChatEngine(SYNDIC).theme)}


def copy_of_syndic(folder: Path, *, as_text: bool = False) -> ChatEngine:
    """`as_text`: each document is the text that was read in it, so that a figure can be edited."""
    if not folder.exists():
        shutil.copytree(SYNDIC, folder, ignore=shutil.ignore_patterns(*["documents"] * as_text))
        knowledge = ChatEngine(SYNDIC).knowledge
        knowledge.ingest()
        for file in knowledge.files() if as_text else ():
            sections = (f"## {one.heading}\n\n{one.text}" for one in knowledge.passages(file.source))
            (path := folder / "documents" / f"{Path(file.source).stem}.md").parent.mkdir(exist_ok=True)
            path.write_text("\n\n".join([f"# {file.title}", *sections]), encoding="utf-8")
    engine = ChatEngine(folder)
    engine.ingest()
    return engine


def taught(folder: Path, *, as_text: bool = False) -> ChatEngine:
    """The owner gives each answer or query, so the model's own is not waited for."""
    engine = copy_of_syndic(folder, as_text=as_text)

    def stop_at_once(event: Event) -> None:
        if isinstance(event, Asked):
            engine.cancel(event.run_id)

    for lesson in [] if engine.theme.read("approved.yaml") else LESSONS:
        case = CASES[lesson["case"]]
        run = engine.ask(case.question, on_event=stop_at_once)
        if "query" in lesson:
            engine.approve(run.id, query=lesson["query"])
        else:
            stem = Path(case.sources[0].split("|")[0].strip()).stem
            source = next(name for name in engine.theme.files("documents") if Path(name).stem == stem)
            engine.approve(run.id, lesson["answer"], source)
    return engine


def pairs(work: Path) -> None:
    """On the questions that the thresholds were chosen on. All that an approved one says counts as its subject."""
    counts: dict[str, Counter[str]] = {"same": Counter(), "near": Counter()}
    for group in yaml.safe_load((HERE / "teaching/pairs.yaml").read_text(encoding="utf-8")):
        for kind in ("same", "near"):
            for text in group[kind]:
                old, new = asked(group["question"], date.today()), asked(text, date.today())
                verdict = likeness(old, new, Leeway(is_a_figure=True, telling=old.text), table_embedder)
                counts[kind][verdict if old.periods == new.periods else "other"] += 1
    print(*(f"{kind}: {dict(taken_for)}" for kind, taken_for in counts.items()), sep="\n")


def near(work: Path) -> None:
    """A run is stopped as soon as it takes a track of its own."""
    engine, counts, run_ids = taught(work / "taught"), Counter[str](), []

    def stop_if_not_approved(event: Event) -> None:
        run_ids.extend([event.run_id] if isinstance(event, Asked) else [])
        if isinstance(event, Routed) and not is_approved(event.route):
            engine.cancel(run_ids[-1])

    for lesson in LESSONS:
        run = engine.ask(lesson["near"], live=False, on_event=stop_if_not_approved)
        counts["put to the model"] += is_approved(run.of_type(Routed)[0].route) and bool(run.cost.model_calls)
        counts["given"] += is_approved(run.route)
        if is_approved(run.route):
            print(f"  {run.question} -> {run.answer!r}")
    print(f"near misses ({len(LESSONS)}): {dict(counts)}")


def stale(work: Path) -> None:
    engine, counts = taught(work / "edited", as_text=True), Counter[str]()
    note = engine.theme.folder / "documents/note.md"
    for lesson in (lesson for lesson in LESSONS if "edit" in lesson):
        case, (old, new) = CASES[lesson["case"]], lesson["edit"]
        counts["given before"] += is_approved(engine.detect_tool_and_plan(case.question))
        files = {path: path.read_text(encoding="utf-8") for path in engine.theme.files("documents").values()}
        stems = {Path(name.strip()).stem for source in case.sources for name in source.split("|")}
        if not (edited := {path: text for path, text in files.items() if path.stem in stems and old in text}):
            raise SystemExit(f"No source of {case.id} holds {old!r}.")
        for path, text in edited.items():
            path.write_text(text.replace(old, new), encoding="utf-8")
        counts["given after the edit"] += is_approved(engine.detect_tool_and_plan(case.question))
        for path, text in edited.items():
            path.write_text(text, encoding="utf-8")
        lines = (line for text in edited.values() for line in text.splitlines() if old in line)
        note.write_text("# Note\n\n" + "\n".join(line.replace(old, new) for line in lines), encoding="utf-8")
        counts["given beside a newer note"] += is_approved(engine.detect_tool_and_plan(case.question))
        note.unlink()
        counts["answers"] += 1
    print(dict(counts))


def reworded(work: Path) -> None:
    """The language is not judged: an approved answer is given in the words that were approved."""
    for name, make in (("untaught", copy_of_syndic), ("taught", taught)):
        engine, saved = make(work / name), work / f"{name}.jsonl"
        runs = {row["case"]: Run.model_validate(row["run"]) for row in read_jsonl(saved)} if saved.exists() else {}
        verdicts: Counter[str] = Counter()
        for lesson in LESSONS:
            case = CASES[lesson["case"]].model_copy(update={"question": lesson["reworded"], "language": None})
            if case.id not in runs:
                runs[case.id] = engine.ask(case.question, live=False)
                with saved.open("a", encoding="utf-8") as file:
                    print(json.dumps({"case": case.id, "run": runs[case.id].model_dump(mode="json")}), file=file)
            verdicts[outcome(case, runs[case.id])] += 1
        seconds, calls = (
            sum(getattr(run.cost, it) for run in runs.values()) for it in ("model_seconds", "model_calls")
        )
        approved = Counter(run.route.kind for run in runs.values() if is_approved(run.route))
        print(
            f"{name}: {dict(verdicts)}; approved: {dict(approved)}; {calls} calls, {seconds:.0f} model seconds",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairs, near, stale, reworded)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="where themes and results are kept")
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.work)
