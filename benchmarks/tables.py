"""The plan-less table look-up: how often it speaks on public questions that are not about the tables, and its speed.

python benchmarks/tables.py abstention DATA
python benchmarks/tables.py speed [--rows 100 1000 100000]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from corpora import QUESTION_FILES, read_jsonl

from aiguillage.language.text import detect_language
from aiguillage.tables import Tables
from aiguillage.tables.lookup import look_up
from aiguillage.theme import Theme, load_theme

# Invented figures under everyday names, so that these tables share many words with the public questions.
BAIT = {
    "pays.csv": "pays,capitale,population,superficie\nFrance,Paris,1,2\nCanada,Ottawa,3,4\nChine,Pékin,5,6\n",
    "films.csv": "titre,réalisateur,année,durée\nTitanic,Alpha,1901,1\nAvatar,Beta,1902,2\nStar Wars,Gamma,1903,3\n",
    "food.csv": "name,calories,price,weight\napple,1,2,3\npizza,4,5,6\nmilk,7,8,9\nchicken breast,1,2,3\ngas,4,5,6\n",
    "accounts.csv": "account,balance,interest rate,limit\nchecking,1,2,3\nsavings,4,5,6\ncredit card,7,8,9\n",
    "cities.csv": "city,time,weather,population\nLondon,noon,rain,1\nNew York,dawn,sun,2\nChicago,dusk,wind,3\n",
}


def make_theme(folder: Path, tables: dict[str, str]) -> Theme:
    (folder / "tables").mkdir(parents=True)
    for name, text in tables.items():
        (folder / "tables" / name).write_text(text, encoding="utf-8")
    return load_theme(folder)


def abstention(data: Path, scratch: Path) -> None:
    for theme in (load_theme("atelier"), make_theme(scratch / "bait", BAIT)):
        asked = direct = asked_back = 0
        for file in QUESTION_FILES:
            for number, case in enumerate(read_jsonl(data / file), 1):
                question = case.get("question") or case["text"]
                asked += 1
                if found := look_up(question, detect_language(question), theme):
                    asked_back += "clarification" in found.slots
                    direct += "clarification" not in found.slots
                    print(f"  {file}:{number} {question!r} -> {list(found.slots.values())}")
        print(f"{theme.name}: {asked} questions, {direct} direct answers, {asked_back} questions asked back")


def speed(sizes: list[int], scratch: Path) -> None:
    print("rows\tread ms\tfirst look-up ms\twarm hit ms\twarm miss ms")
    for size in sizes:
        rows = (f"{n % 28 + 1:02}/{n % 12 + 1:02}/2025;article X{n};{n % 9000},50;{n % 40}\n" for n in range(size))
        theme = make_theme(scratch / str(size), {"stock.csv": "date;nom;prix;stock\n" + "".join(rows)})
        began = time.perf_counter()
        Tables(theme).all()
        read = (time.perf_counter() - began) * 1000
        hit, miss = "Quel est le prix de l'article X7 ?", "Combien de temps dure la garantie ?"
        first = milliseconds(hit, theme)
        assert look_up(hit, "fr", theme)
        warm = [statistics.median(milliseconds(question, theme) for _ in range(200)) for question in (hit, miss)]
        print(f"{size}\t{read:.0f}\t{first:.0f}\t{warm[0]:.2f}\t{warm[1]:.2f}")


def milliseconds(question: str, theme: Theme) -> float:
    began = time.perf_counter()
    look_up(question, "fr", theme)
    return (time.perf_counter() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("abstention").add_argument("data", type=Path)
    commands.add_parser("speed").add_argument("--rows", type=int, nargs="+", default=[100, 1000, 100_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.command == "abstention":
            abstention(arguments.data, Path(scratch))
        else:
            speed(arguments.rows, Path(scratch))


if __name__ == "__main__":
    main()
