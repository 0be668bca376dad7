"""The owner's review queue: the answers that went wrong or may have, grouped by what was asked."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from aiguillage.errors import TableError
from aiguillage.language.sentence import plain
from aiguillage.language.terms import stem
from aiguillage.language.words import singular
from aiguillage.runs.encoding import decode
from aiguillage.runs.events import Asked, Routed
from aiguillage.runs.store import RunStore
from aiguillage.theme import Theme
from aiguillage.theme.approved import APPROVED_FILE, approved_in
from aiguillage.tracks.approved.read_as import reading_of

Reason = Literal["needs_approval", "withheld", "thumbs_down", "picked", "not_found", "doubtful"]
MOST_RUNS = 1000

_WAITING = """
WITH judged AS (
    SELECT number, id, started, CASE
        WHEN stop = 'needs_approval' THEN (
            SELECT 'needs_approval' FROM visitors WHERE (theme, conversation) = (runs.theme, runs.conversation)
        )
        WHEN rating = 0 THEN 'thumbs_down'
        WHEN number IN (SELECT run FROM picks) THEN 'picked'
        WHEN rating = 1 THEN NULL
        WHEN stop = 'not_found' THEN 'not_found'
        WHEN stop = 'answered' AND model_calls AND (
            SELECT json_array_length(body, '$.unverified') OR json_extract(body, '$.from_model_knowledge')
                OR json_extract(body, '$.confidence') < :sure
            FROM events WHERE run = runs.number ORDER BY number DESC LIMIT 1
        ) THEN 'doubtful'
    END AS reason
    FROM runs WHERE theme = :theme AND live AND (number IN dismissed) = :dismissed
)
SELECT id, started, reason, question, answer, correction,
    coalesce((SELECT label FROM picks WHERE run = judged.number), '') AS label,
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
    """Why it is withheld, or what set apart the choice that was picked."""
    is_query: bool = False
    read_as: str = ""
    is_revision: bool = False
    """What was picked is a change to a reading, which `why` gives."""

    @property
    def proposed(self) -> str:
        """The answer that someone holds to be right, if any."""
        return self.answer if self.reason == "picked" else self.correction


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


def review_queue(theme: Theme, *, dismissed: bool = False) -> list[ReviewGroup]:
    """Thumbs down, picks, not-founds and doubts, most frequent first, after waiting calls and withheld answers.

    With `dismissed`, those that were taken out of it instead, the latest first.
    """
    from aiguillage.answering.decide import SURE

    items, given = [], {"theme": theme.key, "sure": SURE, "most": MOST_RUNS, "dismissed": dismissed}
    for row in RunStore(theme.home).database.rows(_WAITING, given):
        asked, routed = decode(row["asked"]), decode(row["routed"] or row["asked"])
        person = asked.asker.name if isinstance(asked, Asked) and asked.asker else ""
        in_full, reading = (routed.route.query, reading_of(routed.route)) if isinstance(routed, Routed) else (None, "")
        said = ((in_full or row["question"])[:300], row["answer"], row["correction"])
        item = ReviewItem(row["id"], row["started"], row["reason"], *said, person, row["label"], read_as=reading)
        if item.reason == "picked" and isinstance(routed, Routed) and routed.route.revision:
            if isinstance(asked, Asked) and asked.asker is None:
                continue  # the owner was offered its note in the chat
            item = replace(item, is_revision=True, read_as="")
        items.append(item)
    groups = _grouped(items)
    if dismissed:
        return groups
    withheld = [ReviewGroup([item]) for item in _withheld(theme)] if theme.find(APPROVED_FILE) else []
    by_count = sorted(groups, key=lambda group: -len(group.items))
    return sorted([*withheld, *by_count], key=lambda group: not group.has_call)


def _withheld(theme: Theme) -> Iterator[ReviewItem]:
    from aiguillage.tools.toolbox import Toolbox
    from aiguillage.tracks.approved.staleness import why_stale
    from aiguillage.tracks.tables.saved_queries import saved_statement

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


def put_back(theme: Theme, run_ids: Iterable[str]) -> None:
    """Undo `dismiss`."""
    with RunStore(theme.home).database.writing() as connection:
        statement = "DELETE FROM dismissed WHERE run IN (SELECT number FROM runs WHERE id = ? AND theme = ?)"
        connection.executemany(statement, [(run_id, theme.key) for run_id in run_ids])


def _grouped(items: list[ReviewItem]) -> list[ReviewGroup]:
    """A group is cured and dismissed as one, so it holds one question: read alike, or about the very same words."""
    groups: dict[Hashable, list[ReviewItem]] = {}
    for item in items:
        groups.setdefault(item.read_as or _gist(item.question, date.fromtimestamp(item.started)), []).append(item)
    return list(map(ReviewGroup, groups.values()))


def _gist(question: str, day: date) -> Hashable:
    from aiguillage.tracks.approved.same_question import asked

    one = asked(question, day)
    names = tuple(word.plain for word in one.words if word.is_name)
    stems = frozenset(stem(singular(word.plain), one.language) for word in one.words) or plain(question)
    return stems, names if len(names) > 1 else (), tuple(one.figures), one.periods, one.form.kinds, one.form.turns
