"""Whether a question needs one of the theme's own tools, and so where the agent comes among the tracks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from aiguillage.errors import ModelError
from aiguillage.language.question_forms import read_form
from aiguillage.language.text import detect_language
from aiguillage.messages import msg
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import Wording
from aiguillage.plans.model import FALLBACK, QUERY, RAG, TOOLS, WORD_PROBLEM
from aiguillage.routing.weighing import Weigher
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Passage, Route
from aiguillage.theme.prompts import turns
from aiguillage.tools.documents import FIGURE
from aiguillage.tools.tool import CALCULATOR, Tool
from aiguillage.tracks.agent.facts import MOST_PASSAGES
from aiguillage.tracks.agent.fetching import names_a_choice, takes_one_of
from aiguillage.tracks.agent.rows import rows_meant
from aiguillage.tracks.agent.sentences import nearest_sentences
from aiguillage.tracks.question import Question
from aiguillage.tracks.tables.linked import all_links

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link

NONE = "none"
# How alike a tool must be to be considered. The better a passage answers, the more it takes.
_LEAST_FIT, _FOR_EACH_POINT, _FROM_SCORE = 0.34, 0.014, 8
_CLOSE_FIT, _WITHIN_REACH, _SHARE_OF_THE_ODDS = 0.5, 0.1, 0.15
_MOST_TOOLS, _MOST_FOR_A_ROW = 3, 3
_FOR_A_NAME = 0.08
# A tool that was not needed costs seconds. One that was left out gives a wrong answer.
_LEAST_ODDS, _LEAST_ODDS_IF_NAMED = 0.12, 0.02
_ACCOUNTED_FOR = 0.8
# Under this score, the documents only distract from a table.
_OF_USE = 0.3


def with_tools(
    weigher: Weigher, context: RunContext, question: Question, links: Sequence["Link"], route: Route, *, ask: bool
) -> Route:
    """Puts the agent before the route if a tool is needed, or after it if one fits. `ask` lets the model say."""
    if context.within.chosen or not _gives_way(weigher, route) or not (tools := weigher.library.toolbox.own()):
        return route
    evidence, link = context.evidence, next(iter(links), None)
    passages = evidence.passages if evidence else ()
    fits, named = weigher.resources.fits(question.text), weigher.resources.tools_meant(question.sentence)
    # "Can we crane today?" has no word of its tool's, and the rule that it needs matches it well.
    is_closed = read_form(question.text, question.language).is_closed
    lead = max(0.0, passages[0].score - _FROM_SCORE) if passages and not is_closed else 0.0
    least = -1 if named else _LEAST_FIT + _FOR_EACH_POINT * lead
    if max(fits.values()) + _FOR_A_NAME < least:
        return route
    rows = rows_meant(links, lambda: _links_of_the_sentences(weigher, question, passages))
    columns = [column for row in rows for column in row.text_columns]
    for_a_row = sorted((name for name in tools if takes_one_of(tools[name], columns)), key=lambda name: -fits[name])
    addressed = [name for name, tool in tools.items() if names_a_choice(tool, question.text)]
    fits |= {name: fits[name] + _FOR_A_NAME for name in {*addressed, *for_a_row}}
    if (best := max(fits.values())) < least:
        return route
    fits |= {name: fits[name] + _FOR_A_NAME for name in weigher.resources.tools_with_a_word_of(question.sentence)}
    near = list(dict.fromkeys([*named, *sorted(fits, key=lambda name: -fits[name])]))[: max(_MOST_TOOLS, len(named))]
    nearest_for_a_row = [name for name in for_a_row[:1] if name in near]
    near = list(dict.fromkeys([*near, *for_a_row[:_MOST_FOR_A_ROW]]))
    has_a_rival, picked = route.kind != "react", list[str]()
    is_first = bool(named) and not (ask and has_a_rival)
    is_for_a_table = route.stage == QUERY and link and link.coverage >= _ACCOUNTED_FOR
    is_for_a_table = is_for_a_table and not (named or nearest_for_a_row)
    if ask and not (is_first or is_for_a_table):
        with suppress(ModelError):  # the track that needs the model will say what is wrong with it
            shown = link if _has_tables(route) else None
            odds = tool_odds(weigher, context, question.text, [tools[name] for name in near], shown)
            is_first = 1 - odds.pop(NONE) >= (_LEAST_ODDS_IF_NAMED if near[0] in addressed else _LEAST_ODDS)
            picked = [name for name in odds if odds[name] >= _SHARE_OF_THE_ODDS * sum(odds.values())]
    is_a_long_shot = route.plan == RAG and not (evidence and evidence.relevant)
    if not is_first and not (has_a_rival and (named or not ask or is_a_long_shot or best >= _CLOSE_FIT)):
        return route
    # A small model uses whatever it is shown.
    close = min(best, max(_CLOSE_FIT, best - _WITHIN_REACH))
    leads = [name for name in near if name in picked or (not tools[name].acts and fits[name] >= close)]
    leads = list(dict.fromkeys([*(name for name in named if not (picked and tools[name].acts)), *leads])) or near[:1]
    leads += [name for name in for_a_row[:_MOST_FOR_A_ROW] if name not in leads and tools[name].is_harmless]
    agent = Route(
        kind="react",
        stage=TOOLS,
        reason=msg("It may need the tool {tools}.", tools=leads[0]),
        score=round(best, 3),
        query=route.query,
        retrieve_first=bool(evidence and passages and (evidence.score >= _OF_USE or not rows)),
        first_calls=[row.call for row in rows],
        leads=leads,
    )
    return agent.model_copy(update={"otherwise": route}) if is_first else _followed_by(route, agent)


def _links_of_the_sentences(weigher: Weigher, question: Question, passages: Sequence[Passage]) -> list["Link"]:
    nearest = passages and nearest_sentences(question.text, question.language, passages[:MOST_PASSAGES])
    text = " ".join(each.excerpt for each in nearest)
    return all_links(weigher.library.toolbox, text, detect_language(text)) if text else []


def tool_odds(
    weigher: Weigher, context: RunContext, question: str, tools: Sequence[Tool], link: "Link | None"
) -> dict[str, float]:
    """Likeness cannot tell "what does the tank hold?" from "what is in the tank?". The model can, in one token."""
    wording, caller = weigher.assistant.wording, weigher.assistant.caller(context)
    files = f"Table {link.view.table.name}: {', '.join(list(link.view.table.columns)[:12])}" if link else ""
    messages = tool_choice(wording, context, question, files, tools).messages(caller.prompt_budget)
    labels = {NONE: ("table", "files"), **{tool.name: () for tool in tools}}
    versions = wording.versions("tool_header", "tool_examples", "tool_choice")
    return caller.choose("tool_choice", messages, labels, versions=versions)


def tool_choice(wording: Wording, context: RunContext, question: str, files: str, tools: Sequence[Tool]) -> Transcript:
    prompts, listing = wording.prompts, "\n".join(f"{tool.name}: {tool.description}" for tool in tools)
    asked = prompts.render("tool_choice", files=files, tools=listing, question=question)
    return Transcript(context, prompts.render("tool_header"), asked, turns(prompts.get("tool_examples")))


def _has_tables(route: Route) -> bool:
    return route.stage == QUERY or bool(route.otherwise and _has_tables(route.otherwise))


def _gives_way(weigher: Weigher, route: Route) -> bool:
    """A plan keeps its question, unless that only resembles it and the lines can do all that its steps do."""
    plan = weigher.library.plans.get(route.plan or "")
    if plan is None or plan.name in (RAG, FALLBACK) or route.stage == WORD_PROBLEM:
        return route.kind != "direct" and route.leads is None
    within_reach = {*weigher.library.toolbox.own(), CALCULATOR, FIGURE, "table_tool"}
    return plan.kind == "direct" and route.stage != "follow-up" and set(plan.step_tools) <= within_reach


def _followed_by(route: Route, last: Route) -> Route:
    return route.model_copy(update={"otherwise": _followed_by(route.otherwise, last) if route.otherwise else last})
