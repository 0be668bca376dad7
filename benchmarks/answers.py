"""Right, abstained and wrong answers of the real model, on the offices and six public sets.

python benchmarks/answers.py run DATA WORK syndic haulage squad2 nomiracl piaf svamp spider wtq
python benchmarks/answers.py run DATA WORK haulage --categories table,follow
python benchmarks/answers.py report DATA WORK haulage
python benchmarks/answers.py evidence DATA WORK syndic haulage      (no model)
"""

import argparse
import json
import re
import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from statistics import mean

from agent_cases import MOST_WORDS
from answer_sets import TABLE_SETS, read_set
from corpora import read_jsonl
from fixed_services import serve_fixed_replies
from saved_replies import reuse_replies

from aiguillage import ChatEngine
from aiguillage.lab.cases import Case
from aiguillage.lab.scoring import Response, abstains, score
from aiguillage.language import periods
from aiguillage.language.numerals import find_numbers, is_number, parse_number
from aiguillage.language.text import fold
from aiguillage.runs.events import ModelCalled, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tables import linking
from aiguillage.tracks.documents import reader


class WhenWritten(date):
    """The offices' questions say "this year" and "last month"."""

    @classmethod
    def today(cls) -> date:
        return date(2026, 12, 27)


periods.date = linking.date = reader.date = WhenWritten


@cache
def engine_for(theme: str | Path) -> ChatEngine:
    serve_fixed_replies(Path(theme))
    engine = ChatEngine(theme)
    engine.ingest()
    return engine


def outcome(case: Case, run: Run) -> str:
    """An abstention is right where the case expects one. An error or a limit gives no answer, so it abstains."""
    response = Response.of(run)
    too_long = case.id.startswith(("squad2", "piaf", "hotpotqa")) and len(run.answer.split()) > MOST_WORDS
    if same_values(case, run) if case.category in TABLE_SETS else score(case, response).correct and not too_long:
        return "right"
    return "abstained" if run.stop != "answered" or abstains(case.question, response) else "wrong"


def is_right_after_a_pick(case: Case, run: Run) -> bool:
    taken = (
        run.model_copy(update={"stop": "answered", "answer": it.answer, "value": it.value, "sources": it.sources})
        for it in run.choices
    )
    is_scored = case.category not in TABLE_SETS and outcome(case, run) != "right"
    return is_scored and any(outcome(case, each) == "right" for each in taken)


def same_values(case: Case, run: Run) -> bool:
    """The result holds each reference value, and each of its rows holds one. Its reading and its notes do not count."""

    def is_in(value: str, cell: object) -> bool:
        if (number := parse_number(value, "en")) is not None:
            figures = [cell] if is_number(cell) else [each.value for each in find_numbers(str(cell), "en")[:1]]
            return any(abs(float(figure) - float(number)) < 0.006 for figure in figures)
        is_whole = re.search(rf"(?<!\w){re.escape(fold(value))}(?!\w)", fold(str(cell)))
        return bool(is_whole) and len(str(cell)) < 2 * len(value) + 20

    results = [call.result["rows"] for call in run.of_type(ToolFinished) if call.result and "rows" in call.result]
    computed = run.value is not None and any(call.tool == "calcul_tool" for call in run.of_type(ToolFinished))
    rows = [[run.value]] if computed else [list(row.values()) for row in (results[-1] if results else ())]
    held = [{value for value in case.contains if any(is_in(value, cell) for cell in row)} for row in rows]
    return run.stop == "answered" and all(held) and set().union(*held) == set(case.contains)


def chosen(name: str, options: argparse.Namespace) -> list[tuple[str | Path, Case]]:
    cases = read_set(name, options.data, options.work, options.part)
    return [(theme, case) for theme, case in cases if case.category in (name, *options.categories.split(","))]


def saved(name: str, options: argparse.Namespace) -> dict[str, Run]:
    path = options.work / f"{name}.{options.part}.jsonl"
    return {row["case"]: Run.model_validate(row["run"]) for row in read_jsonl(path)} if path.exists() else {}


def run_set(name: str, options: argparse.Namespace) -> None:
    """Prints no question and no answer, so that a set can stay unread. A run resumes from what it saved."""
    done = saved(name, options)
    for theme, case in chosen(name, options)[: options.first]:
        if case.name not in done:
            conversation = uuid.uuid4().hex
            for question in [*case.before, case.question]:
                run = engine_for(theme).ask(question, conversation, live=False)
            with (options.work / f"{name}.{options.part}.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps({"case": case.name, "run": run.model_dump(mode="json")}), file=file)
    report(name, options)


def judged(name: str, options: argparse.Namespace) -> Iterator[tuple[Case, Run]]:
    runs = saved(name, options)
    return ((case, runs[case.name]) for _, case in chosen(name, options) if case.name in runs)


def report(name: str, options: argparse.Namespace) -> None:
    groups: dict[str, list[tuple[str, Run]]] = {}
    picked: Counter[str] = Counter()
    for case, run in judged(name, options):
        for group in dict.fromkeys([name, case.category]):
            picked[group] += is_right_after_a_pick(case, run)
            groups.setdefault(group, []).append((outcome(case, run), run))
    for group, rows in groups.items():
        counts = ", ".join(f"{sum(got == kind for got, _ in rows)} {kind}" for kind in ("right", "abstained", "wrong"))
        full = mean(sum(call.purpose != "answer_check" for call in run.of_type(ModelCalled)) for _, run in rows)
        print(
            f"{group} ({len(rows)}): {counts}; {picked[group]} more right after a pick; {full:.2f} full calls, "
            f"{mean(run.cost.model_calls for _, run in rows):.2f} with the checks; "
            f"{mean(run.cost.model_seconds for _, run in rows):.1f} model seconds"
        )


def evidence(name: str, options: argparse.Namespace) -> None:
    """Whether a passage that the model would read holds the expected figure or words, in the case's file if any.

    Words are not looked for when they could only be the answer's own: a yes or no, or a translation.
    """
    held = []
    for theme, case in chosen(name, options):
        if case.category == "document":
            knowledge = engine_for(theme).knowledge
            sources = case.sources or [file.source for file in knowledge.files()]
            whole = " ".join(passage.text for source in case.sources for passage in knowledge.passages(source))
            sent = " ".join(each.excerpt for each in knowledge.retrieve(case.question) if each.source in sources)
            held.append((_holds(case, sent), not case.sources or _holds(case, whole), bool(sent)))
    quoted = [in_sent for in_sent, in_whole, _ in held if in_whole]
    others = [from_the_file for _, in_whole, from_the_file in held if not in_whole]
    print(f"{name}: the answer's words in {sum(quoted)} of {len(quoted)}; its file in {sum(others)} of {len(others)}")


def _holds(case: Case, text: str) -> bool:
    if case.number is not None:
        return any(float(reading) == case.number for mention in find_numbers(text) for reading in mention.readings)
    return bool(text) and "contains" not in score(case, Response(text=text)).faults


def parse_options(actions: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=actions)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="where themes and results are kept")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--categories", default="document,steps,absent", help="of an office's cases")
    parser.add_argument("--part", type=int, default=0, help="which sample of a public set; above 0 for tuning")
    parser.add_argument("--first", type=int, help="only so many cases of each set")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    reuse_replies(options.work / "replies.jsonl")
    return options


if __name__ == "__main__":
    actions = {"run": run_set, "report": report, "evidence": evidence}
    options = parse_options(list(actions))
    for name in options.sets:
        actions[options.action](name, options)
