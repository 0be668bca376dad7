"""The files that were removed from a theme or replaced in it, kept until the user deletes them for good."""

import glob
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aiguillage.runs.events import Frozen
from aiguillage.system.files import ensure_dir, storing, write_atomically

Cause = Literal["removed", "replaced"]
_ABOUT = "about.json"


class Binned(Frozen):
    id: str
    file: str
    """Its path in the theme."""
    cause: Cause
    at: float


@dataclass(frozen=True)
class Bin:
    folder: Path

    def keep(self, path: Path, file: str, cause: Cause) -> None:
        """With its date, and the hidden files named after it, such as the address of a fetched page."""
        entry = Binned(id=str(time.time_ns()), file=file, cause=cause, at=time.time())
        kept = ensure_dir(self.folder / entry.id / "files")
        with storing(kept):
            shutil.copy2(path, kept / Path(file).name)
            for companion in path.parent.glob(f".{glob.escape(path.name)}.*"):
                shutil.copy2(companion, kept)
        write_atomically(kept.with_name(_ABOUT), entry.model_dump_json())

    def entries(self) -> list[Binned]:
        """Newest first."""
        found = []
        for about in sorted(self.folder.glob(f"*/{_ABOUT}"), reverse=True):
            with suppress(OSError, ValueError):  # restored in another tab meanwhile, or damaged
                found.append(Binned.model_validate_json(about.read_bytes()))
        return found

    def files(self, entry: Binned) -> list[Path]:
        return list((self.folder / entry.id / "files").glob("*"))

    def delete(self, entry: Binned) -> None:
        with storing(self.folder), suppress(FileNotFoundError):
            shutil.rmtree(self.folder / entry.id)
