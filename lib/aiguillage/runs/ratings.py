"""A tap on a thumb."""

from aiguillage.errors import AiguillageError
from aiguillage.runs.store import RunStore


def tap_thumb(store: RunStore, run_id: str, good: bool | None) -> None:
    """It never erases a correction: only emptying its box does."""
    rating = store.rating(run_id)
    if not (rating and rating.correction.strip()):
        store.rate(run_id, good)
    elif good is not False:
        raise AiguillageError("This answer has a correction, which is kept. To change the rating, empty its box first.")
