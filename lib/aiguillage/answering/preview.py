"""The messages in which a prompt is sent, built by the code that sends them, with no model call."""

from aiguillage.agents.classic import ClassicLoop
from aiguillage.agents.guided import GuidedLoop
from aiguillage.agents.native import NativeLoop
from aiguillage.agents.steering import Steering
from aiguillage.assistant import Assistant
from aiguillage.language.text import detect_language
from aiguillage.models.transcript import Transcript
from aiguillage.models.wording import ANSWER_IN
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Message
from aiguillage.tracks.agent.routes import tool_choice
from aiguillage.tracks.agent.track import facts_for, lines_loop
from aiguillage.tracks.documents.reader import Reader


def preview_messages(assistant: Assistant, name: str, question: str) -> list[Message]:
    context = RunContext(question, detect_language(question, assistant.toolbox.config.language), live=False)
    return _transcript(assistant, name, context).messages(assistant.toolbox.config.limits.context_tokens)


def _transcript(assistant: Assistant, name: str, context: RunContext) -> Transcript:
    caller, wording = assistant.caller(context), assistant.wording
    reader, own = Reader.of(assistant, context), list(assistant.toolbox.own().values())
    if name == "follow_up":
        given = {"earlier": "…", "answer": "…", "question": context.question, "language": ANSWER_IN[context.language]}
        return reader.opening(wording.prompts.render(name, **given))
    if name.startswith("search_"):
        return reader.for_search_words(context.question)
    if name == "answer_check":
        return reader.opening(wording.prompts.render(name, passages="…", answer="…", question=context.question))
    if name in ("document_answer", "rag_summary", "reading_header", "reading_examples"):
        asking = "document_answer" if name.startswith("reading_") else name
        return reader.transcript(asking, context.question, assistant.retrieve(context))
    if name in ("document_summary", "document_changes"):
        return Transcript(context, wording.prompts.render(name), ANSWER_IN[context.language], material="…")
    if name == "route_choice":
        plans = "(the nearest plans, one a line)"
        prompt = wording.prompts.render(name, plans=plans, question=context.question)
        return Transcript(context, wording.header(), prompt, wording.examples())
    if name.startswith("tool_"):
        return tool_choice(wording, context, context.question, "…", own)
    if name.startswith("lines_") or (name == "react_header" and own):
        facts = facts_for(assistant, context, context.question)
        transcript = lines_loop(assistant, context, facts, Steering()).transcript
        transcript.material = "…"
        return transcript
    kinds = {"classic_header": ClassicLoop, "native_header": NativeLoop}
    loop = kinds.get(name, GuidedLoop)(caller, wording, assistant.toolbox, assistant.toolbox.offered(), Steering())
    if name == "final_answer" and isinstance(loop, GuidedLoop):
        loop.request_answer()
    return loop.transcript
