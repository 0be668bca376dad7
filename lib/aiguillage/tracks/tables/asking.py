"""The model's part in a question on the tables: it picks a table, writes queries, and picks a cell for a word."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from aiguillage.assistant import Assistant
from aiguillage.language.text import fold, shorten
from aiguillage.models.calls import Caller
from aiguillage.models.choice import YES_OR_NO, Labels, lettered
from aiguillage.models.reply_text import without_thinking
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import Wording
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message, Sample
from aiguillage.tables.joins import View
from aiguillage.tables.linking import Link
from aiguillage.theme.approved import ApprovedQuery
from aiguillage.theme.prompts import turns
from aiguillage.tracks.documents.reading import ENOUGH, SAMPLES
from aiguillage.tracks.tables.card import Card, description

_OPENING, _OPENING_OF_A_CHOICE = "SELECT", "Answer:"
_MOST_TOKENS = 100
_CELL_TOKENS = 16
_MOST_PLACES = 3
_NONE = "none of these"
_QUERY = re.compile(r"(?is)\b(?:select\b|with\s+\w+\s+as\s*\().*?(?=```|\n\n|\Z)")


def are_alike(replies: Sequence[str]) -> bool:
    return len(replies) == ENOUGH and len(set(replies)) == 1


def query_opening(context: RunContext, wording: Wording, question: str) -> Transcript:
    prompts = wording.prompts
    return Transcript(context, prompts.render("query_header"), question, turns(prompts.get("query_examples")))


@dataclass(frozen=True)
class QueryAsker:
    assistant: Assistant
    context: RunContext

    @cached_property
    def caller(self) -> Caller:
        return self.assistant.caller(self.context)

    @property
    def wording(self) -> Wording:
        return self.assistant.wording

    def queries(
        self, card: Card, example: ApprovedQuery | None, most: int, is_settled: Callable[[Sequence[str]], bool]
    ) -> list[str]:
        """Draws queries. One that was cut short is empty."""
        like = f"-- A like question: {example.question}\n-- Its approved query: {example.select}\n" if example else ""
        question = self.wording.prompts.render(
            "query_question", table=card.schema, hints=like + card.hints, question=card.link.question
        )
        samples = self.caller.sample(
            "table_query",
            query_opening(self.context, self.wording, question.replace("\n\n", "\n")).messages(
                self.caller.prompt_budget
            ),
            most,
            versions=self.wording.versions("query_header", "query_examples", "query_question"),
            max_tokens=_MOST_TOKENS,
            opening=_OPENING,
            stop=[";"],
            settled=lambda replies: is_settled(list(map(_query_in, replies))),
        )
        return ["" if sample.cut_short else _query_in(sample.text) for sample in samples]

    def table_odds(self, links: Sequence[Link]) -> list[float]:
        """Gives the odds of each table, then of none. They are listed in one order, so that the server keeps them."""
        listed = sorted(links, key=lambda link: link.view.table.name)
        tables, labels = lettered([*(description(link.view) for link in listed), _NONE])
        places: dict[str, list[str]] = {}
        for label, link in zip(labels, listed, strict=False):
            for words in dict.fromkeys(one.words for one in link.named_cells):
                places.setdefault(words, []).append(label)
        hints = [f'"{words}" occurs in {", ".join(found)}.' for words, found in places.items()][:_MOST_PLACES]
        values = {"tables": tables, "hints": "\n".join(hints), "question": links[0].asking.text}
        odds = list(self._choose("table_choice", labels, **values).values())
        return [*(odds[listed.index(link)] for link in links), odds[-1]]

    def cell_odds(self, question: str, words: str, column: str, cells: Sequence[str]) -> list[float]:
        """Gives the odds that the words stand for each cell. A small model copies the right one, and misletters it."""
        prompts, shown = self.wording.prompts, [" ".join(shorten(cell, 80).split()) for cell in cells]
        listed = "\n".join(f"- {cell}" for cell in shown)
        asked = prompts.render("cell_choice", question=question, words=words, column=column, cells=listed)
        samples = self.caller.sample(
            "cell_choice",
            [*turns(prompts.get("cell_examples")), Message(role="user", content=asked)],
            SAMPLES,
            versions=self.wording.versions("cell_examples", "cell_choice"),
            max_tokens=_CELL_TOKENS,
            stop=["\n"],
            settled=are_alike,
        )
        votes = Counter(_copied(sample, shown) for sample in samples)
        return [votes[at] / len(samples) for at in range(len(cells))]

    def odds_of_listing(self, view: View, words: str) -> float:
        """Gives the odds that each row of the table is one of these."""
        return self._choose("row_check", YES_OR_NO, "", table=description(view), words=words)["Yes"]

    def _choose(
        self, name: str, labels: Labels, opening: str = _OPENING_OF_A_CHOICE, **values: str
    ) -> dict[str, float]:
        asked = Message(role="user", content=self.wording.prompts.render(name, **values).replace("\n\n\n", "\n\n"))
        versions = self.wording.versions(name)
        return self.caller.choose(name, [asked], labels, versions=versions, opening=opening)


def _copied(sample: Sample, cells: Sequence[str]) -> int | None:
    said = fold(without_thinking(sample.text)).strip(' -*".')
    plain = [fold(cell).strip(' -*".') for cell in cells]
    fitting = [at for at, cell in enumerate(plain) if cell == said or (sample.cut_short and cell.startswith(said))]
    return fitting[0] if said and len({plain[at] for at in fitting}) == 1 else None


def _query_in(reply: str) -> str:
    found = _QUERY.search(without_thinking(reply))
    return found[0].strip() if found else ""
