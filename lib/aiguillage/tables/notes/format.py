"""The notes as they are written."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from aiguillage.theme.strict_yaml import Strict


def _listed(given: Any) -> Any:
    values = given if isinstance(given, list | tuple) else [given]
    return [str(value) if isinstance(value, bool) else value for value in values]


def text_keys(given: Any) -> Any:
    return {str(key): value for key, value in given.items()} if isinstance(given, dict) else given


def _spelt_out(given: Any) -> Any:
    return given if isinstance(given, dict | ColumnNote) else {"means": given or ""}


Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class _Draft(Strict):
    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it is a note yet to be written."""
        return {key: it for key, it in given.items() if it is not None} if isinstance(given, dict) else given or {}


class ColumnNote(_Draft):
    means: str = ""
    unit: str = ""
    codes: Annotated[dict[str, str], BeforeValidator(text_keys)] = {}
    """By cell: what it stands for."""


class Notes(_Draft):
    about: str = ""
    columns: dict[str, Annotated[ColumnNote, BeforeValidator(_spelt_out)]] = {}
    hidden: Texts = ()
    usually: dict[str, Texts] = {}
    measures: dict[str, str] = {}
    year_starts: int = Field(default=4, ge=1, le=12)
    header: Texts = ()
    """The table's columns when it was described, by which a file that takes its place under another name is known."""
