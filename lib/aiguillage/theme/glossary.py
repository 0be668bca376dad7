"""glossary.yaml: the words of the house. A question gets only the entries that it uses."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aiguillage.language.sentence import Sentence
from aiguillage.language.words import FUNCTION_WORDS, singular
from aiguillage.messages import msg
from aiguillage.theme.folder import Theme
from aiguillage.theme.strict_yaml import Strict, load_strict

GLOSSARY_FILE = "glossary.yaml"
_COMPARISON = re.compile(r"\s*(?:[<>]=?|!=)")
Values = Annotated[list[str], BeforeValidator(lambda one: one if isinstance(one, list) else [one]), Field(min_length=1)]


class Meaning(Strict):
    """Other words, a table's column, or a filter on its rows."""

    words: str = ""
    table: str = ""
    column: str = ""
    where: dict[str, Values] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"words": given} if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        in_a_table = bool(self.column or self.where)
        if bool(self.words.strip()) == in_a_table or bool(self.table) != in_a_table:
            raise ValueError(msg("give either the words that it means, or a 'table' with a 'column' or a 'where'"))
        return self

    @property
    def text(self) -> str:
        """As a question would say it. The tables' linking then finds the column and the cells by their spelling."""
        tests = (f"{column} {', '.join(values)}" for column, values in self.where.items())
        return " ".join(filter(None, [self.words.strip(), self.column, *tests]))

    @property
    def label(self) -> str:
        return " · ".join(filter(None, [self.table, self.text]))

    @property
    def cells(self) -> Iterator[tuple[str, str]]:
        return ((name, it) for name, values in self.where.items() for it in values if not _COMPARISON.match(it))


class Glossary(Strict):
    format: int = 1
    terms: Annotated[dict[str, Meaning], BeforeValidator(lambda terms: terms or {})] = {}
    """A key may hold several spellings: "actif | active"."""

    @field_validator("terms")
    @classmethod
    def _have_words(cls, terms: dict[str, Meaning]) -> dict[str, Meaning]:
        for term in (term for term in terms if not all(Sentence(part).words for part in term.split("|"))):
            raise ValueError(msg("'{term}' has a spelling with no word in it. Write one, such as 'bip'", term=term))
        return terms

    def entry_for(self, term: str) -> str | None:
        """The key that has one of its spellings."""

        def spellings(key: str) -> set[tuple[str, ...]]:
            return {tuple(map(singular, Sentence(part).words)) for part in key.split("|")}

        alike = (key for key in self.terms if spellings(key) & spellings(term))
        return term if term in self.terms else next(alike, None)

    def used_in(self, question: str) -> list[Meaning]:
        return [meaning for _, _, meaning in self._uses(Sentence(question))] if self.terms else []

    def explained(self, question: str) -> str:
        """For a search or a model: "bip (télécommande)"."""
        return self._rewritten(question, lambda typed, meaning: f"{typed} ({meaning.text})")

    def replaced(self, question: str) -> str:
        """For the stages that must account for every word."""
        return self._rewritten(question, lambda _, meaning: meaning.text)

    def _rewritten(self, question: str, say: Callable[[str, Meaning], str]) -> str:
        if not (self.terms and (uses := self._uses(sentence := Sentence(question)))):
            return question
        text = sentence.text
        for start, end, meaning in reversed(uses):
            text = text[:start] + say(text[start:end], meaning) + text[end:]
        return text

    def _uses(self, sentence: Sentence) -> list[tuple[int, int, Meaning]]:
        """The longest term first. One that stands within its own meaning, as "bip" in "bip de parking", is no use."""
        words, uses, free = list(map(singular, sentence.words)), [], 0
        for at, word in enumerate(words):
            for spelling, wanted, meaning in self._by_first_word.get(word, ()) if at >= free else ():
                end = at + len(wanted)
                # "CA" is not "ça", nor "ca".
                is_grammar = spelling.isupper() and word in FUNCTION_WORDS and not sentence.typed(at, at + 1).isupper()
                own = " ".join(Sentence(meaning.text).words)
                is_spelt_out = word in map(singular, own.split()) and sentence.holds(own)
                if words[at:end] == wanted and not (is_grammar or is_spelt_out):
                    uses.append((sentence.spans[at][0], sentence.spans[end - 1][1], meaning))
                    free = end
                    break
        return uses

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, list[str], Meaning]]]:
        found: dict[str, list[tuple[str, list[str], Meaning]]] = {}
        spellings = [(part.strip(), meaning) for term, meaning in self.terms.items() for part in term.split("|")]
        for spelling, meaning in sorted(spellings, key=lambda pair: -len(pair[0])):
            words = list(map(singular, Sentence(spelling).words))
            found.setdefault(words[0], []).append((spelling, words, meaning))
        return found


def glossary_of(theme: Theme) -> Glossary:
    text = theme.read(GLOSSARY_FILE)
    return parse_glossary(text) if text else _EMPTY


@lru_cache(maxsize=16)
def parse_glossary(text: str) -> Glossary:
    return load_strict(Glossary, text, GLOSSARY_FILE)


_EMPTY = Glossary.model_construct()
