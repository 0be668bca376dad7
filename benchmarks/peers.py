"""Aiguillage against stock assistants, on the cases of an office, with the real model.

python benchmarks/peers.py run DATA WORK aiguillage --office registre
python benchmarks/peers.py run DATA WORK sql_engine langgraph --office registre --python PEERS/bin/python
python benchmarks/peers.py run DATA WORK react langgraph --office dairy --category chain --python PEERS/bin/python
python benchmarks/peers.py report DATA WORK --office registre
"""

import argparse
import json
import sqlite3
import subprocess
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from typing import Any

import pandas as pd
from answer_sets import office_folder
from answers import WhenWritten, engine_for
from corpora import read_jsonl
from engine_door import open_door

from aiguillage import AiguillageError, ChatEngine
from aiguillage.lab.case_files import read_cases
from aiguillage.lab.cases import Case
from aiguillage.lab.scoring import Response, abstains, score
from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder
from aiguillage.runs.context import RunContext
from aiguillage.tables import Tables
from aiguillage.tables.table import name_words
from aiguillage.tools.observations import observation
from aiguillage.tools.tool import ELSEWHERE

OURS, PEERS = "aiguillage", ("query_engine", "sql_engine", "react", "langgraph")
OUTCOMES = ("right", "abstained", "wrong")
Result = dict[str, Any]


def ask_aiguillage(engine: ChatEngine, questions: list[str]) -> Result:
    conversation = uuid.uuid4().hex
    run = [engine.ask(question, conversation, live=False) for question in questions][-1]
    tokens, response = run.cost.prompt_tokens + run.cost.output_tokens, Response.of(run).model_dump()
    return {"response": response, "calls": run.cost.model_calls, "tokens": tokens, "seconds": run.cost.model_seconds}


def office_for_peers(engine: ChatEngine, database: Path) -> dict[str, Any]:
    """They get the text of our readers and our cleaned tables, so that only the answering is compared."""
    knowledge, endpoint = engine.knowledge, engine.assistant.caller(RunContext("")).endpoint
    documents, columns = {}, []
    for file in knowledge.files():
        lines = (line for each in knowledge.passages(file.source) for line in (*each.heading.split(" > "), each.text))
        documents[file.source] = "\n\n".join(dict.fromkeys(filter(None, lines)))
    with closing(sqlite3.connect(database)) as connection:
        for table in Tables(knowledge.theme).all():
            frame = pd.DataFrame(table.rows).rename(columns=lambda name: "_".join(name_words(name)))
            frame.to_sql(name := "_".join(name_words(table.name)), connection, index=False, if_exists="replace")
            columns.append(f"{name} ({', '.join(frame.columns)})")
    return {
        "model": endpoint.model,
        "url": open_door() if endpoint.server == "builtin" else endpoint.url,
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in engine.toolbox.offered()
            if tool.origin in ELSEWHERE and not tool.acts
        ],
        "instructions": f"Today is {WhenWritten.today()}. Answer in one short sentence, in the question's language. "
        "If what you are given does not tell, say that you do not know.",
        "documents": documents,
        "database": f"sqlite:///file:{database.resolve()}?mode=ro&uri=true",
        "about_documents": f"Searches the office's rules, prices, contracts and notes: {'; '.join(documents)}",
        "about_tables": f"Counts, adds up or looks up the office's records: {'; '.join(columns)}",
    }


@contextmanager
def peer(name: str, python: str, engine: ChatEngine, office: dict[str, Any]) -> Iterator[Callable[[list[str]], Result]]:
    command = [python, Path(__file__).with_name("peers") / "stock.py", name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def exchange(message: Any) -> Any:
            while True:
                print(json.dumps(message), file=process.stdin, flush=True)
                reply = json.loads(process.stdout.readline() if process.stdout else "")
                if "embed" in reply:
                    message = load_embedder(DEFAULT_SECOND_EMBEDDER).embed([reply["embed"]])[0].tolist()
                elif "call" in reply:
                    try:
                        message = observation(engine.call_tool(reply["call"], **reply["arguments"]))
                    except AiguillageError as error:
                        message = f"Error: {error}"
                else:
                    return reply

        def ask(questions: list[str]) -> Result:
            reply = exchange(questions)
            return {
                "response": {"text": reply["answer"], "stop": "answered" if reply["answer"].strip() else "error"},
                "failure": reply["failure"],
                "calls": reply["calls"],
                "tokens": reply["prompt_eval_count"] + reply["eval_count"],
                "seconds": (reply["prompt_eval_duration"] + reply["eval_duration"]) / 1e9,
            }

        exchange(office)
        yield ask


def cases_of(options: argparse.Namespace) -> list[Case]:
    cases = read_cases(office_folder(options.office, options.data, options.work) / "cases.yaml")
    return [case for case in cases if options.category in (None, case.category)][:: options.every][: options.first]


def saved(name: str, options: argparse.Namespace) -> dict[str, Result]:
    path = options.work / f"{options.office}.{name}.jsonl"
    return {row["case"]: row for row in read_jsonl(path)} if path.exists() else {}


def run(options: argparse.Namespace) -> None:
    def ask_all(name: str, ask: Callable[[list[str]], Result]) -> None:
        for case in (case for case in cases_of(options) if case.name not in saved(name, options)):
            result = {"case": case.name, **ask([*case.before, case.question])}
            with (options.work / f"{options.office}.{name}.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps(result, ensure_ascii=False), file=file)

    options.work.mkdir(parents=True, exist_ok=True)
    engine = engine_for(office_folder(options.office, options.data, options.work))
    for name in options.names:
        if name == OURS:
            ask_all(name, lambda questions: ask_aiguillage(engine, questions))
        else:
            with peer(
                name, options.python, engine, office_for_peers(engine, options.work / f"{options.office}.sqlite")
            ) as ask:
                ask_all(name, ask)


def outcome(case: Case, response: Response) -> str:
    """By the figure or the words alone: a peer cites no source, and is not held to a language."""
    if score(case, response).faults.keys() <= {"sources", "language", "plan", "tools"}:
        return "right"
    return "abstained" if response.stop != "answered" or abstains(case.question, response) else "wrong"


def report(options: argparse.Namespace) -> None:
    print("| | Cases | Right | Abstained | Wrong | Calls | Model seconds |\n" + "|---" * 7 + "|")
    judged: dict[str, dict[str, tuple[str, Result]]] = {name: {} for name in (OURS, *PEERS)}
    for name, own in judged.items():
        results = saved(name, options)
        for case in (case for case in cases_of(options) if case.name in results):
            own[case.name] = outcome(case, Response(**results[case.name]["response"])), results[case.name]
    for name, own in judged.items():
        if own:
            outcomes, rows = zip(*own.values(), strict=True)
            means = (f"{mean(row[key] for row in rows):.1f}" for key in ("calls", "seconds"))
            print("|", " | ".join(map(str, [name, len(rows), *map(outcomes.count, OUTCOMES), *means])), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["run", "report"])
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="where results are kept; a run resumes from them")
    parser.add_argument("names", nargs="*", help=f"among {OURS}, {', '.join(PEERS)}")
    parser.add_argument("--python", help="the Python of the peers' environment")
    parser.add_argument("--office", default="mairie+unseen")
    parser.add_argument("--category", help="only its cases")
    parser.add_argument("--every", type=int, default=1, help="only one case in so many")
    parser.add_argument("--first", type=int, help="only so many cases")
    arguments = parser.parse_args()
    if arguments.action == "run":
        run(arguments)
    report(arguments)
