"""Public question-answering sets as themes: one passage a file, named by its id, with no title."""

import json
from pathlib import Path
from typing import Any

from aiguillage.documents.base import KnowledgeBase, knowledge_base
from aiguillage.language.text import fold
from aiguillage.theme import load_theme

QUESTION_FILES = (
    "clinc150/train.jsonl",
    "clinc150/val.jsonl",
    "mintaka/fr.jsonl",
    "mgsm/en.jsonl",
    "mgsm/fr.jsonl",
    "piaf/questions.jsonl",
    "xquad/questions.jsonl",
)


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def build_theme(data: Path, corpus: str, folder: Path) -> Path:
    """Write `data/corpus/passages.jsonl` under `folder/documents`. Files already there are left as they are."""
    return write_theme(folder, {row["id"]: row["text"] for row in read_jsonl(data / corpus / "passages.jsonl")})


def write_theme(folder: Path, texts: dict[str, str]) -> Path:
    (folder / "documents").mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        path = folder / "documents" / f"{name}.txt"
        if not path.exists():
            path.write_text(text, encoding="utf-8")
    return folder


def read_questions(data: Path, corpus: str) -> list[dict[str, Any]]:
    """Each has `question`, `answer`, and in `sources` the files that hold the answer."""
    rows = read_jsonl(data / corpus / "questions.jsonl")
    return [{**row, "sources": [f"{name}.txt" for name in row["passages"]]} for row in rows]


def open_corpus(data: Path, corpus: str, work: Path) -> KnowledgeBase:
    return open_theme(build_theme(data, corpus, work / corpus))


def open_theme(folder: Path) -> KnowledgeBase:
    knowledge = knowledge_base(load_theme(folder))
    if problem := knowledge.ingest().embedder_problem:
        raise SystemExit(problem)
    return knowledge


def holds_answer(text: str, answer: str) -> bool:
    return fold(answer) in fold(text)


def off_topic_questions(data: Path) -> list[str]:
    """An even sample of requests to an assistant (CLINC150), general knowledge (Mintaka) and word problems (MGSM)."""
    questions = []
    for file, count in (("clinc150/val", 200), ("mintaka/fr", 120), ("mgsm/fr", 40), ("mgsm/en", 40)):
        rows = read_jsonl(data / f"{file}.jsonl")
        questions += [row.get("question") or row["text"] for row in rows[:: len(rows) // count][:count]]
    return questions
