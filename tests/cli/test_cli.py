import json
import os
import socket
import subprocess
import sys

import pytest
from choices import QUESTION, offer_choices
from click.testing import CliRunner

from aiguillage.cli import main
from aiguillage.system.processes import free_port


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)])


def test_ask_prints_the_run_as_json():
    printed = json.loads(run("ask", "--json", "-3 + 5").stdout)
    assert (printed["value"], printed["route"]["kind"], printed["cost"]["model_calls"]) == (2, "direct", 0)


def test_a_themes_objects_are_finalised_when_a_command_ends(make_theme, tmp_path):
    toolkit = f"""
        import os

        class ThemeToolKit:
            def __init__(self):
                self.cycle = self

            def __del__(self, make=os.mkdir):
                make({str(tmp_path / "closed")!r})
    """
    theme = make_theme({"tools.py": toolkit})
    subprocess.run([sys.executable, "-m", "aiguillage", "tools", "--theme", theme], check=True)
    assert (tmp_path / "closed").exists()


def test_ask_shows_the_answer_once_with_what_is_unverified_and_the_cost(model):
    model.answers("It was \x1b[31mpainted in 1503.")
    result = run("ask", "When was the Mona Lisa painted?")
    assert result.stdout.count("painted in 1503") == 1 and "\x1b" not in result.stdout
    assert "Unverified: " in result.stdout and "own knowledge" in result.stdout and "model call" in result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ask", "--theme", "nowhere", "2+2"], "No theme or folder"),
        (["ask", "Who painted the Mona Lisa?"], "OLLAMA_HOST"),
        (["ask", "--jsno", "2+2"], "--jsno"),
        (["tools", "calcul_tool", '{"expression": "1/0"}'], "zero"),
        (["--theme", "nowhere"], "No theme or folder"),
        (["--theme", "atelier", "ask", "2+2"], "goes after the command"),
        (["doctor"], "unset OLLAMA_HOST"),
    ],
)
def test_a_failure_is_a_message_and_an_exit_code(words, cause):
    result = run(*words)
    assert isinstance(result.exception, SystemExit) and result.exit_code and cause in result.output


def test_tools_lists_a_themes_own_beside_the_general_ones():
    listing = run("tools", "--theme", "atelier").stdout
    assert "tva_tool(amount: number" in listing and "devis_reparation" in listing


def test_doctor_passes_when_all_is_well(model):
    result = run("doctor")
    assert result.exit_code == 0 and "scripted:latest" in result.stdout


@pytest.mark.parametrize("theme", ["general", "atelier", "documentaliste"])
def test_the_bundled_themes_pass_their_check(theme):
    result = run("theme", "check", theme)
    assert result.exit_code == 0, result.output


def test_a_busy_port_gives_way_to_another():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert free_port(busy.getsockname()[1]) != busy.getsockname()[1]


def test_doctor_names_the_document_that_it_could_not_read(make_theme, model):
    theme = make_theme({"documents/lease.pdf": "no PDF", "theme.yaml": "retrieval: {embedder: none}"})
    run("ingest", theme)
    assert "lease.pdf: It is corrupt" in run("doctor", "--theme", theme).output


def test_theme_check_reads_the_cases_too(make_theme):
    result = run("theme", "check", make_theme({"cases.yaml": "cases:\n  - {question: Why, nuber: 3}\n"}))
    assert result.exit_code == 1 and "cases.yaml, line 2: unknown key 'nuber'" in result.output


@pytest.mark.parametrize("file", ["theme.yaml", "cases.yaml"])
def test_a_file_nested_beyond_reason_is_refused(make_theme, file):
    result = run("theme", "check", make_theme({file: "title: " + "[" * 60 + "]" * 60}))
    assert result.exit_code == 1 and f"{file}, line 1: the file is too large or too deeply nested" in result.output


def test_a_windows_console_loses_no_figure_and_no_json():
    def printed(*words):
        command, environment = [sys.executable, "-m", "aiguillage", "ask", *words], {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        return done.stdout.decode("cp1252"), done.stderr.decode("cp1252")

    answer, steps = printed("TVA à 5,5 % sur 1 250,50 €")
    assert "1 250,50 €" in answer.replace("\xa0", " ") and steps.startswith("-> direct")
    assert "1\u202f250,50" in json.loads(printed("--json", "TVA à 5,5 % sur 1 250,50 €")[0])["answer"]


def test_a_choice_is_taken_at_the_prompt_or_by_resume(monkeypatch):
    offer_choices(monkeypatch)
    offer = run("ask", QUESTION).stdout
    assert "2. It costs 1440 € (" in offer
    resume = ["resume", offer.partition("aiguillage resume ")[2].split()[0], "--choice"]
    assert "from 1 to 2" in run(*resume, 3).stderr and run(*resume, 1, "--approve").exit_code == 2
    answer = run(*resume, 1).stdout
    assert (
        answer.startswith("It costs 2196 €.") and "122 € · « Oak is laid for 122 € a m². » · rates_[2026].md" in answer
    )

    monkeypatch.setattr("aiguillage.cli._terminal.Terminal._can_ask", True)
    assert "18 × 80 = 1440" in CliRunner().invoke(main, ["ask", QUESTION], input="7\n2\n").stdout
    left = CliRunner().invoke(main, ["ask", QUESTION], input="\n").stdout
    assert left.count("Which one applies?") == 1 and "--choice NUMBER" in left


def test_theme_check_names_the_prompts_that_have_no_effect(make_theme):
    files = {f"prompts/{name}": "Go on." for name in ("next_step.md", "next_stp.txt", "gone.txt")}
    checked = run("theme", "check", make_theme(files))
    assert checked.exit_code == 1 and checked.stdout.splitlines() == [
        "prompts/gone.txt has no effect: no prompt has that name, or it is no longer sent. Delete the file.",
        "prompts/next_stp.txt has no effect: the prompt next_step is read from prompts/next_step.md. Move it there.",
    ]


def test_ask_takes_the_files_to_stay_within(make_theme):
    theme = make_theme({"documents/a.md": "One.", "documents/old/b.md": "Two."})
    printed = json.loads(run("ask", "--theme", theme, "--within", "a.md", "--within", "old", "--json", "2 + 2").stdout)
    assert printed["events"][0]["within"] == ["documents/a.md", "documents/old/"]
