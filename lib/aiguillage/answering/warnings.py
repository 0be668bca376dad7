"""What follows an answer that is given with a reservation."""

from collections.abc import Sequence
from itertools import product

from aiguillage.messages import msg
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Passage
from aiguillage.system.catalogues import catalogue, languages
from aiguillage.tools.observations import passages_seen
from aiguillage.tracks.doubts import has_unheeded_amendment

_UNSURE = msg("Check this: the model is not sure of it.")
_AMENDS = msg("This text amends an earlier one.")
_AMENDED = msg("Beware: a later text amends it.")
_DIFFERS = msg("Another version of it says otherwise.")
_REPLACED = msg("This comes from a version that is not the one in force.")


def warnings_for(context: RunContext, cited: Sequence[Passage], is_unsure: bool) -> str:
    """Gives them with no figure and no file name, which beside the answer could be taken for it."""
    notes = [_UNSURE] if is_unsure else []
    for passage in cited:
        if passage.amends:
            notes.append(_AMENDS)
        if has_unheeded_amendment(passage, cited, passages_seen(context.events), context.language):
            notes.append(_AMENDED)
        if passage.replaced_by:
            notes.append(_REPLACED)
        if passage.differing:
            notes.append(_DIFFERS)
    return " ".join(dict.fromkeys(map(context.say, notes)))


def without_warnings(answer: str) -> str:
    for language, warning in product(languages(), (_UNSURE, _AMENDS, _AMENDED, _DIFFERS, _REPLACED)):
        answer = answer.replace(catalogue(language).translate(warning), "")
    return answer.strip()
