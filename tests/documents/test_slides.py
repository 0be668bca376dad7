from datetime import date

import pptx
from documents.made import saved, text_of
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

OFFICE = "http://schemas.openxmlformats.org"


def blank_slide():
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6])


def test_a_chart_gives_its_title_and_its_figures_as_it_shows_them():
    deck, slide = blank_slide()
    sales, shares = CategoryChartData(), CategoryChartData(number_format="0%")
    sales.categories, shares.categories = ["North", "South"], [date(2026, 1, 1), date(2026, 2, 1)]
    sales.add_series("2025", [120, None])
    sales.add_series("2026", [150.5, 437])
    shares.add_series("Share", [0.15, 0.07])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, sales).chart
    chart.chart_title.text_frame.text = "Sales by region"
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, shares)
    assert text_of("a.pptx", saved(deck)).split("\n") == [
        "Sales by region",
        "Category | 2025 | 2026",
        "North | 120 | 150.5",
        "South |  | 437",
        "Category | Share",
        "2026-01-01 | 15 %",
        "2026-02-01 | 7 %",
    ]


def test_a_diagram_gives_each_box_under_the_one_it_hangs_from():
    deck, slide = blank_slide()
    boxes = "".join(
        f'<pt modelId="{at}"><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>'
        for at, text in enumerate(["", "Ana", "Zoé", "Karim"])
    )
    links = "".join(
        f'<cxn srcId="{up}" destId="{to}" srcOrd="{n}"/>' for up, to, n in ((0, 2, 0), (2, 1, 1), (2, 3, 0))
    )
    spaces = f'xmlns="{OFFICE}/drawingml/2006/diagram" xmlns:a="{OFFICE}/drawingml/2006/main"'
    model = f"<dataModel {spaces}><ptLst>{boxes}</ptLst><cxnLst>{links}</cxnLst></dataModel>".encode()
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", slide.part.package, model)
    link = slide.part.relate_to(part, f"{OFFICE}/officeDocument/2006/relationships/diagramData")
    frame = slide.shapes.add_table(1, 1, 0, 0, 9, 9).element.find(".//{*}graphicData")
    frame[:] = [
        etree.fromstring(f'<relIds {spaces} xmlns:r="{OFFICE}/officeDocument/2006/relationships" r:dm="{link}"/>')
    ]
    assert text_of("a.pptx", saved(deck)).split("\n") == ["- Zoé", "- Zoé > Karim", "- Zoé > Ana"]
