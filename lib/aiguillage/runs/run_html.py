"""A Run as a notebook shows it. Every word in it may come from a user, a model or a document, so all are escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from aiguillage.language.text import as_json, shorten
from aiguillage.runs.events import (
    ApprovalDecided,
    ApprovalRequested,
    Chart,
    Event,
    ModelCalled,
    Notice,
    Passage,
    Picked,
    Routed,
    Table,
    Thought,
    ToolFinished,
)

if TYPE_CHECKING:
    from aiguillage.runs.run import Cost, Run

_TRACK_COLOURS = {"direct": "#1b7f4b", "tool": "#1f63b5", "react": "#a8540c"}
_MOST_ROWS = 30
_MOST_CHARACTERS = 8000
_FAINT = "opacity:.7;font-size:.9em"


def run_as_html(run: "Run") -> str:
    label = " · ".join(filter(None, [run.route.kind, run.route.plan]))
    badge = f"background:{_TRACK_COLOURS[run.route.kind]};color:#fff;border-radius:1em;padding:.1em .7em"
    unverified = f"Nothing supports: {'; '.join(run.unverified)}" if run.unverified else ""
    steps = "".join(map(_step, run.events))
    parts = [
        _text(run.question, "font-weight:600"),
        _text(run.answer, "margin:.6em 0"),
        _text(f"Take one with engine.resume('{run.id}', choice=…): 0 is the first." if run.choices else "", _FAINT),
        *(_text(f"{given.figure} · {given.origin()}", _FAINT) for given in run.inputs),
        *(_table(shown) if isinstance(shown, Table) else chart_html(shown) for shown in run.displays),
        _text(unverified, "color:#c2410c"),
        _text("From the model's own knowledge." if run.from_model_knowledge else "", _FAINT),
        *map(_source, run.sources),
        _folded("Closest passages", "".join(map(_source, run.closest))) if run.closest else "",
        f'<div style="margin:.6em 0"><span style="{badge}">{escape(label)}</span> ',
        f'<span style="{_FAINT}">{run.stop or "under way"} · {_cost(run.cost)}</span></div>',
        _folded("Steps", steps) if steps else "",
    ]
    # The two classes keep MathJax 2 and 3 from reading "$14 and $6" as a formula.
    frame = "border:1px solid #8884;border-radius:.5em;padding:.8em 1em;max-width:56em"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{frame}">{"".join(parts)}</div>'


def _cost(cost: "Cost") -> str:
    if not cost.model_calls:
        return f"no model call · {cost.wall_seconds * 1000:.0f} ms"
    return (
        f"{cost.model_calls} model call{'s' * (cost.model_calls > 1)} · {cost.prompt_tokens} + {cost.output_tokens} "
        f"tokens · {cost.wall_seconds:.1f} s · {cost.joules:.0f} J ({cost.energy_source})"
    )


def _step(event: Event) -> str:
    match event:
        case Routed():
            return _text(f"Routed to {event.route.kind}: {event.route.reason}")
        case Thought() | Notice():
            return _text(event.text, _FAINT)
        case ModelCalled():
            messages = [f"[{message.role}]\n{message.content}" for message in event.messages]
            title = f"{event.model}: {event.purpose} ({event.seconds:.1f} s)"
            samples = [f"[sample {number}]\n{each.text}" for number, each in enumerate(event.samples, 1)]
            return _folded(title, _code([*messages, *(samples or [f"[reply]\n{event.reply}"])]))
        case ToolFinished():
            return _folded(_call(event.tool, event.arguments), _code([event.error or as_json(event.result, indent=2)]))
        case ApprovalRequested():
            return _text(f"Approval asked for {_call(event.tool, event.arguments)}")
        case ApprovalDecided():
            return _text(f"{'Approved' if event.approved else 'Refused'}. {event.reason}")
        case Picked():
            return _text(f"Choice taken: {event.label}")
    return ""


def _source(passage: Passage) -> str:
    place = [passage.source, passage.heading, f"p. {passage.page}" if passage.page else ""]
    return _folded(" › ".join(filter(None, place)), _text(passage.text, _FAINT))


def _table(table: Table) -> str:
    rows = table.rows[:_MOST_ROWS]
    columns = list(dict.fromkeys(name for row in rows for name in row))

    def line(tag: str, cells: Iterable[Any]) -> str:
        return (
            "<tr>" + "".join(f"<{tag}>{escape('' if cell is None else str(cell))}</{tag}>" for cell in cells) + "</tr>"
        )

    body = "".join(line("td", map(row.get, columns)) for row in rows)
    more = f"… and {len(table.rows) - len(rows)} more rows" if len(table.rows) > len(rows) else ""
    return f"<table>{line('th', columns)}{body}</table>{_text(more, _FAINT)}"


def chart_html(chart: Chart) -> str:
    """A small inline drawing, which needs no script."""
    if len(chart.y) < 2:
        return ""
    low, high = min(chart.y + chart.trend), max(chart.y + chart.trend)

    def points(values: Sequence[float]) -> list[tuple[float, float]]:
        step = 460 / (len(chart.y) - 1)
        return [(10 + at * step, 110 - 100 * (value - low) / (high - low or 1)) for at, value in enumerate(values)]

    def curve(values: Sequence[float], stroke: str) -> str:
        return f'<polyline fill="none" {stroke} points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points(values))}"/>'

    flagged = (point for at, point in enumerate(points(chart.y)) if at in chart.flagged)
    return (
        '<svg viewBox="0 0 480 120" width="480" role="img">'
        + curve(chart.trend, 'stroke="#888" stroke-dasharray="4"')
        + curve(chart.y, 'stroke="#3b82f6" stroke-width="2"')
        + "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="#dc2626"/>' for x, y in flagged)
        + f"</svg>{_text(f'{chart.title} ({min(chart.y):g} … {max(chart.y):g})'.strip(), _FAINT)}"
    )


def _call(tool: str, arguments: dict[str, Any]) -> str:
    return shorten(f"{tool}({as_json(arguments)})", 200)


def _text(text: str, style: str = "") -> str:
    return f'<div style="white-space:pre-wrap;{style}">{escape(text)}</div>' if text else ""


def _code(blocks: Iterable[str]) -> str:
    return "".join(_text(shorten(block, _MOST_CHARACTERS), "font-family:monospace;margin:.4em 0") for block in blocks)


def _folded(title: str, html: str) -> str:
    return f'<details><summary>{escape(title)}</summary><div style="margin-left:1.2em">{html}</div></details>'
