"""The questions of answers.py, each with the folder of its theme."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from corpora import build_theme, read_jsonl, write_theme

from aiguillage.lab.case_files import read_cases
from aiguillage.lab.cases import Case

OFFICES = Path(__file__).with_name("offices")
PUBLIC = ("squad2", "nomiracl", "piaf", "svamp", "hotpotqa")
TABLE_SETS = ("spider", "wtq")
SAMPLE, SQUAD_SAMPLE, TABLE_SAMPLE = 30, 100, 100


def read_set(name: str, data: Path, work: Path, part: int = 0) -> Iterator[tuple[str | Path, Case]]:
    """An office's cases, or one of a public set's samples: part 0 is measured, and the others are for tuning."""
    if name in TABLE_SETS:
        yield from _table_set(name, data, work, part)
        return
    if name not in PUBLIC:
        theme = office_folder(name, data, work)
        yield from ((theme, case) for case in read_cases(theme / "cases.yaml"))
        return
    rows = _shuffled(data / name / ("fr.jsonl" if name == "nomiracl" else "questions.jsonl"))
    if name in ("squad2", "nomiracl"):
        halves = ([row for row in rows if _is_answerable(row) == wanted] for wanted in (True, False))
        rows = [row for pair in zip(*halves, strict=False) for row in pair]
    corpus = build_theme(data, name, work / name) if name in ("squad2", "piaf", "hotpotqa") else "general"
    size = SQUAD_SAMPLE if name == "squad2" else SAMPLE
    for row in rows[part * size : (part + 1) * size]:
        theme, expected = corpus, _expected(name, row)
        if name == "nomiracl":
            theme = write_theme(
                work / name / str(row["line"]), {f"p{n}": text for n, text in enumerate(row["passages"])}
            )
        yield theme, Case(id=f"{name}:{row['line']}", category=name, question=row["question"], **expected)


def office_folder(name: str, data: Path, work: Path) -> Path:
    """After a `+`, `notes` and `unseen` add the office's file of that folder, and `bare` takes its tools away."""
    office, _, change = name.partition("+")
    if not (theme := OFFICES / name).exists() and not (theme := work / name).exists():
        shutil.copytree(OFFICES / office if (OFFICES / office).exists() else data / "themes" / office, theme)
        theme.chmod(0o700)
        if change == "bare":
            settings = yaml.safe_load((theme / "theme.yaml").read_text("utf-8")) | {"services": {}, "mcp": {}}
            (theme / "theme.yaml").write_text(yaml.safe_dump(settings), "utf-8")
            (theme / "tools.py").unlink()
        elif change:
            (file := theme / ("tables.yaml" if change == "notes" else "cases.yaml")).unlink(missing_ok=True)
            shutil.copyfile(OFFICES.with_name(change) / f"{office}.yaml", file)
    return theme


def _shuffled(path: Path) -> list[dict[str, Any]]:
    rows = [{**row, "line": line} for line, row in enumerate(read_jsonl(path), 1)]
    random.Random(0).shuffle(rows)
    return rows


def _table_set(name: str, data: Path, work: Path, part: int) -> Iterator[tuple[Path, Case]]:
    """A theme holds one database, or the one table that a question is about."""
    for row in _shuffled(data / name / "questions.jsonl")[part * TABLE_SAMPLE : (part + 1) * TABLE_SAMPLE]:
        source = data / name / row["database"] if name == "spider" else data / name / "tables" / row["table"]
        theme = work / name / source.stem
        if not theme.exists():
            (theme / "tables").mkdir(parents=True)
            for file in source.iterdir() if source.is_dir() else [source]:
                shutil.copyfile(file, theme / "tables" / file.name)
        values = [str(value) for value in row.get("values") or row["answer"].split("|")]
        yield theme, Case(id=f"{name}:{row['line']}", category=name, question=row["question"], contains=values)


def _is_answerable(row: dict[str, Any]) -> bool:
    return bool(row.get("answerable") or row.get("answers") or "answer" in row)


def _expected(name: str, row: dict[str, Any]) -> dict[str, Any]:
    if not _is_answerable(row) or name == "nomiracl":
        return {"abstains": not _is_answerable(row)}
    if name == "svamp":
        return {"number": row["answer"]}
    return {"contains": [" | ".join(row.get("answers") or [row["answer"]])]}
