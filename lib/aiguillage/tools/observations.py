"""Tool results as text: for the model to read, and for a run that stops early to show."""

import json
from collections.abc import Sequence
from typing import Any

from aiguillage.documents.extracts import passages_text
from aiguillage.language.text import shorten
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Event, Passage, ToolFinished
from aiguillage.runs.run import events_of

OBSERVATION_CHARACTERS = 1500
_LONGEST_LIST = 20
# Drawn or worded by the product; to the model they would only be tokens.
_FOR_THE_PAGE = ("chart",)
_SAID_BY_AS_OF = ("dates", "date", "date_source", "as_of")


def passages_in(result: dict[str, Any] | None) -> list[Passage]:
    found = (result or {}).get("passages")
    if not isinstance(found, list):
        return []
    return [Passage(**item) for item in found if isinstance(item, dict) and {"source", "text"} <= item.keys()]


def passages_seen(events: Sequence[Event]) -> list[Passage]:
    return [passage for call in events_of(events, ToolFinished) for passage in passages_in(call.result)]


def observation(result: dict[str, Any]) -> str:
    if result.get("passages") == []:
        return "The documents hold nothing on this."
    if passages := passages_in(result):
        return str(result.get("summary") or passages_text(passages))
    hidden = _FOR_THE_PAGE + (_SAID_BY_AS_OF if "as_of" in result else ())
    text = json.dumps(_compact({key: item for key, item in result.items() if key not in hidden}), ensure_ascii=False)
    return text if len(text) <= OBSERVATION_CHARACTERS else f"{text[:OBSERVATION_CHARACTERS]}… (cut: too long)"


def material_text(results: Sequence[dict[str, Any]]) -> str:
    """Writes out what was fetched for the model before its first step."""
    found = [result for result in results if result.get("passages") != []]
    return "\n\n".join(f"{'Documents' if 'passages' in result else 'Data'}:\n{observation(result)}" for result in found)


def findings(context: RunContext) -> str:
    """Lists what the run's tools have given so far, or nothing."""
    calls = [call for call in events_of(context.events, ToolFinished) if call.result]
    lines = dict.fromkeys(
        f"- {call.tool}: {shorten(' '.join(observation(call.result or {}).split()), 500)}" for call in calls
    )
    return "\n".join([context.say("Found so far:"), *lines]) if lines else ""


def _compact(value: Any) -> Any:
    if isinstance(value, dict):
        # Beside a label, a position would be read as a date or a rank.
        idle = ("index",) if "label" in value else ()
        return {key: _compact(item) for key, item in value.items() if item is not None and key not in idle}
    if isinstance(value, list):
        more = [f"… {len(value) - _LONGEST_LIST} more not shown"] if len(value) > _LONGEST_LIST else []
        return [*map(_compact, value[:_LONGEST_LIST]), *more]
    if isinstance(value, float):
        # Each digit is a token, and a small model miscopies long runs of them.
        return int(value) if value.is_integer() else round(value, 4) if abs(value) >= 1 else float(f"{value:.4g}")
    return value
