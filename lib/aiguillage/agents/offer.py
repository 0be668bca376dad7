"""Which tools are worth offering at a guided step. A small model uses whatever it is offered, apt or not."""

import re
from collections.abc import Sequence

from aiguillage.agents.grounding import numbers_in
from aiguillage.agents.steering import Steering
from aiguillage.context import RunContext
from aiguillage.events import ToolFinished
from aiguillage.run import events_of
from aiguillage.text import fold
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool

_COMBINES = re.compile(
    r"\b(total\w*|en tout|ensemble|together|combined|sum|somme|difference|ecart|gap|than|(plus|moins)( \w+)? que?"
    r"|double|twice|triple|half|moitie|ratio|percentage|pourcentage|calcul\w*|compute|average|moyenne)\b"
)
_TAX = re.compile(r"\b(tva|vat|ht|ttc|tax\w*|net|gross)\b")
_STATISTICS = re.compile(
    r"\b(stat\w*|moyen\w*|mean|average|median\w*|ecart|deviation|varian\w*|dispersion|spread|tendance|trend\w*|pente"
    r"|slope|regression|evolu\w*|min\w{0,4}|max\w{0,4}|seri\w+|analy\w+|summar\w+|resum\w+|descri\w+)\b"
)
_ANOMALY = re.compile(
    r"\b(aberran\w*|outliers?|a?b?normal\w*|anomal\w*|alert\w*|in?habituel\w*|u?n?usual\w*|odd|strange|bizarre"
    r"|suspect\w*|suspicious|atypi\w+|spikes?|pics?|etrange|wrong|worr\w+|inquiet\w+|stands? out|sort\w* du lot)\b"
)
_NEEDS_WORDS = {"tva_tool": _TAX, "stats_tool": _STATISTICS, "alerte_stats_tool": _ANOMALY, "stats_alert_tool": _ANOMALY}
_NEEDS_FILES = {"rag_search": "documents", "table_tool": "tables"}


def first_choice(tools: Sequence[Tool], steering: Steering) -> list[Tool]:
    """The tools that the router saw the question point to. A server's name stands for all of its tools."""
    prefixes = tuple(f"{name}_" for name in steering.first_tools)
    return [
        tool
        for tool in tools
        if tool.name in steering.first_tools or (tool.origin == "mcp" and tool.name.startswith(prefixes))
    ]


def of_use(tools: Sequence[Tool], context: RunContext, steering: Steering, theme: Theme) -> list[Tool]:
    """Leaves out the built-in tools that have nothing to work on. A theme's own, or a plan's, are always offered."""
    if steering.tools is not None:
        return list(tools)
    asked = " ".join([context.question, steering.query or "", *(run.question for run in context.history[-1:])])
    words = fold(asked)
    results = [call.result for call in events_of(context.events, ToolFinished) if call.result]
    has_figures = bool(numbers_in(asked))

    def useful(tool: Tool) -> bool:
        if tool.name in steering.first_tools:
            return True
        if tool.name in _NEEDS_FILES:
            return theme.has_files(_NEEDS_FILES[tool.name])
        if tool.name == "calcul_tool":
            return has_figures or bool((results or context.history) and _COMBINES.search(words))
        return tool.name not in _NEEDS_WORDS or bool(_NEEDS_WORDS[tool.name].search(words))

    return [tool for tool in tools if useful(tool)]
