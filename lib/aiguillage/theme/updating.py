"""Changing one entry of a theme's file, while other processes change others."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiguillage.system.files import ensure_dir
from aiguillage.theme.folder import Theme


@contextmanager
def updating(theme: Theme, relative: str) -> Iterator[str | None]:
    """Gives the file's text. Until the block has saved it, other updates wait their turn."""
    from filelock import FileLock

    with FileLock(ensure_dir(theme.state_dir) / "update.lock"):
        yield theme.read(relative)
