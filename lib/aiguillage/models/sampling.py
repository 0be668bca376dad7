"""Several samples of one prompt: in one batch where the server can, else in turn until the outcome is settled."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from aiguillage.models.exchange import Completion, Request
from aiguillage.models.habits import habits_of
from aiguillage.models.provision import Endpoint
from aiguillage.models.thinking import split_thinking
from aiguillage.runs.events import Sample

Ask = Callable[[Request, Completion], Awaitable[None]]


async def sample(endpoint: Endpoint, request: Request, reply: Completion, ask: Ask) -> None:
    """Fills `reply` with the samples, the first as its text, and with the tokens and seconds of them all."""
    habits = habits_of(endpoint.url, endpoint.model)
    while (lacking := request.samples - len(reply.samples)) > 0:
        without = request.without | habits.refused
        # A server that ignores `n` gives one sample, and is asked again.
        takes_many = endpoint.server in ("builtin", "openai") and "n" not in without
        turn = replace(
            request, samples=lacking if takes_many else 1, seed=request.seed + len(reply.samples), without=without
        )
        part = Completion()
        try:
            await ask(turn, part)
        finally:
            reply.add(part)
        reply.samples += part.samples[:lacking] or [Sample(text=part.text, cut_short=part.finish_reason == "length")]
        if request.settled([split_thinking(each.text)[1] for each in reply.samples]):
            break
        # The caller will ask again, with room for the thinking.
        if not request.think and part.thought and part.finish_reason == "length":
            break
