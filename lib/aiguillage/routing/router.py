"""Reads a question whole, with no model, and abstains when unsure."""

from functools import cached_property
from typing import TYPE_CHECKING

from aiguillage.language.sentence import Sentence
from aiguillage.plans.library import PlanLibrary
from aiguillage.routing import follow_up
from aiguillage.routing.direct import Reader
from aiguillage.routing.references import leaning
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run
from aiguillage.theme import Theme
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.assistant import Assistant
    from aiguillage.routing.weighing import Weigher


class Router:
    """A snapshot of a theme's plans, safe to share between threads."""

    def __init__(self, theme: Theme, library: PlanLibrary, toolbox: Toolbox, assistant: "Assistant") -> None:
        self.theme = theme
        self.library = library
        self.toolbox = toolbox
        self.assistant = assistant
        self.reader = Reader(library)

    def read_whole(self, context: RunContext) -> Route | None:
        """With the glossary's terms replaced, and then as typed, since a pattern may spell a term itself."""
        previous, language = self.last_exchange(context), context.language
        for text in dict.fromkeys([glossary_of(self.theme).replaced(context.question), context.question]):
            sentence = Sentence(text)
            route = (
                self._in_conversation(context, sentence, previous) if previous else self.reader.read(sentence, language)
            )
            if route:
                return route
        return None

    @cached_property
    def weigher(self) -> "Weigher":
        # A direct answer never pays for importing the later stages.
        from aiguillage.routing.weighing import Weigher

        return Weigher(self.reader, self.assistant)

    def _in_conversation(self, context: RunContext, sentence: Sentence, previous: Run) -> Route | None:
        language = context.language
        if route := follow_up.continue_calculation(self.reader, previous, sentence.text, language):
            return route
        if route := follow_up.complete_look_up(self.reader, previous, sentence, language):
            return route
        lean, reply = leaning(sentence), follow_up.is_reply(previous, sentence)
        if lean and (route := follow_up.change_one_value(self.reader, previous, lean, language)):
            return route
        if route := follow_up.read_alone(self.reader, previous, sentence, lean, language):
            return route
        if reply or (lean and (lean.elliptical or lean.points)):
            return None
        return follow_up.change_to_bare_value(self.reader, previous, sentence, language)

    def last_exchange(self, context: RunContext) -> Run | None:
        """The run that a follow-up would refer to. A "thanks" in between does not count."""
        for run in reversed(context.history):
            plan = self.library.parsed.get(run.route.plan or "")
            if not (plan and plan.kind == "direct" and not plan.steps and not plan.slots):
                return run
        return None
