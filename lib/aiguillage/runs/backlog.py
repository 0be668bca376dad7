"""The questions of a conversation that are not asked yet. They outlive the app, and go with their conversation."""

from dataclasses import dataclass

from aiguillage.runs.encoding import clean
from aiguillage.runs.store import RunStore


@dataclass(frozen=True)
class Backlog:
    store: RunStore
    theme_key: str
    conversation: str

    def add(self, question: str) -> int | None:
        """Its number, or None if the conversation is gone."""
        statement = """INSERT INTO backlog (theme, conversation, question)
            SELECT theme, id, ? FROM conversations WHERE theme = ? AND id = ?"""
        with self.store.database.writing() as connection:
            added = connection.execute(statement, (clean(question), self.theme_key, self.conversation))
            return added.lastrowid if added.rowcount else None

    def questions(self) -> dict[int, str]:
        """By their numbers, oldest first."""
        query = "SELECT number, question FROM backlog WHERE theme = ? AND conversation = ? ORDER BY number"
        rows = self.store.database.rows(query, (self.theme_key, self.conversation))
        return {row["number"]: row["question"] for row in rows}

    def remove(self, number: int) -> None:
        with self.store.database.writing() as connection:
            connection.execute("DELETE FROM backlog WHERE number = ?", (number,))
