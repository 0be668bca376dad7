"""Which prompts a server still has in its cache, so that it need not read their beginning again."""

import json
from contextlib import suppress
from dataclasses import dataclass

from aiguillage.errors import StorageError
from aiguillage.language.text import estimate_tokens
from aiguillage.models.exchange import Request
from aiguillage.models.names import digest
from aiguillage.models.provision import Endpoint
from aiguillage.settings import cache_dir
from aiguillage.system.files import write_atomically


@dataclass(frozen=True)
class Prefixes:
    """A digest of each message of the last prompt in each place. Processes use it while they hold the model's turn."""

    endpoint: Endpoint

    def held(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError):
            return json.loads((cache_dir() / self._file).read_bytes())
        return {}

    def known_messages(self, request: Request) -> int:
        kept = self.held().get(self._place(request), [])
        return [*(digest(text) == old for text, old in zip(_texts(request), kept, strict=False)), False].index(False)

    def new_tokens(self, request: Request) -> int:
        return sum(map(estimate_tokens, _texts(request)[self.known_messages(request) :]))

    def record(self, request: Request) -> None:
        self._save(self.held() | {self._place(request): list(map(digest, _texts(request)))})

    def forget(self) -> None:
        self._save({})

    def _place(self, request: Request) -> str:
        return "reserved" if request.reserved and request.messages[0].content.startswith(request.reserved) else "usual"

    @property
    def _file(self) -> str:
        return f"queue/{digest(f'{self.endpoint.url} {self.endpoint.model}')}.prefixes"

    def _save(self, places: dict[str, list[str]]) -> None:
        with suppress(StorageError):
            write_atomically(cache_dir() / self._file, json.dumps(places))


def _texts(request: Request) -> list[str]:
    return [*map(json.dumps, request.tools), *(message.content for message in request.messages)]
