"""A slide's charts and diagrams, which are kept in parts of their own."""

from collections.abc import Callable, Iterator
from typing import Any

from aiguillage.documents.readers.blocks import Block, list_item, text_block
from aiguillage.documents.readers.grid import cells_of, table_blocks
from aiguillage.tables.cell_looks import Look, shown
from aiguillage.tables.cells import as_text
from aiguillage.tables.dates import from_number

Text = Callable[[Any], str]


def chart_blocks(chart: Any, page: int, text_of: Text) -> Iterator[Block]:
    """Its titles, then a row for each category, with a column for each series."""
    titles = (text_of(one) or " ".join(_points(one)) for one in chart.iter("{*}title"))
    yield from (text_block(title, page) for title in titles if title)
    tables: dict[tuple[str, ...], list[tuple[str, list[str]]]] = {}
    for name, labels, figures in (*_series(chart), *_newer_series(chart)):
        labels += map(str, range(len(labels) + 1, len(figures) + 1))
        tables.setdefault(tuple(labels), []).append((name, figures + [""] * (len(labels) - len(figures))))
    for categories, series in tables.items():
        header = ["Category", *(name or "Value" for name, _ in series)]
        rows = zip(categories, *(figures for _, figures in series), strict=True)
        yield from table_blocks(cells_of([header, *rows]), page)


def _series(chart: Any) -> Iterator[tuple[str, list[str], list[str]]]:
    for series in chart.iter("{*}ser"):
        name, labels, figures = (next(series.iterchildren(*tags), None) for tags in _PARTS_OF_A_SERIES)
        yield " ".join(_points(name)), _points(labels), _points(figures)


_PARTS_OF_A_SERIES = (("{*}tx",), ("{*}cat", "{*}xVal"), ("{*}val", "{*}yVal"))


def _newer_series(chart: Any) -> Iterator[tuple[str, list[str], list[str]]]:
    """Of a waterfall, a funnel or a tree map."""
    data = {one.get("id"): one for one in chart.iterfind("{*}chartData/{*}data")}
    for series in chart.iter("{*}series"):
        for own in (data[one.get("val")] for one in series.iterfind("{*}dataId") if one.get("val") in data):
            yield (
                " ".join(_points(series.find("{*}tx"))),
                _points(own.find("{*}strDim")),
                _points(own.find("{*}numDim")),
            )


def _points(source: Any) -> list[str]:
    """As the chart shows them. A category of several levels has each, the outermost first."""
    if source is None:
        return []
    levels = []
    for level in list(source.iter("{*}lvl")) or [source]:
        code = level.findtext(".//{*}formatCode") or level.get("formatCode")
        levels.append(
            {int(one.get("idx")): _shown("".join(one.itertext()).strip(), code) for one in level.iter("{*}pt")}
        )
    if not any(levels):
        return [one.text or "" for one in source.iter("{*}v")]
    points, outer = [], [""] * len(levels)
    for at in range(min(max(max(level, default=0) for level in levels) + 1, 100_000)):
        outer = [level.get(at, outer[depth] if depth else "") for depth, level in enumerate(levels)]
        points.append(" ".join(filter(None, reversed(outer))))
    return points


def _shown(text: str, number_format: str | None) -> str:
    try:
        figure = float(f"{float(text):.15g}")
    except ValueError:
        return text
    if number_format is None or not abs(figure) < float("inf"):
        return text
    is_date = any(part in number_format.lower() for part in ("yy", "mmm", "dd"))
    return (is_date and from_number(figure)) or as_text(shown(figure, Look(number_format)))


def diagram_blocks(diagram: Any, page: int, text_of: Text) -> Iterator[Block]:
    """Each box in its order, after the one that it hangs from."""
    texts = {one.get("modelId"): text_of(one) for one in diagram.iter("{*}pt") if one.get("type") != "pres"}
    links = [one for one in diagram.iter("{*}cxn") if one.get("type", "parOf") == "parOf"]
    under: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda one: int(one.get("srcOrd", 0))):
        under.setdefault(link.get("srcId"), []).append(link.get("destId"))
    hanging = {link.get("destId") for link in links}
    pending = [(box, "") for box in reversed(texts) if box not in hanging]
    while pending:
        box, above = pending.pop()
        if text := " ".join(texts.pop(box, "").split()):
            yield list_item("-", f"{above} > {text}" if above else text, page)
        pending += [(inner, text) for inner in reversed(under.pop(box, []))]
