"""The wheel, installed outside the checkout. Its dependencies are those of the running environment."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from waiting import eventually

from aiguillage.system.processes import free_port

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "dossier d'été"
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([*uv, "pip", "install", "--no-deps", "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


def start(installed, *words, **options):
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    return subprocess.Popen([sys.executable, *words], cwd=installed.parent, env=environment, text=True, **options)


def test_it_holds_the_pages_themes_and_notebooks(installed):
    for part in ("app.py", "pages/*.py", "themes/**/*.yaml", "themes/**/*.md", "notebooks/*.ipynb", ".streamlit/*"):
        assert 0 < len(list(ROOT.glob(part))) == len(list((installed / "aiguillage" / "bundled").glob(part))), part
    assert (installed / "bin" / "aiguillage").exists() and list(installed.rglob("chatml.gotmpl"))


def test_it_answers_from_its_own_themes(installed):
    listing = start(installed, "-m", "aiguillage", "theme", "list", stdout=subprocess.PIPE).communicate()[0]
    assert str(installed) in listing and str(ROOT) not in listing
    words = ["ask", "--theme", "atelier", "--json", "Prix TTC du vélo Aubrac ?"]
    assert (
        json.loads(start(installed, "-m", "aiguillage", *words, stdout=subprocess.PIPE).communicate()[0])["value"]
        == 1290
    )


def test_it_opens_the_app_on_loopback_for_whoever_has_its_link(installed, monkeypatch):
    monkeypatch.setenv("BROWSER", """sh -c 'echo "$0" > opened' %s""")
    monkeypatch.setenv("DISPLAY", ":unused")
    port = free_port(18501)
    app = start(installed, "-m", "aiguillage", "--port", str(port), stdout=subprocess.PIPE)
    try:
        printed = next(line.split()[-1] for line in app.stdout if "URL" in line)
        links = psutil.Process(app.pid).net_connections()
        assert {(link.laddr.ip, link.laddr.port) for link in links} == {("127.0.0.1", port)}
        opened = eventually(lambda: (installed.parent / "opened").read_text().strip(), 60, despite=OSError)
        assert opened != printed  # other users can read a browser's command line
        visits = [f"http://127.0.0.1:{port}/", printed, printed, opened, opened]
        replies = [httpx.get(link, trust_env=False, timeout=60, follow_redirects=True) for link in visits]
        assert [reply.status_code for reply in replies] == [401, 200, 200, 200, 401]
    finally:
        app.terminate()
        app.wait()
