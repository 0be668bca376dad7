"""The questions of answers.py, each with the folder of its theme."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpora import build_theme, read_jsonl, write_theme

from aiguillage.lab.cases import Case, read_cases

OFFICES = Path(__file__).with_name("offices")
PUBLIC = ("squad2", "nomiracl", "piaf", "svamp")
SAMPLE = 30


def read_set(name: str, data: Path, work: Path, part: int = 0) -> Iterator[tuple[str | Path, Case]]:
    """An office's cases, or one of a public set's samples: part 0 is measured, and the others are for tuning."""
    if name not in PUBLIC:
        yield from ((OFFICES / name, case) for case in read_cases(OFFICES / name / "cases.yaml"))
        return
    rows = read_jsonl(data / name / ("fr.jsonl" if name == "nomiracl" else "questions.jsonl"))
    rows = [{**row, "line": line} for line, row in enumerate(rows, 1)]
    random.Random(0).shuffle(rows)
    if name in ("squad2", "nomiracl"):
        halves = ([row for row in rows if _is_answerable(row) == wanted] for wanted in (True, False))
        rows = [row for pair in zip(*halves, strict=False) for row in pair]
    corpus = build_theme(data, name, work / name) if name in ("squad2", "piaf") else "general"
    for row in rows[part * SAMPLE : (part + 1) * SAMPLE]:
        theme, expected = corpus, _expected(name, row)
        if name == "nomiracl":
            theme = write_theme(
                work / name / str(row["line"]), {f"p{n}": text for n, text in enumerate(row["passages"])}
            )
        yield theme, Case(id=f"{name}:{row['line']}", category=name, question=row["question"], **expected)


def _is_answerable(row: dict[str, Any]) -> bool:
    return bool(row.get("answerable") or row.get("answers") or "answer" in row)


def _expected(name: str, row: dict[str, Any]) -> dict[str, Any]:
    if not _is_answerable(row) or name == "nomiracl":
        return {"abstains": not _is_answerable(row)}
    if name == "svamp":
        return {"number": row["answer"]}
    return {"contains": [" | ".join(row.get("answers") or [row["answer"]])]}
