"""Variants of a prompt made by adding worked examples from well-rated runs."""

from collections.abc import Sequence

from aiguillage.lab.cases import Case
from aiguillage.language.text import as_json, fold
from aiguillage.runs.events import Thought, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.runs.search import RunFilter, search_runs
from aiguillage.runs.store import RunStore

_SIZES = (1, 3)
_RUNS_READ = 100
# Each example is read again whenever the server's cache is cold, at a few dozen tokens a second.
_MOST_CHARACTERS = 700


def harvested_variants(store: RunStore, theme_key: str, name: str, text: str, cases: Sequence[Case]) -> dict[str, str]:
    """The prompt with one example, then with three. No case is ever an example: it would be given its own answer."""
    asked = {_bare(question) for case in cases for question in [*case.before, case.question]}
    examples = {}
    for summary in search_runs(store, RunFilter(theme_key, stop="answered", rating="good"), size=_RUNS_READ).runs:
        run = store.get(summary.id)
        usable = run.cost.model_calls and not run.unverified and _bare(run.question) not in asked
        if usable and 0 < len(example := _example(name, run)) <= _MOST_CHARACTERS:
            examples[_bare(run.question)] = example
    shortest = sorted(examples.values(), key=len)
    variants = {}
    for size in sorted({min(size, len(shortest)) for size in _SIZES} - {0}):
        block = "\n\n".join(shortest[:size])
        # A header is the stable start of a prompt; the others must still end with their question.
        combined = f"{text.rstrip()}\n\n{block}\n" if name.endswith("_header") else f"{block}\n\n{text}"
        variants[f"with {size} example{'s' * (size > 1)}"] = combined
    return variants


def _example(name: str, run: Run) -> str:
    """The run in the form that this prompt asks the model for; empty if it shows nothing of that form."""
    question, answer = f"Question: {run.question}", f"Answer: {run.answer}"
    if name in ("react_header", "classic_header"):
        steps = _steps(run)
        if run.route.kind != "react" or not steps:
            return ""
        if name == "classic_header":
            form = "Thought: {}\nAction: {}\nAction Input: {}\nObservation: {}"
            lines = [form.format(why, call.tool, as_json(call.arguments), as_json(call.result)) for why, call in steps]
            return "\n".join([question, *lines, answer])
        said = [as_json({"thought": why, "tool": call.tool, "arguments": call.arguments}) for why, call in steps]
        lines = [f"{step}\nResult: {as_json(call.result)}" for step, (_, call) in zip(said, steps, strict=True)]
        return "\n".join([question, *lines, as_json({"thought": "I have the result.", "tool": "answer"})])
    if name in ("document_answer", "reading_header"):
        support = " ".join(passage.support for passage in run.sources).strip()
        return f"Example:\n{support}\n{question}\n{answer}" if support else ""
    return f"Example:\n{question}\n{answer}" if name in ("final_answer", "native_header") else ""


def _steps(run: Run) -> list[tuple[str, ToolFinished]]:
    """Each call that worked, with the thought that led to it."""
    steps, thought = [], ""
    for event in run.events:
        if isinstance(event, Thought):
            thought = event.text
        elif isinstance(event, ToolFinished) and event.error is None:
            steps.append((thought or f"I need {event.tool}.", event))
            thought = ""
    return steps


def _bare(question: str) -> str:
    return "".join(filter(str.isalnum, fold(question)))
