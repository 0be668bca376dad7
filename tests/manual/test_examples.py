"""The manual fails when it is wrong.

In each page, in order: a block whose first line is a comment naming a file is saved there; any other `python` block
runs; in a `console` block, each `$` command runs and prints the lines that follow it.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import aiguillage
from aiguillage import ChatEngine
from aiguillage.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|<!--) ([\w/]+\.\w+)(?: -->)?\n")
RUNNABLE = [page for page in PAGES if re.search(r"^```(python|console)", page.read_text("utf-8"), re.MULTILINE)]


def run_commands(transcript):
    for part in transcript.split("$ aiguillage ")[1:]:
        command, *expected = part.strip().splitlines()
        result = CliRunner().invoke(main, shlex.split(command))
        assert result.exit_code == 0, result.output
        assert all(line in result.output for line in expected), result.output


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_a_pages_examples_work(page, model, tmp_path, monkeypatch):
    model.keeps_answering("Dix ans.")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if named := FILE_NAME.match(code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code[named.end() :], "utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "console":
            run_commands(code)


def test_the_settings_shown_as_defaults_are_the_defaults(make_theme):
    ((_, code),) = BLOCK.findall((ROOT / "docs" / "themes.md").read_text("utf-8"))
    shown, default = (
        ChatEngine(make_theme({"theme.yaml": code})).theme.config,
        ChatEngine(make_theme(name="bare")).theme.config,
    )
    assert (shown.limits, shown.retrieval, shown.router) == (default.limits, default.retrieval, default.router)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_and_the_notebooks_use_only_the_supported_names():
    texts = "\n".join(path.read_text("utf-8") for path in [*PAGES, *ROOT.glob("notebooks/*.ipynb")])
    assert re.findall(r"(?:from|import) aiguillage\.\w+", texts) == []
    assert set(re.findall(r"`aiguillage\.(\w+)", texts)) <= set(aiguillage.__all__)
    assert all(getattr(aiguillage, name).__name__.endswith(name) for name in aiguillage.__all__)
