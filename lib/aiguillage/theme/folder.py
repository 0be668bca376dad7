"""A theme's files, seen through its overlay and those that it inherits from `general`."""

import os
import shutil
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from aiguillage.errors import EditConflict, ThemeError
from aiguillage.messages import msg
from aiguillage.system.files import decode_text, ensure_dir, storing, walk_files, write_atomically
from aiguillage.theme.bin import Bin, Binned
from aiguillage.theme.config import ThemeConfig
from aiguillage.theme.history import History, Version
from aiguillage.theme.places import key_of, usual_key
from aiguillage.theme.strict_yaml import load_strict
from aiguillage.theme.yaml_editing import as_yaml, editable

CONFIG_FILE = "theme.yaml"
INHERITED = ("plans", "prompts")
PUBLISHED = (CONFIG_FILE, *INHERITED)
# An empty file with this ending hides the file of the same name in the layers below.
REMOVED = ".removed"
UNCHECKED: Any = object()
UNSAVED_DRAFT = msg("unsaved draft")


@dataclass(frozen=True)
class Theme:
    name: str
    folder: Path
    home: Path
    bundled: bool = False
    parent: "Theme | None" = None
    snapshot: Path | None = None
    """Where the settings, plans and prompts are read, in place of the draft's. All else is the draft's."""
    known_as: str = ""
    """Its key, which may date from when it was elsewhere."""

    @cached_property
    def key(self) -> str:
        """Names this theme's runs and index. Two folders with one name do not share them."""
        return self.name if self.bundled else self.known_as or usual_key(self.folder, self.home)

    @property
    def address(self) -> str:
        """The name, or else the folder, that loads it."""
        return self.name if self.bundled or usual_key(self.folder, self.home) == self.name else str(self.folder)

    @cached_property
    def state_dir(self) -> Path:
        """Where what is derived from the theme is kept: its index, caches, the history of its files."""
        return self.home / "state" / self.key

    @cached_property
    def made_tables(self) -> Path:
        """Holds, under tables/, those that are made from documents."""
        return self.state_dir / "made"

    @cached_property
    def writable_dir(self) -> Path:
        return self.home / "overlays" / self.name if self.bundled else self.folder

    @property
    def config(self) -> ThemeConfig:
        config = _parse_config(self.read(CONFIG_FILE) or "", f"{self.name}/{CONFIG_FILE}")
        if self.snapshot:
            with suppress(ThemeError):  # a broken draft must not stop what is published
                return config.with_documents_of(self.draft.config)
        return config

    @cached_property
    def draft(self) -> "Theme":
        return replace(self, snapshot=None, parent=self.parent and self.parent.draft)

    @property
    def title(self) -> str:
        return self.config.title or self.name

    def layers(self, relative: str = "") -> list[Path]:
        """The folders that may hold `relative`, the one that wins last."""
        part = relative.split("/")[0]
        edited = self.snapshot if self.snapshot and part in PUBLISHED else self.writable_dir
        own = [self.folder, edited] if self.bundled else [edited]
        own = [self.made_tables, *own] if part == "tables" else own
        return [*self.parent.layers(part), *own] if self.parent and part in INHERITED else own

    def find(self, relative: str) -> Path | None:
        for layer in reversed(self.layers(_inside(relative))):
            if (layer / relative).is_file():
                return layer / relative
            if (layer / (relative + REMOVED)).exists():
                break
        return None

    def read(self, relative: str) -> str | None:
        path = self.find(relative)
        try:
            return _decoded(path.read_bytes()) if path else None
        except OSError as error:
            raise ThemeError(
                "Cannot read {path}: {strerror}. Check its permissions.", path=path, strerror=error.strerror
            ) from error

    def entries(self, part: str) -> dict[str, os.DirEntry[str]]:
        """Like `files`, but cheap enough to call at each question."""
        found: dict[str, os.DirEntry[str]] = {}
        for layer in self.layers(part):
            listed = dict(walk_files(str(layer / part)))
            for marker in [name for name in listed if name.endswith(REMOVED)]:
                del listed[marker]
                found.pop(marker.removesuffix(REMOVED), None)
            found |= listed
        return found

    def has_files(self, part: str) -> bool:
        """Stops at the first file, however many there are. A linked folder counts, even out of reach."""
        if part == "documents" and self.config.linked_folders:
            return True
        names = (name for layer in self.layers(part) for name, _ in walk_files(str(layer / part)))
        return any(self.find(f"{part}/{name}") for name in names if not name.endswith(REMOVED))

    def files(self, part: str) -> dict[str, Path]:
        """Every file of documents, tables, plans or prompts, by its path under that folder."""
        return {name: Path(entry.path) for name, entry in sorted(self.entries(part).items())}

    def stamp(self, *parts: str) -> Hashable:
        """Changes whenever one of these files or folders does."""
        marks: list[Hashable] = []
        for part in parts:
            paths = [self.find(part)] if "." in part else [entry.path for entry in self.entries(part).values()]
            marks += [_mark(path) for path in paths if path]
        return frozenset(marks)

    def save(self, relative: str, text: str, *, note: str = "", expected: str | None = UNCHECKED) -> None:
        """Write a new version. `expected` is the text that the editor started from, None for a new file."""
        with self._lock():
            self._save(relative, text, note, expected)

    def edit_config(self, change: Callable[[dict[str, Any]], object], *, note: str = "") -> None:
        """Change theme.yaml in place, keeping its comments."""
        with self._lock():
            _ = self.config  # a faulty or newer file is refused untouched
            data = editable(self.read(CONFIG_FILE) or "") or {}
            change(data)
            self._save(CONFIG_FILE, as_yaml(data), note, UNCHECKED)

    def keep_draft(self, relative: str, text: str) -> None:
        """Put a text that was never saved in the file's history."""
        with self._lock():
            self._history_so_far(relative).keep(text, UNSAVED_DRAFT)

    def add_file(self, relative: str, content: bytes) -> Path:
        """Store a document or a table. One that it replaces goes to the bin."""
        if current := self.find(relative):
            with storing(current):
                if current.stat().st_size != len(content) or current.read_bytes() != content:
                    self.bin.keep(current, relative, "replaced")
        return self._write(relative, content)

    def remove(self, relative: str) -> None:
        """The file goes to the bin."""
        with self._lock(), storing(self.writable_dir):
            if relative.split("/")[0] in INHERITED and (current := self.read(relative)) is not None:
                self._history(relative).keep(current, msg("before removal"))
            if path := self.find(relative):
                self.bin.keep(path, relative, "removed")
            (self.writable_dir / _inside(relative)).unlink(missing_ok=True)
            if self.find(relative):
                write_atomically(self.writable_dir / (relative + REMOVED), "")

    @property
    def bin(self) -> Bin:
        return Bin(self.state_dir / "bin")

    def restore(self, entry: Binned) -> None:
        """Put a file of the bin back, with its date. One that has taken its place goes to the bin in turn."""
        with self._lock(), storing(self.writable_dir):
            if not (kept := self.bin.files(entry)):
                raise ThemeError("{file} is no longer among the removed files. Reload the page.", file=entry.file)
            for path in kept:
                store = self._write if path.name.startswith(".") else self.add_file
                shutil.copystat(path, store(str(PurePosixPath(entry.file).with_name(path.name)), path.read_bytes()))
            self.bin.delete(entry)

    def versions(self, relative: str) -> list[Version]:
        """Every saved version of a file, oldest first."""
        return self._history(relative).versions()

    def reset(self) -> None:
        """Undo every edit made to a bundled theme. The files added or changed go to the bin."""
        if not self.bundled:
            raise ThemeError(
                "'{name}' is your own theme and is edited in place: there is nothing to reset.", name=self.name
            )
        if self.writable_dir.exists():
            for relative, entry in walk_files(str(self.writable_dir)):
                if not relative.endswith(REMOVED):
                    self.bin.keep(Path(entry.path), relative, "removed")
            with storing(self.writable_dir):
                shutil.rmtree(self.writable_dir)

    @property
    def trusted(self) -> bool:
        """Whether the app may run this theme's tools.py and commands without asking."""
        return self.bundled or (self.state_dir / "trusted").exists()

    def trust(self) -> None:
        write_atomically(self.state_dir / "trusted", "")

    def _save(self, relative: str, text: str, note: str, expected: str | None) -> None:
        current = self.read(relative)
        if expected is not UNCHECKED and current != expected:
            raise EditConflict(
                "{relative} was changed elsewhere since you opened it. Reload it, then edit again.", relative=relative
            )
        if relative == CONFIG_FILE:
            _parse_config(text, f"{self.name}/{CONFIG_FILE}")
        history = self._history_so_far(relative)
        self._write(relative, text.encode())
        history.keep(text, note)

    def _write(self, relative: str, content: bytes) -> Path:
        path = self.writable_dir / _inside(relative)
        write_atomically(path, content)
        path.with_name(path.name + REMOVED).unlink(missing_ok=True)
        if relative == CONFIG_FILE and self.known_as:  # it may be the only file by which a move would be told
            key_of(self.folder, self.home)
        return path

    def _history_so_far(self, relative: str) -> History:
        history, current = self._history(relative), self.read(relative)
        saved = [version.text for version in history.versions() if version.note != UNSAVED_DRAFT]
        if current is not None and [current] != saved[-1:]:
            history.keep(current, msg("as found on disk"))
        return history

    def _history(self, relative: str) -> History:
        return History(self.state_dir / "history" / _inside(relative))

    def _lock(self) -> Any:
        from filelock import FileLock

        return FileLock(ensure_dir(self.state_dir) / "edit.lock")


# Settings and prompts are read many times for one question, and detecting their encoding costs more than reading them.
_decoded = lru_cache(maxsize=256)(decode_text)


@lru_cache(maxsize=32)
def _parse_config(text: str, file: str) -> ThemeConfig:
    return load_strict(ThemeConfig, text, file)


def _inside(relative: str) -> str:
    if os.path.isabs(relative) or ".." in relative.replace("\\", "/").split("/"):  # noqa: PTH117
        raise ThemeError("'{relative}' points outside the theme. Use a plain file name.", relative=relative)
    return relative


def _mark(path: str | Path) -> Hashable:
    try:
        status = os.stat(path)  # noqa: PTH116 - building a Path for each of many files costs more than the call
    except OSError:
        return path
    return path, status.st_mtime_ns, status.st_size, status.st_ino
