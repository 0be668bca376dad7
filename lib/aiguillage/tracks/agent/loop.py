"""The guided loop on a theme's own tools: a step is a few lines, sampled several times, and the outcomes are voted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.agents.guided import GuidedLoop
from aiguillage.agents.loop import NO_CALL, Observed, Turn
from aiguillage.agents.step_schema import ANSWER
from aiguillage.models.wording import ANSWER_IN
from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Message, RequestedCall, Thought
from aiguillage.theme.prompts import turns
from aiguillage.tools.arguments import MissingArgument
from aiguillage.tools.edits import edits_in
from aiguillage.tools.known import Known
from aiguillage.tools.tool import CALCULATOR, ELSEWHERE, Tool
from aiguillage.tracks.agent.facts import Facts, Result, key_of, written
from aiguillage.tracks.agent.lines import Unseen, Waits, Worked
from aiguillage.tracks.agent.outcomes import figures_compared, outcome_of, voted
from aiguillage.tracks.documents.reading import ENOUGH, SAMPLES

_TOKENS, _TEMPERATURE = 110, 0.5
_MOST_READINGS = 12
_TO_WORDS = [RequestedCall(tool=ANSWER, arguments={})]
_PROMPTS = ("react_header", "lines_format", "lines_examples", "lines_question")


class LinesLoop(GuidedLoop):
    patience = 1
    facts: Facts
    sample: Worked | None = None
    """The one whose outcome leads."""
    _replies: Sequence[str] = ()
    """The samples that are being worked out, while their calls run."""

    def begin(self, facts: Facts) -> "LinesLoop":
        self.facts, self._seen = facts, len(facts.results)
        self._called: set[str] = set()
        self._done_for_good: set[str] = set()
        prompts, transcript = self.wording.prompts, self.transcript
        lines = {name: tool.prompt_line() for name, tool in self.tools.items()}
        transcript.header = self.wording.header(tools=lines, step_format="lines_format")
        transcript.examples = turns(prompts.get("lines_examples"))
        self._shown: list[Result] = []
        self._pose(list(facts.results.values()))
        return self

    def _pose(self, new: Sequence[Result]) -> None:
        """The question comes before the facts too: a model that reads them knowing it is less often led astray."""
        facts, prompts, transcript = self.facts, self.wording.prompts, self.transcript
        self._shown += new
        transcript.material, transcript.steps = facts.text(self._shown), []
        transcript.material = transcript.material and f"Question: {self.question}\n\n{transcript.material}"
        read = {result.call.tool for result in self._shown}
        left = [self.tools[name] for name in self.steering.leads or () if name in self.tools and name not in read]
        tools = "\n".join(["To call, if needed:", *map(_explained, left), ""]) if left else ""
        asked = prompts.render(
            "lines_question", tools=tools, question=self.question, language=ANSWER_IN[facts.language]
        )
        transcript.question = "\n".join(filter(None, [self.today(), asked]))

    def step(self) -> Turn:
        if self._replies:
            return NO_CALL
        options = {"versions": self.wording.versions(*_PROMPTS), "max_tokens": _TOKENS, "settled": self._is_settled}
        opening = "#" * any(each.content.startswith("#") for each in self.transcript.examples)
        messages = self.transcript.messages(self.caller.context_tokens - _TOKENS)
        return Turn("lines", messages, options | {"opening": opening, "temperature": _TEMPERATURE}, SAMPLES)

    def count_step(self) -> bool:
        return bool(self._replies) or super().count_step()

    def read_step(self, reply: str, calls: list[RequestedCall]) -> list[RequestedCall] | Candidate:
        # A line that was cut short might still be read, as another calculation.
        self._replies = self._replies or [it.text.rpartition("\n")[0] if it.cut_short else it.text for it in self.heard]
        samples = [Worked(text, self.facts) for text in self._replies]
        if wanted := self._agreed(samples):
            return wanted
        self._replies, self._called = (), set()
        (best, self.sample), *others = voted(self.context, samples)
        halted = [sample for sample in samples if sample.halt]
        made = [it for it in self._outcomes.values() if not self.tools[it.call.tool].is_harmless]
        if edits_in(self.context.events) or any(it.failed and _is_bold(self.tools[it.call.tool]) for it in made):
            return _TO_WORDS
        self._done_for_good |= {it.call.tool for it in made if self.tools[it.call.tool].acts}
        last = self.sample.answer and self.sample.answer.lone
        is_an_act = bool(last and last.result and last.result.call.tool in self._done_for_good)
        if best.doubts or best.confidence < 0.5 or is_an_act:
            if 2 * len(halted) >= len(samples) and self._go_back(halted):
                return []
            if self._done_for_good or 2 * sum(map(self._is_for_words, samples)) > len(samples):
                return _TO_WORDS
        return self._concluded(best, [candidate for candidate, _ in others])

    def observe(self, outcomes: Sequence[Observed]) -> None:
        for outcome in outcomes:
            if outcome.result is None:
                self.facts.errors[key_of(outcome.call)] = outcome.text.removeprefix("Error: ")
            else:
                self.facts.add(outcome.call, outcome.result)
            if not self.tools[outcome.call.tool].is_harmless and (outcome.failed or edits_in(self.context.events)):
                self.transcript.material += f"\n{written(outcome.call)}: {outcome.text}"

    def known(self) -> Known:
        """The lines have traced each number already."""
        numbers = [[it for it in call.arguments.values() if not isinstance(it, str)] for call in self._calls]
        return Known([*super().known().material, *self.facts.told, numbers])

    def request_answer(self) -> None:
        """The answer is worded from the results alone, after the head whose examples are such answers."""
        transcript, new = self.transcript, list(self.facts.results.values())[self._seen :]
        shown = [transcript.material, *(step.content for step in transcript.steps[1::2]), self.facts.text(new)]
        transcript.header, transcript.examples = self.wording.header(), self.wording.examples()
        transcript.material, transcript.steps = "\n\n".join(filter(None, shown)), []
        transcript.question = self.answer_request()

    def _is_for_words(self, sample: Worked) -> bool:
        is_a_result = sample.answer and (sample.answer.value is ... or sample.used or sample.answer.figures)
        return bool(is_a_result) and outcome_of(sample) is None

    def _is_settled(self, replies: Sequence[str]) -> bool:
        samples = [Worked(text, self.facts) for text in replies]
        ends = {
            key_of(it.halt.call) if isinstance(it.halt, Waits) else str(it.halt or outcome_of(it)) for it in samples
        }
        return len(samples) == ENOUGH and len(ends) == len(set(map(figures_compared, samples))) == 1

    def _agreed(self, samples: Sequence[Worked]) -> list[RequestedCall]:
        """Gives the calls to make now: each one that only reads, or else the one on which enough samples agree."""
        waiting = [sample.halt.call for sample in samples if isinstance(sample.halt, Waits)]
        waiting = [call for call in waiting if call.tool not in self._done_for_good]
        calls, votes = {key_of(call): call for call in waiting}, Counter(map(key_of, waiting))
        harmless = [call for call in calls.values() if self.tools[call.tool].is_harmless and not self._is_a_guess(call)]
        if harmless and len(self._outcomes) < _MOST_READINGS:
            return harmless[:_MOST_READINGS]
        for key, count in votes.most_common():
            tool = self.tools[calls[key].tool]
            # A question to the documents or the tables is seldom worded twice alike.
            alike = count if tool.origin in ELSEWHERE else sum(call.tool == tool.name for call in waiting)
            is_first = not _is_bold(tool) and tool.name not in self._called
            if 2 * count > len(samples) or (is_first and 4 * alike >= len(samples)):
                self._called.add(tool.name)
                return [calls[key]]
        return []

    def _is_a_guess(self, call: RequestedCall) -> bool:
        texts = {name: value for name, value in call.arguments.items() if isinstance(value, str)}
        return self.known().guessed_argument(self.tools[call.tool], texts) is not None

    def _go_back(self, halted: Sequence[Worked]) -> bool:
        """Shows the model what its lines found, or what stopped them. False if that would tell it nothing new."""
        new, self._seen = list(self.facts.results.values())[self._seen :], len(self.facts.results)
        reading = [it for it in halted if isinstance(it.halt, Waits | Unseen)]
        faults = Counter(str(it.halt) for it in halted if it not in reading)
        # A model repeats the lines that it is shown, so they are faulty only if there is nothing new to read.
        must_read = bool(new) and 2 * len(reading) >= len(halted)
        fault = faults.most_common(1)[0][0] if 2 * faults.total() >= len(halted) and not must_read else ""
        sample = next((it for it in halted if fault and str(it.halt) == fault), (reading or halted)[0])
        if isinstance(sample.halt, MissingArgument):
            raise self.ask_for(sample.halt.tool, sample.halt.argument)
        if not must_read and (not fault or self.strike("lines") > self.patience):
            return False
        self.context.emit(Thought(text=sample.text))
        asked_for = Counter(key for it in reading for key in {key_of(result.call) for result in it.used})
        wanted = [it for it in new if self.facts.text([it]) and 4 * asked_for[key_of(it.call)] >= len(reading)]
        if must_read and wanted and not self.transcript.steps and not self._done_for_good:
            self._pose(wanted)
            return True
        found = self.facts.text(new) or ("Nothing was found." if new else "")
        said = "\n".join(filter(None, [found, fault and f"Error: {fault}", f"\nQuestion: {self.question}"])).strip()
        self.transcript.steps += [Message(role="assistant", content=sample.text), Message(role="user", content=said)]
        return True

    def _concluded(self, best: Candidate, rivals: Sequence[Candidate]) -> Candidate:
        if not best.doubts:
            self.context.emit(Thought(text=best.reasoning))
        for expression in (it for it, result in best.calculation if it != f"{result:f}"):
            self.toolbox.call(self.context, CALCULATOR, {"expression": expression})
        return replace(best, rivals=rivals)


def _is_bold(tool: Tool) -> bool:
    return tool.acts or tool.approval == "ask" or tool.leaves_machine


def _explained(tool: Tool) -> str:
    described = tool.parameters.get("properties", {}).items()
    notes = [f"{name}: {schema['description']}" for name, schema in described if schema.get("description")]
    return " ".join([tool.prompt_line(), *notes])
