"""Errors meant for a person. Each message names the cause and the cure; a bug keeps its own traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from aiguillage.messages import msg


class AiguillageError(Exception):
    """Base of every error that a person can act on. It is raised as `msg` is called: a template, then its values."""

    def __init__(self, message: object = "", /, **values: object) -> None:
        super().__init__(msg(str(message), **values) if values or type(message) is str else message)


class ThemeError(AiguillageError):
    """A theme is missing, or one of its files is faulty."""


class EditConflict(ThemeError):
    """A file changed elsewhere since the editor read it."""


class PromptError(AiguillageError):
    """A prompt is unknown, or lacks a placeholder that it needs."""


class PlanError(AiguillageError):
    """A plan is faulty, or one of its steps cannot run."""


class ToolError(AiguillageError):
    """A tool is unknown, refused its arguments or failed."""


class ToolRefused(ToolError):
    """The user, or the theme's settings, refused a call."""


class DocumentError(AiguillageError):
    """A document cannot be fetched or read."""


class TableError(AiguillageError):
    """A table cannot be read, or a query on it is faulty."""


class Incomplete(TableError):
    """A result over documents would leave some of them out."""


class ModelError(AiguillageError):
    """A model call failed."""


class PromptTooLongError(ModelError):
    """The server refused a prompt that does not fit the model's context."""


class ModelUnavailable(ModelError):
    """There is no model to call yet: no server, or the model is still being fetched."""


class StorageError(AiguillageError):
    """Something cannot be saved or opened: a full disk, a read-only folder, a newer format."""


def did_you_mean(name: str, choices: Iterable[str], most: int = 12) -> str:
    """The sentence that follows "unknown name": the nearest valid name, then the others."""
    known = sorted(choices)
    if not known:
        return msg("There is none to choose from.")
    by_lower = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.5)
    listing = msg("Valid choices: {choices}", choices=", ".join(known[:most]) + (", …" if len(known) > most else "."))
    return msg("Did you mean '{name}'?", name=by_lower[nearest[0]]) + " " + listing if nearest else listing


def refuse_newer(what: object, found: int, known: int, error: type[AiguillageError] = StorageError) -> None:
    if found > known:
        raise error(
            "{what} has format {found}; this version reads up to {known}. Upgrade Aiguillage.",
            what=what,
            found=found,
            known=known,
        )
