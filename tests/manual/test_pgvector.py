"""The manual's theme on a real PostgreSQL with pgvector, from conda-forge, on loopback."""

import os
import re
import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from aiguillage import ChatEngine
from aiguillage.settings import cache_dir
from aiguillage.system.processes import free_port

PAGE = Path(__file__).parents[2] / "docs" / "llamaindex.md"
HIRE = "The deposit for a kayak is 120 euros.\n\nThe boathouse shuts at dusk.\n\nLes gilets sont prêtés gratuitement."
# In a child process, which ends abruptly: the installer may crash at exit after doing its work.
INSTALL = """
import asyncio, os, pathlib, sys, rattler

async def install(prefix, cache):
    gateway, here = rattler.Gateway(cache_dir=cache / "index"), rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["postgresql", "pgvector"], gateway=gateway, virtual_packages=here)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

asyncio.run(install(*map(pathlib.Path, sys.argv[1:])))
os._exit(0)
"""


@pytest.fixture
def stop_postgres(monkeypatch):
    # PostgreSQL refuses to run as root, and another account cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        folder.chmod(0o777)
        subprocess.run(
            [sys.executable, "-c", INSTALL, folder / "program", cache_dir() / "tests" / "pgvector"], check=True
        )
        run = partial(subprocess.run, cwd=folder, user="nobody" if os.getuid() == 0 else None)
        programs = folder / "program" / "bin"
        run([programs / "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync", "data"], check=True)
        control = [programs / "pg_ctl", "-D", "data", "-l", "log"]
        run([*control, "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start"], check=True)
        for variable, value in {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "postgres"}.items():
            monkeypatch.setenv(variable, value)
        yield (stop := partial(run, [*control, "-m", "immediate", "stop"]))
        stop()


def test_a_theme_answers_from_a_collection_on_a_server(stop_postgres, model, make_theme, tmp_path, monkeypatch):
    theme = make_theme(dict(re.findall(r"^# archive/(\S+)\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)))
    (tmp_path / "hire.md").write_text(HIRE, "utf-8")
    with monkeypatch.context() as patch:  # as `python archive/fill.py hire.md`, less the loading of the libraries
        patch.setitem(sys.modules, "tools", type("tools", (), runpy.run_path(theme / "tools.py")))
        patch.setattr(sys, "argv", ["fill.py", str(tmp_path / "hire.md")])
        runpy.run_path(theme / "fill.py")

    engine = ChatEngine(theme)
    model.says("Answer: La caution est de 120 euros.")
    run = engine.ask("Quelle est la caution pour un kayak ?")
    assert (run.route.kind, run.stop, run.cost.model_calls) == ("tool", "answered", 2)
    assert [(source.source, source.support) for source in run.sources] == [("hire.md", HIRE.split("\n")[0])]
    assert engine.detect_tool_and_plan("Who painted the Mona Lisa?").kind == "react"

    stop_postgres()
    run = engine.ask("When does the boathouse shut?")
    assert run.stop == "error" and "The retriever Archive failed" in run.answer
