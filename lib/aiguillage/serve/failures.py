"""What a visitor is told when something failed. Causes name servers, folders and commands: they are the owner's."""

import re
from collections.abc import Iterator
from itertools import takewhile

from aiguillage.runs.events import Notice, ToolFinished, ToolStarted
from aiguillage.runs.run import Run
from aiguillage.system.catalogues import catalogue
from aiguillage.tools.gate import OUTCOME_UNKNOWN
from aiguillage.tools.toolbox import Toolbox

_PLACE = re.compile(
    r"\b\w+://\S*[\w/]|(?<![\w/])(?:/|[A-Za-z]:\\)[^\s/\\]+[/\\]\S*[\w/]"
    r"|\b\d+(?:\.\d+){3}(?::\d+)?|\b[a-z][\w.-]*:\d{2,5}\b"
)
_TELLING_CHARACTERS = 20


def as_told(run: Run, toolbox: Toolbox) -> Run:
    """The same run, with an answer that may be shown."""
    answer = _failure(run, toolbox) if run.stop == "error" else _without_causes(run, toolbox)
    return run if answer == run.answer else run.model_copy(update={"answer": answer})


def _without_causes(run: Run, toolbox: Toolbox) -> str:
    answer = run.answer
    for cause in _causes(run, toolbox):
        # A plan or the agent may have quoted it, whole or cut short.
        while len(cause) > 1 and (start := answer.find(cause[:_TELLING_CHARACTERS])) >= 0:
            quoted = len(list(takewhile(bool, map(str.__eq__, cause, answer[start:]))))
            answer = f"{answer[:start]}…{answer[start + quoted :]}"
    return answer


def _failure(run: Run, toolbox: Toolbox) -> str:
    words = catalogue(run.language)
    t, calls = words.text, run.of_type(ToolFinished)
    advice = [call.error for call in calls if call.error and call.error in run.answer and _is_advice(call, toolbox)]
    if advice:
        return words.translate(advice[-1])
    said = t("The assistant could not answer, because of a fault on its side. Its owner can see the cause.")
    if acted := ", ".join(dict.fromkeys(call.tool for call in run.of_type(ToolStarted) if call.acts)):
        return f"{said} " + t("{tools} had started: outcome unknown. Check before asking again.", tools=acted)
    return f"{said} {t('Ask again later.')}"


def _causes(run: Run, toolbox: Toolbox) -> Iterator[str]:
    causes = [call.error for call in run.of_type(ToolFinished) if call.error and not _is_advice(call, toolbox)]
    causes += [notice.text for notice in run.of_type(Notice) if notice.topic in ("problem", "fallback")]
    for cause in causes:
        if OUTCOME_UNKNOWN not in cause:  # whoever asked must hear that
            yield from dict.fromkeys([cause, catalogue(run.language).translate(cause)])
        yield from _PLACE.findall(cause)


def _is_advice(call: ToolFinished, toolbox: Toolbox) -> bool:
    """A local tool's own words on what it was asked, such as a division by zero. The gate's open with its name."""
    tool, error = toolbox.find_local(call.tool), call.error or ""
    is_local = tool is not None and tool.origin in ("general", "tables", "theme")
    return is_local and not error.startswith(f"{call.tool} ") and not _PLACE.search(error)
