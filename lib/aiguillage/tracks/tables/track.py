"""Answers from the tables: picks one, has queries written, and gives their results with how many agree on each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from aiguillage.assistant import Assistant
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, Route
from aiguillage.tables.filters import Filter
from aiguillage.tables.linking import SHORTLIST, Link
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.documents.reading import SAMPLES
from aiguillage.tracks.tables.asking import QueryAsker, are_alike
from aiguillage.tracks.tables.card import Card
from aiguillage.tracks.tables.grounding import Grounder
from aiguillage.tracks.tables.linked import all_links
from aiguillage.tracks.tables.saved_queries import nearest_approved_query
from aiguillage.tracks.tables.voting import Ballot, Reading, candidate_of
from aiguillage.tracks.tables.with_documents import applied_to_passages

_MOST_TRIED = 2
# A table that accounts for this many fewer words than the best is not put to the model.
_WITHIN_REACH = 1.2
# What one more word accounted for is worth, in the model's log odds.
_WORD_WEIGHT = 3
# On a table that is so much less likely, samples agree on the answer to some other question.
_FAR_BEHIND = 3
_SURELY_NONE = 0.98
_ACCOUNTED_FOR, _LEAST_ODDS = 0.5, 0.1
_NO_FAULT_OF_THE_TABLE = {"absent", "loose_match", "unread_word", "unused_quantity"}


def query_tables(assistant: Assistant, context: RunContext, route: Route) -> list[Candidate]:
    """Gives the candidates, the likeliest first."""
    if route.first_calls:
        return [candidate_of(assistant.toolbox.call(context, TABLE_QUERY, route.first_calls[0].arguments))]
    question, asker = route.query or context.question, QueryAsker(assistant, context)
    links = all_links(assistant.toolbox, question, context.language, route.slots.get("table", ""), context.within)
    first: list[Candidate] = []
    for link in in_order(asker, links)[:_MOST_TRIED]:
        readings = _with_the_count_checked(asker, link, readings_of(asker, link))
        best, *others = _with_the_column_checked(assistant, context, link, readings)
        candidates = [each.candidate for each in (best, *others)]
        if best.statement and _is_settled(best, link):
            assistant.toolbox.call(context, TABLE_QUERY, best.statement.arguments())
            return applied_to_passages(assistant, context, question, best, link) or candidates
        if any(each.has_doubt("partial") for each in candidates):  # it is the right table, and no other stands for it
            return candidates
        first = first or [_with_remarks(context, each, link) for each in candidates]
    return first or [Candidate.nothing(context.say("I did not find the answer in the tables."))]


def within_reach(links: Sequence[Link]) -> list[Link]:
    return [link for link in links[:SHORTLIST] if link.fit >= links[0].fit - _WITHIN_REACH]


def in_order(asker: QueryAsker, links: Sequence[Link]) -> list[Link]:
    """Gives the tables worth trying, by the model's odds and by how much of the question each accounts for."""
    if len(near := within_reach(links)) < 2:
        return near
    *odds, of_none = asker.table_odds(near)
    scores = {link: math.log(chance + 0.01) + _WORD_WEIGHT * link.fit for link, chance in zip(near, odds, strict=True)}
    # A small model is sure of "none" even when the question names a table.
    is_for_none = of_none > _SURELY_NONE and near[0].coverage < _ACCOUNTED_FOR
    likely = (link for link in near if scores[link] >= max(scores.values()) - _FAR_BEHIND)
    return [] if is_for_none else sorted(likely, key=scores.__getitem__, reverse=True)


def readings_of(asker: QueryAsker, link: Link) -> list[Reading]:
    card, grounder = Card(link), Grounder(link, partial(asker.cell_odds, link.asking.text))
    queries = asker.queries(card, nearest_approved_query(asker.assistant.toolbox, link), SAMPLES, are_alike)
    readings = Ballot(card, grounder).counted(queries)
    # The votes are shared between two cells that a word may mean, or two ways to rank.
    if second := grounder.odds_of_the_second or 0.5 * readings[0].has_a_twin:
        other = Ballot(card, replace(grounder, rank=1)).counted(queries)[0]
        if not readings[0].names_the_same(other):
            readings[:1] = [readings[0].weighed(1 - second), other.weighed(second)]
    elif overlooked := _overlooked(link, readings[0]):
        other = Ballot(card, grounder, overlooked).counted(queries)[0]
        if other.rows and not readings[0].names_the_same(other):
            readings[:1] = [other.weighed(0.5), readings[0].weighed(0.5)]
    return readings


def _overlooked(link: Link, reading: Reading) -> Filter | None:
    """Samples can all drop the same word. Only the asker knows whether it was a condition."""
    if not (reading.statement and reading.rows):
        return None
    unread = (it for it in link.likely_cells if it.field not in reading.statement.fields)
    return next((it for it in unread if not it.at & reading.used), None)


def _with_the_count_checked(asker: QueryAsker, link: Link, readings: list[Reading]) -> list[Reading]:
    """Asked how many of anything, a model counts the rows. It is asked whether they are what the question counts."""
    best, at = readings[0], link.counted_word
    counts_rows = best.statement and best.statement.counts_rows
    if not counts_rows or best.candidate.doubts or link.strengths.get(at, 1) >= _ACCOUNTED_FOR or at in best.used:
        return readings
    is_listed = asker.odds_of_listing(link.view, link.asking.words[at].typed) >= _LEAST_ODDS
    return readings if is_listed else [Reading(Candidate.nothing())]


def _with_the_column_checked(
    assistant: Assistant, context: RunContext, link: Link, readings: list[Reading]
) -> list[Reading]:
    """Asked for a name that the table lacks, a model takes another column's. It is asked whether that one answers."""
    best = readings[0]
    if not (best.statement and len(best.rows) == 1 and _is_settled(best, link)) or set(link.unread) <= best.used:
        return readings
    field = best.statement.field(best.statement.tree.selects[0].unalias())
    if (
        not field
        or field.column.kind != "text"
        or max(link.fields.get(field, {}).values(), default=0) >= _ACCOUNTED_FOR
    ):
        return readings
    name = str(next(iter(best.rows[0].values())))
    said = f"{best.candidate.queries[0].reading}\n{field.label}: {name}"
    result = Passage(source="", title=link.view.table.name, text=said)
    odds = Reader.of(assistant, context).odds_of_yes(link.asking.text, name, [result])
    return readings if odds >= _LEAST_ODDS else [Reading(Candidate.nothing())]


def _is_settled(best: Reading, link: Link) -> bool:
    """Whether half the samples have one query that is true to the question, be it one that no row matches."""
    doubts = {doubt.kind for doubt in best.candidate.doubts}
    is_in_time = link.has_rows_in_period or not link.periods
    return best.candidate.confidence >= 0.5 and is_in_time and doubts <= _NO_FAULT_OF_THE_TABLE


def _with_remarks(context: RunContext, candidate: Candidate, link: Link) -> Candidate:
    """What was sought may be on a line that is not among the table's rows."""
    return candidate if candidate.note else replace(candidate, note=" ".join(map(context.say, link.view.table.remarks)))
