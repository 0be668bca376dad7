"""Makes the model ready for a theme's first question."""

from collections.abc import Callable

from aiguillage.agents.steering import Steering
from aiguillage.assistant import Assistant
from aiguillage.models.transcript import Transcript
from aiguillage.models.warming import warm
from aiguillage.runs.context import RunContext
from aiguillage.tracks.agent.routes import tool_choice
from aiguillage.tracks.agent.track import facts_for, lines_loop
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.tables.asking import query_opening


def warm_up(assistant: Assistant, still_wanted: Callable[[], bool] = lambda: True) -> None:
    """Loads the model and has the server cache the likely heads. It stops for any question."""
    context, wording = RunContext("", live=False), assistant.wording
    caller = assistant.caller(context)
    if assistant.llm is not None or not caller.endpoint.is_local:  # it may charge for the calls
        return
    heads = [] if assistant.toolbox.has_nothing_to_read("rag_search") else [Reader(caller, wording).opening("?")]
    heads += [query_opening(context, wording, "?")] if assistant.theme.has_files("tables") else []
    if caller.endpoint.server == "builtin" and assistant.toolbox.own():  # the others keep two heads at most
        heads += [tool_choice(wording, context, "?", "", [])]
        heads += [lines_loop(assistant, context, facts_for(assistant, context, "?"), Steering()).transcript]
    heads = heads or [Transcript(context, wording.header(), "?", wording.examples())]
    requests = [caller.request(head.messages(caller.prompt_budget), max_tokens=1) for head in heads]
    warm(caller.endpoint, requests if requests[0].reserved else requests[:1], still_wanted)
