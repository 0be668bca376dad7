"""The loops are LlamaIndex's agents, and its LLMs, tools and retrievers pass the same gate, checks and record."""

import json
import threading

import pytest
from llama_index.core import Document, SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.tools import FunctionTool, QueryEngineTool, RetrieverTool
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.llms.ollama import Ollama
from llama_index.llms.openai_like import OpenAILike
from scripted_model import MODEL, Reply

from aiguillage import AiguillageError, ChatEngine, theme_problems
from aiguillage.agents import workflow
from aiguillage.runs.events import ModelCalled, Notice, ToolFinished

NO_EMBEDDER = {"theme.yaml": "retrieval: {embedder: none}"}
NAILS = "I have 37 boxes of 41 nails. How many?"
STEP = {"thought": "I multiply.", "tool": "calcul_tool", "arguments": {"expression": "37 * 41"}}
DEPOSIT = "The deposit for a kayak is 120 euros."


class Recited(CustomLLM):
    """An LLM that neither streams, chats nor calls tools."""

    replies: list
    prompts: list = []

    @property
    def metadata(self):
        return LLMMetadata(model_name="recited")

    def complete(self, prompt, formatted=False, **options):
        self.prompts.append(prompt)
        return CompletionResponse(text=self.replies.pop(0))

    def stream_complete(self, prompt, formatted=False, **options):
        raise NotImplementedError


class Shelf(BaseRetriever):
    def __init__(self, *texts):
        super().__init__()
        self.texts, self.asked = texts, []

    def _retrieve(self, query):
        self.asked.append(query.query_str)
        metadata = {"file_name": "hire.pdf", "page_label": "3"}
        return [NodeWithScore(node=TextNode(text=text, metadata=metadata), score=0.8) for text in self.texts]


def stock(item: str, shelf: int = 1) -> dict:
    """How many of an item are in stock."""
    return {"item": item, "count": 42 * shelf}


@pytest.mark.parametrize(
    ("strategy", "kind"), [("guided", ReActAgent), ("classic", ReActAgent), ("native", FunctionAgent)]
)
def test_a_loop_is_the_stock_agent_with_the_themes_tools_and_model(model, monkeypatch, strategy, kind):
    built, build = [], workflow.build_agent
    monkeypatch.setattr(workflow, "build_agent", lambda loop: built.append(build(loop)) or built[0])
    model.says("Light scatters.")
    assert ChatEngine(strategy=strategy).ask("Why is the sky blue?").answer == "Light scatters."
    assert type(built[0]) is kind and built[0].llm.metadata.model_name == MODEL
    tools = {tool.metadata.name: tool.metadata for tool in built[0].tools}
    assert tools["tva_tool"].get_parameters_dict()["required"] == ["amount"]


def test_any_llm_runs_the_agent_and_its_answer_is_checked():
    llm = Recited(replies=[json.dumps(STEP), '{"thought": "Done.", "tool": "answer"}', "1517 nails, says Hugo."])
    run = ChatEngine(llm=llm, strategy="guided").ask(NAILS)
    assert (run.answer, run.unverified, run.cost.model_calls) == ("1517 nails, says Hugo.", ["Hugo"], 3)
    assert run.of_type(ModelCalled)[0].model == "recited" and run.cost.prompt_tokens > 100
    assert "under this schema" in llm.prompts[0] and "under this schema" not in llm.prompts[2]


def adapter(model, kind, name=MODEL, **settings):
    if kind == "ollama":
        return Ollama(name, base_url=model.url, **settings)
    return OpenAILike(model=name, api_base=f"{model.url}/v1", api_key="none", is_chat_model=True, **settings)


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_a_cloud_model_behind_an_adapter_is_announced_whatever_its_name(model, kind):
    model.models.append("renamed:latest")
    model.remote_hosts = {"renamed:latest": "https://ollama.com:443"}
    model.says("Answer: Light scatters.")
    (notice,) = ChatEngine(llm=adapter(model, kind, "renamed:latest"), strategy="classic").ask("Why?").of_type(Notice)
    assert "go to ollama.com" in notice.text


def test_an_adapter_is_spared_null_choices_beside_the_usage(model):
    model.null_choices = True
    model.says("Answer: Light scatters.")
    assert ChatEngine(llm=adapter(model, "openai"), strategy="classic").ask("Why?").answer == "Light scatters."


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_an_adapter_keeps_its_settings_and_is_given_the_schema_run_after_run(model, kind):
    engine = ChatEngine(llm=adapter(model, kind, temperature=0.3), strategy="guided")
    for _ in range(2):
        model.says(STEP)
        model.answers("1517 nails.\nNext step? None.")
        assert engine.ask(NAILS).answer == "1517 nails."
    sent = model.requests[0]
    assert sent.get("options", sent)["temperature"] == 0.3 and {"format", "response_format"} & sent.keys()


def test_an_llm_that_calls_tools_runs_the_native_loop_and_another_is_refused(model):
    model.says(Reply(calls=[("tva_tool", {"amount": 80})]), "96 euros.")
    run = ChatEngine(llm=Ollama(MODEL, base_url=model.url), strategy="native").ask("Add tax to 80.")
    assert run.answer == "96 euros." and run.of_type(ToolFinished)[0].result["total"] == 96
    assert "does not support native" in ChatEngine(llm=Recited(replies=[]), strategy="native").ask("Why?").answer


def test_an_llm_is_held_to_the_limits_and_its_failure_is_named(model, make_theme):
    model.says(Reply("Light scatters. " * 200, delay=0.005))
    theme, llm = make_theme({"theme.yaml": "limits: {answer_tokens: 20}"}), Ollama(MODEL, base_url=model.url)
    assert ChatEngine(theme, llm=llm, strategy="classic").ask("Why?").stop == "limit" and model.hung_up.wait(30)
    run = ChatEngine(llm=Recited(replies=[]), strategy="classic").ask("Why?")
    assert run.stop == "error" and "settings of that LLM" in run.answer


def test_tools_of_every_kind_pass_the_gate():
    class Clock(BaseToolSpec):
        spec_functions = ["hour"]

        def hour(self) -> str:
            """The hour."""
            return "noon"

    async def double(number: int) -> int:
        return 2 * number

    def handoff() -> str:
        """Hand over."""
        return "done"

    tools = [FunctionTool.from_defaults(stock), FunctionTool.from_defaults(async_fn=double), Clock(), handoff]
    engine = ChatEngine(tools=tools, llm=Recited(replies=["Action: handoff", "Answer: Done."]), strategy="classic")
    assert (
        engine.toolbox.get("stock").prompt_line() == "- stock(item: string, shelf=1): How many of an item are in stock."
    )
    assert engine.call_tool("stock", item="tyre", shelf="2") == {"item": "tyre", "count": 84}
    assert [engine.call_tool("double", number=4), engine.call_tool("hour")] == [{"value": 8}, {"value": "noon"}]
    assert engine.ask("Hand over.").of_type(ToolFinished)[0].result == {"value": "done"}
    with pytest.raises(AiguillageError, match="'shelf' cannot be 'top'"):
        engine.call_tool("stock", item="tyre", shelf="top")


def test_a_tool_that_acts_waits_for_approval_and_may_return_directly(model):
    ordered = []

    def order(item: str) -> str:
        """Order an item."""
        ordered.append(item)
        return f"One {item} is on its way."

    engine = ChatEngine(
        tools=[FunctionTool.from_defaults(order, return_direct=True)], acts=["order"], strategy="native"
    )
    model.says(Reply(calls=[("order", {"item": "tyre"})]))
    run = engine.ask("Order a tyre.")
    assert (run.stop, ordered) == ("needs_approval", [])
    assert (engine.resume(run.id).answer, ordered) == ("One tyre is on its way.", ["tyre"])


@pytest.mark.parametrize("kind", ["retriever", "query engine"])
def test_what_a_search_tool_finds_is_cited(model, kind):
    if kind == "retriever":
        tool = RetrieverTool.from_defaults(Shelf(DEPOSIT), name="hire", description="Hire terms.")
    else:
        index = SummaryIndex([Document(text=DEPOSIT, metadata={"file_name": "hire.pdf"})])
        tool = QueryEngineTool.from_defaults(index.as_query_engine(Recited(replies=["120 euros."])), "hire", "Terms.")
    model.says(Reply(calls=[("hire", {"input": "kayak deposit"})]), "The deposit is 120 euros.")
    run = ChatEngine(tools=[tool], strategy="native").ask("What is the kayak deposit?")
    assert [(source.source, source.support) for source in run.sources] == [("hire.pdf", DEPOSIT)]


def test_a_retriever_is_asked_once_and_its_passages_bound_the_answer(model, make_theme):
    shelf = Shelf("Filler comes first. " * 300 + DEPOSIT + " Filler follows." * 300, "Paddles are free.")
    engine = ChatEngine(make_theme(NO_EMBEDDER), retriever=shelf)
    model.says("Answer: 120 euros.", "Answer: 150 euros.")
    run = engine.ask("What is the deposit for a kayak?")
    assert (run.route.kind, run.answer, len(shelf.asked)) == ("tool", "120 euros.", 1)
    assert [(source.source, source.page, source.support) for source in run.sources] == [("hire.pdf", 3, DEPOSIT)]
    assert DEPOSIT in model.prompt() and "Paddles" in model.prompt() and model.prompt().count("Filler") < 150
    assert engine.ask("What is the deposit for a kayak?").stop == "not_found"
    assert engine.ask("2 + 2").value == 4 and len(shelf.asked) == 2
    assert len(engine.search("kayak", k=1)) == 1


def test_a_retriever_on_ask_is_not_sent_the_question_before_approval(model, make_theme):
    shelf, theme = (
        Shelf(DEPOSIT),
        make_theme({"theme.yaml": "retrieval: {embedder: none}\ntools: {rag_search: {approval: ask}}"}),
    )
    engine = ChatEngine(theme, retriever=shelf)
    run = engine.ask("What is the deposit for a kayak?")
    assert (run.stop, shelf.asked) == ("needs_approval", [])
    model.says("Answer: 120 euros.")
    assert engine.resume(run.id).answer == "120 euros."


def test_a_retriever_that_hangs_is_named(make_theme):
    class Stuck(BaseRetriever):
        def _retrieve(self, query):
            return threading.Event().wait(5) or []

    run = ChatEngine(make_theme({"theme.yaml": "tools: {rag_search: {timeout: 0.1}}"}), retriever=Stuck()).ask("Why?")
    assert run.stop == "error" and "Stuck did not answer within 0.1 s" in run.answer


def test_a_theme_brings_its_parts_unless_its_code_is_off(model, make_theme):
    code = f'''
        from llama_index.core.tools import FunctionTool
        from llama_index.llms.ollama import Ollama

        class ThemeToolKit:
            acts = ("order",)
            tools = [FunctionTool.from_defaults(lambda: "ordered", name="order", description="Order.")]

            def __init__(self):
                self.llm = Ollama("{MODEL}", base_url="{model.url}", temperature=0.3)
    '''
    theme = make_theme({"tools.py": code})
    assert ChatEngine(theme).toolbox.get("order").approval == "ask"
    model.says(*["Answer: Light scatters."] * 3)
    for options in ({}, {"model": MODEL}, {"run_theme_code": False}):
        ChatEngine(theme, strategy="classic", **options).ask("Why?")
    assert [request["options"]["temperature"] for request in model.requests] == [0.3, 0, 0]


def test_a_themes_faulty_part_is_reported_and_its_own_attributes_are_left_alone(model, make_theme):
    code = """
        from llama_index.core import SummaryIndex

        class ThemeToolKit:
            tools, retriever = ["hammer"], SummaryIndex([])
    """
    (problem,) = theme_problems(ChatEngine(make_theme({"tools.py": code})))
    assert "as_retriever()" in problem
    model.says("Light scatters.")
    run = ChatEngine(make_theme({"tools.py": "import absent_client"}), strategy="guided").ask("Why?")
    assert "absent_client" in run.of_type(Notice)[0].text


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ({"llm": "qwen3"}, "use model instead"),
        ({"llm": Recited(replies=[]), "model": "qwen3"}, "Keep one"),
        ({"retriever": SummaryIndex([])}, "as_retriever"),
        ({"tools": ["stock"]}, "not str"),
        ({"tools": [stock], "acts": ["stok"]}, "Did you mean 'stock'"),
    ],
)
def test_a_wrong_part_is_refused_at_once(given, cure):
    with pytest.raises(AiguillageError, match=cure):
        ChatEngine(**given)
