"""Which tools are worth offering at a guided step. A small model uses whatever it is offered, apt or not."""

import re
from collections.abc import Sequence

from aiguillage.agents.grounding import numbers_in
from aiguillage.agents.steering import CALCULATOR, Steering
from aiguillage.language.text import fold
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool

_COMBINES = re.compile(
    r"\b(total\w*|en tout|ensemble|together|combined|sum|somme|difference|ecart|gap|than|(plus|moins)( \w+)? que?"
    r"|double|twice|triple|half|moitie|ratio|percentage|pourcentage|calcul\w*|compute|average|moyenne)\b"
)
_YEAR = re.compile(r"\b(?:in|en|of|de|since|depuis) (?:1[89]|20)\d\d\b(?= ?[?.,]|$)")
_ADDS_A_PART = re.compile(r"\b(et|and|plus|avec|with|puis|then)\b")
_TAX = re.compile(r"\b(tva|vat|ht|ttc|tax\w*|(net|gross) (price|amount))\b")
_STATISTICS = re.compile(
    r"\b(stat\w*|moyen\w*|mean|average|median\w*|ecart|deviation|varian\w*|dispersion|spread|tendance|trend\w*|pente"
    r"|slope|regression|evolu\w*|min\w{0,4}|max\w{0,4}|seri\w+|analy\w+|summar\w+|resum\w+|descri\w+)\b"
)
_ANOMALY = re.compile(
    r"\b(aberran\w*|outliers?|a?b?normal\w*|anomal\w*|alert\w*|in?habituel\w*|u?n?usual\w*|odd|strange|bizarre"
    r"|suspect\w*|suspicious|atypi\w+|spikes?|pics?|etrange|wrong|worr\w+|inquiet\w+|stands? out|sort\w* du lot)\b"
)
_FOLDER_READ_BY = {"rag_search": "documents", "table_tool": "tables"}
_NEEDS_WORDS = {
    "tva_tool": _TAX,
    "stats_tool": _STATISTICS,
    "stats_alert_tool": _ANOMALY,
    "alerte_stats_tool": _ANOMALY,
}


def called_for(question: str) -> list[str]:
    """The general tools whose subject the question speaks of."""
    words = fold(question)
    names = [name for name, wanted in _NEEDS_WORDS.items() if wanted.search(words)]
    return [*names, *([CALCULATOR] if _COMBINES.search(words) else [])]


def has_nothing_to_read(tool: str, theme: Theme) -> bool:
    return tool in _FOLDER_READ_BY and not theme.has_files(_FOLDER_READ_BY[tool])


def among_leads(tools: Sequence[Tool], leads: Sequence[str]) -> list[Tool]:
    """A server's name stands for all of its tools."""
    prefixes = tuple(f"{name}_" for name in leads)
    return [tool for tool in tools if tool.name in leads or (tool.origin == "mcp" and tool.name.startswith(prefixes))]


def on_offer(tools: Sequence[Tool], context: RunContext, steering: Steering, theme: Theme) -> list[Tool]:
    calls = events_of(context.events, ToolFinished)
    # A call that failed or found nothing shows that the router's view was too narrow.
    if steering.leads is not None and all(call.result and call.result.get("rows") != [] for call in calls):
        return _still_needed(tools, steering.leads, steering.query or context.question, calls)
    if steering.tools is not None:
        return list(tools)
    asked = " ".join([context.question, steering.query or "", *(run.question for run in context.history[-1:])])
    wanted = called_for(asked)

    def has_work(tool: Tool) -> bool:
        if tool.name == "table_tool" and steering.tables == [] and not context.history:
            return False
        if has_nothing_to_read(tool.name, theme):
            return False
        if tool.name == CALCULATOR:
            return bool(numbers_in(_YEAR.sub("", asked)) or ((calls or context.history) and CALCULATOR in wanted))
        return tool.name not in _NEEDS_WORDS or tool.name in wanted

    return [tool for tool in tools if has_work(tool)]


def _still_needed(tools: Sequence[Tool], leads: Sequence[str], asked: str, calls: Sequence[ToolFinished]) -> list[Tool]:
    """The leads until one is used; then, while a part of the question or one of its figures is left, those again."""
    led = among_leads(tools, leads)
    made = [call for call in calls if call.tool in {tool.name for tool in led}]
    if not made:
        return led
    used = set(numbers_in([call.arguments for call in calls if call.tool != "rag_search"]))
    figures = set(numbers_in(asked))
    left = [number for number in figures if used.isdisjoint({number, number / 100})]
    parts = 1 + len(_ADDS_A_PART.findall(fold(asked)))
    # Two figures that went into one call were joined by an "and" that asks for nothing more.
    unfinished = parts > max(len(made), len(figures)) or (left and len(made) <= len(figures))
    if unfinished or any(tool.origin == "mcp" for tool in led):
        return [tool for tool in tools if tool in led or tool.name == CALCULATOR]
    return [tool for tool in led if tool.origin != "general" and all(call.tool != tool.name for call in made)]
