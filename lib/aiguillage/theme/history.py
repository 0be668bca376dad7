"""Every saved version of one theme file, one JSON file each."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from aiguillage.messages import from_json, with_ids
from aiguillage.runs.events import Frozen, Said
from aiguillage.system.files import write_atomically


class Version(Frozen):
    number: int
    saved: float
    note: Said
    text: str


@dataclass(frozen=True)
class History:
    folder: Path

    def versions(self) -> list[Version]:
        files = sorted(self.folder.glob("[0-9]*.json"))
        return [Version.model_validate(from_json(path.read_bytes())) for path in files]

    def keep(self, text: str, note: str) -> None:
        """Add a version, unless it is the same as the last."""
        versions = self.versions()
        if not versions or versions[-1].text != text:
            number = versions[-1].number + 1 if versions else 1
            version = Version(number=number, saved=time.time(), note=note, text=text)
            write_atomically(self.folder / f"{number:06}.json", json.dumps(with_ids(vars(version))))
