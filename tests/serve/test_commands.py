import runpy
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner
from served import PASSWORD, serving
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.cli import main
from aiguillage.settings import PARALLEL


def command(*words, typed=None):
    return CliRunner().invoke(main, words, input=typed)


def test_accounts_and_keys_are_made_changed_and_revoked(shop, payroll, accounts):
    assert "10 characters" in command("user", "add", "ann", "--theme", "shop", typed="short\n").output
    assert "Did you mean 'shop'" in command("user", "add", "ann", "--theme", "shoq").output
    assert "cannot name" in command("user", "add", "a b", "--theme", "shop").output
    assert command("user", "add", "Ann", "--theme", "shop", typed=f"{PASSWORD}\r\n").exit_code == 0
    session = accounts.open_session(accounts.with_password("ann", PASSWORD).name)
    command("user", "set", "ann", "--theme", "payroll", "--approve", "--password", typed="another long one\n")
    assert command("user", "list").output == "ann\tpayroll\tpassword\tmay approve\n"
    assert accounts.with_session(session) is None and accounts.with_password("ann", "another long one")
    command("user", "revoke", "ann")
    assert "is taken" in command("key", "add", "ann", "--theme", "shop").output
    key = command("key", "add", "app", "--theme", "shop").stdout.strip()
    assert list(accounts.with_key(key).themes) == ["shop"]
    command("key", "revoke", "app")
    assert accounts.with_key(key) is None and "revoked" in command("key", "list").output


def test_serve_says_why_it_will_not_start(shop, accounts, monkeypatch):
    monkeypatch.setenv(PARALLEL, "1")
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    assert "would let anyone in" in command("serve", "--theme", "shop", "--host", "0.0.0.0").output
    assert "PEM" in command("serve", "--theme", "shop", "--tls-cert", str(shop.folder / "theme.yaml")).output
    accounts.add_key("app", [shop])
    accounts.file.write_text("{")
    assert "nobody can be let in" in command("serve", "--theme", "shop").output


def test_the_server_deletes_runs_older_than_it_is_told_to_keep(shop):
    ChatEngine(shop).ask("2 + 2")
    with serving(shop, keep_days=1e-9) as served:
        assert eventually(lambda: served.runs() == [], 30)


def test_the_command_loses_no_finished_run_to_a_kill(tmp_path):
    load = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "serve_load.py"))
    assert load["kill_and_restart"](tmp_path, clients=3, answers=3)["faults"] == []
