"""A run as one OpenInference trace. It is built from the saved events, so it can be sent at any later time."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from aiguillage.language.text import shorten
from aiguillage.runs.events import Message, ModelCalled, Notice, Routed, Thought, ToolFinished, ToolStarted
from aiguillage.runs.phoenix.address import project, trace_id
from aiguillage.runs.run import Run

_MOST_CHARACTERS = 100_000


@dataclass(eq=False)
class _Span:
    name: str
    kind: str
    start: float
    end: float
    attributes: dict[str, Any]
    parent: "_Span | None" = None
    error: str | None = None
    notes: list[Thought | Notice] = field(default_factory=list)


def root_span_id(run: Run) -> str:
    return _span_id(run, 0).hex()


def as_otlp(run: Run) -> bytes:
    request = ExportTraceServiceRequest()
    resource = request.resource_spans.add()
    resource.resource.attributes.extend(_encoded({"openinference.project.name": project(live=run.live)}))
    scope = resource.scope_spans.add()
    scope.scope.name = "aiguillage"
    spans = _spans(run)
    ids = {span: _span_id(run, position) for position, span in enumerate(spans)}
    # Trials stay out of sessions, as they stay out of conversations.
    session = {"session.id": run.conversation} if run.live else {}
    # The root goes last: once Phoenix shows it, it has the others.
    for span in reversed(spans):
        encoded = scope.spans.add(
            trace_id=bytes.fromhex(trace_id(run.id)),
            span_id=ids[span],
            parent_span_id=ids[span.parent] if span.parent else b"",
            name=span.name,
            start_time_unix_nano=int(span.start * 1e9),
            end_time_unix_nano=int(max(span.start, span.end) * 1e9),
            attributes=_encoded({"openinference.span.kind": span.kind} | session | span.attributes),
            status=Status(
                code=Status.STATUS_CODE_ERROR if span.error else Status.STATUS_CODE_OK, message=span.error or ""
            ),
        )
        for note in span.notes:
            encoded.events.add(
                name=note.type, time_unix_nano=int(note.at * 1e9), attributes=_encoded({"text": note.text})
            )
    return request.SerializeToString()


def _span_id(run: Run, position: int) -> bytes:
    # A resumed run has more events, and so new spans: Phoenix would ignore ids that it has already seen.
    return hashlib.sha256(f"{run.id}/{len(run.events)}/{position}".encode()).digest()[:8]


def _spans(run: Run) -> list[_Span]:
    root = _root(run)
    spans, track = [root], root
    open_calls: dict[str, _Span] = {}
    for event in run.events:
        parent = next(reversed(open_calls.values()), track)
        match event:
            case Routed():
                route = event.route.model_dump(mode="json", exclude_defaults=True)
                router = _Span("router", "CHAIN", event.at - event.seconds, event.at, _io(run.question, route), root)
                for span in spans[1:]:
                    if span.kind == "LLM" and span.end > router.start:  # the router asked the model
                        span.parent = router
                spans.append(router)
                if track is not root:
                    track.end, track = router.start, root
                if event.route.kind == "react":
                    track = _Span("agent", "AGENT", event.at, root.end, _io(run.question, run.answer), root)
                    spans.append(track)
            case ModelCalled():
                spans.append(_Span(event.purpose, "LLM", event.at - event.seconds, event.at, _llm(event), parent))
            case ToolStarted():
                inputs = _io(event.arguments, None) | {"tool.name": event.tool}
                open_calls[event.call_id] = _Span(event.tool, "TOOL", event.at, root.end, inputs, parent, "unfinished")
                spans.append(open_calls[event.call_id])
            case ToolFinished():
                if (call := open_calls.pop(event.call_id, None)) is None:  # refused, or answered from a record
                    spans.append(call := _Span(event.tool, "TOOL", event.at - event.seconds, event.at, {}, parent))
                _finish(call, event)
            case Thought() | Notice():
                parent.notes.append(event)
    return spans


def _root(run: Run) -> _Span:
    metadata = run.model_dump(include={"theme", "strategy", "language", "stop", "cost", "unverified"})
    metadata |= {"run_id": run.id, "track": run.route.kind, "plan": run.route.plan}
    attributes = _io(run.question, run.answer) | {"metadata": metadata}
    error = run.answer if run.stop == "error" else None
    return _Span(f"ask ({run.route.kind})", "CHAIN", run.started, run.events[-1].at, attributes, error=error)


def _finish(span: _Span, call: ToolFinished) -> None:
    span.end, span.error = call.at, call.error
    span.attributes = _io(call.arguments, call.result) | {"tool.name": call.tool}
    if call.tool != "rag_search":
        return
    span.kind = "RETRIEVER"
    span.attributes |= _value("input", call.arguments.get("query"))
    for position, passage in enumerate((call.result or {}).get("passages", [])):
        place = {key: passage[key] for key in ("source", "heading", "page") if passage.get(key)}
        parts = {"id": passage.get("source"), "content": passage.get("text"), "score": passage.get("score")}
        for name, value in (parts | {"metadata": place}).items():
            span.attributes[f"retrieval.documents.{position}.document.{name}"] = value


def _llm(call: ModelCalled) -> dict[str, Any]:
    replies = [Message(role="assistant", content=call.reply, calls=call.calls)]
    replies += [Message(role="assistant", content=sample.text) for sample in call.samples[1:]]
    details = {"prompt_versions", "cut_short", "prompt_seconds", "output_seconds", "joules", "energy_source"}
    return {
        **_io(call.messages[-1].content if call.messages else None, call.reply),
        **dict(_messages("llm.input_messages", call.messages)),
        **dict(_messages("llm.output_messages", replies)),
        "llm.model_name": call.model,
        "llm.invocation_parameters": {"format": call.reply_schema} if call.reply_schema else None,
        "llm.token_count.prompt": call.prompt_tokens,
        "llm.token_count.completion": call.output_tokens,
        "llm.token_count.total": call.prompt_tokens + call.output_tokens,
        "metadata": call.model_dump(include=details),
    }


def _messages(prefix: str, messages: Sequence[Message]) -> Iterator[tuple[str, Any]]:
    for position, message in enumerate(messages):
        key = f"{prefix}.{position}.message"
        yield f"{key}.role", message.role
        yield f"{key}.content", message.content
        for index, call in enumerate(message.calls):
            yield f"{key}.tool_calls.{index}.tool_call.function.name", call.tool
            yield f"{key}.tool_calls.{index}.tool_call.function.arguments", call.arguments


def _io(given: Any, produced: Any) -> dict[str, Any]:
    return _value("input", given) | _value("output", produced)


def _value(side: str, value: Any) -> dict[str, Any]:
    kind = "text/plain" if isinstance(value, str) else "application/json"
    return {} if value is None else {f"{side}.value": value, f"{side}.mime_type": kind}


def _encoded(attributes: dict[str, Any]) -> list[KeyValue]:
    def encode(value: Any) -> AnyValue:
        if isinstance(value, int):
            return AnyValue(int_value=value)
        if isinstance(value, float):
            return AnyValue(double_value=value)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return AnyValue(string_value=shorten(text, _MOST_CHARACTERS))

    return [KeyValue(key=key, value=encode(value)) for key, value in attributes.items() if value is not None]
