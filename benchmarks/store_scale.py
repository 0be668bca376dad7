"""How the run store's speed depends on its size: python benchmarks/store_scale.py [--runs 100000]"""

import argparse
import os
import random
import socket
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from streamlit.testing.v1 import AppTest

from aiguillage import ChatEngine
from aiguillage.events import Asked, Event, Finished, Message, ModelCalled, Route, Routed, ToolFinished, ToolStarted
from aiguillage.records.conversations import Conversations
from aiguillage.records.overview import overview, tool_usage
from aiguillage.records.search import RunFilter, search_runs
from aiguillage.records.store import RunStore
from aiguillage.settings import bundled_dir

WORDS = ("prix", "vélo", "garantie", "révision", "deposit", "battery", "delay", "frein", "location", "invoice", "roue")
YEAR = 365 * 86400


def made_up_run(chance: random.Random, number: int, at: float) -> tuple[str, list[Event]]:
    """Half are direct; the others make one model call with a 1,500-character prompt."""
    run_id, track = uuid.uuid4().hex, chance.choice(("direct", "direct", "tool", "react"))
    question = f"{' '.join(chance.choices(WORDS, k=5))} {chance.randrange(1000)} ?"
    answer = " ".join(chance.choices(WORDS, k=30))
    call = {"call_id": "1", "tool": chance.choice(("calcul_tool", "rag_search")), "arguments": {"query": question}}
    events: list[Event] = [
        Asked(at=at, run_id=run_id, question=question, theme="general", conversation=str(number // 5), language="fr"),
        Routed(at=at, route=Route(kind=track, reason="Made up.")),
        ToolStarted(at=at, **call),
        ToolFinished(at=at, **call, result={"value": number}),
    ]
    if track != "direct":
        prompt = [Message(role="user", content="word " * 300)]
        events.append(
            ModelCalled(at=at + 4, purpose="answer", model="m", messages=prompt, reply=answer, output_seconds=4)
        )
    stop = "not_found" if chance.random() < 0.05 else "answered"
    return run_id, [*events, Finished(at=events[-1].at, stop=stop, answer=answer)]


def show(name: str, action: Callable[[], object], repeats: int = 5) -> None:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - began))
    print(f"| {name} | {statistics.median(times):.2f} | {max(times):.1f} |", flush=True)


def open_traces_page(**address: str) -> None:
    """The page's whole script, as a new tab runs it."""
    app = AppTest.from_file(str(bundled_dir() / "app.py"), default_timeout=60)
    app.query_params.update(address)
    if app.switch_page("pages/traces.py").run().exception:
        raise SystemExit(app.exception[0].message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    count, chance = parser.parse_args().runs, random.Random(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, socket.socket() as silent:
        # A port where nothing answers, so that opening a page starts no model.
        silent.bind(("127.0.0.1", 0))
        no_server = f"127.0.0.1:{silent.getsockname()[1]}"
        os.environ.update(AIGUILLAGE_HOME=home, AIGUILLAGE_PHOENIX="off", OLLAMA_HOST=no_server)
        store, engine = RunStore(Path(home)), ChatEngine("general")
        engine.ask("1+1")

        def save(number: int = 0, at: float | None = None) -> None:
            run_id, events = made_up_run(chance, number, at or time.time())
            for event in events:
                store.append(run_id, event)

        print("| What | Median, ms | Slowest, ms |\n|---|---|---|")
        show("A direct answer, empty store", lambda: engine.ask("37 * 41"), 200)
        show("Saving a run, empty store", save, 200)
        for number in range(count):
            save(number, time.time() - YEAR * (1 - number / count))
        show(f"A direct answer, {count:,} runs", lambda: engine.ask("37 * 41"), 200)
        show(f"Saving a run, {count:,} runs", save, 200)
        show("First page of runs", lambda: search_runs(store, RunFilter("general")))
        show("Last page of runs", lambda: search_runs(store, RunFilter("general"), page=count))
        show("Filtered by track and outcome", lambda: search_runs(store, RunFilter("general", "react", "not_found")))
        show("Searched for a word that is nowhere", lambda: search_runs(store, RunFilter("general", text="zeppelin")))
        show("Overview", lambda: overview(store, "general"))
        show("Tool usage", lambda: tool_usage(store, "general"))
        show("Conversations", Conversations(store, "general").latest)
        show("The Traces page", open_traces_page, 15)
        show("Its overview", lambda: open_traces_page(view="overview"), 15)
        print(f"\nThe store takes {store.database.path.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
