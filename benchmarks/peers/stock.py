"""A stock assistant, run in the peers' own environment: `python stock.py PEER`. benchmarks/peers.py talks to it.

The first line that it reads describes the office, and each later one is a conversation. It asks back for embeddings.
"""

import json
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

# As many as Aiguillage allows itself: five steps and an answer.
MOST_CALLS = 6
OPTIONS = {"num_predict": 400, "repeat_penalty": 1.0}
# Room for the stock prompts, so that the server cuts none of them.
CONTEXT_TOKENS = 8192
# The embedder reads no further.
CHUNK_TOKENS = 512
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


def documents_engine(office: Office) -> Any:
    from llama_index.core import Document, Settings, VectorStoreIndex
    from llama_index.core.embeddings import BaseEmbedding
    from llama_index.llms.ollama import Ollama

    class Counted(Ollama):
        def chat(self, *messages: Any, **options: Any) -> Any:
            reply = super().chat(*messages, **options)
            calls.append(reply.raw)
            return reply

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


def router(office: Office) -> Callable[[], Conversation]:
    from llama_index.core import SQLDatabase
    from llama_index.core.query_engine import NLSQLTableQueryEngine, RouterQueryEngine
    from llama_index.core.selectors import LLMSingleSelector
    from llama_index.core.tools import QueryEngineTool

    documents = QueryEngineTool.from_defaults(documents_engine(office), description=office["about_documents"])
    sql = NLSQLTableQueryEngine(SQLDatabase.from_uri(office["database"]))
    tables = QueryEngineTool.from_defaults(sql, description=office["about_tables"])
    return chatting(RouterQueryEngine(LLMSingleSelector.from_defaults(), [documents, tables]))


def langgraph(office: Office) -> Callable[[], Conversation]:
    import numexpr
    import sqlalchemy
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelCallLimitMiddleware
    from langchain_core.embeddings import Embeddings
    from langchain_core.tools import tool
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
    store, database = (
        InMemoryVectorStore.from_documents(chunks, Borrowed()),
        sqlalchemy.create_engine(office["database"]),
    )

    @tool(description=office["about_documents"])
    def search(query: str) -> str:
        return "\n\n".join(f"{it.metadata['source']}:\n{it.page_content}" for it in store.similarity_search(query))

    @tool(description=f"Runs a SQLite query. {office['about_tables']}")
    def sql(query: str) -> str:
        try:
            with database.connect() as connection:
                return str(connection.exec_driver_sql(query).fetchmany(20))
        except sqlalchemy.exc.DBAPIError as error:
            return f"Error: {error.orig}"

    @tool(description="Computes an arithmetic expression, such as 3 * (14 + 9).")
    def calculator(expression: str) -> str:
        try:
            return str(numexpr.evaluate(expression, local_dict={}, global_dict={}))
        except Exception as error:  # numexpr raises whatever its parser meets
            return f"Error: {error}"

    model = ChatOllama(model=office["model"], base_url=office["url"], temperature=0, num_ctx=CONTEXT_TOKENS, **OPTIONS)
    prompt = f"{office['instructions']} Use a tool before you answer.\nThe database:\n{office['schema']}"
    limit = ModelCallLimitMiddleware(run_limit=MOST_CALLS, exit_behavior="error")
    agent = create_agent(model, [search, sql, calculator], system_prompt=prompt, middleware=[limit])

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
        peers = {"query_engine": query_engine, "router": router, "langgraph": langgraph}
        new_conversation, result = peers[sys.argv[1]](json.loads(sys.stdin.readline())), {}
        while questions := exchange(result):
            result = answer(new_conversation(), questions)
