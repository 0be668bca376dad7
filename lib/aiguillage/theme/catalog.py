"""Finding, listing and creating themes."""

import re
from pathlib import Path

import yaml

from aiguillage.errors import ThemeError, did_you_mean
from aiguillage.settings import bundled_dir, home_dir
from aiguillage.system.files import ensure_dir, write_atomically
from aiguillage.theme.folder import CONFIG_FILE, Theme
from aiguillage.theme.places import key_of

GENERAL = "general"


def list_themes() -> list[str]:
    return sorted(_folders(), key=lambda name: (name != GENERAL, name))


def load_theme(name_or_folder: str | Path = GENERAL) -> Theme:
    known = _folders()
    folder = known.get(name_or_folder) if isinstance(name_or_folder, str) else None
    folder = folder or Path(name_or_folder).expanduser()
    if not str(name_or_folder) or not folder.is_dir():
        raise ThemeError(
            "No theme or folder is named '{name_or_folder}'. {hint}",
            name_or_folder=name_or_folder,
            hint=did_you_mean(str(name_or_folder), known),
        )
    folder = folder.resolve()
    bundled = folder.parent == (bundled_dir() / "themes").resolve()
    parent = None if bundled and folder.name == GENERAL else load_theme(GENERAL)
    key = "" if bundled else key_of(folder, home_dir())
    return Theme(folder.name, folder, home_dir(), bundled, parent, known_as=key)


def create_theme(name: str, title: str = "") -> Theme:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise ThemeError("'{name}' cannot name a theme. Use letters, digits, '-' and '_'.", name=name)
    if name.casefold() in map(str.casefold, _folders()):
        raise ThemeError("There is already a theme named '{name}'. Choose another name.", name=name)
    folder = home_dir() / "themes" / name
    for part in ("documents", "tables", "plans"):
        ensure_dir(folder / part)
    settings = {"format": 1, "title": title or name}
    write_atomically(folder / CONFIG_FILE, yaml.safe_dump(settings, allow_unicode=True))
    theme = load_theme(folder)
    theme.trust()
    return theme


def _folders() -> dict[str, Path]:
    roots = (home_dir() / "themes", bundled_dir() / "themes")
    return {path.name: path for root in roots for path in root.glob("[!.]*") if path.is_dir()}
