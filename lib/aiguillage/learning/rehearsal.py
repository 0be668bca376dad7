"""Running a direct plan on its own test sentences, to see that they get an answer."""

from aiguillage.errors import AiguillageError
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import detect_language
from aiguillage.messages import msg
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import Plan
from aiguillage.plans.references import NotOneRow
from aiguillage.plans.runner import PlanRunner
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext, RunStopped


def can_be_rehearsed(library: PlanLibrary, plan: Plan) -> bool:
    """Unasked, only what needs no model, changes nothing and stays in this process is run."""
    tools = map(library.toolbox.find_local, plan.step_tools)
    are_quiet = all(
        tool and tool.origin in ("general", "tables", "theme") and not tool.acts and tool.approval == "allow"
        for tool in tools
    )
    nested = (library.get(step.plan) for step in plan.steps if step.plan)
    return plan.kind == "direct" and are_quiet and all(can_be_rehearsed(library, other) for other in nested)


def rehearse(router: Router, plan: Plan) -> list[str]:
    """A line for each sentence that the plan takes and then fails on. No run is saved."""
    runner, failures = PlanRunner(router.library, router.toolbox, router.assistant), []
    for text in dict.fromkeys([*plan.tests.match, *plan.examples]):
        language = detect_language(text, router.theme.config.language)
        route = router.reader.read(Sentence(text), language)
        if route and route.plan == plan.name and "clarification" not in route.slots:
            try:
                runner.call(RunContext(text, language, live=False), plan.name, route.slots)
            except NotOneRow:
                continue  # the plan says so, or asks which
            except (AiguillageError, RunStopped) as error:
                failures.append(msg('"{text}" is matched, but gets no answer. {error}', text=text, error=error))
    return failures
