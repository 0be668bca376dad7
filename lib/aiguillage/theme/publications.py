"""What colleagues get: snapshots of a theme's settings, plans and prompts, and which of them is published.

A snapshot holds only what the user can edit, so the files that ship with Aiguillage still follow its upgrades.
"""

import hashlib
import json
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from aiguillage.errors import StorageError, ThemeError, refuse_newer
from aiguillage.runs.events import Frozen
from aiguillage.system.files import ensure_dir, walk_files, write_atomically
from aiguillage.theme.folder import CONFIG_FILE, INHERITED, Theme

FORMAT = 1
_OF_PARENT = "inherited"
_COMPLETE = ".complete"


class Publication(Frozen):
    number: int
    snapshot: str
    at: float
    note: str = ""


class _Log(Frozen):
    format: int = FORMAT
    current: int = 0
    versions: list[Publication] = []


def at_snapshot(theme: Theme, snapshot: str) -> Theme:
    """The draft, if `snapshot` is empty."""
    draft = theme.draft
    if not snapshot:
        return draft
    folder = Publications(draft).folder / snapshot
    if not (folder / _COMPLETE).exists():
        raise StorageError("The published files in {folder} are missing. Publish the theme again.", folder=folder)
    return replace(draft, snapshot=folder, parent=draft.parent and replace(draft.parent, snapshot=folder / _OF_PARENT))


def changed_files(before: Theme, after: Theme) -> list[str]:
    """The settings, plans and prompts that differ between two states of a theme."""
    names = {f"{part}/{name}" for theme in (before, after) for part in INHERITED for name in theme.entries(part)}
    return [name for name in [CONFIG_FILE, *sorted(names)] if before.read(name) != after.read(name)]


@dataclass(frozen=True)
class Publications:
    theme: Theme

    @property
    def folder(self) -> Path:
        return self.theme.state_dir / "published"

    def all(self) -> list[Publication]:
        """Oldest first."""
        return self._log().versions

    def current(self) -> Publication | None:
        log = self._log()
        return next((one for one in log.versions if one.number == log.current), None)

    def published(self) -> Theme | None:
        current = self.current()
        return at_snapshot(self.theme, current.snapshot) if current else None

    def snapshot(self) -> Theme:
        """The draft as it is now, kept under the digest of its files. Nobody gets it until it is published."""
        draft = self.theme.draft
        files = _edited(draft, with_settings=True)
        if draft.parent:
            files |= {f"{_OF_PARENT}/{name}": content for name, content in _edited(draft.parent).items()}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        folder = self.folder / hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()[:16]
        if not (folder / _COMPLETE).exists():
            for name, content in (files | {_COMPLETE: b""}).items():
                write_atomically(folder / name, content)
        return at_snapshot(draft, folder.name)

    def add(self, snapshot: Theme, note: str = "") -> Publication:
        assert snapshot.snapshot is not None
        with self._lock():
            versions = self.all()
            added = Publication(number=len(versions) + 1, snapshot=snapshot.snapshot.name, at=time.time(), note=note)
            self._save(_Log(current=added.number, versions=[*versions, added]))
        return added

    def roll_back(self, number: int | None = None) -> Publication:
        """Give colleagues another version, by default the one before theirs. The draft is left as it is."""
        with self._lock():
            log = self._log()
            wanted = log.current - 1 if number is None else number
            if not 0 < wanted <= len(log.versions):
                raise ThemeError(
                    "'{name}' has no such version to go back to. `aiguillage publish --list` shows them.",
                    name=self.theme.name,
                )
            at_snapshot(self.theme, log.versions[wanted - 1].snapshot)
            self._save(log.model_copy(update={"current": wanted}))
        return log.versions[wanted - 1]

    def _log(self) -> _Log:
        file = self.folder / "log.json"
        try:
            data = json.loads(file.read_bytes())
            refuse_newer(file, data["format"], FORMAT)
            return _Log.model_validate(data)
        except FileNotFoundError:
            return _Log()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError(
                "{file} is damaged. Restore it, or move it away and publish again.", file=file
            ) from error

    def _save(self, log: _Log) -> None:
        write_atomically(self.folder / "log.json", log.model_dump_json(indent=1))

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(ensure_dir(self.folder) / "log.lock")


def _edited(theme: Theme, *, with_settings: bool = False) -> dict[str, bytes]:
    root = theme.writable_dir
    names = [name for part in INHERITED for name, _ in walk_files(str(root / part), f"{part}/")]
    names += [CONFIG_FILE] if with_settings and (root / CONFIG_FILE).is_file() else []
    try:
        return {name: (root / name).read_bytes() for name in names}
    except OSError as error:
        raise ThemeError(
            "Cannot read {path}: {strerror}. Check its permissions.", path=error.filename, strerror=error.strerror
        ) from error
