"""The readers: files that used to be misread, the speed and memory of PDF reading, and OCR's error rate.

python benchmarks/readers.py [--data FOLDER] [--against REVISION]
"""

import argparse
import io
import json
import os
import random
import re
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import time
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from aiguillage.documents.readers import read_document

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from documents.made import pdf, picture, picture_file, rows_at, text_of  # noqa: E402

# What each file's passages must hold.
MISREAD = {
    "tracked_move.docx": "kayak deposit is 120\nThe paddle deposit is 80",
    **{f"superscript.{ending}": "holds 10^6 particles" for ending in ("docx", "html", "pdf")},
    "footnote.docx": "late return costs 35 euros",
    "equation.docx": "hull length is L=4.75",
    "clause_numbers.docx": "3.2 Late fees",
    "strict_format.docx": "gate code is 4471",
    "cell_merged_across.docx": "Canoe | 20 € | 20 € | 250 €",
    "rowspan.html": "Lake | Canoe | 20 € | 250 €",
    "empty_cell.pdf": "Canoe |  | 20 € | 250 €",
    "table_of_long_cells.pdf": "has snapped | Raise the orange flag",
    "filled_form.pdf": "Boat name: Blue Heron",
    "two_row_header_as_document.xlsx": "2025 Income\nLake | 10 | 100 | 20 | 200\nRiver | 30 | 300 | 40 | 400",
    "percent_format.xlsx": "Helmet | 15 %\nVest | 7.5 %",
    "price_merged_down.xlsx": "Canoe | 12",
    "formula_never_calculated.xlsx": "Rope | 2 | 13 | formula =B2*C2 with no saved value",
}
# In a process of its own, for its memory. The first, small reading loads the libraries.
TIMED = """
import json, psutil, sys, threading, time
try:
    from aiguillage.documents.readers import read_document
except ImportError:
    from aiguillage.knowledge.readers import read_document
def watch():
    while not time.sleep(0.02):
        sizes.append(psutil.Process().memory_info().rss)
read_document("a.pdf", open(sys.argv[1], "rb").read())
sizes, began = [psutil.Process().memory_info().rss], time.thread_time()
threading.Thread(target=watch, daemon=True).start()
read_document("a.pdf", open(sys.argv[2], "rb").read())
print(json.dumps([time.thread_time() - began, (max(sizes) - sizes[0]) / 1e6]))
"""


def prose(pattern: str) -> list[str]:
    """The paragraphs of some of the project's own files."""
    parts = (part for path in sorted(ROOT.glob(pattern)) for part in path.read_text(encoding="utf-8").split("\n\n"))
    plain = (" ".join(re.sub(r"[*()\\]", "", part).split()) for part in parts if part[:1].isalpha() and "|" not in part)
    return [part.encode("cp1252", "ignore").decode("cp1252") for part in plain]


def lines_of(paragraphs: list[str], seed: int, count: int) -> list[str]:
    chosen = random.Random(seed).choices(paragraphs, k=count)
    return [line for part in chosen for line in textwrap.wrap(part, 105, break_on_hyphens=False)][:count]


def report_pdf(pages: int) -> bytes:
    """Full pages of prose, every fourth with a ruled table."""
    french = prose("themes/atelier/documents/*.md")
    table = "".join(f"{x} {y} 150 16 re S\n" for x in (45, 195, 345) for y in range(56, 216, 16))
    table += rows_at(
        204, [50, 200, 350], [["Pièce", "Prix", "Stock"], *([f"Vis {n}", f"{n},50", str(n)] for n in range(9))]
    )

    def page(number: int) -> str:
        lines = lines_of(french, number, 50 if number % 4 else 38)
        return rows_at(750, [50], [[line] for line in lines], 13.5) + ("" if number % 4 else table)

    return pdf(*map(page, range(pages)))


def timed(library: Path, pages: int, scratch: Path) -> tuple[float, float]:
    """Seconds of processor time, and megabytes."""
    for count in (1, pages):
        (scratch / f"{count}.pdf").write_bytes(report_pdf(count))
    command = [sys.executable, "-c", TIMED, scratch / "1.pdf", scratch / f"{pages}.pdf"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(library)}, capture_output=True, check=True)
    return tuple(json.loads(done.stdout))


def speed(revision: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        archive = subprocess.run(["git", "archive", revision, "lib"], cwd=ROOT, capture_output=True, check=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(scratch, filter="data")
        before = timed(scratch / "lib", 100, scratch)[0]
        print(f"{revision}, 100 pages: {100 / before:.0f} pages a second")
        for pages in (100, 300, 1000):
            seconds, megabytes = timed(ROOT / "lib", pages, scratch)
            ratio = before / 100 / (seconds / pages)
            print(f"now, {pages} pages: {pages / seconds:.0f} a second (x {ratio:.1f}), +{megabytes:.0f} MB")


def ocr() -> None:
    for language, pattern in (
        ("French", "themes/atelier/documents/*.md"),
        ("English", "benchmarks/agents/themes/[km]*/documents/*"),
    ):
        wrong = total = 0
        began = time.perf_counter()
        for seed in range(3):
            lines = lines_of(prose(pattern), seed, 45)
            scan = picture_file(picture(pdf(rows_at(750, [50], [[line] for line in lines], 14))), "PDF", resolution=300)
            read = " ".join(" ".join(block.text for block in read_document("a.pdf", scan)).split())
            truth = " ".join(" ".join(lines).split())
            wrong, total = wrong + Levenshtein.distance(read, truth), total + len(truth)
        seconds = (time.perf_counter() - began) / 3
        print(f"OCR, {language}: {wrong / total:.2%} of {total} characters wrong, {seconds:.1f} s a page")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds misread/")
    parser.add_argument("--against", default="4c401ea", help="the revision whose PDF reader is the baseline")
    given = parser.parse_args()
    if given.data:
        read = {name: text_of(name, (given.data / "misread" / name).read_bytes()) for name in MISREAD}
        wrong = [name for name, wanted in MISREAD.items() if wanted not in read[name]]
        print(f"Misread files: {len(MISREAD) - len(wrong)} of {len(MISREAD)} right", *wrong)
    speed(given.against)
    ocr()
