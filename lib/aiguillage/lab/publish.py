"""An experiment in Phoenix: its cases as a dataset, and each variant as an experiment on it."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.report import Report, Result
from aiguillage.messages import msg_join
from aiguillage.runs.phoenix.address import trace_id
from aiguillage.runs.phoenix.client import Client, PhoenixError, connect
from aiguillage.system.redaction import redact

_ALREADY_THERE = 409


def publish(report: Report, home: Path) -> str:
    """Gives the address of the dataset's page. Publishing again adds only what is missing."""
    if not report.results:
        raise LabError(
            "Experiment {experiment} has no result to publish yet. Run it first.", experiment=report.experiment
        )
    client = connect(home)
    cases = {result.name: result.case for result in report.results}
    dataset = _dataset(client, report.theme, list(cases.values()))
    listing = client.call("GET", f"/v1/datasets/{dataset}/examples")["examples"]
    examples = {example["metadata"]["case"]: example["node_id"] for example in listing}
    known = {one["name"]: one["id"] for one in client.call("GET", f"/v1/datasets/{dataset}/experiments", limit=1000)}
    for total in report.totals:
        name = f"{report.experiment} {total.variant}"
        if name not in known:
            metadata = report.provenance.model_dump() | {"models": report.models, "totals": total.model_dump()}
            created = client.call("POST", f"/v1/datasets/{dataset}/experiments", {"name": name, "metadata": metadata})
            known[name] = created["id"]
        for result in report.results:
            if result.variant == total.variant:
                _add_result(client, known[name], examples[result.name], result)
    return f"{client.url}/datasets/{dataset}/experiments"


def _dataset(client: Client, theme: str, cases: list[Case]) -> str:
    """Named after its content, so that experiments on the same cases sit side by side."""
    content = {
        "inputs": [case.model_dump(include={"before", "question"}, exclude_defaults=True) for case in cases],
        "outputs": [case.expectations for case in cases],
        "metadata": [{"case": case.name, "category": case.category} for case in cases],
    }
    name = f"{theme}-{hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]}"
    if found := client.call("GET", "/v1/datasets", name=name):
        return found[0]["id"]
    body = {"action": "create", "name": name, **redact(content)}
    return client.call("POST", "/v1/datasets/upload", body, sync="true")["dataset_id"]


def _add_result(client: Client, experiment: str, example: str, result: Result) -> None:
    outcome = result.outcome
    moments = {"start_time": outcome.started, "end_time": outcome.started + outcome.cost.wall_seconds}
    times: dict[str, Any] = {key: datetime.fromtimestamp(at, UTC).isoformat() for key, at in moments.items()}
    run = {
        "dataset_example_id": example,
        "output": {"answer": redact(outcome.response.text), "track": outcome.track, "cost": outcome.cost.model_dump()},
        "repetition_number": 1,
        "trace_id": trace_id(outcome.run_id),
    }
    try:
        created = client.call("POST", f"/v1/experiments/{experiment}/runs", run | times)
    except PhoenixError as error:
        if error.status == _ALREADY_THERE:
            return
        raise
    verdict = {
        "label": "correct" if result.correct else result.verdict,
        "score": int(result.correct),
        "explanation": msg_join("; ", result.faults.values()) or None,
    }
    evaluation = {"experiment_run_id": created["id"], "name": "correct", "annotator_kind": "CODE", "result": verdict}
    client.call("POST", "/v1/experiment_evaluations", evaluation | times)
