"""A stock agent, run in the peers' own environment: `python peer.py langgraph|llamaindex`.

It reads one JSON job a line. Its tools are Aiguillage's own, called back over the same pipe.
"""

import asyncio
import json
import sys
import threading
from typing import Any

# As many as Aiguillage allows itself: five steps and an answer.
MOST_CALLS = 6
OPTIONS = {"num_predict": 400, "repeat_penalty": 1.0}
# Room for the stock prompts, so that the server cuts none of them.
CONTEXT_TOKENS = 8192
_pipe = threading.Lock()


def tool_function(name: str) -> Any:
    def call(**arguments: Any) -> str:
        with _pipe:
            print(json.dumps({"tool": name, "arguments": arguments}), flush=True)
            return json.loads(sys.stdin.readline())

    return call


def langgraph(job: dict[str, Any], calls: list[dict[str, Any]]) -> str | None:
    from langchain_core.tools import StructuredTool
    from langchain_ollama import ChatOllama
    from langgraph.errors import GraphRecursionError
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    tools = [
        StructuredTool(
            name=tool["name"],
            description=tool["description"],
            args_schema=tool["parameters"],
            func=tool_function(tool["name"]),
        )
        for tool in job["tools"]
    ]
    model = ChatOllama(model=job["model"], base_url=job["url"], temperature=0, num_ctx=CONTEXT_TOKENS, **OPTIONS)
    with_tools = model.bind_tools(tools)

    def agent(state: MessagesState) -> dict[str, Any]:
        reply = with_tools.invoke([("system", job["system"]), *state["messages"]])
        calls.append(reply.response_metadata)
        return {"messages": [reply]}

    graph = StateGraph(MessagesState)
    graph.add_node("agent", agent).add_node("tools", ToolNode(tools))
    graph.add_edge(START, "agent").add_conditional_edges("agent", tools_condition).add_edge("tools", "agent")
    messages = [*map(tuple, job["history"]), ("user", job["question"])]
    try:
        return graph.compile().invoke({"messages": messages}, {"recursion_limit": 2 * MOST_CALLS})["messages"][-1].text
    except GraphRecursionError:
        return None


def llamaindex(job: dict[str, Any], calls: list[dict[str, Any]]) -> str | None:
    from llama_index.core.agent.workflow import AgentOutput, ReActAgent
    from llama_index.core.llms import ChatMessage
    from llama_index.core.tools import FunctionTool, ToolMetadata
    from llama_index.llms.ollama import Ollama

    def as_tool(tool: dict[str, Any]) -> FunctionTool:
        class Described(ToolMetadata):
            def get_parameters_dict(self) -> dict[str, Any]:
                return tool["parameters"]

        return FunctionTool(tool_function(tool["name"]), Described(tool["description"], tool["name"]))

    async def run() -> str | None:
        llm = Ollama(job["model"], job["url"], 0, CONTEXT_TOKENS, request_timeout=900, additional_kwargs=OPTIONS)
        agent = ReActAgent(tools=[as_tool(tool) for tool in job["tools"]], llm=llm, system_prompt=job["system"])
        history = [ChatMessage(role=role, content=text) for role, text in job["history"]]
        handler = agent.run(user_msg=job["question"], chat_history=history, max_iterations=MOST_CALLS + 1)
        async for event in handler.stream_events():
            if isinstance(event, AgentOutput):
                calls.append(event.raw)
                # Stopped here, since the agent's own limit would throw away an answer given at the last call.
                if len(calls) == MOST_CALLS and (event.tool_calls or event.retry_messages):
                    await handler.cancel_run()
                    return None
        return str(await handler)

    return asyncio.run(run())


if __name__ == "__main__":
    counts = ("prompt_eval_count", "eval_count", "prompt_eval_duration", "eval_duration")
    while line := sys.stdin.readline():
        made: list[dict[str, Any]] = []
        answer = {"langgraph": langgraph, "llamaindex": llamaindex}[sys.argv[1]](json.loads(line), made)
        totals = {name: sum(call.get(name) or 0 for call in made) for name in counts}
        print(json.dumps({"answer": answer, "calls": len(made), **totals}), flush=True)
