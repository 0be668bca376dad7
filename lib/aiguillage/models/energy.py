"""The energy of a model call: from the machine's meters where it has some, otherwise time by a stated wattage."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from aiguillage.runs.events import EnergySource
from aiguillage.settings import number_setting

DEFAULT_WATTS = 30.0
POWERCAP = Path("/sys/class/powercap")


@dataclass(frozen=True)
class Counter:
    read_joules: Callable[[], float]
    wraps_at: float = float("inf")


def assumed_watts() -> float:
    return number_setting("AIGUILLAGE_WATTS", DEFAULT_WATTS)


class EnergyMeter:
    """Starts counting when made. Meters see the whole machine, and say nothing of a remote server."""

    def __init__(self, *, local: bool) -> None:
        counters = [*processor_counters(POWERCAP), *graphics_counters()] if local else []
        self._starts = [(counter, counter.read_joules()) for counter in counters]

    def read(self, model_seconds: float) -> tuple[float, EnergySource]:
        joules = sum((counter.read_joules() - start) % counter.wraps_at for counter, start in self._starts)
        return (joules, "measured") if joules > 0 else (model_seconds * assumed_watts(), "estimated")


@cache
def processor_counters(powercap: Path) -> list[Counter]:
    """RAPL, through Linux's own files. Most systems let only root read them."""
    counters = []
    for zone in sorted(powercap.glob("intel-rapl:*")):
        with suppress(OSError, ValueError):
            # The other zones are parts of a package, or contain it.
            if (zone / "name").read_text().startswith("package"):
                _joules_in(zone / "energy_uj")
                limit = _joules_in(zone / "max_energy_range_uj")
                counters.append(Counter(partial(_joules_in, zone / "energy_uj"), limit))
    return counters


@cache
def graphics_counters() -> list[Counter]:
    import pynvml

    def read(card: object) -> float:
        return pynvml.nvmlDeviceGetTotalEnergyConsumption(card) / 1000

    counters = []
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        for card in map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount())):
            read(card)
            counters.append(Counter(partial(read, card)))
    return counters


def _joules_in(path: Path) -> float:
    return int(path.read_text()) / 1e6
