import subprocess
import sys
import threading
from contextlib import contextmanager
from uuid import uuid4

import psutil
import pytest
from waiting import eventually

from aiguillage.models import queue
from aiguillage.models.queue import give_up_place, model_turn


def someone_waits(url):
    return bool(queue._line(queue._folder(url), queue._WAITS))


class Line:
    """Callers that each hold the model until they are told to finish."""

    def __init__(self):
        self.url, self.served, self.places, self._finishing = f"http://127.0.0.1/{uuid4()}", [], {}, {}

    def turn(self, **options):
        return model_turn(self.url, **{"urgent": True, "while_waiting": lambda: None} | options)

    def join(self, name, **options):
        settled, self._finishing[name] = threading.Event(), threading.Event()

        def on_place(place):
            self.places[name] = place
            settled.set()

        def call():
            with self.turn(person=name[0], on_place=on_place, **options):
                self.served.append(name)
                settled.set()
                self._finishing[name].wait(60)

        threading.Thread(target=call, daemon=True).start()
        assert settled.wait(60)

    def drain(self):
        for finishing in self._finishing.values():
            finishing.set()
        eventually(lambda: len(self.served) == len(self._finishing))
        return self.served


@pytest.fixture
def line(tmp_path, monkeypatch):
    monkeypatch.setenv("AIGUILLAGE_CACHE", str(tmp_path))
    return Line()


def test_people_take_turns_and_trials_come_last(line):
    line.join("a1")
    line.join("trial", urgent=False)
    for name in ("a2", "a3", "b1", "b2", "c1"):
        line.join(name)
    eventually(lambda: line.places == {"b1": 1, "c1": 2, "a2": 3, "b2": 4, "a3": 5, "trial": 6})
    assert line.drain() == ["a1", "b1", "c1", "a2", "b2", "a3", "trial"]


def test_asking_again_at_once_does_not_pass_someones_second_question(line):
    with line.turn(person="b"):
        line.join("a1")
        line.join("a2")
    eventually(lambda: line.served)
    line.join("b2")
    assert line.drain() == ["a1", "a2", "b2"]


def test_a_runs_next_call_keeps_its_place(line, monkeypatch):
    monkeypatch.setattr("aiguillage.models.queue._KEPT_SECONDS", 60)
    with line.turn(person="a", run="reading"):
        line.join("b1")
    with line.turn(person="a", run="reading"):
        assert line.served == []
    give_up_place(line.url, "reading")
    assert line.drain() == ["b1"]


def test_the_setting_gives_several_calls_at_once(line, monkeypatch):
    monkeypatch.setenv("AIGUILLAGE_PARALLEL", "3")
    for name in ("a1", "a2", "a3", "b1"):
        line.join(name)
    assert (line.served, line.places) == (["a1", "a2", "a3"], {"b1": 1})
    assert line.drain()[-1] == "b1"


@contextmanager
def another_process(url):
    code = "import sys; from aiguillage.models.queue import model_turn as turn\n"
    code += "with turn(sys.argv[1], urgent=True, while_waiting=int): input()"
    with subprocess.Popen([sys.executable, "-c", code, url], stdin=subprocess.PIPE) as child:
        try:
            yield psutil.Process(child.pid)
        finally:
            child.kill()


def test_another_process_waits_in_the_same_line_and_holds_up_nobody_once_suspended_or_dead(line, monkeypatch):
    line.join("a1")
    with another_process(line.url) as process:
        eventually(lambda: someone_waits(line.url))
        line.join("b1")
        assert line.places == {"b1": 2}
        process.suspend()
        monkeypatch.setattr("aiguillage.models.queue._SILENT_SECONDS", 0.3)
        assert line.drain() == ["a1", "b1"]
    monkeypatch.setattr("aiguillage.models.queue._SILENT_SECONDS", 600)
    assert not someone_waits(line.url)
