"""The engine's process. One thread serves every client between steps, since a step holds the interpreter's lock."""

import gc
import queue
import re
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Listener, wait
from typing import Any

from aiguillage.models.builtin.generation import Generator, Job
from aiguillage.models.builtin.protocol import Call
from aiguillage.models.detached import idle_seconds

_BACKLOG = 64
_POLL_SECONDS = 0.01


@dataclass
class Client:
    job: Job | None = None
    is_listening: bool = True
    told: str = ""


class Engine:
    def __init__(self) -> None:
        self.arrivals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.clients: dict[Connection, Client] = {}
        self.generator: Generator | None = None

    def serve_until_idle(self, patience: float) -> None:
        while True:
            try:
                while not (self.clients and self.arrivals.empty()):
                    self.clients[self.arrivals.get(timeout=patience)] = Client()
            except queue.Empty:
                return
            self._listen(0 if self._jobs() else _POLL_SECONDS)
            self._admit()
            if self.generator and (running := [job for job in self._jobs() if job.handles]):
                self._step(self.generator, running)
            self._tell()

    def _jobs(self) -> list[Job]:
        return [client.job for client in self.clients.values() if client.job and not client.job.progress.is_done]

    def _listen(self, seconds: float) -> None:
        connection: Any
        for connection in wait(list(self.clients), seconds):
            client = self.clients[connection]
            try:
                said = connection.recv_bytes()
                client.job, client.is_listening = client.job or Job(Call.model_validate_json(said)), True
            except (EOFError, OSError, ValueError):
                if client.job:
                    client.job.cancel()
                del self.clients[connection]
                connection.close()

    def _admit(self) -> None:
        """In the order of arrival. One model is held at a time, so a call for another waits for those under way."""
        for job in self._jobs():
            if job.handles:
                continue
            try:
                if self.generator is None or self.generator.folder != job.call.folder:
                    if any(other.handles for other in self._jobs()):
                        return
                    self.generator = self._loaded(job)
                self.generator.begin(job)
            except Exception as error:  # a damaged model, a template that refuses, a schema that GenAI cannot take
                job.fail(_logged(error))

    def _loaded(self, job: Job) -> Generator:
        self.generator, job.progress.is_loading, began = None, True, time.perf_counter()
        self._tell()
        gc.collect()
        generator = Generator(job.call.folder)
        for waiting in self._jobs():
            waiting.progress.waited += time.perf_counter() - began
        return generator

    def _step(self, generator: Generator, running: list[Job]) -> None:
        began = time.perf_counter()
        try:
            generator.step(running)
        except Exception as error:  # the pipeline is in no state to go on
            self.generator, why = None, _logged(error)
            # A schema is compiled at its first token. If that failed, the other calls are not to blame.
            culprits = [job for job in running if job.call.reply_schema and not job.written] or running
            for job in running:
                job.start_again()
            for job in culprits:
                job.fail(why)
        for job in self._jobs():
            job.progress.waited += (time.perf_counter() - began) * (job not in running)

    def _tell(self) -> None:
        for connection, client in self.clients.items():
            if client.job and client.is_listening and (news := client.job.progress.model_dump_json()) != client.told:
                client.is_listening, client.told = False, news
                with suppress(OSError):  # it has left, as the next look will show
                    connection.send_bytes(news.encode())


def _logged(error: Exception) -> str:
    """OpenVINO's errors begin with the place in its own sources."""
    traceback.print_exception(error)
    return re.sub(r".*/\S+:\d+: ", "", (str(error).strip().splitlines() or [type(error).__name__])[-1])


def serve(address: str) -> None:
    engine = Engine()
    with Listener(address, backlog=_BACKLOG) as listener:

        def accept() -> None:
            with suppress(OSError):
                while True:
                    engine.arrivals.put(listener.accept())

        threading.Thread(target=accept, daemon=True).start()
        engine.serve_until_idle(idle_seconds())


if __name__ == "__main__":
    serve(sys.argv[1])
