"""A home as format 1 wrote it. Never edit it: migrate. The databases' fixtures are beside their tests."""

import shutil
from pathlib import Path

from aiguillage import ChatEngine
from aiguillage.lab.cases import theme_cases
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.report import build_report


def test_a_theme_its_history_and_an_experiment_of_format_1_open_whole(home):
    shutil.copytree(Path(__file__).with_name("home_1"), home)
    engine = ChatEngine("club")
    (case,), (experiment,) = theme_cases(engine.theme), Experiment.all(engine.theme)
    assert engine.ask(case.question).value == case.number == 19.8
    assert [version.note for version in engine.theme.versions("prompts/native_header.txt")][-1] == "shorter"
    assert build_report(experiment).totals[0].correct == 1
