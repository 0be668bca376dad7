import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from scripted_model import MODEL, Reply
from waiting import eventually

from aiguillage import ChatEngine
from aiguillage.cli import main
from aiguillage.lab.cases import Case, LabError, theme_cases
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.report import build_report, wilson_interval
from aiguillage.lab.trial import Variant, every_variant
from aiguillage.runs.overview import overview
from aiguillage.theme import load_theme

CASES = """
    cases:
      - {id: product, category: sums, question: "37 * 41", number: 1517}
      - {id: follow, category: talk, before: "What is 18 plus 24?", question: "And times 3?", number: 999}
"""
GUIDED = [Variant(strategy="guided")]
GREETINGS = [Case(question=f"Greet {name}", contains=name) for name in ("Ann", "Bob")]


@pytest.fixture
def theme(make_theme):
    return load_theme(make_theme({"cases.yaml": CASES}))


def evaluate(theme, *options):
    return CliRunner().invoke(main, ["eval", "--theme", str(theme.folder), *map(str, options)], catch_exceptions=False)


def test_the_interval_is_wilsons():
    assert wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_strategies_are_compared_and_a_saving_needs_a_baseline_that_ran(theme, model):
    model.uses("calcul_tool", expression="37 * 41")
    model.answers("It is 1517.")
    experiment = Experiment.create(theme, theme_cases(theme)[:1], every_variant(["routed", "guided"]))
    assert build_report(experiment).savings == []
    experiment.run()
    report = build_report(experiment)
    routed, guided = report.totals
    assert (routed.correct, routed.model_calls, guided.correct, guided.model_calls) == (1, 0, 1, len(model.requests))
    (saving,) = report.savings
    assert (saving.baseline, saving.model_seconds, saving.joules) == ("guided", guided.model_seconds, guided.joules)
    assert report.models == [MODEL] and len(report.provenance.files["prompts/react_header.txt"]) == 64
    assert overview(ChatEngine(theme).store).runs == 0


def test_the_command_reports_fails_under_a_threshold_and_scores_again(theme, tmp_path):
    first = evaluate(theme, "--threshold", 0.7, "--chart", tmp_path / "chart.html")
    assert first.exit_code == 1 and "states 126, not 999" in first.stdout and "Under the threshold" in first.stderr
    assert "Plotly.newPlot" in (tmp_path / "chart.html").read_text(encoding="utf-8")
    report = build_report(Experiment.load(theme))
    assert [(one.category, one.correct, one.wrong_direct) for one in report.categories] == [
        ("sums", 1, 0),
        ("talk", 0, 1),
    ]

    theme.save("cases.yaml", theme.read("cases.yaml").replace("999", "126"))
    asked = len(list(ChatEngine(theme).runs()))
    again = evaluate(theme, "--rescore", "--threshold", 100, "--json")
    assert again.exit_code == 0 and json.loads(again.stdout)["totals"][0]["correct"] == 2
    assert len(list(ChatEngine(theme).runs())) == asked
    assert "finished  2/2" in evaluate(theme, "--list").stdout
    assert "Did you mean 'sums'" in evaluate(theme, "--category", "sum").stderr
    assert "switched off" in evaluate(theme, "--rescore", "--publish").stderr


def test_a_changed_case_links_to_both_runs_and_the_csv_holds_no_formula(theme, model, tmp_path):
    for answers in (["Hello Ann", "Hello Bob"], ["Hello Ann", "=1+1"]):
        for answer in answers:
            model.answers(answer)
        (experiment := Experiment.create(theme, GREETINGS, GUIDED)).run()
    (change,) = build_report(experiment).changes
    assert (change.before.correct, change.after.correct) == (True, False)
    assert ChatEngine(theme).get_run(change.before.outcome.run_id).answer == "Hello Bob"
    assert "Changed since" in evaluate(theme, "--rescore", "--csv", tmp_path / "out.csv").stdout
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["answer"] for row in csv.DictReader(file)] == ["Hello Ann", "'=1+1"]


def test_a_prompt_version_is_compared_with_todays(theme, model, tmp_path):
    (tmp_path / "header.txt").write_text("Be terse.\n{tool_desc}")
    (tmp_path / "cases.csv").write_text("question,expected\nGreet Ann,Ann\n")
    model.answers("Hello"), model.answers("Hello Ann")
    options = ("--cases", tmp_path / "cases.csv", "--prompt", f"react_header={tmp_path / 'header.txt'}")
    totals = json.loads(evaluate(theme, "--strategy", "guided", "--json", *options).stdout)["totals"]
    assert [total["correct"] for total in totals] == [0, 1]
    assert "Be terse." in model.prompt() and "Be terse." not in model.prompt(0)


def test_a_stopped_experiment_resumes_unless_the_theme_changed(theme, model):
    model.answers("Hello Ann")
    model.says(Reply("x" * 3000, delay=0.1))
    experiment = Experiment.create(theme, GREETINGS, GUIDED)
    experiment.start()
    eventually(lambda: not model.script)
    with pytest.raises(LabError, match="already running"):
        experiment.run()
    experiment.stop()
    eventually(lambda: experiment.progress().state == "stopped")
    assert experiment.progress().done == 1 and not build_report(experiment).complete

    theme.save("theme.yaml", "persona: Another\n")
    with pytest.raises(LabError, match=r"theme\.yaml changed"):
        experiment.run()
    theme.remove("theme.yaml")
    model.answers("Hello Bob")
    experiment.run()
    assert build_report(experiment).totals[0].correct == 2


def test_a_killed_experiment_resumes_and_an_error_is_asked_again(theme, model):
    model.answers("Hello Ann")
    model.says(Reply("x" * 3000, delay=0.1))
    experiment = Experiment.create(theme, GREETINGS, GUIDED)
    command = [
        sys.executable,
        "-c",
        "from aiguillage.cli import main; main()",
        "eval",
        "--theme",
        theme.folder,
        "--resume",
    ]
    with subprocess.Popen(command) as process:
        eventually(lambda: not model.script or process.poll() is not None)
        assert experiment.progress().state == "running"
        process.kill()
    assert (experiment.progress().state, experiment.progress().done) == ("stopped", 1)
    assert "interrupted" in next(ChatEngine(theme).runs()).answer

    model.says(Reply(error="out of memory"))
    experiment.run()
    assert (build_report(experiment).unasked, experiment.progress().state) == (1, "stopped")
    model.answers("Hello Bob")
    assert evaluate(theme, "--resume", "--threshold", 1).exit_code == 0


@pytest.mark.parametrize("released", [False, True])
def test_a_case_that_found_the_server_down_is_not_wrong(theme, released):
    experiment = Experiment.create(theme, [*theme_cases(theme)[:1], *GREETINGS])
    experiment.run()
    for file in experiment.folder.glob("0-*.json") if released else ():
        file.write_text(
            json.dumps({key: value for key, value in json.loads(file.read_text()).items() if key != "server_failed"})
        )
    report, progress = build_report(experiment), experiment.progress()
    assert ([(total.correct, total.n) for total in report.totals], report.unasked) == ([(1, 1)], 2)
    assert (progress.state, progress.done) == ("stopped", 1) and "Ollama" in progress.error


def test_a_failure_of_the_assistant_is_wrong_and_its_trial_goes_with_the_experiment(theme):
    experiment = Experiment.create(theme, [Case(question="1 / 0", number=1)])
    experiment.run()
    assert (build_report(experiment).totals[0].errors, experiment.progress().state) == (1, "finished")
    experiment.delete()
    assert list(ChatEngine(theme).runs()) == []
