"""Where Phoenix is, and what a run is called there."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from aiguillage.runs.interruption import is_alive
from aiguillage.system.files import write_atomically
from aiguillage.system.owner_token import key_for


class Listing(NamedTuple):
    """The Phoenix that was last started for a home."""

    port: int = 0
    process: int = 0
    started: float = 0.0


def switched_off() -> bool:
    return os.environ.get("AIGUILLAGE_PHOENIX", "").strip().lower() in ("off", "0", "false", "no")


def external_url() -> str | None:
    given = os.environ.get("PHOENIX_COLLECTOR_ENDPOINT", "").strip().rstrip("/").removesuffix("/v1/traces")
    return (given if "://" in given else f"http://{given}") if given else None


def find_url(home: Path) -> str | None:
    """None when this home's Phoenix is not running: its old port may be another program's by now."""
    if url := external_url():
        return url
    listing = read_listing(home)
    running = listing.process and is_alive(listing.process, listing.started)
    return f"http://127.0.0.1:{listing.port}" if running else None


def data_dir(home: Path) -> Path:
    return home / "phoenix"


def admin_key(home: Path) -> str:
    """For this home's own Phoenix."""
    return key_for("phoenix admin", home)


def read_listing(home: Path) -> Listing:
    try:
        return Listing(**json.loads((data_dir(home) / "server.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return Listing()


def write_listing(home: Path, listing: Listing) -> None:
    write_atomically(data_dir(home) / "server.json", json.dumps(listing._asdict()))


def project(*, live: bool) -> str:
    name = os.environ.get("PHOENIX_PROJECT_NAME", "").strip() or "aiguillage"
    return name if live else f"{name}-trials"


def trace_id(run_id: str) -> str:
    """Derived rather than drawn, so that sending twice makes one trace and a deletion needs only the run's id."""
    return hashlib.sha256(run_id.encode()).hexdigest()[:32]
