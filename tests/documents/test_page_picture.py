import io

import pytest
from documents.made import pdf, picture, picture_file, rows_at
from PIL import Image

from aiguillage.documents.page_picture import page_picture

PAGE = pdf(rows_at(700, [50, 200], [["Boat", "Deposit"], ["Kayak", "250 euros"], ["Canoe", "250 euros"]], 30))


@pytest.mark.parametrize("ocr", [False, True])
def test_only_the_cited_row_is_highlighted(ocr):
    content = picture_file(picture(PAGE), "PDF", resolution=300) if ocr else PAGE
    drawn = Image.open(io.BytesIO(page_picture(content, 1, "Boat | Deposit\nCanoe | 250 euros", ocr=ocr)))

    def is_marked(top):
        area = drawn.crop([edge * drawn.height / 800 for edge in (200, top - 7, 240, top)])
        return any(red > blue + 40 for _, (red, _, blue) in area.getcolors(10_000))

    assert [is_marked(top) for top in (100, 130, 160)] == [True, False, True]
