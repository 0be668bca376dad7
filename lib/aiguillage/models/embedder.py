"""Turning texts into vectors: in process by default, or through any Ollama embedding model."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from aiguillage.errors import AiguillageError, ModelError, ModelUnavailable
from aiguillage.language.text import well_formed
from aiguillage.models.encoder import Encoder
from aiguillage.models.encoder_conversion import converted_model
from aiguillage.models.names import HUB_PREFIX

DEFAULT_EMBEDDER = f"{HUB_PREFIX}sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Trained to find what answers a question, where the other tells what means the same.
DEFAULT_SECOND_EMBEDDER = f"{HUB_PREFIX}ibm-granite/granite-embedding-278m-multilingual"
# Without this pause, every question asked offline would wait for another failed download.
RETRY_SECONDS = 60
_BATCH = 32
# No model here reads further, and tokenizing a huge text only to cut it would be slow.
_MOST_CHARACTERS = 4000


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row of length 1 for each text."""

    def __hash__(self) -> int: ...


_lock = threading.Lock()
_loaded: dict[str, Any] = {}
_failed: dict[str, tuple[float, str]] = {}


def load_embedder(name: str | None = None) -> Embedder:
    """`hf:OWNER/NAME` runs in process, after one download. Any other name is an Ollama model's."""
    name = name or DEFAULT_EMBEDDER
    return load_once(name, "embedders", LocalEmbedder) if name.startswith(HUB_PREFIX) else OllamaEmbedder(name)


def load_once(name: str, kind: str, load: Callable[[str, Path], Any]) -> Any:
    """An encoder of Hugging Face, kept for the life of the process. `kind` is its folder in the cache."""
    if name in _loaded:
        return _loaded[name]
    with _lock:
        if name in _failed and time.monotonic() - _failed[name][0] < RETRY_SECONDS:
            raise ModelUnavailable(_failed[name][1])
        if name not in _loaded:
            try:
                _loaded[name] = load(name, converted_model(name.removeprefix(HUB_PREFIX), kind))
            except AiguillageError as error:
                _failed[name] = time.monotonic(), str(error)
                raise ModelUnavailable(str(error)) from error
        return _loaded[name]


class LocalEmbedder:
    """A BERT or XLM-RoBERTa sentence encoder."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._encoder = name, Encoder(folder)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        settings, tokenizer = self._encoder.settings, self._encoder.tokenizer
        vectors = np.zeros((len(texts), settings["dimensions"]), dtype=np.float32)
        for row, states in self._encoder.states([tokenizer.encode(_readable(text)).ids for text in texts]):
            vectors[row] = states[0] if settings["first_token_only"] else states.mean(axis=0)
        return unit_rows(vectors)

    def token_states(self, text: str) -> tuple[list[tuple[int, int]], np.ndarray]:
        """Where each token stands, and what it means there."""
        tokens = self._encoder.tokenizer.encode(_readable(text))
        return tokens.offsets, next(self._encoder.states([tokens.ids]))[1]


class OllamaEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        rows: list[list[float]] = []
        for start in range(0, len(texts), _BATCH):
            rows += self._request([_readable(text) or " " for text in texts[start : start + _BATCH]])
        return unit_rows(np.array(rows, dtype=np.float32)) if rows else np.zeros((0, 0), dtype=np.float32)

    def _request(self, texts: list[str]) -> list[list[float]]:
        import httpx

        from aiguillage.models.ollama_server import server_url

        url = server_url()
        try:
            reply = httpx.post(
                f"{url}/api/embed",
                json={"model": self.name, "input": texts},
                timeout=httpx.Timeout(300, connect=5),
                trust_env=False,
            )
        except httpx.HTTPError as error:
            raise ModelUnavailable(
                "Ollama at {url} does not answer ({error}). Start it to embed.", url=url, error=error
            ) from error
        if reply.status_code == 404:
            raise ModelUnavailable(
                "Ollama has no model named '{name}'. Run `ollama pull {name}`, or write '{hub_prefix}OWNER/NAME' for a "
                "Hugging Face model.",
                name=self.name,
                hub_prefix=HUB_PREFIX,
            )
        try:
            rows = reply.json()["embeddings"]
        except (ValueError, KeyError, TypeError):
            rows = None
        if not rows or len(rows) != len(texts):
            raise ModelError(
                "'{name}' gave no embeddings: {text}. Choose an embedding model.", name=self.name, text=reply.text[:200]
            )
        return rows


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _readable(text: str) -> str:
    return well_formed(text[:_MOST_CHARACTERS])
