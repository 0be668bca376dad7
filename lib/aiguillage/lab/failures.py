"""At which stage a run failed, and so which cure fits. No model call."""

from dataclasses import dataclass
from typing import Literal

from aiguillage.documents.evidence import RELEVANT
from aiguillage.engine import ChatEngine
from aiguillage.learning.approval import is_from_tables, question_of
from aiguillage.learning.support import find_support, holding
from aiguillage.plans.model import QUERY, RAG
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Passage, Routed
from aiguillage.tools.observations import passages_seen
from aiguillage.tracks.tables.linked import best_link
from aiguillage.tracks.tables.routes import POSSIBLE, table_score

Stage = Literal["no_passage", "not_sent", "misread", "wrong_track", "wrong_query"]
STAGES: dict[Stage, str] = {
    "no_passage": "no such passage",
    "not_sent": "found but not sent",
    "misread": "sent but misread",
    "wrong_track": "wrong track",
    "wrong_query": "wrong query",
}


@dataclass(frozen=True)
class Failure:
    stage: Stage
    passage: Passage | None = None
    """The one that holds the right answer; without that answer, the likeliest."""
    table: str = ""
    """The one that was queried, or should have been."""
    unknown_words: tuple[str, ...] = ()
    """Of the question, those that no document has: what a glossary is for."""


def find_failure(engine: ChatEngine, run_id: str, answer: str = "") -> Failure:
    """Given the right `answer`, it is a finding. Without, it is a guess from what the search and the tables offer."""
    run, toolbox, knowledge = engine.get_run(run_id), engine.toolbox, engine.knowledge
    question, sent = question_of(run), passages_seen(run.events) or run.sources
    searchable = knowledge.has_documents and toolbox.retriever is None
    words = knowledge.searcher.search(question)[0].words if searchable else []
    unknown = tuple(word.text for word in words if not word.frequency and word.text.isalpha())
    routes = [routed.route for routed in run.of_type(Routed)]
    queried = is_from_tables(run, toolbox.theme) or any(route.stage == QUERY for route in routes[:1])
    if answer and (read := holding(sent, question, answer, len(sent))):
        return Failure("misread", read)
    if answer and searchable and (passage := find_support(toolbox.theme, question, answer, from_tables=queried)):
        is_on_track = bool(sent) and not queried
        return Failure("not_sent" if is_on_track else "wrong_track", passage, unknown_words=unknown)
    link = best_link(toolbox, question, run.language)
    if queried:
        named = (route.tables[0] for route in routes if route.tables)
        return Failure("wrong_query", table=next(named, link.view.table.name if link else ""))
    if to_documents := next((route for route in routes if route.plan == RAG and route.stage == "documents"), None):
        score = to_documents.score or 0.0
        evidence = Evidence(score >= RELEVANT, score, "", passages=sent)
    else:
        evidence = knowledge.evidence(question) if searchable else Evidence(False, 0.0, "")
    if link and link.fit > 0 and table_score(link, evidence) >= POSSIBLE:
        was_tried = any(route.stage == QUERY for route in routes)
        return Failure("wrong_query" if was_tried else "wrong_track", table=link.view.table.name)
    if answer or not (evidence.relevant and evidence.passages):
        return Failure("no_passage", unknown_words=unknown)
    return Failure("misread", (run.sources or sent)[0]) if sent else Failure("wrong_track", evidence.passages[0])
