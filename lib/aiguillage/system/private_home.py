"""The home holds every question, answer and passage, so it is its user's alone."""

import os
import stat
from contextlib import suppress
from pathlib import Path

FOLDER_MODE, FILE_MODE = 0o700, 0o600
_OF_OTHERS = stat.S_IRWXG | stat.S_IRWXO
# A theme's files keep their own modes, since they may be in git; their folder shuts them in.
_RECORDS = ("runs.sqlite*", "state/**/*", "places/*", "phoenix/**/*")
_FOLDERS = ("state", "places", "phoenix", "themes", "overlays", "notebooks")


def keep_private(path: Path) -> bool:
    """Take away the rights of other users. True if they had some, and have lost them."""
    with suppress(OSError):  # not ours, or on a disk that has no such rights
        mode = path.lstat().st_mode
        if mode & _OF_OTHERS and not stat.S_ISLNK(mode) and not mode & stat.S_ISVTX:  # sticky: a folder such as /tmp
            path.chmod(stat.S_IMODE(mode) & ~_OF_OTHERS)
            return not path.stat().st_mode & _OF_OTHERS
    return False


def shut_home(home: Path) -> None:
    """One that was open has its records shut too. On Windows, the user's profile does this."""
    if os.name != "nt" and keep_private(home.resolve()):
        for pattern in (*_FOLDERS, *_RECORDS):
            for path in home.glob(pattern):
                keep_private(path)
