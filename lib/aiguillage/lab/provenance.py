"""What an experiment ran on, so that its figures can be traced and are never mixed with others."""

import hashlib
import os
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Self

from aiguillage.messages import msg
from aiguillage.runs.events import Frozen
from aiguillage.settings import bundled_dir
from aiguillage.theme import Theme

_FOLDERS = ("prompts", "plans", "documents", "tables")
_FILES = ("theme.yaml", "tools.py", "tables.yaml", "glossary.yaml", "approved.yaml")


class Provenance(Frozen):
    version: str
    commit: str | None
    """Aiguillage's, when it runs from a checkout; it ends in "-dirty" if files were edited."""
    theme_commit: str | None
    default_model: str | None
    files: dict[str, str]
    """The SHA-256 of each file of the theme."""

    @classmethod
    def of(cls, theme: Theme) -> Self:
        paths = {f"{part}/{name}": path for part in _FOLDERS for name, path in theme.files(part).items()}
        paths |= {name: path for name in _FILES if (path := theme.find(name))}
        return cls(
            version=version("aiguillage"),
            commit=_commit(bundled_dir()) if (bundled_dir() / ".git").exists() else None,
            theme_commit=None if theme.bundled else _commit(theme.folder),
            default_model=os.environ.get("AIGUILLAGE_MODEL") or theme.config.model,
            files={name: _digest(path) for name, path in sorted(paths.items())},
        )

    def differences(self, other: Self) -> list[str]:
        files = sorted({name for name, _ in self.files.items() ^ other.files.items()})
        return files + [msg("the default model")] * (self.default_model != other.default_model)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def _commit(folder: Path) -> str | None:
    # `describe --dirty` reads the work tree, which can run commands set in a stranger's repository: ours only.
    dirty = ["--dirty"] if folder == bundled_dir() else []
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", *dirty]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=10).stdout.strip() or None
    except (OSError, subprocess.TimeoutExpired):
        return None
