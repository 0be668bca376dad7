"""The wait for the real model: from cold, once warmed, and when the kind of question changes.

python benchmarks/first_answer.py
"""

import time
from pathlib import Path

from aiguillage import ChatEngine
from aiguillage.models.ollama_server import stop_server

DOCUMENTS = (
    "un proprio des tilleuls a perdu son bip de parking, on lui facture cb ?",
    "c'est quoi le numéro d'astreinte pendant la fermeture de noël ?",
)
TABLE = "combien a-t-on payé à Halbrook en mars 2026 ?"


def timed(engine: ChatEngine, label: str, question: str) -> None:
    began = time.perf_counter()
    run = engine.ask(question, live=False)
    seconds = time.perf_counter() - began
    print(f"{label}: {seconds:.1f} s, of which {seconds - run.cost.model_seconds:.1f} outside the model", flush=True)
    print(f"  {run.route.stage}, {run.stop}: {run.answer!r}", flush=True)


if __name__ == "__main__":
    engine = ChatEngine(Path(__file__).parent / "offices" / "syndic")
    engine.ingest()
    stop_server()
    timed(engine, "A document question, from cold", DOCUMENTS[0])
    began = time.perf_counter()
    engine.assistant.warm()
    print(f"Warming what is left: {time.perf_counter() - began:.1f} s", flush=True)
    timed(engine, "Another", DOCUMENTS[1])
    timed(engine, "The first again, after a document question", DOCUMENTS[0])
    timed(engine, "Another", DOCUMENTS[1])
    timed(engine, "A table question", TABLE)
    timed(engine, "The first again, after a table question", DOCUMENTS[0])
