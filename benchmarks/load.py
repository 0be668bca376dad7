"""Memory over many questions, and routing time as a question grows. No model is called.

python benchmarks/load.py
"""

import os
import tempfile
import time

import psutil

from aiguillage import ChatEngine

QUESTIONS = ("What is {n} times 7?", "TVA à 20 % sur {n} € HT", "Moyenne de 3 ; 8 ; {n}", "Prix TTC du vélo Aubrac ?")
FILLERS = {"words": "le vélo rouge de la location ", "numbers": "12,5 ; ", "sums": "3 plus ", "one word": "a"}


def memory(engine: ChatEngine) -> None:
    for n in range(1, 5001):
        engine.ask(QUESTIONS[n % len(QUESTIONS)].format(n=n), conversation=str(n // 10))
        if n == 500 or n % 1000 == 0:
            print(f"{n} questions: {psutil.Process().memory_info().rss / 1e6:.1f} MB")


def routing(engine: ChatEngine) -> None:
    for name, filler in FILLERS.items():
        timings = []
        for size in (1_000, 12_500, 25_000, 50_000, 100_000):
            began = time.perf_counter()
            engine.detect_tool_and_plan(("Moyenne de " + filler * size)[:size])
            timings.append(f"{size}: {(time.perf_counter() - began) * 1000:.0f} ms")
        print(f"{name}:", ", ".join(timings[1:]))  # the first only warms up


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"AIGUILLAGE_HOME": home, "AIGUILLAGE_PHOENIX": "off"}
        memory(ChatEngine("atelier"))
        routing(ChatEngine("atelier"))
