"""The sets of cases under benchmarks/agents/, and how an answer to one is judged."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from corpora import read_jsonl

from aiguillage.lab.case_files import read_cases
from aiguillage.lab.cases import Case
from aiguillage.lab.scoring import Response, score

HERE = Path(__file__).parent
# Without it, copying out every passage would contain most references.
MOST_WORDS = 40


def read_set(name: str, data: Path) -> list[tuple[str, Case]]:
    """Each case with its theme, in the file's order."""
    by_theme = yaml.safe_load((HERE / "agents" / f"{name}.yaml").read_text(encoding="utf-8"))
    return [(theme, case) for theme, entries in by_theme.items() for entry in entries for case in _cases(entry, data)]


def _cases(entry: dict[str, Any], data: Path) -> Iterator[Case]:
    if "file" in entry:
        yield from read_cases(HERE.parent / entry["file"])
    elif "public" in entry:
        rows = read_jsonl(data / entry["public"])
        for line in entry["lines"]:
            row = rows[line - 1]
            expected = {"contains" if isinstance(row["answer"], str) else "number": row["answer"]}
            yield Case(id=f"{entry['public']}:{line}", category=entry["category"], question=row["question"], **expected)
    else:
        yield Case(**entry)


def faults(case: Case, response: Response) -> list[str]:
    found = list(score(case, response).faults.values())
    if ".jsonl:" in case.id and case.contains and len(response.text.split()) > MOST_WORDS:
        found.append(f"is over {MOST_WORDS} words")
    return found
