"""How many questions meet a prompt. Editing one that none meets changes nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aiguillage.engine import ChatEngine
from aiguillage.lab.cases import Case
from aiguillage.plans.model import QUERY, RAG, TOOLS, WORD_PROBLEM
from aiguillage.runs.events import ModelCalled, Route, Strategy
from aiguillage.runs.run import Run
from aiguillage.tracks.series.stage import STAGE as SERIES
from aiguillage.tracks.whole_documents.requests import STAGE as WHOLE_DOCUMENT

_READING = ("reading_header", "reading_examples", "document_answer"), ("answer_check", "rag_summary")
_SEARCH = ("search_examples", "search_words")
_WORDING = ("json_format", "examples", "final_answer")
_CHOICE = ("tool_header", "tool_examples", "tool_choice")
# By track, the prompts that it always sends, and those that it may.
_SENT: dict[str, tuple[Sequence[str], Sequence[str]]] = {
    RAG: (_READING[0], (*_READING[1], *_SEARCH)),
    WORD_PROBLEM: _READING,
    QUERY: (
        ("query_header", "query_examples", "query_question"),
        ("table_choice", "cell_examples", "cell_choice", "row_check", "answer_check"),
    ),
    TOOLS: (("react_header", "lines_format", "lines_examples", "lines_question"), (*_WORDING, *_CHOICE)),
    WHOLE_DOCUMENT: ((), ("document_summary", "document_changes")),
    SERIES: ((), ("copy_header", "copy_examples", "fields_header", "fields_examples", "item_check", "deadline_check")),
    "react": (("react_header", *_WORDING), ("next_step", "route_choice")),
    "tool": ((), ("react_header", *_WORDING, *_READING[0])),
    "classic": (("classic_header",), ()),
    "native": (("native_header",), ()),
}


class Reach(NamedTuple):
    meet: int
    total: int
    may_meet: int = 0
    """More that do if the model asks for a tool, or if their first track finds nothing."""

    @property
    def reached(self) -> bool:
        return bool(self.meet or self.may_meet)


def reach_in_runs(prompt: str, runs: Iterable[Run]) -> Reach:
    met = [any(prompt in call.prompt_versions for call in run.of_type(ModelCalled)) for run in runs]
    return Reach(sum(met), len(met))


def reach_in_cases(prompt: str, engine: ChatEngine, cases: Sequence[Case]) -> Reach:
    """Goes by each case's route, with no model call."""
    return reach_on_routes(prompt, routes_of(engine, cases), engine.strategy)


def routes_of(engine: ChatEngine, cases: Sequence[Case]) -> list[Route]:
    """A follow-up is taken to go the way of the question before it."""
    return [engine.detect_tool_and_plan([*case.before, case.question][0]) for case in cases]


def reach_on_routes(prompt: str, routes: Sequence[Route], strategy: Strategy = "routed") -> Reach:
    def sent(route: Route) -> tuple[Sequence[str], Sequence[str]]:
        keys = () if route.kind == "direct" else (strategy, route.stage, route.plan or "", route.kind)
        return next((_SENT[key] for key in keys if key in _SENT), ((), ()))

    def may_send(route: Route | None) -> bool:
        return route is not None and (any(prompt in names for names in sent(route)) or may_send(route.otherwise))

    meet = sum(prompt in sent(route)[0] for route in routes)
    return Reach(meet, len(routes), sum(map(may_send, routes)) - meet)
