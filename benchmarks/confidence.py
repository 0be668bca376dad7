"""Fits the confidence of answering/verify.py for the model in AIGUILLAGE_MODEL.

python benchmarks/confidence.py
"""

from pathlib import Path

import yaml
from answer_sets import OFFICES
from sklearn.linear_model import LogisticRegression

from aiguillage import ChatEngine
from aiguillage.lab.cases import read_cases
from aiguillage.language.sentences import split_sentences
from aiguillage.language.text import fold
from aiguillage.runs.context import RunContext

if __name__ == "__main__":
    engine = ChatEngine(OFFICES / "syndic")
    engine.ingest()
    questions = {case.name: case.question for case in read_cases(OFFICES / "syndic" / "cases.yaml")}
    sentences = [
        passage.model_copy(update={"support": passage.text[start:end]})
        for file in engine.knowledge.files()
        if file.standing == "current"
        for passage in engine.knowledge.passages(file.source)
        for start, end in split_sentences(passage.text)
    ]
    beliefs, right = [], []
    for row in yaml.safe_load(Path(__file__).with_name("confidence_cases.yaml").read_text(encoding="utf-8")):
        source = next(passage for passage in sentences if fold(row["cites"]) in fold(passage.support))
        reader = engine.assistant.reader(RunContext(questions[row["case"]], live=False))
        beliefs.append([reader.second_look(questions[row["case"]], row["answer"], [source])])
        right.append(row["right"])
        print(f"{beliefs[-1][0]:5.1f}  {'right' if row['right'] else 'wrong'}  {row['case']}", flush=True)
    model = LogisticRegression().fit(beliefs, right)
    print(f"CONFIDENCE_BIAS, CONFIDENCE_SLOPE = {model.intercept_[0]:.1f}, {model.coef_[0, 0]:.1f}")
