"""What a page works on: the chosen theme and model, and the engines that every browser tab shares."""

import os
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from aiguillage.engine import ChatEngine
from aiguillage.models import provision
from aiguillage.runs.events import Strategy
from aiguillage.runs.store import RunStore
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme


@dataclass(frozen=True)
class Bench:
    theme: Theme
    model: str | None = None

    @property
    def engine(self) -> ChatEngine:
        return self.engine_for("routed", self.model)

    @property
    def store(self) -> RunStore:
        return self.engine.store

    def engine_for(self, strategy: Strategy, model: str | None, prompts: dict[str, str] | None = None) -> ChatEngine:
        identity = (str(self.theme.home), str(self.theme.folder))
        return _engine(self.theme, identity, model, strategy, prompts or {}, self.theme.trusted)


@st.cache_resource(max_entries=32, show_spinner=False)
def _engine(
    _theme: Theme, identity: tuple[str, str], model: str | None, strategy: Strategy, prompts: dict, trusted: bool
) -> ChatEngine:
    return ChatEngine(_theme, model, strategy, prompts=prompts, run_theme_code=trusted, wait_for_model=False)


def installed_models() -> list[str]:
    return _installed_models(os.environ.get("OLLAMA_HOST"))


@st.cache_data(ttl=20, show_spinner=False)
def _installed_models(server: str | None) -> list[str]:
    with suppress(TimeoutError):  # a page does not wait for a busy server
        return in_thread(provision.installed_models, "model listing").result(timeout=5)
    return []
