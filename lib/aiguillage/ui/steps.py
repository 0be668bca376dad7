"""A run's events as a timeline, in a few words each. The Traces page has them in full."""

from html import escape

from aiguillage.language.text import as_json, shorten
from aiguillage.runs.events import (
    ApprovalDecided,
    ApprovalRequested,
    Event,
    ModelCalled,
    ModelWorking,
    Notice,
    Picked,
    Route,
    Routed,
    Thought,
    ToolFinished,
    ToolStarted,
)
from aiguillage.runs.run import Run
from aiguillage.ui.language import duration, figure, t, track_names, translate

_DETAIL_CHARACTERS = 400


def timeline_html(run: Run) -> str:
    finished = {call.call_id for call in run.of_type(ToolFinished)}
    items = []
    for event in run.events:
        if not (isinstance(event, ToolStarted) and event.call_id in finished) and (step := _describe(event)):
            trouble = ' class="trouble"' if isinstance(event, ToolFinished) and event.error else ""
            items.append(f"<li{trouble}><b>{escape(step[0])}</b><div>{escape(step[1])}</div></li>")
    return f'<ol class="steps">{"".join(items)}</ol>'


def activity(run: Run) -> str:
    """What a run under way is doing now."""
    match run.events[-1]:
        case Notice(topic="waiting", text=text):
            return translate(text)
        case ModelWorking(stage=stage, left_now=left):
            doing = {
                "loading": t("The model is loading…"),
                "reading": t("The model is reading…"),
                "writing": t("The model is writing…"),
            }[stage]
            return f"{doing} {t('About {seconds} s left.', seconds=left)}" if left else doing
        case ToolStarted(tool=tool):
            return t("Running {tool}…", tool=tool)
    if not run.of_type(Routed):
        return t("Choosing a track…")
    if run.route.kind == "direct":
        return t("Working…")
    return t("The model is reading…")


def why(route: Route) -> str:
    ranked = sorted(route.scores.items(), key=lambda scored: -scored[1])
    lines = [
        translate(route.reason),
        route.query and f"{t('Read as:')} {route.query}",
        route.slots and f"{t('Slots:')} {_arguments(route.slots)}",
        ranked and f"{t('Scores:')} {' · '.join(f'{name} {figure(score, 2)}' for name, score in ranked)}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _describe(event: Event) -> tuple[str, str] | None:
    match event:
        case Routed(route=route):
            track = f"{t('Track:')} {track_names()[route.kind]}"
            return f"{track} · plan {route.plan}" if route.plan else track, why(route)
        case Thought():
            return t("Thought"), event.text
        case Notice():
            return t("Note"), translate(event.text)
        case ModelCalled():
            read, written = figure(event.prompt_tokens), figure(event.output_tokens)
            tokens = t("{read} tokens read, {written} written", read=read, written=written)
            return f"{t('Model')} · {event.purpose}", f"{event.model} · {tokens} · {duration(event.seconds)}"
        case ToolStarted():
            return f"{event.tool}({_arguments(event.arguments)})", "…"
        case ToolFinished():
            outcome = translate(event.error) if event.error else _result(event.result or {})
            return f"{event.tool}({_arguments(event.arguments)})", outcome
        case ApprovalRequested():
            return t("Approval asked"), f"{event.tool}({_arguments(event.arguments)})"
        case ApprovalDecided():
            return t("Approved") if event.approved else t("Refused"), " · ".join(filter(None, [event.by, event.reason]))
        case Picked():
            return t("Choice taken"), " · ".join(filter(None, [event.by, event.label]))
    return None


def _arguments(arguments: dict) -> str:
    return shorten(", ".join(f"{name}={as_json(value)}" for name, value in arguments.items()), _DETAIL_CHARACTERS)


def _result(result: dict) -> str:
    passages = result.get("passages")
    if isinstance(passages, list) and passages and all(isinstance(one, dict) and "source" in one for one in passages):
        return ", ".join(dict.fromkeys(str(passage["source"]) for passage in passages))
    return _arguments({name: value for name, value in result.items() if name != "chart"})
