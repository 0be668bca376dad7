"""Many clients on `aiguillage serve` with a scripted model, then a kill and a restart.

python benchmarks/serve_load.py [--clients 20] [--seconds 120] [--parallel 1] [--encoders]

Each client has a key, and keeps one question on the documents under way, streamed or not in turn. Meanwhile it asks for
a direct answer about once a second. Every question holds a number of its own, which its answer must give back.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import openai

from aiguillage.runs.store import RunStore
from aiguillage.serve.accounts import Accounts
from aiguillage.system.processes import free_port
from aiguillage.theme import Theme

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scripted_model import MODEL, Reply, ScriptedModel


class EchoingModel(ScriptedModel):
    """About half a second a reply."""

    def next_reply(self, request, index=0):
        if request.get("logprobs"):
            return Reply("Yes", odds={"Yes": 1})
        ticket = re.findall(r"[Tt]icket (\d+)", json.dumps(request["messages"]))[-1]
        return Reply(f"For ticket {ticket}, the frame warranty lasts 7 years.", delay=0.03)


@dataclass
class Tally:
    answers: dict = field(default_factory=dict)  # by run id: the client, the question, the text
    seconds: dict = field(default_factory=lambda: {"direct": [], "model": []})
    by_client: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    killed: bool = False


class Office:
    def __init__(self, folder, clients, parallel=1, encoders=False):
        self.home, self.port, self.parallel = Path(folder).resolve() / "home", free_port(), parallel
        theme = Theme("shop", self.home / "themes" / "shop", self.home)
        theme.add_file("documents/warranty.md", b"# Warranty\nThe frame warranty lasts 7 years.\n")
        theme.add_file("theme.yaml", b"title: Shop" if encoders else b"retrieval: {embedder: none, reranker: none}")
        self.keys = {
            name: Accounts(self.home).add_key(name, [theme]) for name in map("client{}".format, range(clients))
        }
        self.numbers = itertools.count(100_001)

    @contextmanager
    def server(self):
        model = EchoingModel()
        variables = {"AIGUILLAGE_HOME": str(self.home), "AIGUILLAGE_PHOENIX": "off", "AIGUILLAGE_OPENAI_URL": ""}
        variables |= {"OLLAMA_HOST": model.url, "AIGUILLAGE_MODEL": MODEL}
        options = ["--theme", "shop", "--port", str(self.port), "--parallel", str(self.parallel)]
        command = [sys.executable, "-m", "aiguillage", "serve", *options]
        process = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
        try:
            while not self._is_up():
                assert process.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield process
        finally:
            process.kill()
            process.wait()
            model.close()

    def client(self, name):
        url, http = f"http://127.0.0.1:{self.port}/v1", openai.DefaultAsyncHttpxClient(verify=False)
        return openai.AsyncOpenAI(base_url=url, api_key=self.keys[name], max_retries=0, http_client=http)

    async def ask(self, client, name, kind, tally):
        number = next(self.numbers)
        question, expected = f"Ticket {number}: how long is the frame warranty?", number
        if kind == "direct":
            question, expected = f"What is {number} times 3?", number * 3
        request, began = {"model": "shop", "messages": [{"role": "user", "content": question}]}, time.perf_counter()
        if kind == "model" and tally.by_client[name] % 2:
            chunks = [chunk async for chunk in await client.chat.completions.create(**request, stream=True)]
            text, facts = "".join(chunk.choices[0].delta.content or "" for chunk in chunks), chunks[-1].aiguillage
        else:
            reply = await client.chat.completions.create(**request)
            text, facts = reply.choices[0].message.content, reply.aiguillage
        tally.seconds[kind].append(time.perf_counter() - began)
        tally.by_client[name] += kind == "model"
        tally.answers[facts["run_id"]] = (name, question, text)
        if str(expected) not in text.replace(",", "") or (facts["track"] == "direct") != (kind == "direct"):
            tally.faults.append(f"mixed: {question} -> {text}")

    async def load(self, tally, is_over):
        async def keep_asking(client, name, kind):
            while not is_over():
                await asyncio.sleep(random.uniform(0.5, 1.5) if kind == "direct" else 0)
                try:
                    await self.ask(client, name, kind, tally)
                except Exception as error:
                    if not tally.killed:
                        tally.faults.append(f"failed: {error!r}")
                        await asyncio.sleep(1)

        async def one_client(name):
            async with self.client(name) as client:
                await asyncio.gather(keep_asking(client, name, "direct"), keep_asking(client, name, "model"))

        await asyncio.gather(*map(one_client, self.keys))

    async def ask_once(self, tally, *kinds):
        async with self.client("client0") as client:
            for kind in kinds:
                await self.ask(client, "client0", kind, tally)

    def check_store(self, tally):
        """Each answer that a client got is saved, under its name. Gives the runs of which no client got the answer."""
        saved = {run.id: run for run in RunStore(self.home).iter_runs("shop")}
        for run_id, (name, question, text) in tally.answers.items():
            run = saved.pop(run_id, None)
            if not (run and run.stop == "answered" and text.startswith(run.answer)):
                tally.faults.append(f"lost: {question}")
            elif (run.asker.person, run.question) != (name, question):
                tally.faults.append(f"mixed in the store: {question}")
        return list(saved.values())

    def _is_up(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{self.port}/about", verify=False).is_success
        return False


def under_load(folder, clients, seconds, **options):
    office, tally = Office(folder, clients, **options), Tally()
    with office.server():
        asyncio.run(office.ask_once(tally, "model", "direct"))  # the first answer loads the libraries
        tally = Tally(answers=tally.answers, faults=tally.faults)
        deadline = time.monotonic() + seconds
        asyncio.run(office.load(tally, lambda: time.monotonic() > deadline))
    tally.faults += [f"no client got: {run.question}" for run in office.check_store(tally)]
    direct, slow = (sorted(tally.seconds[kind]) for kind in ("direct", "model"))
    return {
        "direct answers": len(direct),
        "direct, median ms": round(1000 * statistics.median(direct), 1),
        "direct, 95th percentile ms": round(1000 * direct[int(0.95 * len(direct))], 1),
        "direct, slowest ms": round(1000 * direct[-1], 1),
        "model answers": len(slow),
        "model, median s": round(statistics.median(slow), 1),
        "model answers a client, least and most": [min(tally.by_client.values()), max(tally.by_client.values())],
        "faults": tally.faults,
    }


def kill_and_restart(folder, clients, answers, **options):
    office, tally = Office(folder, clients, **options), Tally()
    with office.server() as process:

        def is_killed():
            if len(tally.answers) >= answers or tally.faults:
                process.kill()
                tally.killed = True
            return tally.killed

        asyncio.run(office.load(tally, is_killed))
    with office.server():
        asyncio.run(office.ask_once(tally, "direct"))
    others = office.check_store(tally)
    tally.faults += [f"never ended: {run.question}" for run in others if run.stop is None]
    return {
        "answers received": len(tally.answers),
        "runs marked as interrupted": sum("interrupted" in run.answer for run in others),
        "faults": tally.faults,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--parallel", type=int, default=1)
    parser.add_argument("--encoders", action="store_true", help="Search with the real embedder and reranker.")
    chosen = vars(parser.parse_args())
    seconds = chosen.pop("seconds")
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        results = {
            "under load": under_load(first, seconds=seconds, **chosen),
            "kill and restart": kill_and_restart(second, answers=15 * chosen["clients"], **chosen),
        }
    print(json.dumps(results, indent=2))
    sys.exit(any(result["faults"] for result in results.values()))
