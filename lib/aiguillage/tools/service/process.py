"""Programs that serve a theme's services: started at first use, one for each process, ended with it.

Such a program listens on a free loopback port, prints its address, and exits when its standard input closes,
which happens even when Aiguillage is killed.
"""

import atexit
import re
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from aiguillage.errors import ToolError
from aiguillage.language.text import shorten
from aiguillage.system.processes import end_child
from aiguillage.tools.environment import command_line

START_SECONDS = 15
_ADDRESS = re.compile(r"http://(?:127\.0\.0\.1|localhost|\[::1\]):\d+")


class _Program:
    def __init__(self, command: Sequence[str], folder: Path) -> None:
        try:
            self.process = subprocess.Popen(
                command_line(command, folder),
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise ToolError(
                "Cannot start {command}: {strerror}. Check the command in theme.yaml.",
                command=command[0],
                strerror=error.strerror,
            ) from None
        self.origin = ""
        self.last_lines: deque[str] = deque(maxlen=3)
        self.settled = threading.Event()
        threading.Thread(target=self._read_output, daemon=True, name=f"service {command[-1]}").start()

    def _read_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for raw in output:
                self.last_lines.append(line := raw.decode(errors="replace").strip())
                if not self.origin and (address := _ADDRESS.search(line)):
                    self.origin = address[0]
                    self.settled.set()
        self.settled.set()

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        end_child(self.process, patience=2)


_programs: dict[tuple[Path, tuple[str, ...]], _Program] = {}
_lock = threading.Lock()


def origin_of_command(command: Sequence[str], folder: Path) -> str:
    """Where the command's server listens. It is started, or started again, if need be."""
    key = (folder, tuple(command))
    with _lock:
        program = _programs.get(key)
        if program is None or program.process.poll() is not None:
            if program:
                program.stop()
            program = _programs[key] = _Program(command, folder)
    program.settled.wait(START_SECONDS)
    if not program.origin:
        program.stop()
        said = shorten(" ".join(program.last_lines), 300) or "nothing"
        raise ToolError(
            "'{names}' gave no address. It must print one such as http://127.0.0.1:PORT within {start_seconds} s, "
            "unbuffered. It printed: {said}",
            names=" ".join(command),
            start_seconds=START_SECONDS,
            said=said,
        )
    return program.origin


@atexit.register
def stop_programs() -> None:
    with _lock:
        while _programs:
            _programs.popitem()[1].stop()
