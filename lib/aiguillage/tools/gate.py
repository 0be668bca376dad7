"""The one gate: validation, approval, time limit, output cap and events, for every track and agent."""

import inspect
import json
import time
import traceback
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from aiguillage.errors import AiguillageError, ToolError, ToolRefused
from aiguillage.messages import msg
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.runs.events import ApprovalRequested, ToolFinished, ToolStarted
from aiguillage.system.redaction import redact
from aiguillage.system.threads import in_thread, run_to_end
from aiguillage.tools.arguments import checked_arguments, plain_value, typed_arguments
from aiguillage.tools.edits import Edit, edits_in
from aiguillage.tools.tool import ELSEWHERE, Tool

MAX_RESULT_CHARACTERS = 2_000_000
OUTCOME_UNKNOWN = msg("outcome unknown")


def call_tool(context: RunContext, tool: Tool, given: Mapping[str, Any], *, approved: bool = False) -> dict[str, Any]:
    """Run one call. `approved` is for a call that the user made in person."""
    return _outcome(_finished(context, tool, given, approved))


def call_with_edit(context: RunContext, tool: Tool, given: Mapping[str, Any]) -> tuple[dict[str, Any], Edit | None]:
    """For a caller that goes on to speak of the arguments that it gave: the user may have changed them."""
    call = _finished(context, tool, given, approved=False)
    return _outcome(call), edits_in(context.events).get(call.call_id)


def _finished(context: RunContext, tool: Tool, given: Mapping[str, Any], approved: bool) -> ToolFinished:
    context.raise_if_cancelled()
    if not tool.is_on:
        raise ToolRefused(
            "{name} is switched off or denied. Allow it on the Tools page or in theme.yaml.", name=tool.name
        )
    if context.within.chosen and tool.origin in ELSEWHERE:
        raise ToolRefused("{name} is not used for a question that is limited to some files.", name=tool.name)
    call_id = uuid.uuid4().hex[:12]
    try:
        arguments = checked_arguments(tool, given)
    except ToolError as error:
        if not context.journal.catching_up:
            shown = to_jsonable_python(dict(given), fallback=plain_value)
            context.emit(ToolFinished(call_id=call_id, tool=tool.name, arguments=shown, error=str(error)))
        raise

    if decision := context.journal.take_decision(tool.name, arguments):
        if not decision.approved:
            refused = context.say("The call to {name} was refused by the user.", name=tool.name)
            raise ToolRefused(f"{refused} {decision.reason}".strip())
        call_id, arguments, approved = decision.call_id, decision.arguments, True
    # A plan used as a tool runs again, so that the calls inside it take their own entries from the journal.
    if tool.origin != "plan" and (done := context.journal.take_result(tool.name, arguments)):
        return done

    if not context.live and (tool.acts or tool.approval == "ask"):
        return _recorded(context, tool, arguments, call_id)
    if tool.approval == "ask" and not approved:
        context.emit(ApprovalRequested(call_id=call_id, tool=tool.name, arguments=arguments))
        call = f"{tool.name}({json.dumps(arguments, ensure_ascii=False)})"
        raise RunStopped(
            "needs_approval",
            context.say("This call needs your approval: {call}", call=call),
        )
    return _run(context, tool, arguments, call_id)


def _outcome(call: ToolFinished) -> dict[str, Any]:
    if call.result is None:
        raise ToolError(call.error)
    return call.result


def _recorded(context: RunContext, tool: Tool, arguments: dict[str, Any], call_id: str) -> ToolFinished:
    for call in context.recorded:
        if (call.tool, call.arguments) == (tool.name, arguments):
            context.emit(call.model_copy(update={"at": time.time(), "seconds": 0.0}))
            return call
    context.emit(ApprovalRequested(call_id=call_id, tool=tool.name, arguments=arguments))
    raise RunStopped(
        "limit",  # and not "needs_approval", which tells a program that the run can be resumed
        context.say("Stopped before {name}: this tool runs only for a live question, not for a trial.", name=tool.name),
    )


def _run(context: RunContext, tool: Tool, arguments: dict[str, Any], call_id: str) -> ToolFinished:
    context.emit(ToolStarted(call_id=call_id, tool=tool.name, arguments=arguments, acts=tool.acts))
    began = time.perf_counter()

    def invoke() -> Any:
        leading = (context,) if tool.needs_context else ()
        value = tool.function(*leading, **typed_arguments(tool, arguments))
        return run_to_end(value) if inspect.iscoroutine(value) else value

    def finish(**outcome: Any) -> ToolFinished:
        seconds = time.perf_counter() - began
        timing: dict[str, Any] = {"seconds": seconds, "counted": tool.origin in ELSEWHERE}
        event = ToolFinished(call_id=call_id, tool=tool.name, arguments=arguments, **timing, **redact(outcome))
        context.emit(event)
        return event

    try:
        result = _as_result(tool, invoke() if tool.timeout is None else _within_limit(context, tool, invoke))
    except RunStopped as stopped:
        if stopped.stop == "cancelled" and tool.acts:
            finish(error=outcome_unknown(tool.name, msg("was stopped midway")))
            raise RunStopped(
                "cancelled",
                msg(
                    "{stopped} {outcome_unknown}",
                    stopped=stopped,
                    outcome_unknown=outcome_unknown(tool.name, msg("was stopped midway")),
                ),
            ) from None
        raise
    except AiguillageError as error:
        return finish(error=str(error))
    except (Exception, SystemExit) as error:  # a theme's own code may raise anything
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = msg("{source}, line {lines}", source=Path(place.filename).name, lines=place.lineno)
        return finish(
            error=msg(
                "{name} failed: {error} ({type} in {where})",
                name=tool.name,
                error=error,
                type=type(error).__name__,
                where=where,
            )
        )
    return finish(result=result)


def _within_limit(context: RunContext, tool: Tool, invoke: Callable[[], Any]) -> Any:
    outcome = in_thread(invoke, f"tool {tool.name}")
    deadline = time.monotonic() + (tool.timeout or 0)
    while not wait([outcome], timeout=0.1).done:
        context.raise_if_cancelled()
        if time.monotonic() > deadline:
            late = msg("did not answer within {timeout} s", timeout=f"{tool.timeout:g}")
            cure = msg(
                "{name} {late}. Check it, or raise tools.{name}.timeout in theme.yaml.", name=tool.name, late=late
            )
            raise ToolError(outcome_unknown(tool.name, late) if tool.acts else cure)
    return outcome.result()


def outcome_unknown(tool: str, what_happened: str) -> str:
    return msg(
        "{tool} {what_happened}: {outcome_unknown}. Check whether it took effect before asking again.",
        tool=tool,
        what_happened=what_happened,
        outcome_unknown=OUTCOME_UNKNOWN,
    )


def _as_result(tool: Tool, value: Any) -> dict[str, Any]:
    plain = to_jsonable_python(value, fallback=plain_value, inf_nan_mode="null")
    if (size := len(json.dumps(plain, ensure_ascii=False))) > MAX_RESULT_CHARACTERS:
        raise ToolError(
            "{name} gave {size} characters; the limit is {max_result_characters}. Ask for less.",
            name=tool.name,
            size=f"{size:,}",
            max_result_characters=f"{MAX_RESULT_CHARACTERS:,}",
        )
    return plain if isinstance(plain, dict) else {"value": plain}
