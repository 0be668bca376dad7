"""The model's part in a question on the tables: it fills a form, or writes the SQL that the form cannot express."""

import json
from typing import Any, Literal

from jsonschema import ValidationError, validate

from aiguillage.errors import TableError
from aiguillage.models.calls import Caller
from aiguillage.models.reply_text import json_in, without_thinking
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import Wording
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message
from aiguillage.tables.filled_form import sql_of
from aiguillage.tables.form import OTHER, SQL_SCHEMA, Form
from aiguillage.theme.approved import ApprovedQuery
from aiguillage.theme.prompts import turns

Way = Literal["form", "sql"]
_PROMPTS = ("table_header", "table_examples", "table_question")
_MOST_TOKENS = 160


def table_opening(context: RunContext, wording: Wording, question: str) -> Transcript:
    prompts = wording.prompts
    return Transcript(context, prompts.render("table_header"), question, turns(prompts.get("table_examples")))


class QueryWriter:
    def __init__(
        self, caller: Caller, wording: Wording, form: Form, ways: tuple[Way, ...], example: ApprovedQuery | None = None
    ) -> None:
        self._caller, self._form, self._ways, self._in_sql = caller, form, ways, False
        self._versions, prompts = wording.versions(*_PROMPTS), wording.prompts
        question = prompts.render(
            "table_question",
            table=form.table_text(),
            conditions=form.conditions_text(),
            question=form.link.undated_text,
        )
        if example:  # after the head, which the server keeps
            question = f"A like question: {example.question}\nIts approved query: {example.select}\n{question}"
        self._transcript = table_opening(caller.context, wording, question.replace("\n\n", "\n"))

    def query(self) -> str | None:
        """None if the model finds that the table does not tell."""
        if not self._in_sql:
            if "form" not in self._ways or ("sql" in self._ways and not self._form.may_fit):
                self._said(json.dumps({"select": [OTHER]}))
            elif OTHER not in (filled := self._reply(self._form.schema(or_other="sql" in self._ways)))["select"]:
                return sql_of(self._form, filled)
            self._in_sql = True
            self.tell("In SQL.")
        return self._reply(SQL_SCHEMA)["sql"]

    def tell(self, text: str) -> None:
        self._transcript.steps.append(Message(role="user", content=text))

    def _said(self, text: str) -> None:
        self._transcript.steps.append(Message(role="assistant", content=text))

    def _reply(self, schema: dict[str, Any]) -> dict[str, Any]:
        messages = self._transcript.messages(self._caller.prompt_budget)
        call = self._caller.call(
            "table_query", messages, versions=self._versions, schema=schema, max_tokens=_MOST_TOKENS
        )
        self._said(text := without_thinking(call.reply).strip())
        try:  # not every server holds its model to the schema
            value = json_in(text)
            validate(value, schema)
        except (ValueError, ValidationError):
            raise TableError("That reply does not keep to the form, its columns and its conditions.") from None
        return value
