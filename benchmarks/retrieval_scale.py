"""Ingest time, and the first search's time and memory, on a large theme of one passage a file.

python benchmarks/retrieval_scale.py DATA_FOLDER [--passages 50000]

The theme holds the PIAF, XQuAD and HotpotQA passages, then passages of five of their sentences drawn at random.
Each distinct sentence is embedded once, so the index is real but the embedding time is a projection.
"""

import argparse
import multiprocessing
import os
import random
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
import psutil
from corpora import off_topic_questions, read_jsonl, read_questions, write_theme

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.ingestion import Progress
from aiguillage.language.sentences import split_sentences
from aiguillage.models.embedder import load_embedder
from aiguillage.theme import load_theme


def make_texts(data: Path, count: int) -> dict[str, str]:
    corpora = [read_jsonl(data / corpus / "passages.jsonl") for corpus in ("piaf", "xquad", "hotpotqa")]
    real = [row for row in chain(*zip_longest(*corpora)) if row][: max(1, count // 10)]
    pools: dict[bool, list[str]] = {True: [], False: []}
    for row in real:
        pools[row["id"].startswith("piaf")] += [row["text"][start:end] for start, end in split_sentences(row["text"])]
    draw = random.Random(0)
    made = {f"{number:06}": "\n".join(draw.choices(pools[number % 2 == 0], k=5)) for number in range(count - len(real))}
    return {row["id"]: row["text"] for row in real} | made


class Remembering:
    """Stands in for the embedder's `embed`, and times the texts that it has not seen."""

    def __init__(self) -> None:
        self._embed, self._known = load_embedder().embed, {}
        self.seconds = self.embedded = self.asked = 0.0

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        new, began = [text for text in texts if text not in self._known], time.perf_counter()
        self._known.update(zip(new, self._embed(new), strict=True))
        self.seconds += time.perf_counter() - began
        self.embedded += sum(map(len, new))
        self.asked += sum(map(len, texts))
        return np.stack([self._known[text] for text in texts])


def ingest(folder: Path, question: str) -> None:
    knowledge = knowledge_base(load_theme(folder))
    load_embedder().embed = remembering = Remembering()
    began, reached = time.perf_counter(), {}

    def progress(step: Progress) -> None:
        if step.stage == "reading":
            reached[4 * step.done // step.total] = reached.get(4 * step.done // step.total, time.perf_counter() - began)
        elif "found" not in reached:
            reached["found"] = len(knowledge.search(question))

    report = knowledge.ingest(progress)
    quarters = ", ".join(f"{reached[quarter]:.1f}" for quarter in (1, 2, 3, 4))
    print(f"{report.passages} passages. Keyword index at each quarter of the files: {quarters} s")
    print(f"A search as embedding began found {reached['found']} passages")
    print(f"Embedding every sentence would take {remembering.seconds * remembering.asked / remembering.embedded:.0f} s")


def search(folder: Path, own: list[str], off_topic: list[str]) -> None:
    knowledge, began = knowledge_base(load_theme(folder)), time.perf_counter()
    report = knowledge.ingest()
    print(f"Ingest with no change, in a new process: {time.perf_counter() - began:.2f} s ({report.unchanged} files)")
    began = time.perf_counter()
    knowledge.search("first question")
    print(f"First search, loading the embedder and the vectors: {time.perf_counter() - began:.2f} s")
    times, memory = [], 0
    for kind, questions in (("its own", own), ("off-topic", off_topic)):
        relevant = 0
        for question in questions:
            began = time.perf_counter()
            knowledge.search(question)
            times.append(1000 * (time.perf_counter() - began))
            relevant += knowledge.evidence(question).relevant
            memory = max(memory, psutil.Process().memory_info().rss)
        print(f"Relevant: {relevant} of {len(questions)} {kind} questions")
    print(f"Search: median {np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms")
    print(f"Most memory after a search: {memory / 1e6:.0f} MB")
    print(f"Index: {knowledge.searcher.indexer.path.stat().st_size / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=50_000)
    parser.add_argument("--questions", type=int, default=200, help="of each kind")
    arguments = parser.parse_args()
    texts, count = make_texts(arguments.data, arguments.passages), arguments.questions
    cases = read_questions(arguments.data, "piaf") + read_questions(arguments.data, "xquad")
    own = [case["question"] for case in cases if case["passages"][0] in texts]
    off_topic = off_topic_questions(arguments.data)[1::2]
    own, off_topic = (random.Random(0).sample(each, min(count, len(each))) for each in (own, off_topic))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AIGUILLAGE_HOME"] = str(Path(scratch) / "home")
        folder = write_theme(Path(scratch) / "large", texts)
        (folder / "theme.yaml").write_text("retrieval: {second_embedder: none, reranker: none}", encoding="utf-8")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            processes.submit(ingest, folder, own[0]).result()
            processes.submit(search, folder, own, off_topic).result()


if __name__ == "__main__":
    main()
