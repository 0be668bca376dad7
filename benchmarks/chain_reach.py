"""How often the agent is shown all that a chained question needs. No model: the right tool is taken if it is on offer.

python benchmarks/chain_reach.py marina
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

from answer_sets import OFFICES
from answers import engine_for

from aiguillage.answering import pipeline
from aiguillage.assistant import Assistant
from aiguillage.lab.case_files import read_cases
from aiguillage.plans.model import TOOLS
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Route
from aiguillage.tools.known import numbers_in
from aiguillage.tools.tool import Tool
from aiguillage.tracks.agent import routes, track

_CALL = re.compile(r'(\w+)\(("[^"]*")?')
_FIGURE = re.compile(r'(?<![\w".])\d+(?:\.\d+)?')


def lacking(office: str, question: str, reference: str) -> dict[str, object]:
    """`reference` is the calculation in the comment above the case."""
    calls, lacks = _CALL.findall(reference), dict[str, object]()

    def odds(weigher: Any, context: Any, question: str, tools: Sequence[Tool], link: Any) -> dict[str, float]:
        return {routes.NONE: 0.5} | {tool.name: float(tool.name == calls[0][0]) + 0.01 for tool in tools}

    def drive(loop: Any) -> Candidate:
        shown = f"{loop.transcript.material}\n{loop.transcript.question}"
        figures = {float(it) for it in _FIGURE.findall(reference)} - {1, 100, *map(float, numbers_in(shown))}
        found = {
            "a tool": [name for name, _ in calls if f"{name}(" not in shown],
            "a figure": sorted(figures),
            "a reading fetched ahead": [name for name, given in calls if given and f"{name}({given}) =" not in shown],
        }
        lacks.update({kind: missing for kind, missing in found.items() if missing})
        return Candidate("")

    def propose(parts: Any, context: RunContext, strategy: str, route: Route) -> list[Candidate]:
        if route.stage == TOOLS:
            return track.chain(parts.assistant, context, route)
        lacks["the route"] = route.stage
        return [Candidate("")]

    with (
        patch.object(routes, "tool_odds", odds),
        patch.object(track, "drive", drive),
        patch.object(pipeline, "propose", propose),
        patch.object(Assistant, "load_ahead"),
    ):
        engine_for(OFFICES / office).ask(question, live=False)
    return lacks


if __name__ == "__main__":
    file, counts = OFFICES / sys.argv[1] / "cases.yaml", Counter[str]()
    references = {name: said for said, name in re.findall(r"# (.*)\n\s*- id: (\S+)", file.read_text("utf-8"))}
    for case in read_cases(file):
        lacks = lacking(sys.argv[1], case.question, references[case.id])
        counts.update([*(f"lacks {kind}" for kind in lacks), "cases"])
        counts["within reach"] += set(lacks) <= {"a reading fetched ahead"}
        if lacks:
            print(f"  {case.id} lacks {lacks}")
    print(", ".join(f"{kind}: {count}" for kind, count in sorted(counts.items())))
