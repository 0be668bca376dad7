"""A model reads where a prompt failed, and writes a better one. gepa chooses what it reads, and what is kept."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

import gepa

from aiguillage.errors import AiguillageError, PromptError
from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.report import Result
from aiguillage.lab.tuning_ledger import Ledger
from aiguillage.language.text import as_json, estimate_tokens, shorten
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.runs.events import Message, ModelCalled
from aiguillage.theme.prompts import PROMPTS, check_prompt

_MINIBATCH = 3
_CALLS_A_CASE = 7
"""Of the budget: a case is asked of several versions, in about two calls each."""
_MOST_ROUNDS = 30
_SHOWN_CHARACTERS = 400
_ROOM_TO_GROW = 150
_REQUEST = """You improve one prompt of an assistant that runs on a small model. Its job: {purpose}

<prompt>
{text}
</prompt>

With it, the assistant was asked these questions:

{trials}

{task}"""
# They take turns. A small model can word a rule, but loses its way in a whole prompt.
_ADD = """What went wrong? Write one general instruction, of at most 30 words, that would avoid it
on any other question. Name nothing from these questions. Reply with that instruction alone."""
_REWRITE = """Write a new version of the prompt that would avoid such faults on any other question.
Change little, and keep it short. Put none of these questions or their answers in it.{keep}
Reply with the new prompt alone, between <prompt> and </prompt>."""


@dataclass
class Reflection:
    """gepa's adapter."""

    ledger: Ledger
    budget: int
    model: str | None
    written: list[str] = field(default_factory=list)
    """Every version that the model wrote, and that keeps the prompt's contract."""
    refused: int = 0
    _promising: dict[str, None] = field(default_factory=dict)
    _missed: set[str] = field(default_factory=set)
    _rounds: int = 0
    _fault: AiguillageError | None = None

    def run(self, cases: Sequence[Case]) -> list[str]:
        """The versions that get right a case which the current prompt misses."""
        ledger, most, chosen = self.ledger, max(_MINIBATCH, self.budget // _CALLS_A_CASE), list[Case]()
        for case in cases:
            # It goes on past that many only to find a fault to learn from.
            if (len(chosen) >= most and self._missed) or not (
                result := ledger.result(ledger.current, case, self.budget)
            ):
                break
            if result.outcome.calls_spent:
                chosen.append(case)
                self._missed |= set() if result.correct else {case.asked}
        if self._missed:
            gepa.optimize(
                {ledger.prompt: ledger.current},
                sorted(chosen, key=lambda case: case.asked not in self._missed)[:most],
                adapter=cast(Any, self),
                reflection_minibatch_size=_MINIBATCH,
                stop_callbacks=self._is_done,
                logger=SimpleNamespace(log=lambda message: None),
            )
        if self._fault:
            raise self._fault
        return list(self._promising)

    def evaluate(self, batch: list[Case], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        text = candidate[self.ledger.prompt]
        results = [self.ledger.result(text, case, self.budget) for case in batch]
        if any(one and one.correct and one.case.asked in self._missed for one in results):
            self._promising[text] = None
        # Saying nothing is half-way between right and wrong.
        scores = [{"right": 1.0, "abstained": 0.3, "wrong": 0.0}[one.verdict] if one else 0.0 for one in results]
        return gepa.EvaluationBatch(results, scores, results if capture_traces else None)

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components_to_update: list[str]
    ) -> dict[str, list[dict[str, str]]]:
        return {self.ledger.prompt: [self._account(result) for result in eval_batch.trajectories if result]}

    def propose_new_texts(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        name = self.ledger.prompt
        text, spec = candidate[name], PROMPTS[name]
        kept = [
            f"{{{one}}}" for one in (*spec.required, *spec.optional) if one in spec.required or f"{{{one}}}" in text
        ]
        trials = ("\n".join(f"{key}: {said}" for key, said in one.items()) for one in reflective_dataset[name])
        keep = f" Keep {', '.join(kept)} as written." if kept else ""
        self._rounds += 1
        adds = self._rounds % 2 == 1 and bool(text.strip()) and not name.endswith("examples")
        task = _ADD if adds else _REWRITE.format(keep=keep)
        request = _REQUEST.format(purpose=spec.purpose, text=text.strip(), trials="\n\n".join(trials), task=task)
        try:
            reply = self.ledger.once(
                f"{self.model}\0{request}", lambda: self._ask(request, "" if adds else text), self.budget
            )
        except AiguillageError as fault:  # gepa would log it, and ask again
            self._fault, reply = fault, None
        return {name: text if reply is None else self._checked(reply, text, kept, adds=adds)}

    def _is_done(self, gepa_state: Any) -> bool:
        return bool(self._fault) or gepa_state.i >= _MOST_ROUNDS or self.ledger.is_over(self.budget)

    def _account(self, result: Result) -> dict[str, str]:
        calls = self.ledger.engine(self.ledger.current).get_run(result.outcome.run_id).of_type(ModelCalled)
        verdict = f"Wrong. It {'; '.join(result.faults.values())}. Expected: {as_json(result.case.expectations)}"
        said = {"Question": result.case.question, "The model wrote": " / ".join(call.reply for call in calls)}
        said["Verdict"] = "Right." if result.correct else verdict
        return {key: shorten(" ".join(text.split()), _SHOWN_CHARACTERS) for key, text in said.items()}

    def _ask(self, request: str, text: str) -> tuple[str | None, int]:
        context = RunContext("", live=False, is_cancelled=self.ledger.should_stop)
        caller = self.ledger.engine(self.ledger.current).assistant.caller(context, self.model)
        most = estimate_tokens(text) + _ROOM_TO_GROW
        if estimate_tokens(request) + most > caller.context_tokens:
            raise LabError(
                "The prompt is too long for the model to rewrite. Raise limits.context_tokens in theme.yaml."
            )
        try:
            with context.at_end:
                call = caller.call("reflection", [Message(role="user", content=request)], versions={}, max_tokens=most)
        except RunStopped:
            return None, 1
        return "" if call.cut_short else without_thinking(call.reply), 1

    def _checked(self, reply: str, text: str, kept: list[str], *, adds: bool) -> str:
        """A small model drops placeholders, so their lines are put back. If it is still faulty, the old text."""
        new = re.sub(r"(?s)^.*<prompt>|</prompt>.*", "", reply).strip().removeprefix("```").removesuffix("```").strip()
        if adds and new and not any(one in new for one in kept):
            lines = text.rstrip().splitlines()
            at = len(lines) - any(one in lines[-1] for one in kept)  # a closing placeholder stays last
            new = "\n".join([*lines[:at], new.strip('"'), *lines[at:]])
        lost = [line for line in text.splitlines() if any(one in line and one not in new for one in kept)]
        mended = "\n".join([new, *lost, ""])
        try:
            check_prompt(self.ledger.prompt, mended)
        except PromptError:
            new = ""
        if not new:
            self.refused += 1
        elif mended.split() != text.split():
            self.written += [mended] * (mended not in self.written)
            return mended
        return text
