"""A whole folder: the cells that the real model copies, its answers over them, and the cost of many files.

python benchmarks/series.py cells WORK               100 invoices and 20 contracts; it resumes
python benchmarks/series.py questions WORK           40 questions on those tables
python benchmarks/series.py questions WORK --filled  the same, once the flagged cells are filled in
python benchmarks/series.py cells WORK --tuning      a dozen files of the layouts that are not blind; `questions` too
python benchmarks/series.py cells WORK --blind       only the invoices of the blind layouts
python benchmarks/series.py scale WORK --files 1000  on a scripted model: time and memory, and no score
"""

import argparse
import os
import time
from collections import Counter, defaultdict
from pathlib import Path

from saved_replies import reuse_replies
from series_office import BLIND, CONTRACT_FIELDS, INVOICE_FIELDS, Contract, Invoice, contracts, invoices, write_office
from series_questions import Among, Expected, questions

from aiguillage import ChatEngine, Run
from aiguillage.language.numerals import find_numbers
from aiguillage.language.question_forms import polarity_of
from aiguillage.language.text import fold
from aiguillage.tables.spellings import plain_name

_SERIES = {"invoices": INVOICE_FIELDS, "contracts": CONTRACT_FIELDS}


def office(options: argparse.Namespace, name: str = "") -> tuple[ChatEngine, list[Invoice], list[Contract]]:
    bills, deals = invoices(), contracts()
    if options.tuning:
        bills, deals = [one for one in bills if one.layout not in BLIND][:10], deals[:3]
    if options.blind:
        bills, deals = [one for one in bills if one.layout in BLIND], []
    folder = options.work / (name or ("tuning" if options.tuning else "blind" if options.blind else "office"))
    return ChatEngine(write_office(folder, bills, deals)), bills, deals


def cells(options: argparse.Namespace) -> None:
    engine, bills, deals = office(options)
    counts, began = defaultdict[str, Counter[str]](Counter), time.perf_counter()
    for (name, fields), files in zip(_SERIES.items(), (bills, deals), strict=True):
        if not files:
            continue
        report = engine.tabulate(name, f"{name}/", fields, again=options.again)
        rows = {row["file"]: row for row in report.rows}
        for one in files:
            kinds = ["blind layouts" if one.layout in BLIND else "other layouts"] if isinstance(one, Invoice) else []
            for field, truth in one.truth.items():
                got = rows[one.file][field]
                is_right = got == truth or (field == "supplier" and plain_name(str(got)) == plain_name(str(truth)))
                outcome = "right" if is_right else "flagged" if got is None else "wrong"
                for group in ("all", name, *kinds, *["scans"] * getattr(one, "is_scanned", False)):
                    counts[group][outcome] += 1
                if options.show and not is_right:
                    print(one.file, field, repr(got), "for", repr(truth), report.flagged.get(one.file, {}).get(field))
    for group, count in counts.items():
        print(f"{group} ({count.total()}): {count['right']} right, {count['flagged']} flagged, {count['wrong']} wrong")
    print(f"{time.perf_counter() - began:.0f} s")


def outcome_of(run: Run, expected: Expected) -> str:
    """Only what the answer states counts, and not the reading or the files named under it."""
    if run.stop != "answered":
        return "abstained"
    stated = "\n".join(it for at, it in enumerate(run.answer.split("\n\n")) if not at or it.startswith("- "))
    if isinstance(expected, bool):
        is_right = polarity_of(stated) is expected
    elif isinstance(expected, Among):
        right, others = ([any(fold(it) in fold(stated) for it in names) for names in side] for side in expected)
        is_right = all(right) and not any(others)
    else:
        figures = [run.value] if run.value is not None else [it.value for it in find_numbers(stated, run.language)[:1]]
        is_right = any(abs(float(figure) - expected) < 0.006 for figure in figures)
    return "right" if is_right else "wrong"


def ask(options: argparse.Namespace) -> None:
    """With --untabulated, there is no table: each question reads the files that it needs."""
    engine, bills, deals = office(options, "untabulated" * options.untabulated)
    truth, counts = {one.file: one.truth for one in (*bills, *deals)}, Counter[str]()
    engine.ingest()
    for name in _SERIES if options.filled else ():
        flagged = engine.tabulate(name).flagged
        engine.tabulate(name, corrections={it: {field: truth[it][field] for field in flagged[it]} for it in flagged})
    for question, expected in questions(bills, deals, for_tuning=options.tuning).items():
        run = engine.ask(question, live=False)
        counts[outcome := outcome_of(run, expected)] += 1
        counts["seconds"] += round(run.cost.model_seconds)
        if options.show:
            print(f"{outcome}: {question} [{run.route.stage}]\n{run.answer}\n", flush=True)
    print(", ".join(f"{counts[it]} {it}" for it in ("right", "abstained", "wrong", "seconds")), "of the model")


def scale(options: argparse.Namespace) -> None:
    import resource

    import invoices as small
    from scripted_model import MODEL, ScriptedModel

    model, folder = ScriptedModel(), options.work / f"scale{options.files}"
    os.environ.update(OLLAMA_HOST=model.url, AIGUILLAGE_MODEL=MODEL, AIGUILLAGE_HOME=str(folder / "home"))
    for name, text in small.files({n * 100 + 1001: ("Corvid", n) for n in range(options.files)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    small.copies(model, options.files)
    engine = ChatEngine(folder)
    steps = {
        "ingest": engine.ingest,
        "tabulate": lambda: engine.tabulate("invoices", "invoices/", small.FIELDS),
        "again, with no change": lambda: engine.tabulate("invoices"),
        "a total": lambda: engine.call_tool("table_tool", table="invoices", aggregate="sum(total)"),
    }
    for name, step in steps.items():
        began = time.process_time()
        step()
        print(f"{name}: {time.process_time() - began:.1f} s of processor")
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB at most")


if __name__ == "__main__":
    actions = {"cells": cells, "questions": ask, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=actions)
    parser.add_argument("work", type=Path, help="where the office and the model's replies are kept")
    for flag in ("tuning", "blind", "again", "filled", "untabulated", "show"):
        parser.add_argument(f"--{flag}", action="store_true")
    parser.add_argument("--files", type=int, default=100)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.action != "scale":
        reuse_replies(options.work / "replies.jsonl")
    actions[options.action](options)
