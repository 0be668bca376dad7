"""What every process would otherwise ask each table again, such as its distinct values, is kept beside its copy."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiguillage.errors import StorageError
from aiguillage.messages import msg
from aiguillage.runs.events import Notice
from aiguillage.runs.waits import tell
from aiguillage.system.files import write_atomically
from aiguillage.tables.database import Result

_MOST_CELLS = 200_000


def remembered(database: Path, file: str, key: object, fetch: Callable[[], Result]) -> Result:
    """A stored copy never changes, so neither does a result for `key`. It goes when the copy does."""
    path = database.with_suffix(f".{hashlib.sha256(ascii(key).encode()).hexdigest()[:16]}.rows")
    with suppress(OSError, ValueError, TypeError):
        return Result(*json.loads(path.read_bytes()))
    tell(Notice(topic="waiting", text=msg("Studying the table in {file}, once.", file=file)))
    result = fetch()
    if len(result.rows) * len(result.names) <= _MOST_CELLS:
        with suppress(StorageError):
            write_atomically(path, json.dumps(result))
    return result
