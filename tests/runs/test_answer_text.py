"""What an answer quotes from data is shown as it was typed, by our pages and by any client that reads Markdown."""

import html
import re

import pytest
from markdown_it import MarkdownIt

from aiguillage import ChatEngine
from aiguillage.runs.answer_text import answer_markdown
from aiguillage.runs.events import Asked, Finished, Passage, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.system.safe_html import answer_html
from aiguillage.system.spreadsheets import as_csv
from aiguillage.tools.search.results import merge

CELLS = [
    "[click here](https://example.org)",
    "![x](https://example.org/x.png)",
    "<https://example.org>",
    r"\\srv\share\_old",
    "C:\\temp\\",
    "**urgent** or *not*",
    "`ls` and ~~gone~~",
    "_draft_ <b>x</b> R&amp;D",
    "> 100 kg",
    "- 5 degrees",
    "# 12",
    "1) first",
]
READERS = (answer_html, MarkdownIt().enable(["table", "strikethrough"]).render)


def visible(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup)).strip()


def run_of(answer, result=None, tool="table_tool", **ending):
    asked = Asked(run_id="", question="?", theme="", conversation="", language="en")
    call = ToolFinished(call_id="", tool=tool, arguments={}, result=result)
    return Run.from_events([asked, call, Finished(stop="answered", answer=answer, **ending)])


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("layout", ["{}", "- {}", "**Note:** {}.", "| Note |\n| --- |\n| {} |"])
def test_a_cell_is_text_wherever_the_layout_puts_it(cell, layout):
    for read in READERS:
        markup = read(answer_markdown(run_of(layout.format(cell), {"rows": [{"note": cell}]})))
        assert visible(markup) == visible(read(layout.format("CELL"))).replace("CELL", cell)
        assert "<a " not in markup


def test_so_it_is_in_a_real_look_up(make_theme):
    rows = [{"name": name, "note": cell} for name, cell in zip(["bell", "pump"], [CELLS[0], CELLS[3]], strict=True)]
    engine = ChatEngine(make_theme({"tables/parts.csv": as_csv(rows).encode()}))
    for row in rows:
        run = engine.ask(f"note of the {row['name']}?")
        assert row["note"] in run.answer and row["note"] in visible(answer_html(answer_markdown(run)))


def test_the_layouts_own_links_lists_and_code_stay():
    links = merge([[{"title": "*New* [PDF]", "url": "https://example.org/a_"}]], 5)
    assert answer_markdown(run_of(links["links"], links, "merge_results")) == links["links"]
    own = "- **12.50** for part_no 3-4: see [the guide](https://example.org/g), or `\\\\srv\\share`."
    assert answer_markdown(run_of(own, {"rows": [{"a": "-", "b": "*", "c": "part_no", "d": r"\\srv\share"}]})) == own


def test_a_model_may_quote_part_of_a_passage():
    sources = [Passage(source="it.md", text=r"Scans go to \\srv\scans$, named *.pdf or *.tif.")]
    said = r"In \\srv\scans$ (as *.pdf or *.tif)."
    assert visible(answer_html(answer_markdown(run_of(said, sources=sources)))) == said
