"""Does teaching help? An office is taught from its cases' own wordings, then asked in others.

python benchmarks/teaching.py WORK pairs fit routed stale [--office haulage]      (no model)
python benchmarks/teaching.py WORK given reworded [--office haulage]
"""

import argparse
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from answers import outcome
from corpora import read_jsonl

from aiguillage import ChatEngine
from aiguillage.lab.case_files import read_cases
from aiguillage.lab.cases import Case
from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder
from aiguillage.runs.events import Event, Routed
from aiguillage.runs.run import Run
from aiguillage.tracks.approved.answer import is_approved
from aiguillage.tracks.approved.same_question import Asked, Leeway, asked, differences, have_one_form, likeness
from aiguillage.tracks.tables.linked import table_embedder

HERE = Path(__file__).parent
OFFICES = ("syndic", "haulage")
Lesson = dict[str, Any]


def lessons(office: str) -> list[tuple[Lesson, Case]]:
    cases = {case.id: case for case in read_cases(HERE / "offices" / office / "cases.yaml")}
    written = yaml.safe_load((HERE / f"teaching/{office}.yaml").read_text(encoding="utf-8"))
    return [(lesson, cases[lesson["case"]]) for lesson in written]


def copy_of(office: str, folder: Path, *, as_text: bool = False) -> ChatEngine:
    """`as_text`: each document is the text that was read in it, so that a figure can be edited."""
    if not folder.exists():
        original = HERE / "offices" / office
        shutil.copytree(original, folder, ignore=shutil.ignore_patterns(*["documents"] * as_text))
        if as_text:
            (knowledge := ChatEngine(original).knowledge).ingest()
            (folder / "documents").mkdir()
            for file in knowledge.files():
                sections = (f"## {one.heading}\n\n{one.text}" for one in knowledge.passages(file.source))
                text = "\n\n".join([f"# {file.title}", *sections])
                (folder / "documents" / f"{Path(file.source).stem}.md").write_text(text, encoding="utf-8")
    engine = ChatEngine(folder)
    engine.ingest()
    return engine


def taught(office: str, folder: Path, *, as_text: bool = False) -> ChatEngine:
    """The owner gives each answer or query, so the model's own is not waited for."""
    engine = copy_of(office, folder, as_text=as_text)

    def stop_at_once(event: Event) -> None:
        if event.type == "asked":
            engine.cancel(event.run_id)

    for lesson, case in [] if engine.theme.read("approved.yaml") else lessons(office):
        run = engine.ask(case.question, on_event=stop_at_once)
        if "query" in lesson:
            engine.approve(run.id, query=lesson["query"])
        else:
            stem = Path(case.sources[0].split("|")[0].strip()).stem
            source = next(name for name in engine.theme.files("documents") if Path(name).stem == stem)
            engine.approve(run.id, lesson["answer"], source)
    return engine


def _tuning_pairs() -> Iterator[tuple[Asked, Asked, bool]]:
    """An approved question, another, and whether they ask the same."""
    groups = yaml.safe_load((HERE / "teaching/pairs.yaml").read_text(encoding="utf-8"))
    for lesson, case in (pair for pair in lessons("syndic") if "answer" in pair[0]):
        groups.append({"question": case.question, "same": [lesson["reworded"]], "near": lesson["near"]})
    for group in groups:
        for kind in ("same", "near"):
            for text in group[kind]:
                yield asked(group["question"], date.today()), asked(text, date.today()), kind == "same"


def pairs(work: Path, office: str) -> None:
    """With no documents. All that an approved question says counts as its subject."""
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    second = partial(load_embedder, DEFAULT_SECOND_EMBEDDER)
    for old, new, is_same in _tuning_pairs():
        verdict = likeness(old, new, Leeway(is_a_figure=True, telling=old.text, second=second), table_embedder)
        counts[is_same][verdict if old.periods == new.periods else "other"] += 1
    print(f"other wordings: {dict(counts[True])}\nnear misses: {dict(counts[False])}")


def fit(work: Path, office: str) -> None:
    """Prints the weights of tracks/approved/rewording.py."""
    from sklearn.linear_model import LogisticRegression

    embedders, leeway = (load_embedder(), load_embedder(DEFAULT_SECOND_EMBEDDER)), Leeway(is_a_figure=True)
    kept = [pair for pair in _tuning_pairs() if pair[0].periods == pair[1].periods and have_one_form(*pair[:2], leeway)]
    rows = [differences(old, new, *embedders) for old, new, _ in kept]
    model = LogisticRegression(C=1000, fit_intercept=False, max_iter=2000)
    model.fit([list(row.values()) for row in rows], [is_same for *_, is_same in kept])
    print({name: round(float(weight), 1) for name, weight in zip(rows[0], model.coef_[0], strict=True)})


def routed(work: Path, office: str) -> None:
    """What code decides alone. A question that is "put to the model" gets the answer only if the model is sure."""
    engine = taught(office, work / "taught")

    def verdict(question: str) -> str:
        route = engine.detect_tool_and_plan(question)
        return "refused" if not is_approved(route) else "given" if route.kind == "direct" else "put to the model"

    _count(office, verdict)


def given(work: Path, office: str) -> None:
    """A run is stopped as soon as it takes a track of its own."""
    engine, run_ids = taught(office, work / "taught"), []

    def stop_if_not_approved(event: Event) -> None:
        run_ids.extend([event.run_id] if event.type == "asked" else [])
        if isinstance(event, Routed) and not is_approved(event.route):
            engine.cancel(run_ids[-1])

    def verdict(question: str) -> str:
        run = engine.ask(question, live=False, on_event=stop_if_not_approved)
        return "refused" if not is_approved(run.route) else "given after a call" if run.cost.model_calls else "given"

    _count(office, verdict)


def _count(office: str, verdict: Callable[[str], str]) -> None:
    for kind, usual in (("reworded", "given"), ("near", "refused")):
        texts = [one for lesson, _ in lessons(office) for one in (lesson[kind] if kind == "near" else [lesson[kind]])]
        verdicts = {text: verdict(text) for text in texts}
        print(f"{kind} ({len(texts)}): {dict(Counter(verdicts.values()))}")
        print(*(f"  {said}: {text}\n" for text, said in verdicts.items() if said != usual), sep="", end="", flush=True)


def stale(work: Path, office: str) -> None:
    engine, counts = taught(office, work / "edited", as_text=True), Counter[str]()
    note = engine.theme.folder / "documents/note.md"
    for lesson, case in (pair for pair in lessons(office) if "edit" in pair[0]):
        old, new = lesson["edit"]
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


def reworded(work: Path, office: str) -> None:
    """The language is not judged: an approved answer is given in the words that were approved."""
    for name, make in (("untaught", copy_of), ("taught", taught)):
        engine, saved = make(office, work / name), work / f"{name}.jsonl"
        runs = {row["case"]: Run.model_validate(row["run"]) for row in read_jsonl(saved)} if saved.exists() else {}
        verdicts: Counter[str] = Counter()
        for lesson, original in lessons(office):
            case = original.model_copy(update={"question": lesson["reworded"], "language": None})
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
    parts = {part.__name__: part for part in (pairs, fit, routed, given, stale, reworded)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="where themes and results are kept")
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--office", choices=OFFICES, default=OFFICES[0])
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.work / options.office, options.office)
