"""Conversations: the live runs that share an id, within a theme."""

import json
import sqlite3
import time
import uuid
from dataclasses import asdict, dataclass
from typing import Any, Literal

from aiguillage.errors import AiguillageError
from aiguillage.runs import outbox, phoenix
from aiguillage.runs.encoding import clean
from aiguillage.runs.events import Asker, Passage
from aiguillage.runs.run import Run
from aiguillage.runs.store import OWNED_CONVERSATIONS, RunStore, owner_of, title_of

LAB, REPLAYS = "lab-", "/replay-"
_DAY_SECONDS = 86_400
_OWN = f"SELECT id, title, updated, runs FROM {OWNED_CONVERSATIONS} WHERE theme = ? AND person = ? AND door = ?"
# A trial that names no conversation, such as a prompt tried on the last question, goes with the last one that asked
# its question. Those of the lab go with their experiment.
_OF_A_CONVERSATION = f"""conversation = :id OR NOT live AND (
    instr(conversation, :replays) = 1
    OR instr(conversation, '{REPLAYS}') = 0 AND instr(conversation, '{LAB}') != 1 AND number IN (
        SELECT run FROM texts WHERE question IN (
            SELECT question FROM runs JOIN texts ON run = number WHERE theme = :theme AND live
            GROUP BY question HAVING min(conversation = :id)
        )
    )
)"""


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: float
    runs: int


@dataclass(frozen=True)
class Conversations:
    store: RunStore
    theme_key: str
    asker: Asker | None = None
    """Whose conversations `latest` and `find` see. By default the owner's."""

    def latest(self, limit: int = 50) -> list[Conversation]:
        values = (self.theme_key, *owner_of(self.asker), limit)
        return [Conversation(*row) for row in self.store.database.rows(f"{_OWN} ORDER BY updated DESC LIMIT ?", values)]

    def find(self, conversation: str) -> Conversation | None:
        rows = self.store.database.rows(f"{_OWN} AND id = ?", (self.theme_key, *owner_of(self.asker), conversation))
        return Conversation(*rows[0]) if rows else None

    def runs(self, conversation: str, limit: int = -1) -> list[Run]:
        """Its last `limit` runs (all by default), oldest first, including any under way."""
        query = "SELECT id FROM runs WHERE theme = ? AND conversation = ? AND live ORDER BY number DESC LIMIT ?"
        rows = self.store.database.rows(query, (self.theme_key, conversation, limit))
        return [self.store.get(run_id) for (run_id,) in reversed(rows)]

    def original_of(self, run: Run) -> Run:
        """The run that a replay asked again; any other run itself."""
        conversation, is_a_replay, _ = run.conversation.partition(REPLAYS)
        earlier = reversed(self.runs(conversation)) if is_a_replay else ()
        return next((one for one in earlier if one.question == run.question and one.started < run.started), run)

    def unread_corrections(self, conversation: str) -> list[str]:
        """Those that still wait in the review queue, and that deleting the conversation would erase."""
        query = """SELECT correction FROM runs JOIN texts ON run = number
            WHERE theme = ? AND conversation = ? AND correction != '' AND number NOT IN dismissed ORDER BY number"""
        return [correction for (correction,) in self.store.database.rows(query, (self.theme_key, conversation))]

    def rename(self, conversation: str, title: str) -> None:
        title = title_of(clean(title))
        if not title:
            raise AiguillageError("A conversation's title cannot be empty. Type a few words.")
        self._existing(conversation)
        with self.store.database.writing() as connection:
            statement = "UPDATE conversations SET title = ? WHERE theme = ? AND id = ?"
            connection.execute(statement, (title, self.theme_key, conversation))

    def delete(self, conversation: str) -> None:
        """Delete its runs and the trials made of them: here at once, and in Phoenix as soon as Phoenix is up."""
        key = {"theme": self.theme_key, "id": conversation, "replays": f"{conversation}{REPLAYS}"}
        with self.store.database.writing() as connection:
            _delete_runs(connection, _OF_A_CONVERSATION, key)
            connection.execute("DELETE FROM conversations WHERE theme = :theme AND id = :id", key)
        self._erase()

    def delete_trials(self, *, run_id: str = "", prefix: str = "") -> None:
        """Those that have ended: all of the theme's, or one, or those whose conversation starts with `prefix`."""
        trials = "NOT live AND stop NOT NULL AND :id IN ('', id) AND instr(conversation, :prefix) = 1"
        with self.store.database.writing() as connection:
            _delete_runs(connection, trials, {"theme": self.theme_key, "id": run_id, "prefix": prefix})
        self._erase()

    def delete_older_than(self, days: float) -> int:
        """Every run of the theme that ended before then, whoever asked it. Gives how many."""
        if not days > 0:
            raise AiguillageError("Runs cannot be kept for {days} days. Give a positive number.", days=days)
        old = "stop NOT NULL AND updated < :before"
        values: dict[str, Any] = {"theme": self.theme_key, "before": time.time() - days * _DAY_SECONDS}
        self.store.close_interrupted()
        with self.store.database.writing() as connection:
            query = f"SELECT DISTINCT conversation FROM runs WHERE theme = :theme AND live AND {old}"
            openings = {name: self._questions(connection, name)[0] for (name,) in connection.execute(query, values)}
            deleted = _delete_runs(connection, old, values)
            for conversation, opening in openings.items():
                self._after_deletion(connection, conversation, opening)
        if deleted:
            self._erase()
        return deleted

    def export(self, conversation: str, form: Literal["markdown", "json"] = "markdown") -> str:
        found, runs = self._existing(conversation), self.runs(conversation)
        if form == "markdown":
            return "\n\n".join([f"# {literal(found.title)}", *map(_as_markdown, runs)]) + "\n"
        dumps = []
        for run in runs:
            rating = self.store.rating(run.id)
            dumps.append(run.model_dump(mode="json") | {"rating": asdict(rating) if rating else None})
        return json.dumps({"id": found.id, "title": found.title, "runs": dumps}, ensure_ascii=False, indent=2)

    def _questions(self, connection: sqlite3.Connection, conversation: str) -> list[str]:
        query = """SELECT question FROM runs JOIN texts ON run = number
            WHERE theme = ? AND conversation = ? AND live ORDER BY number"""
        return [question for (question,) in connection.execute(query, (self.theme_key, conversation))]

    def _after_deletion(self, connection: sqlite3.Connection, conversation: str, opening: str) -> None:
        """A title that quotes a deleted question goes with it."""
        key, left = (self.theme_key, conversation), self._questions(connection, conversation)
        if not left:
            connection.execute("DELETE FROM conversations WHERE theme = ? AND id = ?", key)
            return
        statement = "UPDATE conversations SET runs = ?, title = iif(title = ?, ?, title) WHERE theme = ? AND id = ?"
        connection.execute(statement, (len(left), title_of(opening), title_of(left[0]), *key))

    def _erase(self) -> None:
        # Until it is emptied, the write-ahead log still holds the deleted text.
        self.store.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        phoenix.notify(self.store)

    def _existing(self, conversation: str) -> Conversation:
        if found := self.find(conversation):
            return found
        raise AiguillageError(
            "No conversation has the id '{conversation}'. It may have been deleted.", conversation=conversation
        )


def replay_conversation(run: Run) -> str:
    """A conversation of its own for a replay of `run`, which is deleted with that of `run`."""
    return f"{run.conversation}{REPLAYS}{uuid.uuid4().hex[:12]}"


def _delete_runs(connection: sqlite3.Connection, condition: str, values: dict[str, Any]) -> int:
    found = connection.execute(f"SELECT id FROM runs WHERE theme = :theme AND ({condition})", values).fetchall()
    for (run_id,) in found:
        outbox.add(connection, "deletion", run_id)
        connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
    return len(found)


def citation(passage: Passage) -> str:
    page = f"p. {passage.page}" if passage.page else ""
    return " · ".join(filter(None, [passage.source, page, passage.heading, passage.date, passage.url]))


def _as_markdown(run: Run) -> str:
    question = "\n".join(f"> {line}" for line in literal(run.question).splitlines())
    sources = "\n".join(f"- {literal(source)}" for source in dict.fromkeys(map(citation, run.sources)))
    return "\n\n".join(filter(None, [question, literal(run.answer), sources]))


def literal(text: str) -> str:
    """Keeps a Markdown viewer from loading an image, or reading HTML, emphasis or maths in someone's words."""
    return text.translate({ord(mark): f"\\{mark}" for mark in "\\<[$*`"})
