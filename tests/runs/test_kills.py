import runpy
from pathlib import Path

import pytest

KILLS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "kills.py"))


@pytest.mark.parametrize("scenario", KILLS["SCENARIOS"])
def test_a_kill_loses_nothing_that_was_finished(scenario, tmp_path):
    assert KILLS["kill_once"](scenario, tmp_path / "theme", seed=1) == []
