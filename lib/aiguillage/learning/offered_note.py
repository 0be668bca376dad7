"""The note that would have spared a change of reading, or a pick: a word of the question, and what it stands for."""

from contextlib import suppress
from dataclasses import dataclass

from aiguillage.errors import ModelError, TableError
from aiguillage.language.periods import find_periods
from aiguillage.language.sentence import Sentence
from aiguillage.language.terms import is_stop_word, terms_of
from aiguillage.language.text import Language
from aiguillage.learning.reading_parts import as_test, computed_columns
from aiguillage.learning.vocabulary import define
from aiguillage.runs.events import Finished, Query
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore, UnknownRun
from aiguillage.tables import Tables
from aiguillage.tables.conditions import spellings
from aiguillage.tables.joins import Field
from aiguillage.tables.labels import name_of
from aiguillage.tables.notes.editing import describe
from aiguillage.tables.reading import pieces_of, reading_of
from aiguillage.tables.statement import Statement, statement_of
from aiguillage.theme import Theme
from aiguillage.theme.glossary import glossary_of

Use = tuple[Field, tuple[str, ...]]
"""A column with the cells that a query keeps in it, or with none if the query shows it or computes on it."""
_LONGEST_CODE = 3


@dataclass(frozen=True)
class OfferedNote:
    words: list[str]
    """Those of the question that may be meant, the likeliest first."""
    field: Field
    cells: tuple[str, ...]

    @property
    def meaning(self) -> str:
        return f"{', '.join(self.cells)} ({name_of(self.field)})" if self.cells else name_of(self.field)

    def save(self, theme: Theme, word: str) -> None:
        """A short code goes in its table's notes, since it would say nothing in a question. The rest is glossary."""
        table, column = self.field.table.name, self.field.column
        if len(self.cells) == 1 and len(self.cells[0]) <= _LONGEST_CODE and self.cells[0] not in dict(column.codes):
            describe(theme, table, columns={column.name: {"codes": {**dict(column.codes), self.cells[0]: word}}})
        elif self.cells:
            define(theme, word, table=table, where={column.name: self.cells})
        else:
            define(theme, word, table=table, column=column.name)


def offered_note(run: Run, store: RunStore, theme: Theme) -> OfferedNote | None:
    """None if the question spells what was chosen, or spelt what it replaced: that is another question."""
    with suppress(TableError, UnknownRun):  # the table or the earlier answer is gone
        run, tables = store.in_full(run), Tables(theme)
        others = [statement_of(tables, **it.arguments) for it in _passed_over(run, store) if it.arguments]
        if not (others and run.queries and run.queries[-1].arguments):
            return None
        chosen = statement_of(tables, **run.queries[-1].arguments)
        uses = _uses(chosen)
        dropped = [use for other in others for use in _uses(other) if use not in uses]
        new = (use for use in uses if any(use not in _uses(other) for other in others))
        return next(filter(None, (_note(run, theme, chosen, use, dropped) for use in new)), None)
    return None


def _passed_over(run: Run, store: RunStore) -> list[Query]:
    if run.revises:
        return store.get(run.revises).queries[-1:]
    offers = run.of_type(Finished) if run.picked else []
    return [query for offer in offers for choice in offer.choices for query in choice.queries[-1:]]


def _uses(statement: Statement) -> list[Use]:
    uses: list[Use] = []
    for piece in (it for it in pieces_of(statement, "en") if it.nodes and it.kind != "ranking"):
        if piece.kind not in ("filter", "condition"):
            uses += [(field, ()) for it in computed_columns(piece.nodes[0]) if (field := statement.field(it))]
        elif (test := as_test(piece.nodes[0], statement)).how == "=":
            field = statement.view.fields.get(test.column)
            uses += [(field, test.values)] if field and field.column.kind == "text" else []
    return sorted(uses, key=lambda use: not use[1])


def _note(run: Run, theme: Theme, chosen: Statement, use: Use, dropped: list[Use]) -> OfferedNote | None:
    question, language, (field, cells) = run.route.query or run.question, run.language, use
    glossary = glossary_of(theme)

    def terms(*texts: str) -> set[str]:
        return set(terms_of(" ".join(texts), language))

    def is_spelt(one: Field, its_cells: tuple[str, ...]) -> bool:
        names = [*its_cells, *(means for code, means in one.column.codes if code in its_cells)]
        names = names or [one.column.name, name_of(one)]
        return any(terms(name) and terms(name) <= terms(glossary.replaced(question)) for name in names)

    def is_real(one: Field, its_cells: tuple[str, ...]) -> bool:
        return all(spellings(one.table, one.column, cell) for cell in its_cells)

    replaced = [it for it in dropped if (it[0] == field and it[1] if cells else not it[1])]
    if is_spelt(*use) or not is_real(*use) or any(is_spelt(*it) and is_real(*it) for it in replaced):
        return None
    misread = terms(*(" ".join(its_cells) or name_of(one) for one, its_cells in dropped))
    accounted = terms(reading_of(chosen, language), field.table.name) - misread
    words = [it for it in _words(question, language) if not (terms(it) <= accounted or glossary.entry_for(it))]
    words = sorted(_nearest_first(words, " ".join(cells) or name_of(field)), key=lambda it: not terms(it) <= misread)
    return OfferedNote(words, field, cells) if words else None


def _words(question: str, language: Language) -> list[str]:
    for mention in reversed(find_periods(question)):
        question = f"{question[: mention.start]} {question[mention.end :]}"
    sentence = Sentence(question)
    kept = (at for at, word in enumerate(sentence.words) if word.isalpha() and not is_stop_word(word, language))
    return list(dict.fromkeys(sentence.typed(at, at + 1) for at in kept))


def _nearest_first(words: list[str], meaning: str) -> list[str]:
    from aiguillage.models.embedder import load_embedder

    with suppress(ModelError):
        if len(words) > 1:
            target, *vectors = load_embedder().embed([meaning.lower(), *words])
            return [word for _, word in sorted(zip((-float(it @ target) for it in vectors), words, strict=True))]
    return words
