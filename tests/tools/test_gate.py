import pytest

from aiguillage import AiguillageError, ChatEngine

TOOLS = '''
    import datetime, time
    from typing import Literal

    class ThemeToolKit:
        def describe(self, day: datetime.date, size: Literal["Small", "Large"] = "Small", price: float = 1) -> dict:
            """Describe an order."""
            return {"weekday": day.isoweekday(), "size": size, "price": price}

        async def later(self, name: str) -> str:
            """Answer asynchronously."""
            return name

        def hang(self) -> None:
            """Never answer."""
            time.sleep(30)

        def fail(self) -> float:
            """Divide by zero."""
            return 1 / 0

        def flood(self) -> str:
            """Say too much."""
            return "x" * 3_000_000

        def undocumented(self) -> int:
            return 1
'''


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme({"tools.py": TOOLS, "theme.yaml": "tools: {hang: {timeout: 0.2}}"}))


def test_arguments_arrive_as_the_function_declared_them(engine):
    result = engine.call_tool("describe", day="2026-03-02", size="large", price="2,5")
    assert result == {"weekday": 1, "size": "Large", "price": 2.5}
    assert engine.call_tool("later", name="Ada") == {"value": "Ada"}


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("descrybe", {}, "Did you mean 'describe'"),
        ("describe", {}, "needs 'day'"),
        ("describe", {"day": "2026-03-02", "size": "Huge"}, "'Small' or 'Large'"),
        ("describe", {"day": "2026-03-02", "prize": 2}, "Did you mean 'price'"),
        ("hang", {}, "did not answer within 0.2 s"),
        ("fail", {}, r"ZeroDivisionError in tools.py, line \d+"),
        ("flood", {}, "Ask for less"),
    ],
)
def test_each_failure_names_its_cause(engine, tool, arguments, message):
    with pytest.raises(AiguillageError, match=message):
        engine.call_tool(tool, **arguments)


def test_one_faulty_method_leaves_the_others(engine):
    (problem,) = engine.toolbox.problems()
    assert "undocumented has no docstring" in problem and "tools.py, line" in problem


@pytest.mark.parametrize("source", ["x = 1\ndef broken(:\n", "x = 1\nimport not_installed_anywhere\n"])
def test_a_broken_toolkit_names_its_line_and_a_fix_needs_no_restart(make_theme, source):
    folder = make_theme({"tools.py": source})
    engine = ChatEngine(folder)
    assert "tools.py, line 2" in engine.toolbox.problems()[0]
    assert engine.ask("2+2").value == 4
    make_theme({"tools.py": TOOLS})
    assert engine.call_tool("later", name="Ada") == {"value": "Ada"}


def test_untrusted_code_is_not_run(make_theme):
    folder = make_theme({"tools.py": "open(__file__ + '.ran', 'w').close()"})
    ChatEngine(folder, run_theme_code=False).toolbox.all()
    assert not (folder / "tools.py.ran").exists()


def test_a_theme_sets_a_tools_default(make_theme):
    engine = ChatEngine(make_theme({"theme.yaml": "tools: {tva_tool: {defaults: {rate: 8.1}}}"}))
    assert engine.call_tool("tva_tool", amount=100)["total"] == 108.1
