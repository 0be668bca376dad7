"""How the run store's speed depends on its size: python benchmarks/store_scale.py [--runs 100000]"""

import argparse
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from aiguillage import ChatEngine
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import (
    Asked,
    Event,
    Finished,
    Message,
    ModelCalled,
    Route,
    Routed,
    ToolFinished,
    ToolStarted,
)
from aiguillage.runs.overview import overview, tool_usage
from aiguillage.runs.search import RunFilter, search_runs
from aiguillage.runs.store import RunStore
from aiguillage.system.processes import end_child, free_port

WORDS = ("prix", "vélo", "garantie", "révision", "deposit", "battery", "delay", "frein", "location", "invoice", "roue")
YEAR = 365 * 86400
# A new workbench loads LlamaIndex in the background.
SETTLING_SECONDS = 15
OVERVIEW_CHARTS = 3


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


def show(name: str, action: Callable[[], object], repeats: int = 5, before: Callable[[], object] = list) -> None:
    times = []
    for _ in range(repeats):
        before()
        began = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - began))
    print(f"| {name} | {statistics.median(times):.2f} | {max(times):.1f} |", flush=True)


@contextmanager
def workbench() -> Iterator[Page]:
    """A browser on a workbench that has just started."""
    port = free_port()
    command = [sys.executable, "-m", "aiguillage", "--port", str(port), "--no-browser"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE)
    try:
        if not (link := next((line.split()[-1].decode() for line in server.stdout or () if b"URL" in line), "")):
            raise SystemExit("The workbench did not start.")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(locale="en-GB")
            page.goto(link)
            yield page
    finally:
        end_child(server, patience=10)


def time_traces_page(size: str) -> None:
    """From the click to the moment the whole list, or the last chart, is there."""
    with workbench() as page:

        def drawn(selector: str, count: int = 1) -> None:
            page.wait_for_function(f"document.querySelectorAll({selector!r}).length >= {count}")

        def follow(title: str) -> None:
            page.get_by_test_id("stSidebar").get_by_role("link", name=title).dispatch_event("click")

        def chat() -> None:
            follow("Chat")
            drawn("[data-testid=stChatInput]")
            time.sleep(1)

        def runs() -> None:
            follow("Traces")
            drawn("[data-testid=stPagination]")

        def figures() -> None:
            page.get_by_text("Overview", exact=True).dispatch_event("click")
            drawn(".js-plotly-plot", OVERVIEW_CHARTS)

        show(f"The Traces page just after the start, {size}", runs, 1, chat)
        time.sleep(SETTLING_SECONDS)
        show(f"The Traces page, {size}", runs, 15, chat)
        show(f"Its overview, {size}", figures, 15, lambda: (chat(), runs(), time.sleep(1)))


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
        time_traces_page("400 runs")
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
        time_traces_page(f"{count:,} runs")
        print(f"\nThe store takes {store.database.path.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
