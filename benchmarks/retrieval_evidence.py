"""Does evidence() tell a theme's questions from off-topic ones? Also English questions on French documents.

python benchmarks/retrieval_evidence.py DATA_FOLDER WORK_FOLDER
"""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora import holds_answer, off_topic_questions, open_corpus, open_theme, read_jsonl, read_questions, write_theme

from aiguillage.documents.base import KnowledgeBase
from aiguillage.documents.evidence import HOPELESS
from aiguillage.settings import bundled_dir

ATELIER_CASES = read_jsonl(Path(__file__).with_name("retrieval_atelier.jsonl"))
ONE_FILE_THEMES = 10


@dataclass(frozen=True)
class Trial:
    group: str
    knowledge: KnowledgeBase
    question: str
    on_topic: bool


def open_atelier(work: Path) -> KnowledgeBase:
    shutil.copytree(bundled_dir() / "themes/atelier/documents", work / "workshop/documents", dirs_exist_ok=True)
    return open_theme(work / "workshop")


def trials(data: Path, work: Path, half: int) -> Iterator[Trial]:
    """Half 0 is for fitting and half 1 for measuring: they share no question and no one-file theme."""
    off_topic = off_topic_questions(data)[half::2]
    for corpus in ("piaf", "xquad"):
        knowledge, cases = open_corpus(data, corpus, work), read_questions(data, corpus)
        yield from (Trial(corpus, knowledge, case["question"], True) for case in cases[half :: 2 * (len(cases) // 300)])
        yield from (Trial(corpus, knowledge, question, False) for question in off_topic)
        sources = sorted({case["sources"][0] for case in cases})
        for number, source in enumerate(sources[half * 5 :: len(sources) // ONE_FILE_THEMES][:ONE_FILE_THEMES]):
            text = knowledge.path(source).read_text(encoding="utf-8")
            single = open_theme(write_theme(work / "one-file" / Path(source).stem, {"note": text}))
            yield from (Trial("one file", single, c["question"], True) for c in cases if c["sources"] == [source])
            yield from (Trial("one file", single, question, False) for question in off_topic[number::ONE_FILE_THEMES])
    atelier = open_atelier(work)
    for language in ("fr", "en"):
        yield from (Trial(f"atelier in {language}", atelier, case[language], True) for case in ATELIER_CASES[half::2])
    yield from (Trial("atelier", atelier, question, False) for question in off_topic)


def main(data: Path, work: Path) -> None:
    outcomes = defaultdict(list)
    for trial in trials(data, work, half=1):
        outcomes[trial.group, trial.on_topic].append(trial.knowledge.evidence(trial.question))
    for (group, on_topic), found in outcomes.items():
        relevant, hopeless = sum(one.relevant for one in found), sum(one.score < HOPELESS for one in found)
        kind = "its own" if on_topic else "off-topic"
        print(f"{group}, {kind} ({len(found)}): {relevant} relevant, {hopeless} with nothing retrieved")
    atelier = open_atelier(work)
    for language in ("fr", "en"):
        sent = right_form = 0
        for case in ATELIER_CASES:
            passages = atelier.retrieve(case[language])
            sent += holds_answer("\n".join(passage.excerpt for passage in passages), case["answer"])
            right_form += any(passage.procedure for passage in passages) == case["procedure"]
        print(f"atelier in {language} ({len(ATELIER_CASES)}): answer sent {sent}, procedure rule right {right_form}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
