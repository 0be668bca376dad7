"""Writes a call's prompt with the model's own chat template, and reads tool calls out of its reply."""

import json
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from aiguillage.models.builtin.protocol import Call
from aiguillage.models.chat_template import jinja_template, read_settings, rendered, special_token

Turn = dict[str, Any]
_TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|$)", re.DOTALL)
_TOOLS = (
    "You can call these functions:\n<tools>\n{tools}\n</tools>\nTo call one, write only:\n"
    '<tool_call>\n{{"name": "function_name", "arguments": {{"argument": "value"}}}}\n</tool_call>\n'
    "If none helps, or once you have their results, answer in plain text."
)


class Prompter:
    def __init__(self, folder: Path, embedded_template: str = "") -> None:
        self.template = jinja_template(folder) or embedded_template
        self.tokens = {name: special_token(folder, name) for name in ("bos_token", "eos_token")}
        added = read_settings(folder / "tokenizer_config.json").get("added_tokens_decoder", {}).values()
        marks = {token["content"] for token in added if token.get("special")} | set(self.tokens.values())
        self._marks = re.compile("|".join([r"<\|\w+\|>", *map(re.escape, sorted(filter(None, marks)))]))

    def prompt(self, call: Call) -> str:
        from jinja2 import TemplateError

        turns = [turn | {"content": self._as_text(turn.get("content") or "")} for turn in call.messages]
        if "tool_calls" not in self.template:
            turns = list(map(_with_calls_written_out, turns))
        if call.tools and not re.search(r"\btools\b", self.template):
            listed = _TOOLS.format(tools="\n".join(json.dumps(tool, ensure_ascii=False) for tool in call.tools))
            system = turns.pop(0)["content"] if turns[0]["role"] == "system" else ""
            turns.insert(0, {"role": "system", "content": f"{system}\n\n{listed}".strip()})
        try:
            return self._rendered(turns, call)
        except TemplateError:
            if [turn["role"] for turn in turns[:2]] != ["system", "user"]:
                raise
            # Some templates refuse a system turn.
            first = {"role": "user", "content": f"{turns[0]['content']}\n\n{turns[1]['content']}"}
            return self._rendered([first, *turns[2:]], call)

    def _rendered(self, turns: list[Turn], call: Call) -> str:
        values = {"tools": call.tools or None, "enable_thinking": False, "strftime_now": datetime.now().strftime}
        return rendered(self.template, messages=turns, **values, **self.tokens) + call.opening

    def _as_text(self, content: str) -> str:
        """A document that holds the mark of a turn's end must not end the turn."""
        return self._marks.sub(lambda mark: f"{mark[0][0]} {mark[0][1:]}", content)


def _with_calls_written_out(turn: Turn) -> Turn:
    if turn["role"] == "tool":
        return {"role": "user", "content": f"<tool_response>\n{turn['content']}\n</tool_response>"}
    calls = (json.dumps(call["function"], ensure_ascii=False) for call in turn.get("tool_calls", ()))
    written = (f"<tool_call>\n{call}\n</tool_call>" for call in calls)
    return {"role": turn["role"], "content": "\n".join(filter(None, [turn["content"], *written]))}


def split_calls(reply: str) -> tuple[str, list[tuple[str, Any]]]:
    """Gives a reply's words, and the name and arguments of each call: in tags, or as its whole text for Llama 3."""
    bodies, calls = _TAGGED_CALL.findall(reply), []
    for body in bodies or [reply]:
        with suppress(ValueError):
            read = json.loads(body, strict=False)
            for call in read if isinstance(read, list) else [read]:
                if isinstance(call, dict) and "name" in call and (bodies or {"arguments", "parameters"} & call.keys()):
                    calls.append((str(call["name"]), call.get("arguments", call.get("parameters")) or {}))
    if not calls:
        return reply, []
    return _TAGGED_CALL.sub("", reply).strip() if bodies else "", calls
