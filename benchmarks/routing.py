"""How well, and how fast, the router chooses. See docs/benchmarks/routing.md.

python benchmarks/routing.py intents|few-plans|documents|timing DATA --work FOLDER
"""

import argparse
import os
import random
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

import yaml
from corpora import build_theme, read_jsonl, read_questions

from aiguillage.answering.pipeline import routed
from aiguillage.assistant import Assistant
from aiguillage.language.text import detect_language
from aiguillage.plans.library import PlanLibrary
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.theme import load_theme
from aiguillage.tools.toolbox import Toolbox

OUT_OF_SCOPE = "oos"
PREFIX = "intent_"
HELD_OUT = 20
# Every theme inherits these plans, which answer the same requests as five of the intents.
SAME_AS = {
    "calcul": "calculator",
    "greeting": "greeting",
    "goodbye": "goodbye",
    "thanks": "thank_you",
    "tool_list": "what_can_i_ask_you",
}
Sentences = dict[str, list[str]]


def router_for(folder: Path) -> Router:
    theme = load_theme(folder)
    toolbox = Toolbox(theme)
    return Router(theme, PlanLibrary(theme, toolbox), toolbox, Assistant(theme, toolbox))


def route(router: Router, question: str) -> Route:
    return routed(router, RunContext(question, detect_language(question)))


def by_intent(path: Path) -> Sentences:
    sentences = defaultdict(list)
    for row in read_jsonl(path):
        sentences[row["intent"]].append(row["text"])
    return dict(sentences)


def split(data: Path, name: str) -> tuple[Sentences, Sentences]:
    """Examples and questions. Neighbouring lines are close paraphrases, so what is held out is a block."""
    train = by_intent(data / "clinc150" / "train.jsonl")
    foreign = train.pop(OUT_OF_SCOPE)
    if name == "val":
        return train, by_intent(data / "clinc150" / "val.jsonl")
    asked = {intent: texts[-HELD_OUT:] for intent, texts in train.items()}
    return {intent: texts[:-HELD_OUT] for intent, texts in train.items()}, {**asked, OUT_OF_SCOPE: foreign}


def theme_of_intents(folder: Path, examples: Sentences, size: int, *, embedder: bool = True) -> Router:
    (folder / "plans").mkdir(parents=True, exist_ok=True)
    for stale in (folder / "plans").glob(f"{PREFIX}*.yaml"):
        stale.unlink()
    for intent, texts in examples.items():
        plan = {"description": intent.replace("_", " "), "kind": "react", "examples": texts[:size]}
        (folder / "plans" / f"{PREFIX}{intent}.yaml").write_text(yaml.safe_dump(plan), encoding="utf-8")
    (folder / "theme.yaml").write_text("" if embedder else "retrieval: {embedder: none}\n")
    return router_for(folder)


def intent_of(found: Route) -> str:
    plan = found.plan or ""
    return OUT_OF_SCOPE if plan == "fallback" else SAME_AS.get(plan, plan.removeprefix(PREFIX))


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} ({sum(outcomes)}/{len(outcomes)})"


def intents(options: argparse.Namespace) -> None:
    examples, asked = split(options.data, options.split)
    for size in options.examples:
        router = theme_of_intents(options.work / f"intents-{size}", examples, size, embedder=not options.no_embedder)
        right = {
            intent: [intent_of(route(router, text)) == intent for text in texts[:: options.every]]
            for intent, texts in asked.items()
            if intent != OUT_OF_SCOPE
        }
        abstained = [intent_of(route(router, text)) == OUT_OF_SCOPE for text in asked[OUT_OF_SCOPE]]
        in_scope = [outcome for outcomes in right.values() for outcome in outcomes]
        print(f"150 plans, {size} examples: in scope {share(in_scope)}, out-of-scope recall {share(abstained)}")


def few_plans(options: argparse.Namespace) -> None:
    """Themes of a few intents, drawn at random. The other intents' questions must go to none of their plans."""
    examples, asked = split(options.data, options.split)
    draw = random.Random(0)
    for count, size in ((2, 3), (2, 10), (10, 3), (10, 10)):
        right, left_alone = [], []
        for _ in range(60 // count):
            chosen = {intent: examples[intent] for intent in draw.sample(sorted(examples), count)}
            router = theme_of_intents(options.work / "few", chosen, size, embedder=not options.no_embedder)
            right += [intent_of(route(router, text)) == intent for intent in chosen for text in asked[intent][::4]]
            others = [text for intent, texts in asked.items() if intent not in chosen for text in texts]
            foreign = draw.sample(others, 5 * count)
            left_alone += [not (route(router, text).plan or "").startswith(PREFIX) for text in foreign]
        print(f"{count} plans, {size} examples: in scope {share(right)}, others left alone {share(left_alone)}")


def documents(options: argparse.Namespace) -> None:
    """Where a theme with only documents sends its own questions, and questions on something else."""
    off_topic = [text for texts in by_intent(options.data / "clinc150" / "val.jsonl").values() for text in texts[:1]]
    for corpus in ("piaf", "xquad"):
        router = router_for(build_theme(options.data, corpus, options.work / corpus))
        own = [row["question"] for row in read_questions(options.data, corpus)][:: options.every]
        for label, questions in (("its own questions", own), ("CLINC150 questions", off_topic)):
            routes = [route(router, question) for question in questions]
            tracks = Counter(f"{it.kind} {it.plan}{' with passages' * it.retrieve_first}" for it in routes)
            print(f"{corpus}, {len(routes)} of {label}: {dict(tracks.most_common())}")
            for question, found in zip(questions, routes, strict=True):
                if (
                    options.verbose
                    and questions is own
                    and (found.retrieve_first or found.plan not in ("rag", "fallback"))
                ):
                    print(f"  {question} -> {found.plan}: {found.reason}")


def timing(options: argparse.Namespace) -> None:
    examples, asked = split(options.data, "val")
    questions = [text for texts in asked.values() for text in texts[:2]][:: options.every]
    for size in options.examples:
        router = theme_of_intents(options.work / f"intents-{size}", examples, size)
        first, *warm = (seconds_to_route(router, question) for question in questions)
        print(
            f"150 plans, {size} examples: median {statistics.median(warm) * 1000:.1f} ms, "
            f"95th percentile {statistics.quantiles(warm, n=20)[-1] * 1000:.1f} ms, first question {first:.1f} s"
        )
    for length in (1_000, 10_000, 100_000):
        seconds = seconds_to_route(router, (" ".join(questions) * 1000)[:length])
        print(f"a question of {length:,} characters: {seconds * 1000:.0f} ms")


def seconds_to_route(router: Router, question: str) -> float:
    started = time.perf_counter()
    route(router, question)
    return time.perf_counter() - started


def main() -> None:
    measures = {"intents": intents, "few-plans": few_plans, "documents": documents, "timing": timing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, help="the folder that holds clinc150/, piaf/ and xquad/")
    parser.add_argument("--work", type=Path, required=True, help="where themes and embeddings are kept between runs")
    parser.add_argument("--split", choices=("val", "held-out"), default="val")
    parser.add_argument("--examples", type=int, nargs="+", default=[10, 100], help="examples a plan")
    parser.add_argument("--every", type=int, default=1, help="ask only one question in so many")
    parser.add_argument("--no-embedder", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    os.environ["AIGUILLAGE_HOME"] = str(options.work.absolute() / "home")
    measures[options.measure](options)


if __name__ == "__main__":
    main()
