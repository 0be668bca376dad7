"""A message that is only the number of a choice takes it, with no model call."""

import re

from aiguillage.messages import msg
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Asked, Finished, Route, Routed
from aiguillage.runs.run import events_of

_BARE_NUMBER = re.compile(r"[#(]?\s*(\d)\s*[.)]?")


def route_of_pick(context: RunContext) -> Route | None:
    """Routes a message that is the number of a choice which the last answer offered."""
    number = _BARE_NUMBER.fullmatch(context.question)
    if not (number and context.history and 1 <= int(number[1]) <= len(context.history[-1].choices)):
        return None
    offer = context.history[-1]
    return Route(
        kind="direct",
        stage="choice",
        reason=msg("It is the number of a choice."),
        slots={"choice": int(number[1])},
        query=offer.route.query or offer.question,
    )


def take_pick(context: RunContext) -> Finished | None:
    """Gives the picked answer. The run that offered it stays open to another number from the same client."""
    if (route := route_of_pick(context)) is None:
        return None
    asker = events_of(context.events, Asked)[0].asker
    picked, ending = context.history[-1].picking(route.slots["choice"] - 1, asker.name if asker else "")
    context.emit(Routed(route=route))
    context.emit(picked)
    return ending
