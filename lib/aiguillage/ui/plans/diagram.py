"""A plan's steps as a Mermaid flowchart."""

import re

from aiguillage.language.text import shorten
from aiguillage.plans.model import Plan, Step
from aiguillage.ui.language import t


def flowchart(plan: Plan) -> str:
    nodes = [f"([{_label(t('Question'), ', '.join(plan.slots))}])", *map(_node, plan.steps)]
    if plan.kind == "react":
        nodes.append(f"[[{_label(t('Agent loop'), ', '.join(plan.tools or ()))}]]")
    elif not plan.answer and plan.kind == "tool" and not (plan.steps and plan.steps[-1].uses_model):
        nodes.append(f"[[{_label(t('Model'), t('words the answer'))}]]")
    nodes.append(f"([{_label(t('Answer'), '' if plan.answer_format == 'sentence' else plan.answer_format)}])")
    lines = [f"n{index}{node}" for index, node in enumerate(nodes)]
    for index in range(len(nodes) - 1):
        lines.append(f"n{index} {_arrow(plan.steps[index]) if index < len(plan.steps) else '-->'} n{index + 1}")
    return "\n  ".join(["flowchart TD", *lines])


def _node(step: Step) -> str:
    if step.uses_model:
        return f"[[{_label(step.id, t('model'))}]]"
    return f"[{_label(step.id, step.tool or f'plan {step.plan}')}]"


def _arrow(step: Step) -> str:
    notes = ((t("if"), step.when), (t("unless"), step.unless), (t("each of"), step.for_each))
    note = ", ".join(f"{word} {reference}" for word, reference in notes if reference)
    return f"-.->|{_label(note)}|" if note else "-->"


def _label(*lines: str) -> str:
    """Only letters, digits and a few marks get through: Mermaid reads HTML and directives."""
    plain = (re.sub(r"[^\w .,-]", "", shorten(line, 70)) for line in lines if line)
    return '"' + "<br>".join(plain) + '"'
