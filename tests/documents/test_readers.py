import io
import zipfile
import zlib
from email.message import EmailMessage

import pytest

from aiguillage.documents import limits
from aiguillage.documents.chunking import LONGEST_PASSAGE, chunk_document
from aiguillage.documents.readers import read_document
from aiguillage.errors import DocumentError
from aiguillage.language.sentences import split_sentences

STEPS = "1. Fermez le robinet.\n2. Dévissez le filtre."


def chunks(name, content):
    return chunk_document(read_document(name, content.encode() if isinstance(content, str) else content))


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def text_at(x, y, text, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(*pages, trailer=""):
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"", b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for page in pages:
        stream = zlib.compress(page.encode())
        objects.append(b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R" % len(objects))
        objects[-1] += b"/Resources<</Font<</F1 3 0 R>>>>>>"
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_pdf_columns_are_read_in_order_even_when_drawn_line_by_line():
    page = text_at(150, 750, "A title that runs right across both columns", 18)
    for line in range(4):
        page += text_at(50, 700 - 12 * line, f"left column with its line number {line}")
        page += text_at(320, 700 - 12 * line, f"right column with its line number {line}")
    first, second = chunks("a.pdf", pdf(page + text_at(300, 30, "1"), text_at(50, 700, "The second page says this.")))
    expected = [f"{side} column with its line number {line}" for side in ("left", "right") for line in range(4)]
    assert (first.text, first.page) == (" ".join(expected), 1)
    assert (second.heading, second.page) == ("A title that runs right across both columns", 2)


def test_pdf_table_is_read_across():
    rows = [("City", "Price"), ("Lyon", "12"), ("Brest", "9")]
    page = "".join(text_at(50, 700 - 14 * n, a) + text_at(200, 700 - 14 * n, b) for n, (a, b) in enumerate(rows))
    assert chunks("a.pdf", pdf(page))[0].text == "City | Price\nLyon | 12\nBrest | 9"


def test_a_ruled_tables_cell_that_wraps_stays_in_its_row():
    page = "".join(f"40 {y} m 400 {y} l S\n" for y in (715, 695, 660))
    page += "".join(f"{x} 660 m {x} 715 l S\n" for x in (40, 250, 400))
    page += text_at(50, 700, "Service") + text_at(260, 700, "Price") + text_at(260, 676, "84")
    page += text_at(50, 682, "A visit outside") + text_at(50, 670, "office hours")
    assert chunks("a.pdf", pdf(page))[0].text == "Service | Price\nA visit outside office hours | 84"


@pytest.mark.parametrize(("subtype", "body"), [("plain", "Prévu à 8 h."), ("html", "<p>Prévu à 8 h.</p>")])
def test_an_email_is_read_under_its_subject(subtype, body):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Désembouage", "Thu, 17 Dec 2026 16:42:10 +0100"
    message.set_content(body, subtype=subtype, charset="latin-1", cte="quoted-printable")
    (chunk,) = chunks("a.eml", message.as_bytes())
    assert (chunk.heading, chunk.text) == ("Désembouage", "Date: 2026-12-17\nPrévu à 8 h.")


def word_file():
    import docx

    document = docx.Document()
    document.add_heading("Filtre", 1)
    for step in ("Fermez le robinet.", "Dévissez le filtre."):
        document.add_paragraph(step, style="List Number")
    document.add_heading("Prix", 1)
    table = document.add_table(2, 2)
    for position, text in enumerate(("Pièce", "Prix", "Joint", "3")):
        table.cell(*divmod(position, 2)).text = text
    return saved(document)


def open_document_file():
    from odfdo import Document, Header, List, Paragraph, Table

    document, table = Document("text"), Table("prix")
    table.set_values([["Pièce", "Prix"], ["Joint", "3"]])
    document.body.clear()
    for part in (Header(1, "Filtre"), *map(Paragraph, STEPS.split("\n")), Header(1, "Prix"), table):
        document.body.append(part)
    document.body.append(Header(1, "Outils"))
    document.body.append(List(["Pince", "Seau"]))
    return saved(document)


def slides_file():
    import pptx

    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text, first.placeholders[1].text, second.shapes.title.text = "Filtre", STEPS, "Prix"
    table = second.shapes.add_table(2, 2, 0, 0, 100, 100).table
    for position, text in enumerate(("Pièce", "Prix", "Joint", "3")):
        table.cell(*divmod(position, 2)).text = text
    return saved(deck)


def web_page():
    return """<html><body><nav><a href="/">Accueil</a></nav><div><a href="/a">Boutique</a> <a href="/b">Blog</a></div>
    <h1>Filtre</h1><ol><li>Fermez le
    robinet.<li><p>Dévissez le <b>filtre</b>.</p></ol><script>track()</script>
    <h1>Prix</h1><table><tr><th>Pièce<th>Prix<tr><td>Joint<td>3</table><footer>Mentions légales</footer>"""


def markdown_file():
    return f"Filtre\n===\n\n{STEPS}\n\n# Prix\n\n| Pièce   | Prix |\n|---|--:|\n| **Joint** | 3 |\n"


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", word_file),
        ("a.odt", open_document_file),
        ("a.pptx", slides_file),
        ("a.HTML", web_page),
        ("a.md", markdown_file),
    ],
)
def test_each_format_keeps_headings_steps_and_table_headers(name, make):
    steps, table, *_ = chunks(name, make())
    assert (steps.heading, steps.text, steps.procedure) == ("Filtre", STEPS, STEPS)
    assert (table.heading, table.text, table.procedure) == ("Prix", "Pièce | Prix\nJoint | 3", "")


def test_a_cluttered_page_with_no_landmarks_loses_its_teasers():
    teasers = "".join(f'<div class="related"><a href="/{n}">Autre article {n}</a> hier</div>' for n in range(45))
    story = "".join(f"<p>Le pont numéro {n} a été rénové cette année, après de longs travaux.</p>" for n in range(30))
    text = " ".join(chunk.text for chunk in chunks("a.html", f"<body><article>{story}</article>{teasers}</body>"))
    assert "pont numéro 29" in text
    assert "Autre article" not in text


def test_each_passage_of_a_long_sheet_starts_with_its_header():
    from openpyxl import Workbook

    workbook = Workbook()
    for row in [("Stock de mars",), (), ("Article", "Quantité"), *((f"vis {n}", n) for n in range(200))]:
        workbook.active.append(row)
    found = chunks("a.xlsx", saved(workbook))
    assert len(found) > 2
    assert all(chunk.text.startswith("Article | Quantité\n") for chunk in found[1:])
    assert found[-1].text.endswith("vis 199 | 199")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "mac-roman"])
def test_text_in_any_usual_encoding(encoding):
    (chunk,) = chunks("a.txt", "Congés\r\n\r\nL'été, le préavis\r\nest réduit à un mois.\r\n".encode(encoding))
    assert (chunk.heading, chunk.text) == ("Congés", "L'été, le préavis est réduit à un mois.")


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.md", b" \n\n", "empty"),
        ("a.html", b"<body><script>draw()</script></body>", "empty"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.doc", b"old", "unsupported format. Save it as DOCX"),
        ("a.pdf", b"%PDF-1.4 and then nothing", "corrupt"),
        ("a.docx", b"PK not an archive", "corrupt"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.pdf", pdf("BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI\n"), "scan"),
        ("a.pdf", pdf(text_at(9, 9, "secret"), trailer=LOCK), "encrypted"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(DocumentError, match=cause):
        read_document(name, content)


def test_limits_on_size_and_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(DocumentError, match="It weighs"):
        read_document("a.txt", b"word " * 3000)
    for name, content in (("a.docx", zipped({"word/document.xml": " " * 200_000})), ("a.pdf", pdf(" " * 200_000))):
        with pytest.raises(DocumentError, match="Unpacked"):
            read_document(name, content)


def test_sentences_survive_abbreviations_and_decimals():
    text = "M. Roy paie 3.5 % (art. L. 12). « Vraiment ? » Oui."
    assert [text[a:b] for a, b in split_sentences(text)] == [
        "M. Roy paie 3.5 % (art. L. 12).",
        "« Vraiment ? »",
        "Oui.",
    ]


def test_no_word_is_lost_from_a_text_with_no_punctuation():
    text = " ".join(f"mot{number}" for number in range(2000))
    found = chunks("a.txt", text)
    assert " ".join(chunk.text for chunk in found) == text
    assert max(len(chunk.text) for chunk in found) <= LONGEST_PASSAGE + 1


def test_steps_as_headings_and_two_lists_under_one_heading():
    typed = "### Étape 1 : vider\n\nOuvrez la vanne.\n\n### Étape 2 : rincer\n\nVersez de l'eau."
    assert [(c.heading, c.procedure) for c in chunks("a.md", f"# Cuve\n\n{typed}\n")] == [("Cuve", typed)]
    lists = ["Pour ouvrir :\n\n1. Tournez.\n2. Tirez.", "Pour fermer :\n\n1. Poussez.\n2. Verrouillez."]
    assert [chunk.procedure for chunk in chunks("a.md", "\n\n".join(lists))] == lists


def test_numbered_clauses_are_no_procedure():
    (chunk,) = chunks("a.txt", "1. Objet\n\nLe bail porte sur un garage.\n\n2. Durée\n\nIl dure un an.")
    assert chunk.procedure == ""


def test_hard_spaces_colour_codes_and_nuls_change_nothing():
    assert chunks("a.md", "#\xa0Titre\0\n\n\x1b[31mUn mot.\x1b[0m") == chunks("a.md", "# Titre\n\nUn mot.")


def test_a_sheet_keeps_its_real_header_under_export_details_and_beside_an_empty_column():
    sheet = ";Exporté le;14/04/2024;\n;;;\n;Bateau;Heure;Journée\n;Canoë;9;31\n;Skiff;14;52\n"
    _, details, *rows = read_document("tarifs.csv", sheet.encode())
    assert details.text == "Exporté le 14/04/2024"
    assert [(row.header, row.text) for row in rows][1] == ("Bateau | Heure | Journée", "Skiff | 14 | 52")
