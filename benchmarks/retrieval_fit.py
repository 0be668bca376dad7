"""Fits the weights of ranking.py and evidence.py in documents/, on the even-numbered questions only.

python benchmarks/retrieval_fit.py DATA_FOLDER WORK_FOLDER
"""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from corpora import open_corpus, read_questions
from retrieval_evidence import trials
from scipy.optimize import minimize

from aiguillage.documents.evidence import EVIDENCE_WEIGHTS, KEYWORD_EVIDENCE_WEIGHTS, evidence_signals
from aiguillage.documents.ranking import PASSAGE_WEIGHTS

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

    return minimised(loss, names)


def fit_evidence(cases: list[tuple[str, bool, dict[str, float]]], names: list[str]) -> dict[str, float]:
    """A logistic regression in which both answers weigh the same, and so do the groups within each."""
    sizes = Counter((group, on_topic) for group, on_topic, _ in cases)
    groups = Counter(on_topic for _, on_topic in sizes)
    shares = np.array([1 / sizes[group, on_topic] / groups[on_topic] for group, on_topic, _ in cases])
    rows = np.array([[signals[name] * (1 if on_topic else -1) for name in names] for _, on_topic, signals in cases])
    return minimised(
        lambda weights: shares @ np.logaddexp(0, -rows @ weights) + 1e-4 * weights[1:] @ weights[1:], names
    )


def minimised(loss: Callable[[np.ndarray], float], names: list[str]) -> dict[str, float]:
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
    cases = []
    for trial in trials(data, work, half=0):
        query, hits = trial.knowledge.searcher.search(trial.question)
        cases.append((trial.group, trial.on_topic, evidence_signals(query, hits[0])))
    print("EVIDENCE_WEIGHTS =", fit_evidence(cases, list(EVIDENCE_WEIGHTS)))
    print("KEYWORD_EVIDENCE_WEIGHTS =", fit_evidence(cases, list(KEYWORD_EVIDENCE_WEIGHTS)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
