import subprocess
import sys

import psutil
import pytest
from waiting import eventually

from aiguillage import AiguillageError
from aiguillage.theme import load_theme
from aiguillage.tools.service.process import stop_programs

READ_THEN_WAIT = """
from aiguillage.runs.context import RunContext
from aiguillage.theme import load_theme
from aiguillage.tools.toolbox import Toolbox
print(Toolbox(load_theme("atelier")).call(RunContext(""), "capteur", {"nom": "pression"})["unit"], flush=True)
input()
"""


@pytest.fixture(autouse=True)
def _no_program_outlives_its_test():
    yield
    stop_programs()


def sensors(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if has_not_ended(child) and "capteurs.py" in child.cmdline()]


def has_not_ended(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_sensor_starts_at_first_use_once_and_again_if_it_dies(call):
    stop_programs()
    atelier = load_theme("atelier")
    call(atelier, "calcul_tool", expression="2+2")
    assert not sensors()
    assert call(atelier, "capteur", nom="temperature")["unit"] == "°C"
    series = call(atelier, "capteur_serie", nom="pression")
    assert (len(series["values"]), series["stale"], series["date_source"]) == (20, False, "service")

    (sensor,) = sensors()
    sensor.kill()
    sensor.wait(30)
    assert 5 < call(atelier, "capteur", nom="pression")["value"] < 9


def test_each_process_has_its_own_sensor_which_ends_even_if_that_process_is_killed(call):
    call(load_theme("atelier"), "capteur", nom="pression")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", READ_THEN_WAIT], text=True, **pipes) as other:
        assert other.stdout.readline() == "bar\n"
        (sensor,) = sensors(other.pid)
        other.kill()
    assert eventually(lambda: not has_not_ended(sensor), 30)


@pytest.mark.parametrize(
    ("command", "message"),
    [(["python", "-c", "raise SystemExit('no ' + 'probe')"], "It printed: no probe"), (["./absent"], "Cannot start")],
)
def test_a_program_that_does_not_start_is_a_named_error(theme_with, call, command, message):
    theme = theme_with(services={"probe": {"description": "A.", "command": command, "url": "/"}})
    with pytest.raises(AiguillageError, match=f"probe: .*{message}"):
        call(theme, "probe")
