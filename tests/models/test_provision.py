import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aiguillage import ChatEngine
from aiguillage.models import calls, energy, hf_import, hub, ollama_server, provision
from aiguillage.models.names import FALLBACK_MODEL
from aiguillage.models.setup import start_setup


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("[::1]:9000", "http://[::1]:9000"),
        ("https://gpu.example/ollama/", "https://gpu.example:443/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama_server.configured_url() == url


def test_with_no_name_a_model_that_ollama_has_is_used(model):
    assert provision.find_model(None).model == "scripted:latest"


def test_a_missing_model_is_named_with_those_that_exist(model):
    run = ChatEngine(model="absent").ask("Who painted the Mona Lisa?")
    assert run.stop == "error" and "'absent'" in run.answer and "scripted:latest" in run.answer


def test_when_the_pull_fails_the_fallback_is_imported_and_the_app_stays_usable(model, monkeypatch):
    model.models = []
    monkeypatch.delenv("AIGUILLAGE_MODEL")
    monkeypatch.setattr(calls, "_BRIEF_WAIT_SECONDS", 1)
    started, finish = threading.Event(), threading.Event()

    def slow_import(client, name, report):
        report(f"Downloading {name}", 0.5)
        started.set()
        finish.wait(60)

    monkeypatch.setattr(hf_import, "import_model", slow_import)
    setup, engine = start_setup(None), ChatEngine(wait_for_model=False)
    assert started.wait(60)
    run = engine.ask("Who painted the Mona Lisa?")
    assert run.stop == "error" and f"Downloading {FALLBACK_MODEL}: 50%" in run.answer
    assert engine.ask("2+2").value == 4
    finish.set()
    assert setup.done.wait(60)


def test_an_interrupted_download_asks_only_for_the_rest(tmp_path):
    weights, asked = b"0123456789", []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.headers["Range"])
            self.send_response(206)
            self.end_headers()
            self.wfile.write(weights[4:])

    (tmp_path / "weights").write_bytes(weights[:4])
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        hub._resume(f"http://127.0.0.1:{server.server_port}/", tmp_path / "weights", 10, lambda: None)
    assert (asked, (tmp_path / "weights").read_bytes()) == (["bytes=4-"], weights)


@pytest.mark.parametrize(
    ("has_processor_meter", "in_card", "is_busy", "reading"),
    [
        (False, 0, False, (60, "estimated")),
        (False, 0.5, False, (60, "estimated")),
        (False, 1, False, (8, "measured")),
        (True, 0, False, (3, "measured")),
        (True, 0.5, False, (11, "measured")),
        (False, None, False, (60, "estimated")),
        (False, None, True, (8, "measured")),
    ],
)
def test_a_card_counts_only_if_it_runs_the_model(model, monkeypatch, has_processor_meter, in_card, is_busy, reading):
    processors = [energy.Counter(iter([0, 3]).__next__)] if has_processor_meter else []
    monkeypatch.setattr(energy, "processor_counters", lambda folder: processors)
    monkeypatch.setattr(
        energy, "graphics_counters", lambda: [energy.Counter(iter([0, 8]).__next__, is_busy=lambda: is_busy)]
    )
    model.running = {"size": 0} if in_card is None else {"size": 100, "size_vram": 100 * in_card}
    endpoint = provision.find_model(None)
    assert energy.EnergyMeter(local=True, share_on_cards=lambda: provision.share_on_cards(endpoint)).read(2) == reading


def test_energy_is_measured_where_there_is_a_meter_and_estimated_elsewhere(tmp_path, monkeypatch):
    zone = tmp_path / "intel-rapl:0"
    zone.mkdir()
    for name, value in {"name": "package-0", "energy_uj": 99_000_000, "max_energy_range_uj": 100_000_000}.items():
        (zone / name).write_text(f"{value}\n")
    monkeypatch.setattr(energy, "POWERCAP", tmp_path)
    monkeypatch.setattr(energy, "graphics_counters", list)
    monkeypatch.setenv("AIGUILLAGE_WATTS", "12")
    meter = energy.EnergyMeter(local=True)
    (zone / "energy_uj").write_text("4000000\n")
    assert meter.read(2) == (5, "measured")
    assert energy.EnergyMeter(local=False).read(2) == (24, "estimated")
