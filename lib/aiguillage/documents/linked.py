"""Folders elsewhere, such as a network share, whose files are documents of a theme where they lie."""

import os
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiguillage.errors import DocumentError, did_you_mean
from aiguillage.messages import msg
from aiguillage.system.files import signature_of, walk_files
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme

# A share that has gone away does not fail: it hangs.
SILENCE_SECONDS = 20.0
_KEPT = msg("Its passages are kept. Connect it again, or unlink it.")


@dataclass(frozen=True)
class OnDisk:
    path: str
    signature: str
    linked: bool = False


@dataclass
class Listing:
    """Files by their source."""

    files: dict[str, OnDisk] = field(default_factory=dict)
    unreachable: dict[str, str] = field(default_factory=dict)
    """Why each of these folders, named with a final slash, could not be listed."""

    def hides(self, source: str) -> bool:
        return source not in self.files and source.startswith(tuple(self.unreachable))


_under_way: dict[tuple[str, Path], tuple[Listing, Future[None]]] = {}


def linked_folders(theme: Theme) -> dict[str, Path]:
    return {name: theme.folder / Path(path).expanduser() for name, path in theme.config.linked_folders.items()}


def list_linked(name: str, folder: Path, patience: float | None = None) -> Listing:
    """With a `patience`, gives up after those seconds, and leaves the listing to go on for the next call."""
    earlier = _under_way.pop((name, folder), None)
    if earlier and (patience is not None or not earlier[1].done()):
        (found, listing), patience = earlier, None if patience is None else 0
    else:
        found = Listing()
        listing = in_thread(lambda: _list(name, folder, found), "linked folder")
    counted, heard = 0, time.monotonic()
    while not wait([listing], 0.5 if patience is None else patience).done:
        if len(found.files) > counted:
            counted, heard = len(found.files), time.monotonic()
        if patience is not None or time.monotonic() - heard > SILENCE_SECONDS:
            _under_way[name, folder] = found, listing
            return Listing(
                {},
                {
                    f"{name}/": msg(
                        "The linked folder {folder} is slow to answer, or does not. {kept}", folder=folder, kept=_KEPT
                    )
                },
            )
    listing.result()
    return found


def _list(name: str, folder: Path, found: Listing) -> None:
    def unlisted(prefix: str, error: OSError) -> None:
        found.unreachable[prefix] = msg(
            "The linked folder {filename} cannot be reached: {strerror}. {kept}",
            filename=error.filename,
            strerror=error.strerror,
            kept=_KEPT,
        )

    for source, entry in walk_files(str(folder), f"{name}/", unlisted):
        found.files[source] = OnDisk(entry.path, signature_of(entry.path), linked=True)
    if not found.files:
        # So is the place where a share is mounted, while it is not.
        found.unreachable.setdefault(
            f"{name}/", msg("The linked folder {folder} is empty, or not mounted. {kept}", folder=folder, kept=_KEPT)
        )


def link_folder(theme: Theme, given: str | Path) -> str:
    """Names it in theme.yaml, and gives the name with which its files' sources start."""
    folder, known = Path(given).expanduser().absolute(), linked_folders(theme)
    if not str(given).strip() or not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises if it is shut
        raise DocumentError(
            "{folder} is not a folder that this machine can reach. Check the path, or mount it.", folder=folder
        )
    names = (f"{folder.name or 'linked'}{f' {count}' if count > 1 else ''}" for count in range(1, len(known) + 2))
    name = next(name for name in names if known.get(name, folder) == folder)

    def change(config: dict[str, Any]) -> None:
        config["linked_folders"] = {**theme.config.linked_folders, name: str(folder)}

    theme.edit_config(change, note=f"link {name}")
    return name


def unlink_folder(theme: Theme, name: str) -> None:
    """Its files stay where they are."""
    known = theme.config.linked_folders
    if name not in known:
        raise DocumentError(
            "'{name}' has no linked folder named '{name1}'. {hint}",
            name=theme.name,
            name1=name,
            hint=did_you_mean(name, known),
        )

    def change(config: dict[str, Any]) -> None:
        config["linked_folders"] = {other: path for other, path in known.items() if other != name}

    theme.edit_config(change, note=f"unlink {name}")
