import pytest
from documents.made import chunks, pdf, saved, text_at, zipped

from aiguillage.documents import limits
from aiguillage.documents.chunking import LONGEST_PASSAGE
from aiguillage.documents.readers import read_document
from aiguillage.errors import DocumentError
from aiguillage.language.sentences import LONGEST_SENTENCE, split_sentences

STEPS = "1. Fermez le robinet.\n2. Dévissez le filtre."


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
    document.styles.get_element("//text:outline-style").delete()  # it numbers the headings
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
    assert all(chunk.sentences[1] == "Article | Quantité" for chunk in found[1:])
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
        ("a.pdf", pdf(""), "no text was found"),
        ("a.png", b"\x89PNG cut short", "corrupt"),
        ("a.heic", b"photo", "Save it as JPEG"),
        ("a.rtf", b"plain words", "not really a .rtf"),
        ("a.eml", b"plain words", "not an e-mail"),
        ("a.msg", b"\xd0\xcf\x11\xe0 cut short", "corrupt"),
        ("a.epub", zipped({"mimetype": "application/epub+zip"}), "corrupt"),
        ("a.html", b"<div>deep" * 3000, "nested more than"),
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
    assert max(len(chunk.text) for chunk in found) <= LONGEST_PASSAGE + LONGEST_SENTENCE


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
