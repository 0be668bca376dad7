"""An answer as Markdown. Its layout is the plan's or the model's; what it quotes from data stays text."""

import re
from collections.abc import Iterator
from typing import Any

from aiguillage.runs.events import ToolFinished
from aiguillage.runs.run import Run

# Never a closing bracket: chat clients take \[…\] for a formula.
_INLINE_MARK = re.compile(r"\\(?![^\W_])|[`*\[~]|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])|<(?=[^\s\d=])|&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"(?m)^(?=[ \t]*(?:>|#+\s|[-+]\s|[-=]+$))[ \t]*|^[ \t]*\d+(?=[.)]\s)")
_OPENS_A_BLOCK = re.compile(r"[ \t]*(?:(?:[-*+]|\d+\.)[ \t]+)?")
_NETWORK_PATH = r"(?<!\S)\\\\(?=\w)\S+"
_CODE = r"(?P<ticks>`+)(?s:.+?)(?P=ticks)"
# The one result that is Markdown already, with what it quotes escaped.
_WRITTEN_AS_MARKDOWN = ("merge_results", "links")


def answer_markdown(run: Run) -> str:
    answer, calls = run.answer, run.of_type(ToolFinished)
    if not (_INLINE_MARK.search(answer) or re.search(r"[>#+=-]|\d[.)]\s", answer)):
        return answer
    tool, key = _WRITTEN_AS_MARKDOWN
    layout = [call.result[key] for call in calls if call.tool == tool and call.result and call.result.get(key)]
    data = [
        [call.result for call in calls],
        [passage.text for passage in run.sources],
        [[choice.summary, choice.label] for choice in run.choices],
        [query.rows for query in run.queries],
        [shown.model_dump() for shown in run.displays],
        [run.route.slots, run.question],
    ]
    quoted = sorted(_quoted_in(answer, set(_texts(data)) - set(layout)), key=len, reverse=True)
    kept, literal = [*map(re.escape, layout), _CODE], [*map(re.escape, quoted), _NETWORK_PATH]
    # Where both could start, data wins: a cell in backticks is no code.
    pattern = re.compile(f"(?P<literal>{'|'.join(literal)})|{'|'.join(kept)}", re.IGNORECASE)
    return pattern.sub(lambda found: _as_text(found) if found["literal"] else found[0], answer)


def _quoted_in(answer: str, texts: set[str]) -> set[str]:
    """Whole values, and single words of them: a model, or a table's layout, quotes only a part."""
    said, found = answer.lower(), set()
    for text in texts:
        if _BLOCK_MARK.match(text) and "\n" not in text:
            found.add(text.strip())
        if _INLINE_MARK.search(text):
            whole = [] if "\n" in text else [text.strip()]
            found.update(whole, filter(_INLINE_MARK.search, (word.strip(".,;:!?") for word in text.split())))
    # A lone star or dash is more likely the layout's own.
    return {text for text in found if any(map(str.isalnum, text)) and text.lower() in said}


def _as_text(found: re.Match[str]) -> str:
    text, before = _INLINE_MARK.sub(r"\\\g<0>", found[0]), found.string[: found.start()].rpartition("\n")[2]
    return _BLOCK_MARK.sub(r"\g<0>\\", text) if _OPENS_A_BLOCK.fullmatch(before) else text


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from (text for pair in value.items() for part in pair for text in _texts(part))
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
