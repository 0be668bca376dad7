"""With the real Tesseract, which the first of these tests installs if the machine has none."""

import io
import threading

import pytest
from documents.made import chunks, pdf, picture, picture_file, rows_at, scanned, text_at, text_of
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.documents import indexer
from aiguillage.documents.readers.pages import ocr
from aiguillage.documents.readers.pages.tesseract import OcrUnavailable

LINES = ("Le préavis est réduit à un mois pour les élèves.", "The gate code is 4471 and the deposit is 250 euros.")


@pytest.fixture
def knowledge(make_theme):
    import pypdfium2

    with pypdfium2.PdfDocument(pdf(text_at(50, 700, "Le bail porte sur un garage."))) as mixed:
        with pypdfium2.PdfDocument(scanned(*LINES)) as scan:
            mixed.import_pages(scan)
        mixed.save(saved := io.BytesIO())
    files = {"documents/bail.pdf": saved.getvalue(), "theme.yaml": "retrieval: {embedder: none}"}
    return ChatEngine(make_theme(files)).knowledge


def test_an_ingest_reads_the_scanned_page_of_a_mixed_pdf(knowledge):
    steps = []
    report = knowledge.ingest(steps.append)
    assert (report.added, report.problems, steps[-1].stage, steps[-1].total) == (["bail.pdf"], {}, "recognising", 1)
    with knowledge.searcher.indexer.open() as index:
        typed, scan = index.chunks("bail.pdf")
    assert (typed.page, typed.ocr, scan.page, scan.ocr, scan.text.split()) == (
        1,
        False,
        2,
        True,
        " ".join(LINES).split(),
    )


def test_a_question_does_not_wait_for_ocr_and_is_told_what_is_missing(knowledge, monkeypatch):
    gate, real = threading.Event(), ocr.tesseract
    monkeypatch.setattr(ocr, "tesseract", lambda: gate.wait() and real())
    monkeypatch.setattr(indexer, "PATIENCE_SECONDS", 0.01)
    own = knowledge.searcher.indexer
    try:
        assert [passage.page for passage in knowledge.search("garage préavis")] == [1]
        assert "until OCR has read them: bail.pdf" in own.gaps()[0]
        eventually(lambda: own.backlog.progress and own.backlog.progress.stage == "recognising")
        knowledge.add_file("note.txt", b"La girafe dort.")
        assert knowledge.search("girafe")[0].source == "note.txt"
    finally:
        gate.set()
    eventually(lambda: not own.backlog.is_running, 300)
    assert (knowledge.search("préavis")[0].page, own.gaps()) == (2, [])


def test_without_ocr_the_text_is_kept_and_the_scan_is_tried_again(knowledge, monkeypatch):
    def offline():
        raise OcrUnavailable("It needs OCR, which could not be installed.")

    with monkeypatch.context() as patch:
        patch.setattr(ocr, "tesseract", offline)
        assert "could not be installed" in knowledge.ingest().problems["bail.pdf"]
        assert knowledge.search("garage")[0].page == 1
    report = knowledge.ingest()
    assert (report.updated, report.problems) == (["bail.pdf"], {})


def test_a_photo_of_a_table_taken_sideways_and_askew_in_poor_light():
    from PIL import Image, ImageChops

    page = rows_at(770, [40], [[line] for line in (*LINES, *LINES)])
    page += "".join(f"{x} {y} 100 20 re S\n" for x in (35, 135, 235) for y in (670, 650, 630))
    page += rows_at(
        676, [40, 140, 240], [["Bateau", "Places", "Caution"], ["Kayak", "2", "100"], ["Dériveur", "", "250"]], 20
    )
    photo = picture(pdf(page), 220).crop((0, 0, 1200, 700)).rotate(92, 3, expand=True, fillcolor=255)
    shadow = Image.linear_gradient("L").resize(photo.size).point(lambda value: 130 + value // 3)
    text = text_of("a.jpg", picture_file(ImageChops.multiply(photo, shadow), "JPEG", quality=90))
    assert text.endswith("Bateau | Places | Caution\nKayak | 2 | 100\nDériveur |  | 250")


def test_a_figure_that_is_struck_on_a_scan_is_marked_as_doubtful():
    page = picture(pdf(text_at(50, 770, "Price: 9075 euros for each boat") + "78.3 773.4 m 89.4 773.4 l S"))
    (chunk,) = chunks("a.tif", picture_file(page.crop((0, 0, 2480, 300)), "TIFF"))
    assert (chunk.ocr, "75[?] euros" in chunk.text) == (True, True)
