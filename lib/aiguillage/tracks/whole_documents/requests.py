"""Recognises a request on whole documents, to sum one up or to compare two, and finds the documents that it names."""

import re
from typing import Any

from aiguillage.language.courtesies import COURTESIES
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run
from aiguillage.runs.scope import Scope
from aiguillage.tools.toolbox import Toolbox

STAGE = "whole document"
_LONGEST_REQUEST = 300
_COURTESY = "|".join(COURTESIES).replace(" ", "[ '.]")
_OPENING = (
    rf"(?:(?:{_COURTESY}|ok|et|and|now|merci de|(?:peux|pourrais|pouvez|pourriez).(?:tu|vous)"
    r"|tu peux|est.ce que tu peux|(?:can|could|would) you|je (?:veux|voudrais)|j'aimerais|i(?: need| want|'d like)"
    r"|(?:dis|dites).moi|tell me|me)[ ,!]+)*"
)
_CLOSING = (
    rf"(?:[ ,]+(?:{_COURTESY}|for me|pour moi|briefly|en bref"
    r"|(?:en|in)(?: a)? \w+ (?:lignes|mots|phrases|points|lines|words|sentences|bullet points)))*[ ?!.]*"
)
_GIVE = r"(?:(?:fai[st]\w*|faire|donne\w*|redige\w*|liste\w*|montre\w*|give|write|make|list|show)(?:.(?:moi|me))? )?"
_WHAT_ARE = rf"(?:quel\w* (?:sont |est )?|what(?: are| is|'s) |{_GIVE})(?:l[ea]s? |the )?"
_OF, _IN = "(?:d[eu]s? |d'|of |in )", "(?:entre|dans|between|in|from) "
# The documents' name stands in place of the @.
_FORMS = {
    "summary": (
        rf"{_GIVE}(?:(?:une?|l[ea]|an?|the) )?(?:\w+ )?(?:resume|synthese|summary|overview|recap) {_OF}@",
        r"(?:resume[rz]?|synthetise[rz]?|recapitule[rz]?|summari[sz]e|sum up|recap)(?:.moi)? @",
        rf"{_WHAT_ARE}(?:points (?:cles|principaux|essentiels)|grandes lignes|(?:key|main) points) {_OF}@",
        r"de quoi (?:parle|traite) @",
        r"what(?:'s| is| are) @ about",
    ),
    "changes": (
        rf"(?:qu'?est.ce qui|ce qui|quoi|qu'a.t.on) (?:a |a ete )?(?:change|modifie|differe) {_IN}@",
        rf"what(?:'s| has| is| was)? (?:changed|different|new) {_IN}@",
        rf"{_WHAT_ARE}(?:differences?|changements?|modifications|changes)(?: y a.t.il)? {_IN}@",
        r"(?:compare[rz]?|diff)(?:.moi)? @",
    ),
}
_REQUESTS = [
    (task, f"{_OPENING}{form.replace('@', '(?P<name>.+?)')}{_CLOSING}") for task in _FORMS for form in _FORMS[task]
]
_ANY_REQUEST = re.compile("resum|synth|summ?|overview|recap|points|lignes|quoi|about|chang|modif|diff|new|compar")
_YES = re.compile(r"(?:oui|ouais|yes|yep|ok|okay|d'accord|vas.y|allez.y|go|continuez?|sure)\b[\w\W]{0,20}")
_NO = re.compile(rf"(?:non|no|nope|annule\w*|cancel|stop)\b(?:\W+(?:{_COURTESY}))?\W*")


def whole_request(toolbox: Toolbox, context: RunContext, previous: Run | None) -> Route | None:
    """Routes a request to sum up or compare documents. None if it names a subject rather than a document."""
    message = fold(context.question) if len(context.question) < _LONGEST_REQUEST else ""
    # A direct answer does not wait for these patterns to be compiled.
    forms = _REQUESTS if _ANY_REQUEST.search(message) else []
    asked = next(((task, found) for task, form in forms if (found := re.fullmatch(form, message))), None)
    waiting = (
        previous.route.slots if previous and (previous.route.stage, previous.stop) == (STAGE, "needs_input") else {}
    )
    if not (asked or waiting) or context.attached:  # it may mean the attached file, and get one of the theme's
        return None
    if not (search := toolbox.find_local("rag_search")) or not search.is_on:
        return None
    from aiguillage.tracks.whole_documents.targets import chosen, targets_of

    # "What changed in rules.pdf?" names one file, and needs its other version.
    within = Scope(context.within.chosen)
    if asked:
        task, name = asked[0], asked[1]["name"]
        cited = list(dict.fromkeys(passage.source for passage in previous.sources)) if previous else []
        targets = targets_of(toolbox.theme, task, name, cited, within)
    elif waiting.get("sources") and (agreed := yes_or_no(message)) is not None:
        return _route(waiting | {"agreed": agreed})
    elif waiting.get("choices") and message:
        task = waiting["task"]
        targets = chosen(
            toolbox.theme,
            task,
            "1" if _YES.fullmatch(message) and len(waiting["choices"]) == 1 else message,
            waiting["choices"],
        )
    else:
        return None
    is_within = all(within.has_document(source) for source in (targets or {}).get("sources", ()))
    return _route({"task": task, **targets}) if targets and is_within else None


def yes_or_no(message: str) -> bool | None:
    return True if _YES.fullmatch(fold(message)) else False if _NO.fullmatch(fold(message)) else None


def _route(slots: dict[str, Any]) -> Route:
    reason = msg("It asks for a whole document.") if slots["task"] == "summary" else msg("It compares two documents.")
    return Route(kind="tool", stage=STAGE, reason=reason, slots=slots)
