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
# Drawing a desktop stays under this.
_BUSY_PERCENT = 30


@dataclass(frozen=True)
class Counter:
    read_joules: Callable[[], float]
    wraps_at: float = float("inf")
    is_busy: Callable[[], bool] = lambda: True


def assumed_watts() -> float:
    return number_setting("AIGUILLAGE_WATTS", DEFAULT_WATTS)


class EnergyMeter:
    """Starts counting when made. Meters see their whole chip, and say nothing of a remote server."""

    def __init__(self, *, local: bool, share_on_cards: Callable[[], float | None] = lambda: None) -> None:
        self._share_on_cards = share_on_cards
        self._processors = _started(processor_counters(POWERCAP) if local else [])
        self._cards = _started(graphics_counters() if local else [])

    def read(self, model_seconds: float) -> tuple[float, EnergySource]:
        """`measured` only if each kind of chip that ran the model has a meter."""
        processors, cards = _spent(self._processors), _spent(self._cards)
        share = self._share_on_cards() if processors or cards else 0.0
        if share is None:
            share = float(any(card.is_busy() for card, _ in self._cards))
        if (share < 1 and not processors) or (share > 0 and not cards):
            return model_seconds * assumed_watts(), "estimated"
        return processors + (cards if share else 0.0), "measured"


def _started(counters: list[Counter]) -> list[tuple[Counter, float]]:
    return [(counter, counter.read_joules()) for counter in counters]


def _spent(started: list[tuple[Counter, float]]) -> float:
    return sum((counter.read_joules() - start) % counter.wraps_at for counter, start in started)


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

    def is_busy(card: object) -> bool:
        with suppress(pynvml.NVMLError):
            return pynvml.nvmlDeviceGetUtilizationRates(card).gpu >= _BUSY_PERCENT
        return False

    counters = []
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        for card in map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount())):
            read(card)
            counters.append(Counter(partial(read, card), is_busy=partial(is_busy, card)))
    return counters


def _joules_in(path: Path) -> float:
    return int(path.read_text()) / 1e6
