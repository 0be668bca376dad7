"""The stages that read a whole question with no model: patterns, spoken arithmetic, a table's cell."""

from aiguillage.language.sentence import Sentence
from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import FALLBACK, TABLE_LOOKUP
from aiguillage.routing.matcher import Match, Matcher
from aiguillage.routing.spoken import Reading, read_spoken
from aiguillage.runs.events import Route


class Reader:
    def __init__(self, library: PlanLibrary) -> None:
        self.library = library
        self.matcher = Matcher(library)

    def read(self, sentence: Sentence, language: Language) -> Route | None:
        return (
            self.by_pattern(sentence, language)
            or self.from_reading(read_spoken(sentence.text, language), "spoken")
            or self.by_table(sentence.text, language)
        )

    def by_pattern(self, sentence: Sentence, language: Language) -> Route | None:
        matches = self.matcher.matches(sentence, language)
        if not matches:
            return None
        best, *rivals = self.contenders(matches)
        name = best.plan.name
        if rivals:
            names = " and ".join(match.plan.name for match in (best, *rivals))
            reason = msg("The patterns of {names} all cover the question, so none of them is trusted.", names=names)
            scores = {match.plan.name: 1.0 for match in (best, *rivals)}
            return Route(kind="react", plan=FALLBACK, stage="pattern", reason=reason, runner_up=name, scores=scores)
        return Route(
            kind=best.plan.kind,
            plan=name,
            stage="pattern",
            reason=msg('The pattern "{pattern}" covers the whole question.', pattern=best.pattern),
            score=1.0,
            runner_up=next((match.plan.name for match in matches if match is not best), None),
            slots=best.slots,
        )

    def contenders(self, matches: list[Match]) -> list[Match]:
        """One match if the choice is clear. A theme's own plans come before the general ones."""
        own = [match for match in matches if not is_general(self.library, match.plan.name)]
        # A plan that accounts for every word beats one that takes some of them as free text.
        exact = [match for match in own or matches if not match.free_words]
        best, *others = exact or own or matches
        if not own and not any(match.plan.steps or match.slots for match in matches):
            return [best]  # "merci, bonne journée": either courtesy will do
        return [best, *(other for other in others if _meaning(other) != _meaning(best))]

    def from_reading(self, reading: Reading | None, stage: str) -> Route | None:
        if reading is None or not self.library.is_active(reading.plan):
            return None
        plan = self.library.get(reading.plan)
        slots = {"clarification": reading.clarification} if reading.clarification else reading.slots
        # A theme may have replaced the plan with one that takes other slots.
        if not reading.clarification and not is_general(self.library, plan.name):
            required = {name for name, slot in plan.slots.items() if slot.required}
            if not required <= set(slots) <= set(plan.slots):
                return None
        return Route(kind=plan.kind, plan=plan.name, stage=stage, reason=reading.reason, score=1.0, slots=slots)

    def by_table(self, question: str, language: Language) -> Route | None:
        if not self.library.theme.entries("tables"):
            return None
        from aiguillage.tables.lookup import look_up

        lookup = look_up(question, language, self.library.theme)
        if lookup is None or not self.library.is_active(TABLE_LOOKUP):
            return None
        return Route(
            kind="direct", plan=TABLE_LOOKUP, stage="table", reason=lookup.reason, score=1.0, slots=lookup.slots
        )


def is_general(library: PlanLibrary, name: str) -> bool:
    """Whether a plan comes with the product, or with `general`, rather than being written for this theme."""
    theme, file = library.theme, library.file(name)
    if theme.parent is None:
        return (theme.folder / file).is_file()
    path = theme.find(file)
    return path is not None and any(path.is_relative_to(layer) for layer in theme.parent.layers(file))


def _meaning(match: Match) -> object:
    """Equal for a plan and its copy."""
    return match.slots, match.plan.model_dump(exclude={"description", "patterns", "examples", "keywords", "tests"})
