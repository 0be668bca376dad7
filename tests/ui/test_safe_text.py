import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from aiguillage.system.spreadsheets import as_csv
from aiguillage.ui.safe_text import answer_html, escape, passage_html
from aiguillage.ui.schema_form import read_value

LITERAL = [
    "The kit is $14 and the refill is $6",
    "$x$ and $$y$$",
    "2*3*4 = 24 and (1+2)*(3+4)*5 and 2**3**2",
    "__init__ of my_tool_name",
    "<img src=x onerror=alert(1)> <b>bold</b>",
    ":red[alarm] :tada: a -> b",
    "AT&amp;T",
    "[1]: a footnote",
]


def visible(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup)).strip()


@pytest.mark.parametrize("text", LITERAL)
def test_an_answer_and_a_label_show_what_was_typed(text):
    assert visible(answer_html(text)) == text
    assert visible(MarkdownIt().render(escape(text))).replace("\u2060", "") == text


def test_an_answer_keeps_lists_and_web_links_but_loads_nothing():
    markup = answer_html("1. **Open** it\n2. [Guide](https://a.example/g) ![x](https://a.example/x.png) [y](file:///y)")
    assert "<ol>" in markup and "<strong>Open</strong>" in markup
    assert 'href="https://a.example/g"' in markup
    assert "<img" not in markup and 'href="file' not in markup


def test_only_whole_unverified_parts_are_marked():
    markup = answer_html("5 bells at 150 or 5,5 from Ana's <shop>, 5.", ["5", "Ana"])
    assert re.findall("<mark>(.*?)</mark>", markup) == ["5", "Ana", "5"]


def test_the_supporting_sentence_is_marked_across_a_line_break():
    assert "<mark>It lasts\n7 years.</mark>" in passage_html("Before. It lasts\n7 years. After.", "It lasts 7 years.")


def test_no_cell_of_a_csv_is_a_formula():
    rows = list(csv.reader(io.StringIO(as_csv([{"=head": "=1+1", "b": -3}, {"b": " @SUM(A1)"}]))))
    assert rows == [["'=head", "b"], ["'=1+1", "-3"], ["", "' @SUM(A1)"]]


@pytest.mark.parametrize(
    ("typed", "kinds", "value"),
    [
        ("1 250,50", ["number"], 1250.5),
        ("007", ["string"], "007"),
        ("12 ; 15 ; 14", ["array", "string"], [12, 15, 14]),
        ("sales.total", ["array", "string"], "sales.total"),
        ("name, price", ["array"], ["name", "price"]),
        ('{"name": "bell"}', ["object"], {"name": "bell"}),
        (" ", ["number"], None),
    ],
)
def test_a_field_is_read_as_people_type(typed, kinds, value):
    assert read_value(typed, [{"type": kind} for kind in kinds]) == value
