import socket
import sys
from textwrap import dedent

import pytest
from scripted_model import MODEL, ScriptedModel

from aiguillage import load_theme


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port that refuses connections for as long as the tests run."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, closed_port):
    """Each test has a home of its own, and no model or Phoenix unless it asks for one. The cache is shared."""
    monkeypatch.setenv("AIGUILLAGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("AIGUILLAGE_PHOENIX", "off")
    for name in (
        "AIGUILLAGE_ENGINE",
        "AIGUILLAGE_MODEL",
        "AIGUILLAGE_OPENAI_URL",
        "AIGUILLAGE_CONTACT",
        "PHOENIX_COLLECTOR_ENDPOINT",
    ):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def model(home, monkeypatch):
    scripted = ScriptedModel()
    monkeypatch.setenv("OLLAMA_HOST", scripted.url)
    monkeypatch.setenv("AIGUILLAGE_MODEL", MODEL)
    yield scripted
    scripted.close()
    if habits := sys.modules.get("aiguillage.models.habits"):  # another test may be given the same port
        habits.habits_of.cache_clear()
    assert not scripted.overruns, f"the script ran out at: {scripted.overruns[0]['messages'][-1]}"


@pytest.fixture
def quick_atelier(home):
    """Its documents are searched without the two large encoders, which take most of a minute in each new home."""
    retrieval = {"second_embedder": "none", "reranker": "none"}
    load_theme("atelier").edit_config(lambda config: config.update(retrieval=retrieval))


@pytest.fixture
def make_theme(tmp_path):
    """make_theme({"documents/a.md": "text", "tables/b.csv": b"bytes"}) gives a theme's folder."""

    def make(files=None, name="mine"):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        for relative, content in (files or {}).items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return folder

    return make


@pytest.fixture(scope="session", autouse=True)
def vectors_made_once():
    """Many tests index the same texts. The real encoder reads each of them once."""
    import numpy as np

    from aiguillage.models.embedder import LocalEmbedder

    embed, made = LocalEmbedder.embed, {}

    def remembering(self, texts):
        if not len(texts):
            return embed(self, texts)
        new = [text for text in dict.fromkeys(texts) if (self.name, text) not in made]
        made.update(zip([(self.name, text) for text in new], embed(self, new), strict=True))
        return np.stack([made[self.name, text] for text in texts])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalEmbedder, "embed", remembering)
        yield
