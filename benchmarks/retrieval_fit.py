"""Fits the weights of knowledge/ranking.py and knowledge/excerpts.py, on the even-numbered questions only.

python benchmarks/retrieval_fit.py DATA_FOLDER WORK_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from corpora import holds_answer, open_corpus, read_questions
from scipy.optimize import minimize

from aiguillage.knowledge.excerpts import SENTENCE_WEIGHTS, candidate_sentences
from aiguillage.knowledge.ranking import PASSAGE_WEIGHTS, weighted

Choice = tuple[list[dict[str, float]], list[bool]]
"""The signals of each candidate, and whether it is a right one."""


def fit(choices: list[Choice], names: list[str]) -> dict[str, float]:
    """The weights under which a softmax over the candidates gives the right ones the most."""
    usable = [(signals, right) for signals, right in choices if any(right)]
    rows = np.array([[one.get(name, 0.0) for name in names] for signals, _ in usable for one in signals])
    right = np.concatenate([right for _, right in usable])
    starts = np.cumsum([0] + [len(right) for _, right in usable[:-1]])

    def loss(weights: np.ndarray) -> float:
        odds = np.exp(rows @ weights)
        chances = np.add.reduceat(odds * right, starts) / np.add.reduceat(odds, starts)
        return -np.log(chances).mean() + 1e-4 * weights @ weights

    found = minimize(loss, np.zeros(len(names)), method="L-BFGS-B").x
    return {name: round(float(weight), 1) for name, weight in zip(names, found, strict=True)}


def main(data: Path, work: Path) -> None:
    searches = []
    for corpus in ("piaf", "xquad"):
        searcher = open_corpus(data, corpus, work).searcher
        searches += [(case, *searcher.search(case["question"])) for case in read_questions(data, corpus)[::2]]
    passages = [
        ([hit.signals for hit in hits], [hit.passage.file.source in case["sources"] for hit in hits])
        for case, _, hits in searches
    ]
    weights = fit(passages, list(PASSAGE_WEIGHTS))
    print("PASSAGE_WEIGHTS =", weights)
    sentences = []
    for case, query, hits in searches:
        for hit in hits:
            hit.score = weighted(hit.signals, weights)
        hits = sorted(hits, key=lambda hit: -hit.score)
        found = candidate_sentences(query, hits)
        right = [
            hits[one.rank].passage.file.source in case["sources"] and holds_answer(one.text, case["answer"])
            for one in found
        ]
        sentences.append(([one.signals for one in found], right))
    print("SENTENCE_WEIGHTS =", fit(sentences, list(SENTENCE_WEIGHTS)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
