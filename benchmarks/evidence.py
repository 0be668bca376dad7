"""How often what the model would read holds the answer, on hard questions about `syndic`. No model is called.

python benchmarks/evidence.py
"""

import time
from pathlib import Path

import yaml
from answer_sets import OFFICES

from aiguillage import ChatEngine

if __name__ == "__main__":
    engine = ChatEngine(OFFICES / "syndic")
    engine.ingest()
    cases = yaml.safe_load(Path(__file__).with_name("evidence_cases.yaml").read_text(encoding="utf-8"))
    held, characters, began = 0, 0, time.perf_counter()
    for question, words in cases.items():
        sent = " ".join(f"{passage.heading} {passage.text}" for passage in engine.knowledge.retrieve(question))
        held, characters = held + (words in sent), characters + len(sent)
        if words not in sent:
            print(f"Missed: {question}")
    seconds = (time.perf_counter() - began) / len(cases)
    print(f"{held} of {len(cases)}, in {characters // len(cases)} characters and {seconds:.1f} s a question")
