"""Gathers what a question names, then has the agent work on it."""

from dataclasses import replace
from typing import Any

from aiguillage.agents.steering import Steering
from aiguillage.agents.workflow import drive
from aiguillage.assistant import Assistant
from aiguillage.errors import ToolError
from aiguillage.language.question_forms import polarity_of
from aiguillage.models.transcript import earlier_turns
from aiguillage.plans.model import QUERY
from aiguillage.runs.context import MILD, Candidate, Doubt, RunContext
from aiguillage.runs.events import Passage, RequestedCall, Route
from aiguillage.tools.known import numbers_in
from aiguillage.tools.observations import passages_seen
from aiguillage.tools.tool import ELSEWHERE, Tool, tool_from_function
from aiguillage.tracks.agent.facts import Facts, Result, key_of
from aiguillage.tracks.agent.fetching import readings_settled
from aiguillage.tracks.agent.loop import LinesLoop
from aiguillage.tracks.agent.outcomes import is_a_reading, is_stated
from aiguillage.tracks.agent.rows import about_these_rows
from aiguillage.tracks.documents.calculation import unused_quantities
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.documents.reading import verified
from aiguillage.tracks.doubts import examined

_LEAST_ODDS, _NEARLY_ALL = 0.5, 7 / 8
_NOTHING = Candidate("", by_model=True, is_examined=True, doubts=[Doubt("absent")])


def chain(assistant: Assistant, context: RunContext, route: Route, *, may_quote: bool) -> list[Candidate]:
    """Gives the candidates, the likeliest first. `may_quote` lets a passage's own figure be the answer."""
    question = route.query or context.question
    facts = facts_for(assistant, context, question)
    facts.is_wanted = about_these_rows(assistant.theme, route.first_calls)

    def fetch(calls: list[RequestedCall]) -> None:
        for call in calls:
            try:
                facts.add(call, assistant.toolbox.call(context, call.tool, call.arguments))
            except ToolError as error:  # the lines may not need it
                facts.errors[key_of(call)] = str(error)

    search = RequestedCall(tool="rag_search", arguments={"query": question})
    fetch([*([search] if route.retrieve_first else []), *route.first_calls])
    fetch(readings_settled(facts, [facts.tools[name] for name in route.leads or () if name in facts.tools]))
    loop = lines_loop(assistant, context, facts, Steering.of(route))
    best = drive(loop)
    if best.is_examined and not best.doubts and loop.sample and loop.sample.answer:
        if is_stated(loop.sample):
            return _quoted(assistant, context, facts, best) if may_quote else [_NOTHING]
        if is_a_reading(loop.sample) and (figure := loop.sample.answer.lone) and figure.result:
            best = _checked(assistant, context, facts, best, figure.result)
        best = _as_instructed(assistant, context, question, best)
    return [best, *best.rivals]


def facts_for(assistant: Assistant, context: RunContext, question: str) -> Facts:
    wording = assistant.wording
    told = [*wording.background(question), wording.prompts.get("react_header")]
    told += [turn.content for turn in earlier_turns(context)]
    return Facts(question, context.language, {tool.name: tool for tool in _tools(assistant)}, told)


def lines_loop(assistant: Assistant, context: RunContext, facts: Facts, steering: Steering) -> LinesLoop:
    tools = list(facts.tools.values())
    return LinesLoop(assistant.caller(context), assistant.wording, assistant.toolbox, tools, steering).begin(facts)


def _tools(assistant: Assistant) -> list[Tool]:
    def ask_tables(context: RunContext, question: str) -> dict[str, Any]:
        """One figure from the tables, such as a total or a count."""
        from aiguillage.tracks.series.tabled import query_up_to_date

        best = query_up_to_date(assistant, context, Route(kind="tool", stage=QUERY, reason="", query=question))[0]
        if best.confidence < 0.5 or any(doubt.kind not in MILD for doubt in best.doubts):
            raise ToolError("I did not find the answer in the tables.")
        return {"value": best.text if best.value is None else best.value}

    toolbox = assistant.toolbox
    usable = [tool for tool in toolbox.offered() if not toolbox.has_nothing_to_read(tool.name)]
    tools = [tool for tool in usable if tool.origin in (*ELSEWHERE, "documents", "plan")]
    if any(tool.origin == "tables" for tool in usable):
        tools.append(tool_from_function(ask_tables, "tables", timeout=None, needs_context=True))
    return tools


def _checked(assistant: Assistant, context: RunContext, facts: Facts, best: Candidate, result: Result) -> Candidate:
    """Samples can all stop at a reading, where the question wants something worked out from it."""
    said = Passage(source="", text=facts.text([result]).removeprefix("Now:\n"))
    odds = Reader.of(assistant, context).odds_of_yes(facts.question, best.text, [said])
    return best if odds >= _LEAST_ODDS else replace(best, doubts=[Doubt("uncertain")], is_live=False)


def _quoted(assistant: Assistant, context: RunContext, facts: Facts, best: Candidate) -> list[Candidate]:
    """Lines that only copy a figure have read the documents. With a reading's checks, they spare one."""
    if assistant.wording.instructions or best.confidence < _NEARLY_ALL:
        return [_NOTHING]
    best = replace(best, doubts=unused_quantities(best, facts.question, context.language))
    best, *conflicting = verified(assistant, context, [best], passages_seen(context.events), facts.question)
    # It rests on none of the readings that were fetched ahead, so none is to be dated under it.
    return [replace(best, is_live=not best.doubts), *conflicting]


def _as_instructed(assistant: Assistant, context: RunContext, question: str, best: Candidate) -> Candidate:
    """Code words a result, unless the theme has instructions that only the model can follow."""
    if best.doubts or best.confidence < 0.5 or not assistant.wording.instructions:
        return best
    result = "\n".join(filter(None, [best.note.partition("\n")[0], f"Result: {best.text}"]))
    text = assistant.write(
        context, f"{result}\n{assistant.wording.answer_request(question, context.language)}", purpose="answer"
    )
    worded = examined(context, replace(best, text=text, is_examined=False), [best.text, best.note])
    return replace(best, text=text) if _says_the_same(worded, best) else best


def _says_the_same(worded: Candidate, computed: Candidate) -> bool:
    keeps_the_figure = computed.value is None or not set(numbers_in(computed.text)).isdisjoint(numbers_in(worded.text))
    keeps_the_verdict = polarity_of(computed.text) in (None, polarity_of(worded.text))
    return keeps_the_figure and keeps_the_verdict and not (worded.doubts or worded.unverified)
