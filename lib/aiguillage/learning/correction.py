"""Correcting a route: the question becomes an example of the right plan."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from aiguillage.answering.pipeline import routed
from aiguillage.errors import PlanError
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import Language, detect_language, shorten
from aiguillage.messages import msg
from aiguillage.plans.format import Plan
from aiguillage.plans.library import PlanLibrary
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.theme.updating import updating
from aiguillage.theme.yaml_editing import as_yaml, editable

_LONGEST_EXAMPLE = 1000


@dataclass(frozen=True)
class Correction:
    plan: str
    route: Route
    """Where the question goes now."""

    @property
    def effective(self) -> bool:
        return self.route.plan == self.plan

    @property
    def message(self) -> str:
        saved = msg("The question is now an example of {plan}.", plan=self.plan)
        if self.effective:
            return saved
        cure = msg("An example never overrides a question that is read whole: narrow that plan, or add a pattern.")
        still = msg(
            "{saved} It still goes to {plan}. {reason}", saved=saved, plan=self.route.plan, reason=self.route.reason
        )
        return (
            msg("{still} {cure}", still=still, cure=cure)
            if self.route.stage in ("pattern", "spoken", "table")
            else still
        )


def correct_route(question: str, plan_name: str, router: Router) -> Correction:
    """Add the question to that plan's examples, and take it out of the others'. The files keep their comments."""
    library, example = router.library, " ".join(question.split())
    words = Sentence(example).core
    if not words or len(example) > _LONGEST_EXAMPLE:
        raise PlanError(
            "An example is a question of up to {longest_example} characters. Give its gist instead.",
            longest_example=_LONGEST_EXAMPLE,
        )
    language = detect_language(example, router.theme.config.language)

    def is_it(sentence: object) -> bool:
        return Sentence(str(sentence)).core == words

    note = msg("route corrected: {question}", question=shorten(example, 60))
    right = library.get(plan_name)
    if not any(map(is_it, right.examples)):
        _edit(library, right, lambda data: _add_example(data, example, language), note)
    for other in library.parsed.values():
        if other is not right and other.name not in library.problems and any(map(is_it, other.examples)):
            _edit(library, other, lambda data: _remove_examples(data, "examples", is_it), note)
    updated = Router(router.theme, PlanLibrary(router.theme, router.toolbox), router.toolbox, router.assistant)
    return Correction(plan_name, routed(updated, RunContext(example, language, live=False)))


def _edit(library: PlanLibrary, plan: Plan, change: Callable[[Any], None], note: str) -> None:
    # The file as it is now: it may have been edited since the library read it.
    with updating(library.theme, library.file(plan.name)) as text:
        library.check(plan.name, text or "")
        try:
            data = editable(text or "")
            change(data)
        except YAMLError as error:
            raise PlanError(
                "Cannot edit {file} ({error}). Add the example by hand.", file=library.file(plan.name), error=error
            ) from error
        library.save(plan.name, as_yaml(data), note=note, expected=text)


def _add_example(data: Any, example: str, language: Language) -> None:
    holder, key = (data["examples"], language) if isinstance(data.get("examples"), dict) else (data, "examples")
    if not isinstance(holder.get(key), list):
        holder[key] = [holder[key]] if holder.get(key) else []
    # First, because the comment that follows a list hangs on its last item.
    holder[key].insert(0, DoubleQuotedScalarString(example))


def _remove_examples(holder: Any, key: str, is_it: Callable[[object], bool]) -> None:
    examples = holder[key]
    if isinstance(examples, dict):
        for language in examples:
            _remove_examples(examples, language, is_it)
    elif isinstance(examples, list):
        for index in reversed(range(len(examples))):
            if is_it(examples[index]):
                del examples[index]
    elif is_it(examples):
        holder[key] = []
