"""How fast a model has been on this machine, to tell how long a call will take."""

from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from aiguillage.errors import StorageError
from aiguillage.models.exchange import Completion
from aiguillage.models.names import digest
from aiguillage.models.provision import Endpoint
from aiguillage.settings import cache_dir
from aiguillage.system.files import write_atomically

# The reading of fewer new tokens is mostly overhead.
_TELLING_TOKENS = 50
_MOST_PURPOSES = 50


class Pace(BaseModel):
    """Shared by processes, which use it while they hold the model's turn."""

    seconds_a_token: float | None = None
    """For reading."""
    writing_seconds: dict[str, float] = {}
    """By the call's purpose."""

    @classmethod
    def of(cls, endpoint: Endpoint) -> Self:
        with suppress(OSError, ValueError):
            return cls.model_validate_json(_path(endpoint).read_bytes())
        return cls()

    def to_read_and_write(self, purpose: str, new_tokens: int) -> float | None:
        if self.seconds_a_token is None:
            return None
        return self.seconds_a_token * new_tokens + self.writing_seconds.get(purpose, 0.0)

    def record(self, endpoint: Endpoint, purpose: str, new_tokens: int, reply: Completion) -> None:
        if new_tokens >= _TELLING_TOKENS:
            self.seconds_a_token = _blend(self.seconds_a_token, reply.prompt_seconds / new_tokens)
        self.writing_seconds[purpose] = _blend(self.writing_seconds.pop(purpose, None), reply.output_seconds)
        self.writing_seconds = dict(list(self.writing_seconds.items())[-_MOST_PURPOSES:])
        with suppress(StorageError):
            write_atomically(_path(endpoint), self.model_dump_json())


def _blend(usual: float | None, latest: float) -> float:
    return latest if usual is None else 0.7 * usual + 0.3 * latest


def _path(endpoint: Endpoint) -> Path:
    # No port: the Ollama that Aiguillage starts takes another each time.
    return cache_dir() / "pace" / f"{digest(f'{urlsplit(endpoint.url).hostname} {endpoint.model}')}.json"
