"""Recall@3 against plain stemmed BM25, and how often the text sent to the model holds the answer.

python benchmarks/retrieval.py DATA_FOLDER WORK_FOLDER [--tokenizer tokenizer.json]
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import Stemmer
from corpora import holds_answer, open_corpus, read_jsonl, read_questions
from sklearn.feature_extraction.text import CountVectorizer

from aiguillage.language.text import estimate_tokens

CORPORA = {"piaf": "french", "xquad": "english"}
PARTS = {"tuning half": slice(0, None, 2), "other half": slice(1, None, 2), "whole": slice(None)}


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


def measure(data: Path, corpus: str, work: Path, count_tokens: Callable[[str], int]) -> None:
    knowledge, baseline = open_corpus(data, corpus, work), plain_bm25(data, corpus)
    rows = []
    for case in read_questions(data, corpus):
        question, right = case["question"], set(case["sources"])
        retrieved = knowledge.retrieve(question)
        sent = "\n".join(passage.excerpt for passage in retrieved)
        rows.append(
            {
                "BM25 recall@3": bool(right & set(baseline(question))),
                "recall@3": bool(right & {passage.source for passage in knowledge.search(question, 3)}),
                "answer sent": holds_answer(sent, case["answer"]),
                "nothing sent": not retrieved,
                "passages": len(retrieved),
                "tokens": count_tokens(sent),
            }
        )
    for part, chosen in PARTS.items():
        means = ", ".join(f"{name} {np.mean([row[name] for row in rows[chosen]]):.3f}" for name in rows[0])
        print(f"{corpus}, {part} ({len(rows[chosen])}): {means}, most tokens {max(r['tokens'] for r in rows[chosen])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="where the themes are written")
    parser.add_argument("--tokenizer", help="count tokens with a chat model's tokenizer.json, not by estimate")
    arguments = parser.parse_args()
    count_tokens = estimate_tokens
    if arguments.tokenizer:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(arguments.tokenizer)

        def count_tokens(text: str) -> int:
            return len(tokenizer.encode(text).ids)

    for corpus in CORPORA:
        measure(arguments.data, corpus, arguments.work, count_tokens)


if __name__ == "__main__":
    main()
