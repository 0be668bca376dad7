"""A home's own Phoenix: a child of the app, on loopback only, behind a key, with its data in the home."""

import os
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout

from aiguillage.messages import msg
from aiguillage.runs.phoenix import address
from aiguillage.runs.phoenix.client import PhoenixError
from aiguillage.system.files import ensure_dir, storing
from aiguillage.system.owner_token import key_for
from aiguillage.system.private_home import keep_private
from aiguillage.system.processes import end_child, free_port

_MOST_STARTS = 3
_STOP_SECONDS = 3
_PRIVATE = {
    "PHOENIX_HOST": "127.0.0.1",
    "PHOENIX_CSRF_TRUSTED_ORIGINS": "http://127.0.0.1,http://localhost",
    "PHOENIX_ENABLE_AUTH": "true",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "PHOENIX_ENABLE_MCP_SERVER": "false",
    "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
}


class Server:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = address.data_dir(home)
        self._log = self._folder / "phoenix.log"
        self._lock = FileLock(self._folder / "server.lock", thread_local=False)
        self._child: subprocess.Popen[bytes] | None = None
        self._starts = 0

    def keep_running(self) -> None:
        """Start it, unless it runs here or for another app on this home. When that app ends, this one takes over."""
        if self._child and self._child.poll() is None:
            return
        if self._starts == _MOST_STARTS:
            self._lock.release()
            raise PhoenixError(
                msg(
                    "Phoenix stopped {most_starts} times. Read {log}, then restart the app.",
                    most_starts=_MOST_STARTS,
                    log=self._log,
                )
            )
        with storing(ensure_dir(self._folder)):
            try:
                if not self._lock.is_locked:
                    self._lock.acquire(blocking=False)
            except Timeout:
                return
            self._start()

    def stop(self) -> None:
        if self._child:
            end_child(self._child, _STOP_SECONDS)
        self._lock.release()

    def _start(self) -> None:
        self._starts += 1
        port = free_port(address.read_listing(self._home).port)  # the last one, so that bookmarks keep working
        # Settings meant for another Phoenix could move this one's data or open it to the network.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PHOENIX_", "OTEL_"))}
        own = {
            "PHOENIX_PORT": str(port),
            "PHOENIX_WORKING_DIR": str(self._folder),
            "PHOENIX_SECRET": key_for("phoenix signing", self._home),
            "PHOENIX_ADMIN_SECRET": address.admin_key(self._home),
        }
        with self._log.open("wb") as log:
            keep_private(self._log)
            self._child = subprocess.Popen(
                [sys.executable, "-m", "aiguillage.runs.phoenix.launcher", str(os.getpid())],
                env=inherited | _PRIVATE | own,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        address.write_listing(self._home, address.Listing(port, self._child.pid, time.time()))
