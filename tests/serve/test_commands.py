import runpy
import socket
import sys
from pathlib import Path

import pytest
import uvicorn
from click.testing import CliRunner
from served import PASSWORD, serving
from waiting import eventually

from aiguillage import ChatEngine, load_theme
from aiguillage.cli import main
from aiguillage.serve.desk import Desk
from aiguillage.settings import PARALLEL
from aiguillage.system.owner_token import key_for
from aiguillage.system.processes import free_port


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
    beyond = ("serve", "--theme", "shop", "--host", "0.0.0.0")
    assert "no account or key" in command(*beyond, "--behind-tls-proxy").output
    assert "--open would let anyone in" in command(*beyond, "--open").output
    assert "--open would let anyone in" in command("serve", "--open", "--behind-tls-proxy").output
    assert "PEM" in command("serve", "--theme", "shop", "--tls-cert", str(shop.folder / "theme.yaml")).output
    accounts.add_key("app", [shop])
    assert "in clear" in command(*beyond).output
    accounts.file.write_text("{")
    assert "nobody can be let in" in command("serve", "--theme", "shop").output


def test_serve_prints_a_key_until_there_is_an_account_and_follows_a_moved_theme(shop, accounts, monkeypatch, tmp_path):
    monkeypatch.setenv(PARALLEL, "1")
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    monkeypatch.setattr(Desk, "prepare", lambda _: None)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    serve, key = ("serve", "--port", str(free_port())), key_for("serve", shop.home)
    assert f"/?token={key}\n" in command(*serve).stdout and f"Key: {key}\n" in command(*serve).stdout
    assert key not in command(*serve, "--open").output
    accounts.add_key("app", [shop])
    moved = load_theme(shop.folder.rename(tmp_path / "store"))
    said = command(*serve, "--open").output
    assert key not in said and "no effect" in said and "store: version 1" in said and moved.key == shop.key


def test_the_server_deletes_runs_older_than_it_is_told_to_keep(shop):
    ChatEngine(shop).ask("2 + 2")
    with serving(shop, keep_days=1e-9) as served:
        assert eventually(lambda: served.runs() == [], 30)


def test_the_command_loses_no_finished_run_to_a_kill(tmp_path):
    load = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "serve_load.py"))
    assert load["kill_and_restart"](tmp_path, clients=3, answers=3)["faults"] == []
