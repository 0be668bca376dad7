"""How often one table that the model may pick shows every column of the reference query. No model.

python benchmarks/table_reach.py DATA WORK
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import sqlglot
from answer_sets import read_set
from answers import engine_for
from corpora import read_jsonl
from sqlglot import exp

from aiguillage.language.text import detect_language
from aiguillage.tables import Tables
from aiguillage.tables.linking import Link
from aiguillage.tracks.tables.card import Card
from aiguillage.tracks.tables.linked import all_links
from aiguillage.tracks.tables.track import within_reach

Needs = Iterator[tuple[str | Path, str, set[str]]]
"""A theme, a question, and the names of the tables and columns that its reference uses."""


def of_spider(data: Path, work: Path) -> Needs:
    """A join's own columns are not needed, since the model writes on a view that is already joined."""
    rows = read_jsonl(data / "spider" / "questions.jsonl")
    for theme, case in read_set("spider", data, work):
        query = sqlglot.parse_one(rows[int(case.id.partition(":")[2]) - 1]["sql"].replace('"', "'"), "sqlite")
        columns = (column for column in query.find_all(exp.Column) if not column.find_ancestor(exp.Join))
        yield theme, case.question, {each.name.casefold() for each in (*query.find_all(exp.Table), *columns)}


def of_office(name: str, data: Path, work: Path) -> Needs:
    """The comment above each case is a pandas expression. The file's first lines may rename some columns."""
    for theme, case in read_set(name, data, work):
        text = (Path(theme) / "cases.yaml").read_text("utf-8")
        if case.category == "table" and (found := re.search(rf"# (.*)\n\s*- id: {re.escape(case.id)}\n", text)):
            words = {quoted or word for quoted, word in re.findall(r'"([^"]*)"|(\w+)', found[1])}
            words |= {header for header, alias in re.findall(r'"([^"]+)": "(\w+)"', text) if alias in words}
            headers = {header for table in Tables(engine_for(theme).knowledge.theme).all() for header in table.columns}
            yield theme, case.question, {header.casefold() for header in headers & words}


def shown_with(link: Link) -> set[str]:
    card = Card(link)
    fields = [*card.shown.values(), *(field for view in card.related for field in view.fields.values())]
    keys = [join.key for field in fields for join in field.joins]
    return {it.name.casefold() for it in (*keys, *(each for field in fields for each in (field.table, field.column)))}


if __name__ == "__main__":
    data, work = map(Path, sys.argv[1:])
    sets = {name: of_office(name, data, work) for name in ("council", "mairie")} | {"spider": of_spider(data, work)}
    for name, needs in sets.items():
        reached = []
        for theme, question, needed in (each for each in needs if each[2]):
            links = within_reach(all_links(engine_for(theme).toolbox, question, detect_language(question)))
            missing = min((needed - shown_with(link) for link in links), key=len, default=needed)
            reached.append(not missing)
            if missing:
                print(f"  {question} lacks {sorted(missing)}")
        print(f"{name}: {sum(reached)} of {len(reached)}")
