"""The owner's review queue: the answers that went wrong or may have, grouped by what was asked."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from aiguillage.errors import ModelError, TableError
from aiguillage.language.terms import terms_of
from aiguillage.language.text import detect_language
from aiguillage.runs.encoding import decode
from aiguillage.runs.events import Asked, Routed
from aiguillage.runs.store import RunStore
from aiguillage.theme import Theme
from aiguillage.theme.approved import APPROVED_FILE, approved_in

Reason = Literal["needs_approval", "withheld", "thumbs_down", "not_found", "doubtful"]
MOST_RUNS = 1000
# Cautious, since a group is dismissed as one: questions that differ by one noun come out near 0.88 in meaning.
SHARED_TERMS, CLOSE_IN_MEANING = 0.6, 0.9

_WAITING = """
WITH judged AS (
    SELECT number, id, started, CASE
        WHEN stop = 'needs_approval' THEN (
            SELECT 'needs_approval' FROM visitors WHERE (theme, conversation) = (runs.theme, runs.conversation)
        )
        WHEN rating = 0 THEN 'thumbs_down'
        WHEN rating = 1 THEN NULL
        WHEN stop = 'not_found' THEN 'not_found'
        WHEN stop = 'answered' AND model_calls AND (
            SELECT json_array_length(body, '$.unverified') OR json_extract(body, '$.from_model_knowledge')
                OR json_extract(body, '$.confidence') < :sure
            FROM events WHERE run = runs.number ORDER BY number DESC LIMIT 1
        ) THEN 'doubtful'
    END AS reason
    FROM runs WHERE theme = :theme AND live AND number NOT IN dismissed
)
SELECT id, started, reason, question, answer, correction,
    (SELECT body FROM events WHERE run = judged.number ORDER BY number LIMIT 1) AS asked,
    (SELECT body FROM events WHERE run = judged.number ORDER BY number LIMIT 1 OFFSET 1) AS routed
FROM judged JOIN texts ON run = number WHERE reason NOT NULL ORDER BY number DESC LIMIT :most
"""


@dataclass(frozen=True)
class ReviewItem:
    run_id: str
    """Empty for an approved answer that is withheld."""
    started: float
    reason: Reason
    question: str
    """For a follow-up, with what it refers to. Like `answer`, only its beginning when it is long."""
    answer: str
    correction: str
    person: str
    """Empty for the owner."""
    why: str = ""
    """Why it is withheld."""
    is_query: bool = False


@dataclass(frozen=True)
class ReviewGroup:
    items: list[ReviewItem]
    """Newest first."""

    @property
    def question(self) -> str:
        return self.items[0].question

    @property
    def lead(self) -> ReviewItem:
        """The latest that comes with its right answer, or else the latest."""
        return next((item for item in self.items if item.correction), self.items[0])

    @property
    def people(self) -> list[str]:
        return sorted({item.person for item in self.items})

    @property
    def has_call(self) -> bool:
        return any(item.reason == "needs_approval" for item in self.items)

    @property
    def run_ids(self) -> list[str]:
        return [item.run_id for item in self.items if item.run_id]


def review_queue(theme: Theme) -> list[ReviewGroup]:
    """Thumbs down, not-founds and doubtful answers, most frequent first, after waiting calls and withheld answers."""
    from aiguillage.answering.verify import SURE

    items = []
    for row in RunStore(theme.home).database.rows(_WAITING, {"theme": theme.key, "sure": SURE, "most": MOST_RUNS}):
        asked, routed = decode(row["asked"]), decode(row["routed"] or row["asked"])
        person = asked.asker.name if isinstance(asked, Asked) and asked.asker else ""
        in_full = routed.route.query if isinstance(routed, Routed) else None
        question = (in_full or row["question"])[:300]
        items.append(
            ReviewItem(row["id"], row["started"], row["reason"], question, row["answer"], row["correction"], person)
        )
    leaders = _leaders(list(dict.fromkeys(item.question for item in items)), theme)
    groups: dict[str, list[ReviewItem]] = {}
    for item in items:
        groups.setdefault(leaders[item.question], []).append(item)
    by_count = sorted(map(ReviewGroup, groups.values()), key=lambda group: -len(group.items))
    withheld = [ReviewGroup([item]) for item in _withheld(theme)] if theme.find(APPROVED_FILE) else []
    return sorted([*withheld, *by_count], key=lambda group: not group.has_call)


def _withheld(theme: Theme) -> Iterator[ReviewItem]:
    from aiguillage.answering.grounds import why_stale
    from aiguillage.answering.saved_queries import saved_statement
    from aiguillage.tools.toolbox import Toolbox

    toolbox, approved = Toolbox(theme, run_theme_code=False), approved_in(theme)
    for entry in approved.answers:
        if why := why_stale(toolbox, entry):
            yield ReviewItem("", 0.0, "withheld", entry.question, entry.answer, "", "", why)
    for query in (query for query in approved.queries if query.select):
        try:
            saved_statement(toolbox, query.select, query.question, query.table)
        except TableError as fault:
            yield ReviewItem("", 0.0, "withheld", query.question, query.select, "", "", str(fault), is_query=True)


def dismiss(theme: Theme, run_ids: Iterable[str]) -> None:
    """Take runs out of the queue. They are kept, and one comes back if it is rated again."""
    with RunStore(theme.home).database.writing() as connection:
        statement = "INSERT OR IGNORE INTO dismissed SELECT number FROM runs WHERE id = ? AND theme = ?"
        connection.executemany(statement, [(run_id, theme.key) for run_id in run_ids])


def _leaders(questions: list[str], theme: Theme) -> dict[str, str]:
    """Each question goes with the first leader that it resembles. Likeness does not chain, so groups cannot drift."""
    terms = [set(terms_of(text, detect_language(text, theme.config.language))) for text in questions]
    close = _close_in_meaning(questions, theme)
    leaders: list[int] = []
    found = {}
    for at, own in enumerate(terms):
        for leader in leaders:
            if (at, leader) in close or len(own & terms[leader]) >= SHARED_TERMS * max(1, len(own | terms[leader])):
                break
        else:
            leaders.append(leader := at)
        found[questions[at]] = questions[leader]
    return found


def _close_in_meaning(questions: list[str], theme: Theme) -> set[tuple[int, int]]:
    import numpy as np

    from aiguillage.documents.indexer import NO_EMBEDDER

    name = theme.config.retrieval.embedder
    if len(questions) > 1 and name != NO_EMBEDDER:
        with suppress(ModelError):  # words alone then decide
            vectors = np.stack([_meaning(name, question) for question in questions])
            rows, columns = (vectors @ vectors.T >= CLOSE_IN_MEANING).nonzero()
            return set(zip(rows.tolist(), columns.tolist(), strict=True))
    return set()


@lru_cache(maxsize=2 * MOST_RUNS)
def _meaning(embedder: str | None, question: str) -> Any:
    """Kept, since the page is drawn again at each click."""
    from aiguillage.models.embedder import load_embedder

    return load_embedder(embedder).embed([question])[0]
