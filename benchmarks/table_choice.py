"""Fits the weights by which a question goes to the tables rather than the documents. No model.

python benchmarks/table_choice.py
"""

from collections.abc import Iterator
from pathlib import Path

import answers  # noqa: F401  (it sets the day on which the questions were written)
import numpy as np
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from aiguillage import ChatEngine
from aiguillage.lab.case_files import read_cases
from aiguillage.language.text import detect_language
from aiguillage.tracks.tables.linked import best_link
from aiguillage.tracks.tables.routes import LIKELY, POSSIBLE, signals

HERE = Path(__file__).parent
THEMES = [HERE / "offices/syndic", *sorted((HERE / "agents/themes").iterdir())]


def labelled(theme: Path) -> Iterator[tuple[str, bool]]:
    for case in read_cases(theme / "cases.yaml"):
        if not case.before and case.category in ("table", "document", "steps", "several steps", "absent", "no answer"):
            yield case.question, case.category == "table"
    if theme.name == "syndic":
        more = yaml.safe_load((HERE / "table_choice_cases.yaml").read_text(encoding="utf-8"))["tables"]
        yield from ((question, True) for question in more)


def measured() -> list[tuple[str, bool, dict[str, float]]]:
    rows = []
    for theme in THEMES:
        engine = ChatEngine(theme)
        engine.ingest()
        for question, for_tables in labelled(theme):
            link = best_link(engine.toolbox, question, detect_language(question))
            rows.append((question, for_tables, signals(link, engine.knowledge.evidence(question))))
    return rows


def fit(rows: list[tuple[str, bool, dict[str, float]]]) -> None:
    names = [name for name in rows[0][2] if name != "bias"]
    x, y = np.array([[found[name] for name in names] for *_, found in rows]), np.array([row[1] for row in rows])
    model = LogisticRegression(C=10, class_weight="balanced")
    scores = cross_val_predict(model, x, y, cv=10, method="predict_proba")[:, 1]
    model.fit(x, y)
    print(
        {
            "bias": round(model.intercept_[0].item(), 1),
            **dict(zip(names, model.coef_[0].round(1).tolist(), strict=True)),
        }
    )
    for label, own in (("for the tables", scores[y]), ("others", scores[~y])):
        second = sum((own >= POSSIBLE) & (own < LIKELY))
        print(f"{label} ({len(own)}), held out: tables first for {sum(own >= LIKELY)}, second for {second}")
    for (question, for_tables, _), score in zip(rows, scores, strict=True):
        if for_tables != (score >= LIKELY):
            print(f"  {score:.2f} {question}")


if __name__ == "__main__":
    fit(measured())
