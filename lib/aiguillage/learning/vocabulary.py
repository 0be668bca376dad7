"""Adding to a theme's glossary, and checking it against the tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aiguillage.errors import TableError, ThemeError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.theme import Theme
from aiguillage.theme.glossary import GLOSSARY_FILE, Meaning, glossary_of, parse_glossary
from aiguillage.theme.updating import updating
from aiguillage.theme.yaml_editing import as_yaml, editable

Where = Mapping[str, str | float | Sequence[str]]


def define(
    theme: Theme, term: str, meaning: str = "", *, table: str = "", column: str = "", where: Where | None = None
) -> None:
    """It replaces an earlier meaning of the term. The file keeps its comments."""
    term, tests = " ".join(term.split()), {name: _plain(value) for name, value in (where or {}).items()}
    given = {"words": " ".join(meaning.split()), "table": table, "column": column, "where": tests}
    given = {key: value for key, value in given.items() if value}
    try:
        checked = Meaning.model_validate(given)
    except ValueError:
        raise ThemeError(
            "Say what '{term}' means: other words, or a table with a column or a filter.", term=term
        ) from None
    if not any(map(str.isalnum, term)) or fold(term) == fold(checked.words):
        raise ThemeError("A term is a word that people use, and its meaning another: 'bip', then 'télécommande'.")
    _check(theme, checked)
    _edit(theme, term, checked.words or given)


def undefine(theme: Theme, term: str) -> None:
    glossary = glossary_of(theme)
    if glossary.entry_for(term) is None:
        raise ThemeError(
            "The glossary has no term '{term}'. {hint}", term=term, hint=did_you_mean(term, glossary.terms)
        )
    _edit(theme, term, None)


def present_meaning(theme: Theme, term: str) -> str:
    """What defining the term would replace. Empty if it is new."""
    glossary = glossary_of(theme)
    known = glossary.entry_for(term)
    return f"{known} → {glossary.terms[known].label}" if known else ""


def glossary_problems(theme: Theme) -> Iterator[str]:
    for term, meaning in glossary_of(theme).terms.items():
        try:
            _check(theme, meaning)
        except TableError as fault:
            yield msg("{glossary_file}, '{term}': {fault}", glossary_file=GLOSSARY_FILE, term=term, fault=fault)


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else value


def _check(theme: Theme, meaning: Meaning) -> None:
    if not meaning.table:
        return
    from aiguillage.tables import Tables

    table = Tables(theme).get(meaning.table)
    for name in filter(None, [meaning.column, *meaning.where]):
        table.column(name)
    for name, value in meaning.cells:
        column = table.column(name)
        if column.kind == "text" and fold(value) not in map(fold, cells := list(map(str, table.values(column)))):
            raise TableError(
                "No row has '{value}' in '{name}'. {hint}",
                value=value,
                name=column.name,
                hint=did_you_mean(value, cells),
            )


def _edit(theme: Theme, term: str, meaning: object) -> None:
    with updating(theme, GLOSSARY_FILE) as text:
        known = parse_glossary(text or "").entry_for(term)  # a faulty file is refused untouched
        data = editable(text or "") or {"format": 1}
        terms = data["terms"] = data.get("terms") or {}
        key = next((key for key in terms if str(key) == known), term)
        if meaning is None:
            del terms[key]
        else:
            terms[key] = meaning
        parse_glossary(edited := as_yaml(data))
        theme.save(GLOSSARY_FILE, edited, note=f"the term {term}", expected=text)
