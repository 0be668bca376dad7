"""The wait for the real model: from cold, once warmed, and when the kind of question changes.

python benchmarks/first_answer.py
"""

import time
from pathlib import Path

from aiguillage import ChatEngine
from aiguillage.models.builtin.client import process
from aiguillage.runs.events import ModelCalled

DOCUMENTS = (
    "un proprio des tilleuls a perdu son bip de parking, on lui facture cb ?",
    "c'est quoi le numéro d'astreinte pendant la fermeture de noël ?",
)
TABLES = (
    "How many drain unblocking invoices have we had for IM12 in 2026?",
    "montant de la plus grosse facture de F108 en 2026 ?",
    "What's the 2026 total of supplier invoices for the building Maëlle looks after?",
)


def timed(engine: ChatEngine, label: str, question: str) -> float:
    began = time.perf_counter()
    run = engine.ask(question, live=False)
    seconds, in_calls = time.perf_counter() - began, sum(call.seconds for call in run.of_type(ModelCalled))
    outside, unclocked = 1 - in_calls / seconds, (in_calls - run.cost.model_seconds) / seconds
    print(f"{label}: {seconds:.1f} s; {outside:.1%} outside the calls; {unclocked:.1%} in them, off the server's clock")
    print(f"  {run.route.stage}, {run.stop}: {run.answer!r}", flush=True)
    return seconds


if __name__ == "__main__":
    engine = ChatEngine(Path(__file__).parent / "offices" / "syndic")
    engine.ingest()
    process().stop()
    timed(engine, "A document question, from cold", DOCUMENTS[0])
    began = time.perf_counter()
    engine.assistant.warm()
    print(f"Warming what is left: {time.perf_counter() - began:.1f} s", flush=True)
    timed(engine, "Another", DOCUMENTS[1])
    warm = timed(engine, "The first again, after a document question", DOCUMENTS[0])
    timed(engine, "Another", DOCUMENTS[1])
    for question in TABLES:
        timed(engine, "A table question", question)
    after_a_table = timed(engine, "The first again, after a table question", DOCUMENTS[0])
    print(f"After a table question: {after_a_table / warm:.2f} of the wait after a document one")
