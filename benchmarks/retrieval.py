"""Recall@3 against plain stemmed BM25.

python benchmarks/retrieval.py DATA_FOLDER WORK_FOLDER [--every N] [--corpus piaf]
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import Stemmer
from corpora import open_corpus, read_jsonl, read_questions
from sklearn.feature_extraction.text import CountVectorizer

CORPORA = {"piaf": "french", "xquad": "english"}


def plain_bm25(data: Path, corpus: str) -> Callable[[str], list[str]]:
    """Lucene's BM25 (k1 1.5, b 0.75) over Snowball stems, giving the three best files."""
    passages, stemmer = read_jsonl(data / corpus / "passages.jsonl"), Stemmer.Stemmer(CORPORA[corpus])
    counter = CountVectorizer(analyzer=lambda text: stemmer.stemWords(re.findall(r"\w\w+", text.lower())))
    counts = counter.fit_transform(passage["text"] for passage in passages).toarray()
    lengths, holders = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=0)
    rarity = np.log(1 + (len(passages) - holders + 0.5) / (holders + 0.5))
    weights = rarity * counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean()))

    def best(question: str) -> list[str]:
        asked = counter.transform([question])
        return [f"{passages[row]['id']}.txt" for row in np.argsort(-weights[:, asked.indices] @ asked.data)[:3]]

    return best


def measure(data: Path, corpus: str, work: Path, every: int) -> None:
    knowledge, baseline = open_corpus(data, corpus, work), plain_bm25(data, corpus)
    rows = []
    for case in read_questions(data, corpus)[1::every]:
        question, right = case["question"], set(case["sources"])
        found = {passage.source for passage in knowledge.search(question, 3)}
        rows.append({"BM25 recall@3": bool(right & set(baseline(question))), "recall@3": bool(right & found)})
    means = ", ".join(f"{name} {np.mean([row[name] for row in rows]):.3f}" for name in rows[0])
    print(f"{corpus} ({len(rows)}): {means}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="where the themes are written")
    parser.add_argument("--every", type=int, default=2, help="an even step keeps to questions not used for fitting")
    parser.add_argument("--corpus", choices=list(CORPORA))
    arguments = parser.parse_args()
    for corpus in [arguments.corpus] if arguments.corpus else CORPORA:
        measure(arguments.data, corpus, arguments.work, arguments.every)


if __name__ == "__main__":
    main()
