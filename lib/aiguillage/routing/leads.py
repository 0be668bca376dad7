"""Where the agent starts: the rows to fetch for it, and the tools that the question points to."""

from aiguillage.agents.offer import called_for
from aiguillage.agents.steering import CALCULATOR
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence, Span
from aiguillage.language.text import detect_language
from aiguillage.routing.calculation import quantities
from aiguillage.routing.free_text import holds_second_request
from aiguillage.routing.resources import Resources
from aiguillage.routing.shapes import calculation_shape
from aiguillage.runs.events import RequestedCall, Route

_VAT = "tva_tool"
_LATEST = ("last", "latest", "dernier", "derniere", "alert", "alerte")


def with_leads(route: Route, sentence: Sentence, resources: Resources) -> Route:
    """`route.leads` holds the calculator if the passages are known to need it."""
    text = sentence.text
    tables, own_tools = resources.table_leads(sentence), resources.tools_meant(sentence)
    queries = [query for lead in tables if (query := lead.query())]
    wanted = called_for(text)
    vat = [_VAT] if _VAT in wanted and not _asks_before_tax(sentence) else []
    leads: list[str] | None
    if own_tools:
        leads = own_tools
    elif queries:
        counts = bool(quantities(text, detect_language(text)))
        combines = CALCULATOR in wanted and any(lead.rows for lead in tables)
        leads = [*([CALCULATOR] if counts or combines else []), *vat]
    elif tables:
        other_alert = "stats_alert_tool" if any(map(sentence.holds, _LATEST)) else "alerte_stats_tool"
        leads = [name for name in wanted if name not in (CALCULATOR, _VAT, other_alert)] or ["table_tool"]
    else:
        leads = route.leads and [*route.leads, *vat]
    if sentence.words and holds_second_request(Span(sentence, 0, len(sentence.words))):
        leads = None if own_tools or tables else leads
    # Passages that merely share its words would distract from the table or the tool that the question names.
    elsewhere = any(lead.is_named or lead.is_enough for lead in tables) or bool(own_tools and find_numbers(text))
    return route.model_copy(
        update={
            "first_calls": [RequestedCall(tool="table_tool", arguments=query) for query in queries],
            "leads": leads,
            "shape": calculation_shape(sentence) if leads == [CALCULATOR] else None,
            "tables": [lead.table.name for lead in tables] or resources.tables_touched(sentence),
            "retrieve_first": route.retrieve_first and not (elsewhere and leads is not None),
        }
    )


def _asks_before_tax(sentence: Sentence) -> bool:
    before = any(map(sentence.holds, ("ht", "hors", "before", "excluding", "without")))
    return before and not any(map(sentence.holds, ("ttc", "including", "with vat", "with tax")))
