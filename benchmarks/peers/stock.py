"""A stock assistant, run in the peers' own environment: `python stock.py PEER`. benchmarks/peers.py talks to it.

The first line that it reads describes the office, and each later one is a conversation. It asks back for embeddings.
"""

import asyncio
import json
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any

# As many as Aiguillage allows itself: five steps and an answer.
MOST_CALLS = 6
OPTIONS = {"num_predict": 400, "repeat_penalty": 1.0}
# Room for the stock prompts, so that the server cuts none of them.
CONTEXT_TOKENS = 8192
# The embedder reads no further.
CHUNK_TOKENS = 512
USE_TOOLS = "You have tools that search an office's documents and query its records."
TOOL_FIRST = "You are given nothing until you call a tool: your first reply to a question is always a tool call."
COUNTS = ("prompt_eval_count", "eval_count", "prompt_eval_duration", "eval_duration")
Office = dict[str, Any]
Conversation = Callable[[str], str]
_pipe = threading.Lock()
calls: list[dict[str, Any]] = []


def exchange(message: Any) -> Any:
    with _pipe:
        print(json.dumps(message), file=sys.__stdout__, flush=True)
        return json.loads(sys.stdin.readline() or "null")


def embed(text: str) -> list[float]:
    return exchange({"embed": text})


def set_models(office: Office) -> None:
    from llama_index.core import Settings
    from llama_index.core.embeddings import BaseEmbedding
    from llama_index.llms.ollama import Ollama

    class Counted(Ollama):
        def chat(self, *messages: Any, **options: Any) -> Any:
            reply = super().chat(*messages, **options)
            calls.append(reply.raw)
            return reply

        async def achat(self, *messages: Any, **options: Any) -> Any:
            return self.chat(*messages, **options)

    class Borrowed(BaseEmbedding):
        def _get_text_embedding(self, text: str) -> list[float]:
            return embed(text)

        def _get_query_embedding(self, query: str) -> list[float]:
            return embed(query)

        async def _aget_query_embedding(self, query: str) -> list[float]:
            return embed(query)

    model = {"request_timeout": 900, "additional_kwargs": OPTIONS, "system_prompt": office["instructions"]}
    Settings.llm = Counted(office["model"], office["url"], 0, CONTEXT_TOKENS, **model)
    Settings.embed_model, Settings.chunk_size, Settings.chunk_overlap = Borrowed(), CHUNK_TOKENS, 50


def documents_engine(office: Office) -> Any:
    from llama_index.core import Document, VectorStoreIndex

    set_models(office)
    documents = [Document(text=text, metadata={"file_name": name}) for name, text in office["documents"].items()]
    return VectorStoreIndex.from_documents(documents).as_query_engine()


def chatting(engine: Any) -> Callable[[], Conversation]:
    """A query engine has no memory. This is what LlamaIndex offers for follow-ups; a first question goes as it is."""
    from llama_index.core.chat_engine import CondenseQuestionChatEngine

    def conversation() -> Conversation:
        chat = CondenseQuestionChatEngine.from_defaults(engine)
        return lambda question: str(chat.chat(question))

    return conversation


def query_engine(office: Office) -> Callable[[], Conversation]:
    return chatting(documents_engine(office))


def sql_engine(office: Office) -> Callable[[], Conversation]:
    from llama_index.core import SQLDatabase
    from llama_index.core.query_engine import NLSQLTableQueryEngine

    set_models(office)
    return chatting(NLSQLTableQueryEngine(SQLDatabase.from_uri(office["database"])))


def other_tools(office: Office) -> list[dict[str, Any]]:
    """What both agents get beside their search: SQL, a calculator, and the office's own tools."""
    import numexpr
    import sqlalchemy

    def sql(query: str) -> str:
        try:
            with sqlalchemy.create_engine(office["database"]).connect() as connection:
                return str(connection.exec_driver_sql(query).fetchmany(20))
        except sqlalchemy.exc.DBAPIError as error:
            return f"Error: {error.orig}"

    def calculator(expression: str) -> str:
        try:
            return str(numexpr.evaluate(expression, local_dict={}, global_dict={}))
        except Exception as error:  # numexpr raises whatever its parser meets
            return f"Error: {error}"

    def caller(name: str) -> Callable[..., str]:
        return lambda **arguments: exchange({"call": name, "arguments": arguments})

    def described(function: Callable[..., str], argument: str, description: str) -> dict[str, Any]:
        parameters = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
        return {"name": function.__name__, "description": description, "parameters": parameters, "func": function}

    return [
        described(sql, "query", f"Runs a SQLite query. {office['about_tables']}"),
        described(calculator, "expression", "Computes an arithmetic expression, such as 3 * (14 + 9)."),
        *({**tool, "func": caller(tool["name"])} for tool in office["tools"]),
    ]


def react(office: Office) -> Callable[[], Conversation]:
    from llama_index.core.agent.workflow import ReActAgent
    from llama_index.core.llms import ChatMessage
    from llama_index.core.tools import FunctionTool, RetrieverTool, ToolMetadata

    def as_tool(name: str, description: str, parameters: dict[str, Any], func: Callable[..., str]) -> FunctionTool:
        metadata = ToolMetadata(description, name)
        metadata.get_parameters_dict = lambda: parameters
        return FunctionTool(func, metadata)

    retriever = documents_engine(office).retriever
    search = RetrieverTool.from_defaults(retriever, "search", office["about_documents"])
    tools = [search, *(as_tool(**tool) for tool in other_tools(office))]
    agent = ReActAgent(tools=tools, system_prompt=f"{USE_TOOLS} {office['instructions']}", streaming=False)

    async def ask(question: str, history: list[Any]) -> str:
        reply = await agent.run(question, chat_history=list(history), max_iterations=MOST_CALLS + 1)
        history += [ChatMessage(question), reply.response]
        return str(reply)

    def conversation() -> Conversation:
        history: list[Any] = []
        return lambda question: asyncio.run(ask(question, history))

    return conversation


def with_untagged_call(request: Any, handler: Callable[[Any], Any]) -> Any:
    """A small model often leaves out the tags by which Ollama knows a call. The peer is not made to pay for that."""
    from langchain_core.messages.tool import tool_call

    response = handler(request)
    reply = response.result[-1]
    if not reply.tool_calls and (start := reply.text.find('{"name"')) >= 0:
        with suppress(ValueError, KeyError):
            call, _ = json.JSONDecoder().raw_decode(reply.text, start)
            reply.tool_calls = [tool_call(name=call["name"], args=call["arguments"], id=uuid.uuid4().hex)]
            reply.content = ""
    return response


def langgraph(office: Office) -> Callable[[], Conversation]:
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelCallLimitMiddleware, wrap_model_call
    from langchain_core.embeddings import Embeddings
    from langchain_core.tools import StructuredTool, tool
    from langchain_core.vectorstores import InMemoryVectorStore
    from langchain_ollama import ChatOllama
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    class Borrowed(Embeddings):
        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return list(map(embed, texts))

        def embed_query(self, text: str) -> list[float]:
            return embed(text)

    splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
    sources = [{"source": name} for name in office["documents"]]
    chunks = splitter.create_documents(list(office["documents"].values()), sources)
    store = InMemoryVectorStore.from_documents(chunks, Borrowed())

    @tool(description=office["about_documents"])
    def search(query: str) -> str:
        return "\n\n".join(f"{it.metadata['source']}:\n{it.page_content}" for it in store.similarity_search(query))

    others = [StructuredTool(args_schema=it.pop("parameters"), **it) for it in other_tools(office)]
    model = ChatOllama(model=office["model"], base_url=office["url"], temperature=0, num_ctx=CONTEXT_TOKENS, **OPTIONS)
    prompt = f"{USE_TOOLS} {office['instructions']} {TOOL_FIRST}"
    limit = ModelCallLimitMiddleware(run_limit=MOST_CALLS, exit_behavior="error")
    middleware = [limit, wrap_model_call(with_untagged_call)]
    agent = create_agent(model, [search, *others], system_prompt=prompt, middleware=middleware)

    def conversation() -> Conversation:
        messages: list[Any] = []

        def ask(question: str) -> str:
            for state in agent.stream({"messages": [*messages, ("user", question)]}, stream_mode="values"):
                if len(state["messages"]) > len(messages) and state["messages"][-1].type == "ai":
                    calls.append(state["messages"][-1].response_metadata)
                messages[:] = state["messages"]
            return messages[-1].text

        return ask

    return conversation


def answer(conversation: Conversation, questions: list[str]) -> dict[str, Any]:
    """To the last question. A peer that fails gives none."""
    for question in questions:
        calls.clear()
        try:
            said, failure = conversation(question), ""
        except Exception as error:  # a reply that it cannot parse, or its limit of calls
            said, failure = "", repr(error)
    totals = {name: sum(call.get(name) or 0 for call in calls) for name in COUNTS}
    return {"answer": said, "failure": failure, "calls": len(calls), **totals}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        peers = {each.__name__: each for each in (query_engine, sql_engine, react, langgraph)}
        new_conversation, result = peers[sys.argv[1]](json.loads(sys.stdin.readline())), {}
        while questions := exchange(result):
            result = answer(new_conversation(), questions)
