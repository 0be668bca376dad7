"""The process that runs `ollama serve` and ends it once nothing has used it for a while."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from aiguillage.models.detached import Detached, end_processes, idle_seconds


def keep(program: str, folder: Path) -> None:
    patience = idle_seconds()
    server = subprocess.Popen([program, "serve"])
    watched = psutil.Process(server.pid)
    last_busy, last_cpu = time.time(), 0.0
    while True:
        with suppress(subprocess.TimeoutExpired):
            sys.exit(server.wait(timeout=min(10, patience / 2)))
        with suppress(psutil.Error):
            family = [watched, *watched.children(recursive=True)]
            # A long import or reply is one request that marks no use, but it keeps the processor busy.
            cpu = sum(sum(process.cpu_times()[:2]) for process in family)
            if cpu - last_cpu > 1:
                last_busy = time.time()
            last_cpu = cpu
            with suppress(OSError):
                last_busy = max(last_busy, Detached(folder).note.stat().st_mtime)
            if time.time() - last_busy > patience:
                return end_processes(family)


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]))
