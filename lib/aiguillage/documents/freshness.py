"""Noticing changes in documents/ at each question, without listing a large folder each time."""

import os
import time
from collections.abc import Iterable

from aiguillage.documents.ingestion import OnDisk, scan, signature_of
from aiguillage.theme import Theme

# Up to this many files, every question checks them all: it takes a few milliseconds.
FEW_FILES = 1000
_MOST_FOLDERS = 2000
_SECONDS_BETWEEN_SCANS_PER_FILE = 0.001


class FolderWatch:
    """Adding, removing or renaming a file changes its folder's time. Editing one in place takes a full scan to see."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._files: dict[str, OnDisk] = {}
        self._folders: dict[str, str] = {}
        self._scanned_at = 0.0

    def scan(self) -> dict[str, OnDisk]:
        # Folders first: a file that arrives during the scan then shows at the next question.
        folders = {folder: signature_of(folder) for folder in self._list_folders()}
        files = scan(self._theme)
        self._files, self._folders, self._scanned_at = files, folders, time.monotonic()
        return files

    def forget(self) -> None:
        self._files = {}

    def needs_scan_now(self) -> bool:
        return len(self._files) <= FEW_FILES or any(signature_of(path) != was for path, was in self._folders.items())

    def needs_scan_soon(self) -> bool:
        waited = time.monotonic() - self._scanned_at
        return len(self._files) > FEW_FILES and waited > len(self._files) * _SECONDS_BETWEEN_SCANS_PER_FILE

    def any_changed(self, sources: Iterable[str]) -> bool:
        files = (self._files.get(source) for source in sources)
        return any(file and signature_of(file.path) != file.signature for file in files)

    def _list_folders(self) -> list[str]:
        roots = [str(layer / "documents") for layer in self._theme.layers("documents")]
        return [*roots, *(folder for root in roots for folder, _, _ in os.walk(root))][:_MOST_FOLDERS]
