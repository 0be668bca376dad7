"""Noticing changes in documents/ at each question, without listing a large folder each time."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import wait

from aiguillage.documents.ingestion import scan
from aiguillage.documents.linked import Listing
from aiguillage.system.files import signature_of
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme
from aiguillage.theme.folder import CONFIG_FILE

# Up to this many files, every question checks them all: it takes a few milliseconds.
FEW_FILES = 1000
# How long a question waits for a linked folder.
SHARE_SECONDS = 2.0
_MOST_FOLDERS = 2000
_SECONDS_BETWEEN_SCANS_PER_FILE = 0.001


class FolderWatch:
    """Adding, removing or renaming a file changes its folder's time. Editing one in place takes a full scan to see."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self.found = Listing()
        self._is_indexed = False
        self._folders: dict[str, str] = {}
        self._scanned_at = 0.0

    def scan(self, patience: float | None = None) -> Listing:
        # Folders first: a file that arrives during the scan then shows at the next question.
        folders = {folder: signature_of(folder) for folder in self._list_folders()}
        found = scan(self._theme, patience)
        self.found, self._folders, self._scanned_at, self._is_indexed = found, folders, time.monotonic(), True
        return found

    def forget(self) -> None:
        self._is_indexed = False

    def needs_scan_now(self) -> bool:
        if not self._is_indexed or len(self.found.files) <= FEW_FILES:
            return True
        return any(signature_of(path) != was for path, was in self._folders.items())

    def needs_scan_soon(self) -> bool:
        waited = time.monotonic() - self._scanned_at
        return len(self.found.files) > FEW_FILES and waited > len(self.found.files) * _SECONDS_BETWEEN_SCANS_PER_FILE

    def any_changed(self, sources: Iterable[str]) -> bool:
        files = [self.found.files[source] for source in sources if source in self.found.files]

        def compare() -> bool:
            return any(signature_of(file.path) != file.signature for file in files)

        if not any(file.linked for file in files):
            return compare()
        comparing = in_thread(compare, "linked files")
        return not wait([comparing], SHARE_SECONDS).done or comparing.result()

    def _list_folders(self) -> list[str]:
        roots = [str(layer / "documents") for layer in self._theme.layers("documents")]
        # theme.yaml says which folders are linked. Changes in those are left to the scan in the background.
        settings = [str(layer / CONFIG_FILE) for layer in self._theme.layers()]
        return [*settings, *roots, *(folder for root in roots for folder, _, _ in os.walk(root))][:_MOST_FOLDERS]
