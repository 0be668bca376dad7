"""Each kind of misreading, in each format where it can occur."""

import pytest
from documents.made import chunks, docx, epub, odt, pdf, saved, text_at, text_of, zipped

from aiguillage.documents.readers import read_document


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*runs, **parts):
    return zipped(docx(f"<w:p>{''.join(runs)}</w:p>", **parts))


def styled_odt(before, inside, look, after=""):
    style = f'<style:style style:name="s" style:family="text"><style:text-properties {look}/></style:style>'
    return odt(f'<text:p>{before}<text:span text:style-name="s">{inside}</text:span>{after}</text:p>', style)


def slide(before, inside, after="", **look):
    import pptx

    deck = pptx.Presentation()
    line = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text in (before, inside, after):
        line.add_run().text = text
    line.runs[1].font._element.attrib.update(look)
    return saved(deck)


def sheet(before, inside, after="", **look):
    from openpyxl import Workbook
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    book = Workbook()
    book.active["A1"] = CellRichText(before, TextBlock(InlineFont(**look), inside), after)
    return saved(book)


def with_raised(before, mark, after=""):
    return f"BT /F1 10 Tf 50 700 Td ({before}) Tj /F1 6 Tf 4 Ts ({mark}) Tj /F1 10 Tf 0 Ts ({after}) Tj ET\n"


def cases(*files):
    return pytest.mark.parametrize(("name", "content"), files, ids=lambda value: value if value[:2] == "a." else "")


UP = '<w:vertAlign w:val="superscript"/>'
INHERITED = (
    f'<w:style w:type="character" w:styleId="up"><w:rPr>{UP}</w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="power"><w:basedOn w:val="up"/></w:style>'
)


@cases(
    ("a.docx", word(run("Holds 10"), run("6", UP))),
    ("a.docx", word(run("Holds 10"), run("6", '<w:rStyle w:val="power"/>'), styles=INHERITED)),
    ("a.docx", word(run("Holds 10"), run("6", '<w:position w:val="8"/>'))),
    ("a.odt", styled_odt("Holds 10", "6", 'style:text-position="super 58%"')),
    ("a.rtf", r"{\rtf1 {\i Holds} 10{\super 6}}"),
    ("a.pptx", slide("Holds 10", "6", baseline="30000")),
    ("a.xlsx", sheet("Holds 10", "6", vertAlign="superscript")),
    ("a.pdf", pdf(with_raised("Holds 10", "6"))),
    ("a.html", "<p>Holds 10<sup>6</sup>"),
    ("a.html", "<style>.c1,.c2{vertical-align:super}</style><p>Holds 10<span class='c2 c9'>6</span>"),
    ("a.html", "<p>Holds <math><msup><mn>10</mn><mn>6</mn></msup></math>"),
    ("a.epub", epub("<p>Holds 10<span class='up'>6</span>", styles=".up {position: relative; top: -0.33em}")),
    ("a.md", "Holds 10<sup>6</sup>"),
    ("a.md", "Holds 10⁶"),
)
def test_an_exponent_stays_an_exponent(name, content):
    assert text_of(name, content) == "Holds 10^6"


def test_other_raised_and_lowered_text_reads_as_usual():
    page = "<p>Le 1<sup>er</sup> mai, M<sup>me</sup> Roy loue 12 m<sup>2</sup> à 150 €<sup>3</sup>, "
    page += "sans CO<sub>2</sub>, 2½ h."
    assert text_of("a.html", page) == "Le 1er mai, Mme Roy loue 12 m² à 150 € [note 3], sans CO2, 2 ½ h."


NOTE = "Late: 35 euros."
ODT_NOTE = f'<text:note text:id="n" text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p>{NOTE}</text:p></text:note-body></text:note>'  # noqa: E501


@cases(
    (
        "a.docx",
        word(
            run("It costs 150"),
            '<w:r><w:footnoteReference w:id="7"/></w:r>',
            footnotes=f'<w:footnote w:id="7"><w:p>{run(NOTE)}</w:p></w:footnote>',
        ),
    ),
    ("a.odt", odt(f"<text:p>It costs 150{ODT_NOTE}</text:p>")),
    ("a.rtf", rf"{{\rtf1 It costs 150{{\super\chftn}}{{\footnote\pard\plain {NOTE}}}\par}}"),
    ("a.pdf", pdf(with_raised("It costs 150", "1") + text_at(50, 60, f"1 {NOTE}", 9))),
    ("a.html", f'<p>It costs 150<sup><a href="#n">1</a></sup><p><a href="#_ftnref1">[1]</a>{NOTE}'),
    ("a.html", f"<p>It costs 150<sup>1</sup><p><sup>1</sup>{NOTE}"),
    ("a.md", f"It costs 150[^1]\n\n[^1]: {NOTE}"),
)
def test_a_footnote_is_read_and_its_mark_joins_no_figure(name, content):
    assert text_of(name, content) == f"It costs 150 [note 1]\n[note 1] {NOTE}"


@cases(
    ("a.docx", word(run("Price: "), run("90", "<w:strike/>"), run("75", '<w:strike w:val="0"/>'))),
    ("a.docx", word(run("Price: "), run("90", "<w:vanish/>"), run("75"))),
    ("a.docx", word(run("Price: "), f"<w:moveFrom>{run('90')}</w:moveFrom><w:ins>{run('75')}</w:ins>")),
    ("a.docx", word(run("Price: "), "<w:del><w:r><w:delText>90</w:delText></w:r></w:del>", run("75"))),
    ("a.odt", styled_odt("Price: ", "90", 'style:text-line-through-style="solid"', "75")),
    ("a.odt", styled_odt("Price: ", "90", 'text:display="none"', "75")),
    ("a.odt", odt("<text:p>Price: 75<office:annotation><text:p>30</text:p></office:annotation></text:p>")),
    ("a.rtf", r"{\rtf1 Price: {\strike 90}{\deleted 80}{\v 70}75{\*\annotation 30}}"),
    ("a.pptx", slide("Price: ", "90", "75", strike="sngStrike")),
    ("a.xlsx", sheet("Price:", "90", "75", strike=True)),
    ("a.pdf", pdf(text_at(50, 700, "Price: 9075") + "78.3 703 m 89.4 703 l S\n")),
    ("a.pdf", pdf(text_at(50, 700, "Price: 9075"), each_page="/Annots[<</Subtype/StrikeOut/Rect[78 698 89 708]>>]")),
    ("a.html", "<p>Price: <del>90</del><span style='display:none'>80</span><!--70-->75"),
    ("a.md", "Price: ~~90~~75"),
)
def test_what_is_struck_deleted_hidden_or_a_comment_is_not_read(name, content):
    assert text_of(name, content) == "Price: 75"


def test_a_line_under_or_across_a_pdf_page_strikes_nothing():
    assert text_of("a.pdf", pdf(text_at(50, 700, "Price: 75") + "50 698 m 90 698 l 0 703 m 600 703 l S")) == "Price: 75"


def cell(text, merge=""):
    return f"<w:tc><w:tcPr>{merge}</w:tcPr><w:p>{run(text)}</w:p></w:tc>"


def odt_cell(text, span=""):
    return f"<table:table-cell {span}><text:p>{text}</text:p></table:table-cell>"


def spanning_docx():
    wide, opens, goes_on = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', cell("", "<w:vMerge/>")
    rows = [
        cell("Site", opens) + cell("2025", wide) + cell("Note", opens),
        goes_on + cell("Hires") + cell("Income") + goes_on,
        cell("Lake", opens) + cell("") + cell("200") + cell("open"),
    ]
    last = f"<w:sdt><w:sdtContent><w:tr>{goes_on}{cell('0', wide)}{cell('shut')}</w:tr></w:sdtContent></w:sdt>"
    deleted = f"<w:tr><w:trPr><w:del/></w:trPr>{cell('Gone') * 4}</w:tr>"
    return zipped(docx(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}{last}{deleted}</w:tbl>"))


def spanning_odt():
    wide, tall, covered = (
        'table:number-columns-spanned="2"',
        'table:number-rows-spanned="2"',
        "<table:covered-table-cell/>",
    )
    rows = [
        odt_cell("Site", tall) + odt_cell("2025", wide) + covered + odt_cell("Note", tall),
        covered + odt_cell("Hires") + odt_cell("Income") + covered,
        odt_cell("Lake", tall) + odt_cell("") + odt_cell("200") + odt_cell("open"),
        covered + odt_cell("0", wide) + covered + odt_cell("shut"),
    ]
    return odt(f"<table:table>{''.join(f'<table:table-row>{row}</table:table-row>' for row in rows)}</table:table>")


VALUES = [["Site", "2025", "", "Note"], ["", "Hires", "Income", ""], ["Lake", "", "200", "open"], ["", "0", "", "shut"]]
MERGES = [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 1, 3), (2, 0, 3, 0), (3, 1, 3, 2)]


def spanning_slide():
    import pptx

    deck = pptx.Presentation()
    table = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(4, 4, 0, 0, 99, 99).table
    for top, left, bottom, right in MERGES:
        table.cell(top, left).merge(table.cell(bottom, right))
    for place, text in enumerate(text for row in VALUES for text in row):
        table.cell(*divmod(place, 4)).text = text
    return saved(deck)


def spanning_sheet():
    from openpyxl import Workbook

    book = Workbook()
    for row in VALUES:
        book.active.append(row)
    for top, left, bottom, right in MERGES:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book)


def spanning_pdf():
    merged = {(top, left): (1 + bottom - top, 1 + right - left) for top, left, bottom, right in MERGES}
    page = ""
    for top, left in [(top, left) for top in range(4) for left in range(4) if VALUES[top][left]] + [(2, 1)]:
        (height, width), x, y = merged.get((top, left), (1, 1)), 50 + 80 * left, 700 - 20 * top
        page += f"{x} {y} {80 * width} {-20 * height} re S\n" + text_at(
            x + 40 * width - 15, y - 10 * height - 3, VALUES[top][left]
        )
    return pdf(page)


SPANNING_PAGE = """<table><tr><th rowspan=2>Site<th colspan=2>2025<th rowspan=2>Note<tr><th>Hires<th>Income
<tr><td rowspan=2>Lake<td><td>200<td>open<tr><td colspan=2>0<td>shut</table>"""


@cases(
    ("a.docx", spanning_docx()),
    ("a.odt", spanning_odt()),
    ("a.pptx", spanning_slide()),
    ("a.xlsx", spanning_sheet()),
    ("a.pdf", spanning_pdf()),
    ("a.html", SPANNING_PAGE),
    ("a.epub", epub(SPANNING_PAGE)),
)
def test_a_table_is_a_true_grid(name, content):
    assert text_of(name, content) == "Site | 2025 Hires | 2025 Income | Note\nLake |  | 200 | open\nLake | 0 | 0 | shut"


def test_a_header_of_two_rows_with_no_merged_cell_and_a_second_table_below():
    rows = "Site;2024;;2025;\n;Hires;Income;Hires;Income\nRiver;30;300;40;400\n;;;;\nBoat;Price;;;\nCanoe;12;;;\n"
    _, river, canoe = read_document("a.csv", rows.encode())
    assert river.header == "Site | 2024 Hires | 2024 Income | 2025 Hires | 2025 Income"
    assert (canoe.header, canoe.text) == ("Boat | Price", "Canoe | 12")


def test_clauses_have_the_numbers_that_word_draws():
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (start, form, text) in enumerate(
            [(3, "decimal", "%1."), (1, "decimal", "%1.%2"), (1, "lowerLetter", "(%3)")]
        )
    )
    numbering = f'<w:abstractNum w:abstractNumId="1">{levels}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'  # noqa: E501
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>{run(text)}</w:p>'
        for level, text in [(0, "Payment"), (1, "Term"), (1, "Late fees"), (2, "Waiver")]
    )
    assert (
        text_of("a.docx", zipped(docx(body, numbering=numbering))) == "3. Payment\n3.1 Term\n3.2 Late fees\n(a) Waiver"
    )


def test_a_web_pages_list_keeps_its_numbers():
    page = "<ol start=3><li>Payment<ol type=a><li>Term<li>Fees</ol><li value=9>End</ol>"
    assert text_of("a.html", page) == "3. Payment\na. Term\nb. Fees\n9. End"


def test_strict_word_with_an_equation_a_content_control_and_an_old_form():
    power = "<m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>6</m:t></m:r></m:sup></m:sSup>"
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="red"/><w:listEntry w:val="blue"/></w:ddList>'
    field = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{choices}</w:ffData></w:fldChar></w:r>'
    body = (
        f"<w:p>{run('Code ')}<w:sdt><w:sdtContent>{run('4471')}</w:sdtContent></w:sdt><m:oMath>{power}</m:oMath></w:p>"
    )
    parts = docx(f'{body}<w:p>{run("Hull: ")}{field}<w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>')
    for kind, strict in [("wordprocessingml/2006", "wordprocessingml"), ("officeDocument/2006", "officeDocument")]:
        parts = {
            name: xml.replace(f"schemas.openxmlformats.org/{kind}", f"purl.oclc.org/ooxml/{strict}")
            for name, xml in parts.items()
        }
    assert text_of("a.docx", zipped(parts)) == "Code 4471 10^6\nHull: blue"


def test_signs_and_line_breaks_between_two_figures_keep_them_apart():
    signs = '<w:r><w:t>5</w:t><w:noBreakHyphen/><w:t>7</w:t><w:sym w:font="Symbol" w:char="F0B1"/><w:t>2</w:t></w:r>'
    assert text_of("a.docx", word(signs)) == "5-7±2"
    assert text_of("a.rtf", r"{\rtf1 5\_7\endash 8\tab 9}") == "5-7–8 9"
    assert (
        text_of("a.html", "<table><tr><th>Boat<th>Price<tr><td>Canoe<td>12<br>150") == "Boat | Price\nCanoe | 12 ; 150"
    )


def test_a_filled_form():
    fields = "<</Subtype/Widget/FT/Tx/T(a)/V(Blue Heron)/Rect[110 697 300 712]>>"
    fields += "<</Subtype/Widget/FT/Btn/T(b)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>/Rect[90 678 100 688]>>"
    page = text_at(50, 700, "Boat name:") + text_at(50, 680, "Insured:")
    form = pdf(page, each_page=f"/Annots[{fields}]", catalog="/AcroForm<</Fields[]>>")
    assert text_of("a.pdf", form) == "Boat name: Blue Heron\nInsured: ☒"
    web = "<p>Boat name: <input value='Blue Heron'><p>Insured: <input type=checkbox checked><input type=hidden value=9>"
    assert text_of("a.html", web) == "Boat name: Blue Heron\nInsured: ☒"


def test_answers_written_on_a_forms_dotted_lines_follow_their_labels():
    page = text_at(50, 700, f"Berth: {'.' * 30} Length: {'_' * 12}") + text_at(90, 702, "12") + text_at(215, 702, "475")
    assert text_of("a.pdf", pdf(page)) == "Berth: 12 Length: 475"


HEADER = f"<w:p>{run('Ref. CN-77')}</w:p>"


@cases(
    ("a.docx", word(run("Rules."), header1=HEADER, header2=HEADER, footer1=f"<w:p>{run('Page 1 of 9')}</w:p>")),
    ("a.odt", odt("<text:p>Rules.</text:p>", master="<style:header><text:p>Ref. CN-77</text:p></style:header>")),
    ("a.rtf", r"{\rtf1{\headerl {Ref.} CN-77\par}{\headerr Ref. CN-77\par}Rules.\par}"),
)
def test_a_page_header_is_read_once(name, content):
    assert text_of(name, content) == "Rules.\nRef. CN-77"


def test_a_book_is_read_in_the_order_of_its_spine():
    found = chunks("a.epub", epub("<h1>Un</h1><p>Été.", "<h1>Deux</h1><p>Hiver."))
    assert [(chunk.heading, chunk.text) for chunk in found] == [("Un", "Été."), ("Deux", "Hiver.")]


@pytest.mark.parametrize(("tag", "count"), [("<font size=2>", 400), ("<font>", 3000), ("<b>", 900), ("<div>", 900)])
def test_unclosed_tags_lose_nothing(tag, count):
    page = "".join(f"{tag}Line {number}.<br>" for number in range(count))
    assert text_of("a.html", page).split("\n") == [f"Line {number}." for number in range(count)]
