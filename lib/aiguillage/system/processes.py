"""What the servers that Aiguillage starts have in common: a port on loopback, and an end."""

import os
import socket
import subprocess
from contextlib import suppress


def free_port(*preferred: int) -> int:
    """The first of these ports that is free, or else any."""
    for port in preferred:
        with suppress(OSError):
            return _bound(port)
    return _bound(0)


def end_child(child: "subprocess.Popen[bytes]", patience: float) -> None:
    child.terminate()
    try:
        child.wait(patience)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _bound(port: int) -> int:
    with socket.socket() as probe:
        if os.name != "nt":  # as servers do, so that a port just given up counts as free
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))
        return probe.getsockname()[1]
