"""The plan-less table look-up: how often it speaks on public questions that are not about the tables.

python benchmarks/tables.py DATA
"""

import sys
import tempfile
from pathlib import Path

from corpora import QUESTION_FILES, read_jsonl

from aiguillage.language.text import detect_language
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        abstention(Path(sys.argv[1]), Path(folder))
