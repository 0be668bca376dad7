import sys
from pathlib import Path

from aiguillage import ChatEngine
from aiguillage.tools.permissions import set_approval

SERVER = Path(__file__).with_name("stock_server.py")


def settings(extra="", approval="ask", tool="allow"):
    server = f"{{command: ['{sys.executable}', '{SERVER}'{extra}], approval: {approval}, connect_timeout: 100}}"
    return f"mcp: {{stock: {server}}}\ntools: {{stock_order: {{approval: {tool}}}, stock_status: {{approval: deny}}}}\n"


def approvals(engine):
    return [engine.toolbox.get(f"stock_{name}").approval for name in ("order", "level", "status")]


def test_a_permission_ends_when_the_command_changes_and_can_be_given_again(make_theme):
    folder = make_theme({"theme.yaml": settings(approval="allow")})
    assert approvals(ChatEngine(folder)) == ["allow", "allow", "deny"]
    (folder / "theme.yaml").write_text(settings(", --another", "allow"))
    engine = ChatEngine(folder)
    assert approvals(engine) == ["ask", "ask", "deny"]
    assert "'stock_order' asks again" in " ".join(engine.toolbox.problems())
    set_approval(engine.theme, "tools", "stock_order", "allow")
    assert approvals(engine) == ["allow", "ask", "deny"]
    set_approval(engine.theme, "mcp", "stock", "allow")
    assert approvals(engine) == ["allow", "allow", "deny"] and not engine.toolbox.problems()


def test_a_permission_left_by_a_removed_server_is_not_the_next_ones(make_theme):
    folder = make_theme({"theme.yaml": settings().partition("\n")[2]})
    assert not ChatEngine(folder).toolbox.problems()
    (folder / "theme.yaml").write_text(settings())
    assert approvals(ChatEngine(folder)) == ["ask", "ask", "deny"]
