"""Answers and passages as HTML: a small Markdown, with lists, emphasis, tables and links and nothing else."""

import html
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# The stars of 2*3*4 and the underscores of __init__ are not emphasis.
_NOT_EMPHASIS = re.compile(r"(?<=[\w)])\*+(?=[\w(])|_+")


def answer_html(text: str, unverified: Iterable[str] = ()) -> str:
    return f'<div class="prose">{_markdown().render(text, {"marked": list(unverified)})}</div>'


def passage_html(text: str, support: str = "") -> str:
    return f'<div class="passage">{_marked(text, support.splitlines())}</div>'


def _marked(text: str, parts: Iterable[str]) -> str:
    wanted = [
        r"\s+".join(map(re.escape, part.split())) for part in sorted(parts, key=len, reverse=True) if part.strip()
    ]
    if not wanted:
        return html.escape(text)
    # Whole words and whole numbers only: 5 is not marked inside 150 or 5,5.
    pieces = re.split(rf"(?<!\d)(?<!\d[.,])(?<![^\W\d])({'|'.join(wanted)})(?!(?<=\d)[.,]?\d)", text)
    return "".join(f"<mark>{html.escape(p)}</mark>" if at % 2 else html.escape(p) for at, p in enumerate(pieces))


def _keep_as_text(state: StateInline, silent: bool) -> bool:
    found = _NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _render_text(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return _marked(tokens[index].content, env["marked"])


def _render_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    address = html.escape(tokens[index].attrs["href"])
    return f'<a href="{address}" title="{address}" target="_blank" rel="noopener noreferrer">'


class _AnswerMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


@cache
def _markdown() -> MarkdownIt:
    reader = _AnswerMarkdown("zero", {"breaks": True})
    reader.enable(["autolink", "backticks", "blockquote", "emphasis", "escape", "fence"])
    reader.enable(["heading", "link", "list", "newline", "table"])
    reader.inline.ruler.before("emphasis", "not_emphasis", _keep_as_text)
    reader.add_render_rule("text", _render_text)
    reader.add_render_rule("link_open", _render_link)
    return reader
