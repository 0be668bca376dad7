"""Small files of each format, built by the tests that read them."""

import io
import zipfile
import zlib

from aiguillage.documents.chunking import chunk_document
from aiguillage.documents.readers import read_document


def text_of(name, content):
    return "\n".join(chunk.text for chunk in chunks(name, content))


def chunks(name, content):
    return chunk_document(read_document(name, content.encode() if isinstance(content, str) else content))


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def text_at(x, y, text, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(*pages, trailer="", each_page="", catalog=""):
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        stream = zlib.compress(page.encode("cp1252"))
        objects.append(b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R" % len(objects))
        objects[-1] += f"/Resources<</Font<</F1 3 0 R>>>>{each_page}>>".encode()
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def rows_at(top, lefts, rows, pitch=16):
    cells = ((x, top - pitch * n, text) for n, row in enumerate(rows) for x, text in zip(lefts, row, strict=True))
    return "".join(text_at(*cell) for cell in cells if cell[2])


def picture(page, dots_per_inch=300):
    import pypdfium2

    with pypdfium2.PdfDocument(page) as document:
        return document[0].render(dots_per_inch / 72, grayscale=True).to_pil().copy()


def picture_file(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def scanned(*lines):
    """A PDF of one small page that is only a picture."""
    page = picture(pdf(rows_at(770, [30], [[line] for line in lines]))).crop((0, 0, 1800, 500))
    return picture_file(page, "PDF", resolution=300)


def docx(body, **parts):
    """`parts` are further files of word/, by their name and with their inner XML."""
    main = "http://schemas.openxmlformats.org/officeDocument/2006"
    names = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="{main}/math"'

    def links(targets):
        each = (f'<Relationship Id="{kind}" Type="{main}/relationships/{kind}" Target="{to}"/>' for kind, to in targets)
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    return {
        "_rels/.rels": links([("officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": links((name, f"{name}.xml") for name in parts),
        "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        **{f"word/{name}.xml": f"<w:{name} {names}>{inner}</w:{name}>" for name, inner in parts.items()},
    }


def odt(body, styles="", master=""):
    kinds = ("office", "text", "style", "table")
    names = " ".join(f'xmlns:{kind}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for kind in kinds)
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{body}"
    content += "</office:text></office:body>"
    master = f"<office:master-styles><style:master-page>{master}</style:master-page></office:master-styles>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {names}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {names}>{master}</office:document-styles>",
        }
    )


def epub(*chapters, styles=""):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/list.opf"/></container>',
            "book/list.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            "book/style.css": styles,
            **{f"book/text/part {n}.xhtml": f"<html><head><title/></head><body>{chapters[n]}" for n in numbers},
        }
    )
