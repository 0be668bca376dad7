"""A server that outlives the command that started it, found again by the note that is left in its folder."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep

import psutil

from aiguillage.settings import number_setting
from aiguillage.system.files import write_atomically

START_SECONDS = 90


@dataclass(frozen=True)
class Detached:
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @property
    def note(self) -> Path:
        return self.folder / "server.json"

    def running(self) -> tuple[psutil.Process, str] | None:
        """Gives the process and its address, if it is still alive."""
        with suppress(OSError, ValueError, KeyError, psutil.Error):
            state = json.loads(self.note.read_text())
            process = psutil.Process(state["pid"])
            # The id may since have gone to another process.
            if abs(process.create_time() - state["created"]) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process, state["url"]
        return None

    def start(
        self, module: Sequence[str], environment: Mapping[str, str], address: str, answers: Callable[[str], bool]
    ) -> bool:
        """Runs a module with its arguments, and tells whether it came to answer."""
        idle_seconds()  # a faulty setting is reported here, not in the log
        with self.log.open("wb") as output:
            child = subprocess.Popen(
                [sys.executable, "-m", *module],
                env=environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # So that it outlives this command and its Ctrl-C. Each system ignores the other's option.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        state = {"pid": child.pid, "created": psutil.Process(child.pid).create_time(), "url": address}
        write_atomically(self.note, json.dumps(state))
        deadline = monotonic() + START_SECONDS
        while child.poll() is None and monotonic() < deadline:
            if answers(address):
                return True
            sleep(0.03)
        self.stop()
        return False

    def stop(self) -> bool:
        """False if there was nothing to stop."""
        if not (running := self.running()):
            return False
        with suppress(psutil.Error):
            end_processes([*running[0].children(recursive=True), running[0]])
        self.note.unlink(missing_ok=True)
        return True

    def mark_used(self) -> None:
        with suppress(OSError):
            os.utime(self.note)


def idle_seconds() -> float:
    return 60 * number_setting("AIGUILLAGE_IDLE_MINUTES", 30)


def end_processes(processes: list[psutil.Process]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        _, processes = psutil.wait_procs(processes, timeout=3)
