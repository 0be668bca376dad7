"""A question with two answers, in place of the pipeline's own. Every other question goes its usual way."""

from aiguillage.answering import pipeline
from aiguillage.runs.events import Choice, Finished, Input, Passage, Route, Routed, ToolFinished

QUESTION = "What does it cost to lay 18 m² of floor?"
_RATES = {"Oak": (122, "rates_[2026].md"), "Pine <b>*": (80, "pine.md")}
FILES = {f"documents/{file}": f"# {wood}\n{wood} is laid for {rate} € a m².\n" for wood, (rate, file) in _RATES.items()}


def _choice(wood, rate, file):
    sentence = f"{wood} is laid for {rate} € a m²."
    return Choice(
        label=f"{wood}, {file} · « {sentence} »",
        answer=f"It costs {18 * rate} €.\n\n18 × {rate} = {18 * rate}",
        value=18 * rate,
        sources=[Passage(source=file, heading=wood, text=sentence, support=sentence)],
        inputs=[Input(figure="18 m²", text=QUESTION), Input(figure=f"{rate} €", text=sentence, source=file)],
    )


OAK, PINE = (_choice(wood, *found) for wood, found in _RATES.items())


def offer_choices(monkeypatch):
    usual = pipeline.answer

    def answer(parts, context, strategy):
        if context.question != QUESTION or parts.toolbox.theme.find("approved.yaml"):
            return usual(parts, context, strategy)
        context.emit(Routed(route=Route(kind="tool", plan="rag", stage="documents", reason="")))
        for rate, _ in _RATES.values():
            working = {"arguments": {"expression": f"18 * {rate}"}, "result": {"value": 18 * rate}}
            context.emit(ToolFinished(call_id=str(rate), tool="calcul_tool", **working))
        lines = [f"{number}. {one.summary} ({one.label})" for number, one in enumerate([OAK, PINE], 1)]
        return Finished(stop="needs_input", answer="\n".join(["Which one applies?", "", *lines]), choices=[OAK, PINE])

    monkeypatch.setattr(pipeline, "answer", answer)
