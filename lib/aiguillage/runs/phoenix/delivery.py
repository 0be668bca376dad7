"""One pass over the outbox. Every step can be repeated, so a crash or a second sender does no harm."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from aiguillage.runs import outbox
from aiguillage.runs.events import Finished
from aiguillage.runs.outbox import Entry
from aiguillage.runs.phoenix.address import project, trace_id
from aiguillage.runs.phoenix.client import Client, PhoenixError
from aiguillage.runs.phoenix.spans import as_otlp, root_span_id
from aiguillage.runs.run import Run
from aiguillage.runs.store import RunStore, UnknownRun

RATING_NAME = "user rating"
# Phoenix accepts spans at once and stores them a moment later. After this long, what it does not show is lost.
SETTLING_SECONDS = 30
_BATCH = 25


def deliver(store: RunStore, client: Client) -> bool:
    """True when more is waiting."""
    counts = [step(store, client) for step in (_delete, _send, _confirm, _annotate)]
    return _BATCH in counts


def _delete(store: RunStore, client: Client) -> int:
    """Each trace is deleted twice: the first time, spans of it may still have been on their way in."""
    first = outbox.unsent(store.database, "deletion", _BATCH)
    again = outbox.sent_before(store.database, "deletion", time.time() - SETTLING_SECONDS, _BATCH)
    for entry in first + again:
        _delete_trace(client, entry.run_id)
    outbox.mark_sent(store.database, first)
    outbox.remove(store.database, again)
    return max(len(first), len(again))


def _send(store: RunStore, client: Client) -> int:
    entries = outbox.unsent(store.database, "run", _BATCH)
    for entry, run in _with_runs(store, entries):
        if len(run.of_type(Finished)) > 1:  # Phoenix may hold it as it was while it waited
            _delete_trace(client, run.id)
        with _ignoring(400, 413, 422):  # a run that is refused must not hold up the others
            client.call("POST", "/v1/traces", as_otlp(run))
        outbox.mark_sent(store.database, [entry])
    return len(entries)


def _confirm(store: RunStore, client: Client) -> int:
    now = time.time()
    pairs = _with_runs(store, outbox.sent_before(store.database, "run", now - 0.5, _BATCH))
    shown: set[str] = set()
    for live in {run.live for _, run in pairs}:
        with _ignoring(404):
            roots = [root_span_id(run) for _, run in pairs]
            spans = client.call("GET", f"/v1/projects/{project(live=live)}/spans", span_id=roots, limit=_BATCH)
            shown |= {span["context"]["span_id"] for span in spans or ()}
    stored = [entry for entry, run in pairs if root_span_id(run) in shown]
    outbox.remove(store.database, stored)
    lost = [entry for entry, _ in pairs if entry not in stored and (entry.sent or 0) < now - SETTLING_SECONDS]
    outbox.mark_unsent(store.database, lost)
    return len(stored)


def _annotate(store: RunStore, client: Client) -> int:
    entries = outbox.ratings_due(store.database, _BATCH)
    for entry, run in _with_runs(store, entries):
        key: dict[str, object] = {"name": RATING_NAME, "identifier": run.id}
        with _ignoring(404):  # someone deleted the trace in Phoenix
            if rating := store.rating(run.id):
                label = "good" if rating.good else "bad"
                result = {"label": label, "score": int(rating.good), "explanation": rating.correction or None}
                annotation = key | {"span_id": root_span_id(run), "annotator_kind": "HUMAN", "result": result}
                client.call("POST", "/v1/span_annotations", {"data": [annotation]}, sync="true")
            else:
                path = f"/v1/projects/{project(live=run.live)}/span_annotations"
                client.call("DELETE", path, delete_all="true", name=RATING_NAME, identifier=run.id)
        outbox.remove(store.database, [entry])
    return len(entries)


def _delete_trace(client: Client, run_id: str) -> None:
    with _ignoring(404):
        client.call("DELETE", f"/v1/traces/{trace_id(run_id)}")


def _with_runs(store: RunStore, entries: Sequence[Entry]) -> list[tuple[Entry, Run]]:
    """Leaves out a run that was deleted, or that has resumed and will be queued again when it ends."""
    pairs = []
    for entry in entries:
        try:
            run = store.get(entry.run_id)
        except UnknownRun:
            run = None
        if run and run.stop:
            pairs.append((entry, run))
        else:
            outbox.remove(store.database, [entry])
    return pairs


@contextmanager
def _ignoring(*statuses: int) -> Iterator[None]:
    try:
        yield
    except PhoenixError as error:
        if error.status not in statuses:
            raise
