"""Aiguillage: a local assistant that sends each question down the cheapest track that can answer it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aiguillage.errors import AiguillageError, ToolError

if TYPE_CHECKING:
    from aiguillage.documents.query_engine import HybridRetriever, query_engine_tool
    from aiguillage.engine import ChatEngine
    from aiguillage.lab.cases import Case, review_cases, theme_cases
    from aiguillage.lab.cures import cure, renew, withdraw
    from aiguillage.lab.diagnosis import theme_problems
    from aiguillage.lab.drafting import draft_cases
    from aiguillage.lab.experiment import Experiment
    from aiguillage.lab.exports import accuracy_against_cost
    from aiguillage.lab.failures import find_failure
    from aiguillage.lab.reach import reach_in_cases
    from aiguillage.lab.release import prepare_release
    from aiguillage.lab.report import build_report
    from aiguillage.lab.scoring import Response, score
    from aiguillage.lab.trial import every_variant
    from aiguillage.lab.tuning import tune_prompt
    from aiguillage.learning.correction import correct_route
    from aiguillage.learning.draft import draft_plan
    from aiguillage.learning.review import dismiss, put_back, review_queue
    from aiguillage.learning.suggestions import suggest_plans
    from aiguillage.models.builtin.llm import BuiltinLLM
    from aiguillage.models.embedder import load_embedder
    from aiguillage.runs import phoenix
    from aiguillage.runs.conversations import Conversations
    from aiguillage.runs.events import Passage, Route
    from aiguillage.runs.overview import overview
    from aiguillage.runs.run import Run
    from aiguillage.runs.search import RunFilter, search_runs
    from aiguillage.settings import home_dir
    from aiguillage.theme import load_theme
    from aiguillage.theme.publications import Publications
    from aiguillage.tools.permissions import set_approval

# The supported names, by the module that holds them.
_HOMES = {
    "documents.query_engine": "HybridRetriever query_engine_tool",
    "engine": "ChatEngine",
    "lab.cases": "Case review_cases theme_cases",
    "lab.cures": "cure renew withdraw",
    "lab.diagnosis": "theme_problems",
    "lab.drafting": "draft_cases",
    "lab.experiment": "Experiment",
    "lab.exports": "accuracy_against_cost",
    "lab.failures": "find_failure",
    "lab.reach": "reach_in_cases",
    "lab.release": "prepare_release",
    "lab.report": "build_report",
    "lab.scoring": "Response score",
    "lab.trial": "every_variant",
    "lab.tuning": "tune_prompt",
    "learning.correction": "correct_route",
    "learning.draft": "draft_plan",
    "learning.review": "dismiss put_back review_queue",
    "learning.suggestions": "suggest_plans",
    "models.builtin.llm": "BuiltinLLM",
    "models.embedder": "load_embedder",
    "runs": "phoenix",
    "runs.conversations": "Conversations",
    "runs.events": "Passage Route",
    "runs.overview": "overview",
    "runs.run": "Run",
    "runs.search": "RunFilter search_runs",
    "settings": "home_dir",
    "theme": "load_theme",
    "theme.publications": "Publications",
    "tools.permissions": "set_approval",
}
__all__ = [
    "AiguillageError",
    "BuiltinLLM",
    "Case",
    "ChatEngine",
    "Conversations",
    "Experiment",
    "HybridRetriever",
    "Passage",
    "Publications",
    "Response",
    "Route",
    "Run",
    "RunFilter",
    "ToolError",
    "accuracy_against_cost",
    "build_report",
    "correct_route",
    "cure",
    "dismiss",
    "draft_cases",
    "draft_plan",
    "every_variant",
    "find_failure",
    "home_dir",
    "load_embedder",
    "load_theme",
    "overview",
    "phoenix",
    "prepare_release",
    "put_back",
    "query_engine_tool",
    "reach_in_cases",
    "renew",
    "review_cases",
    "review_queue",
    "score",
    "search_runs",
    "set_approval",
    "suggest_plans",
    "theme_cases",
    "theme_problems",
    "tune_prompt",
    "withdraw",
]


def __getattr__(name: str) -> Any:
    # Child processes import one small module each and should not pay for the whole engine.
    home = next((module for module, names in _HOMES.items() if name in names.split()), None)
    if home is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{home}")
    return getattr(module, name) if hasattr(module, name) else import_module(f"{module.__name__}.{name}")


def __dir__() -> list[str]:
    return __all__
